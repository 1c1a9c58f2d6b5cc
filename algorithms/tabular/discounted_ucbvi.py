"""UCBVI-γ: He, Zhou and Gu (2021), Algorithm 1. H = 1/(1 − γ).

After every step, all pairs are updated at once from the old V = max_a Q:

    Q ← min(Q, r + γP̂V + γb),
    b = √(8U Var_P̂(V)/N) + 8UH/N + √(8 Σ_s′ P̂(s′) min(100βH⁵/N(s′), H²)/N).

The update and the bonus are recalled, and were not compared with the paper's text. The paper's rewards are
sure and known. Here a pair's reward is the mean of those seen, and its Q stays at H until it has been tried.
"""

import math
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from ..._base.checks import Floats, non_negative, rate
from ...mdps import Discounted, TabularMDP
from ..running.compiled import CompiledLearner, act_greedily, allocate, jit, maximum
from ..running.protocol import Task, table_shape
from ..running.traits import has_random_rewards
from .counts import Counts, dot, no_counts, record, require_room_for_a_model


class Tables(NamedTuple):
    q: Floats
    values: Floats  # V
    counts: Counts
    state_visits: Floats  # N(s′)
    errors: Floats  # min(100βH⁵/N(s′), H²)
    gamma: float
    u: float  # U
    first_error: float  # 100βH⁵
    scale: float


@jit
def observe(tables: Tables, state: int, action: int, reward: float, next_state: int) -> None:
    q, values, counts, state_visits, errors, gamma, u, first_error, scale = tables
    horizon = 1 / (1 - gamma)
    record(counts, state, action, reward, next_state)
    state_visits[state] += 1
    errors[state] = min(first_error / state_visits[state], horizon**2)
    for s in range(len(q)):
        for a in range(q.shape[1]):
            if counts.visits[s, a] > 0:
                arrivals, share = counts.arrivals[s, a], 1 / counts.visits[s, a]
                mean = dot(arrivals, values) * share
                bonus = (
                    math.sqrt(8 * u * variance(arrivals, counts.visits[s, a], values, mean, horizon) * share)
                    + 8 * u * horizon * share
                    + math.sqrt(8 * dot(arrivals, errors)) * share
                )
                q[s, a] = min(q[s, a], counts.earned[s, a] * share + gamma * (mean + scale * bonus))
    for s in range(len(q)):
        values[s] = maximum(q[s])


@jit
def variance(arrivals: Floats, visits: float, values: Floats, mean: float, horizon: float) -> float:
    """A visit with no arrival was a true end, whose value is in the reward. A mixture counts at its worst."""
    total, ends = 0.0, visits
    for state in range(len(values)):
        total, ends = total + arrivals[state] * (values[state] - mean) ** 2, ends - arrivals[state]
    return horizon**2 / 4 if 0 < ends < visits else total / visits


@dataclass(frozen=True)
class DiscountedUCBVI:
    """U = ln(40SAT³H² ln²T/δ) and β = S²A²U⁵. `scale` multiplies the bonus.

    A watcher sees `q`, `values` and `visits`.
    """

    delta: float = 0.05
    scale: float = 1.0
    made_for: ClassVar = Discounted

    def __post_init__(self) -> None:
        rate("delta", self.delta)
        non_negative("scale", self.scale)

    def cannot_learn(self, mdp: TabularMDP) -> str:
        """Q never rises. From γ = ½ on, the last term of γb is over five standard errors of a mean reward."""
        why = "its rewards are random, and below γ = 0.5 the agent's bonus does not cover their noise"
        return why if has_random_rewards(mdp) and mdp.gamma < 0.5 else ""

    def __call__(self, task: Task) -> CompiledLearner[Tables]:
        states, actions = shape = table_shape(task, self)
        require_room_for_a_model(self, states, actions)
        horizon, steps, pairs = 1 / (1 - task.gamma), float(max(task.steps, 2)), states * actions
        u = math.log(40 * pairs * steps**3 * horizon**2 * math.log(steps) ** 2 / self.delta)
        first_error = 100 * pairs**2 * u**5 * horizon**5
        memory = allocate(q=shape, values=(states,), visits=shape)
        memory["q"] = memory["values"] = horizon
        tables = Tables(
            q=memory["q"],
            values=memory["values"],
            counts=no_counts(memory["visits"]),
            state_visits=np.zeros(states),
            errors=np.full(states, min(first_error, horizon**2)),
            gamma=float(task.gamma),
            u=u,
            first_error=first_error,
            scale=float(self.scale),
        )
        return CompiledLearner(task, tables, memory, act_greedily, observe, work=4 * pairs * states)

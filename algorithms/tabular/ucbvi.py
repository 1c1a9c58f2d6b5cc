"""UCBVI with the Hoeffding bonus: Azar, Osband and Munos (2017), Algorithms 1 to 3.

One kernel serves all stages, so the counts are pooled over them. The paper's rewards are sure and known.
Here a pair's reward is the mean of those seen, which is the same for sure ones.
"""

import math
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from ..._base.checks import Floats, Ints, non_negative, rate
from ...mdps import Episodic
from ..running.compiled import CompiledLearner, allocate, jit, maximum
from ..running.protocol import Task
from ..running.stages import act, advance, first_stage, q_values, staged_shape
from .counts import Counts, dot, no_counts, pooling_fails, record, require_room_for_a_model


class Tables(NamedTuple):
    q: Floats  # Q_h. It starts at H and never rises.
    values: Floats  # V_h, [H + 1, S]
    counts: Counts
    pay: Floats  # r + b, [S, A]
    stage: Ints
    first_bonus: float  # b at N = 1, which is 7HL


@jit
def observe(tables: Tables, state: int, action: int, reward: float, next_state: int) -> None:
    record(tables.counts, state, action, reward, next_state)
    n = tables.counts.visits[state, action]
    tables.pay[state, action] = tables.counts.earned[state, action] / n + tables.first_bonus / math.sqrt(n)
    if advance(tables):
        plan(tables)


@jit
def plan(tables: Tables) -> None:
    """Algorithm 2: Q_h ← min(Q_h, H, r + P̂V_{h+1} + b), from the last stage back."""
    q, values, (visits, _, arrivals), pay, _, _ = tables
    horizon, n_states, n_actions = q.shape
    for h in range(horizon - 1, -1, -1):
        for s in range(n_states):
            for a in range(n_actions):
                if visits[s, a] > 0:
                    q[h, s, a] = min(
                        q[h, s, a], pay[s, a] + dot(arrivals[s, a], values[h + 1]) / visits[s, a]
                    )
            values[h, s] = maximum(q[h, s])


@dataclass(frozen=True)
class UCBVI:
    """The bonus is cHL/√N, with L = ln(5SAT/δ).

    A watcher sees `q`, [H, S, A], `values`, [H + 1, S], and `visits`, [S, A].
    """

    c: float = 7.0
    delta: float = 0.05
    made_for: ClassVar = Episodic
    cannot_learn = staticmethod(pooling_fails)

    def __post_init__(self) -> None:
        non_negative("c", self.c)
        rate("delta", self.delta)

    def __call__(self, task: Task) -> CompiledLearner[Tables]:
        horizon, states, actions = shape = staged_shape(task, self)
        require_room_for_a_model(self, states, actions)
        memory = allocate(q=shape, values=(horizon + 1, states), visits=shape[1:])
        memory["q"] = memory["values"][:-1] = horizon
        counts = no_counts(memory["visits"])
        first_bonus = self.c * horizon * math.log(5 * states * actions * max(task.steps, 1) / self.delta)
        tables = Tables(
            memory["q"], memory["values"], counts, np.zeros(shape[1:]), first_stage(), first_bonus
        )
        return CompiledLearner(task, tables, memory, act, observe, q_values, work=counts.arrivals.size)

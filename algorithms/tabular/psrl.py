"""Posterior sampling: Osband, Russo and Van Roy (2013).

Before each episode, draw an MDP from the posterior, solve it, and follow its best policy. One kernel serves
all stages. The prior has independent Dirichlet rows, and uniform means of Bernoulli rewards.
"""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from ..._base.checks import Floats, Ints, within
from ...mdps import Episodic
from ..running.compiled import CompiledLearner, allocate, jit, maximum
from ..running.protocol import Task
from ..running.splitmix import Stream, new_stream, standard_gamma, uniform
from ..running.stages import act, advance, first_stage, q_values, staged_shape
from .counts import Counts, dot, no_counts, pooling_fails, record, require_room_for_a_model


class Tables(NamedTuple):
    q: Floats  # Q* of the MDP that was drawn
    values: Floats  # Its V*, [H + 1, S]
    transitions: Floats  # Its P
    rewards: Floats  # Its mean rewards
    counts: Counts
    stage: Ints
    stream: Stream
    prior: float


@jit
def observe(tables: Tables, state: int, action: int, reward: float, next_state: int) -> None:
    success = 1.0 if uniform(tables.stream) < reward else 0.0  # A fraction counts as a coin of that bias.
    record(tables.counts, state, action, success, next_state)
    if advance(tables):
        draw(tables)
        plan(tables)


@jit
def draw(tables: Tables) -> None:
    """Gamma variables over their sum are Dirichlet, and with two of them that is a beta variable."""
    _, _, transitions, rewards, (visits, successes, arrivals), _, stream, prior = tables
    for s in range(len(rewards)):
        for a in range(rewards.shape[1]):
            row, total = transitions[s, a], 0.0
            for successor in range(len(row)):
                row[successor] = standard_gamma(prior + arrivals[s, a, successor], stream)
                total += row[successor]
            for successor in range(len(row)):
                row[successor] /= total
            good = standard_gamma(1 + successes[s, a], stream)
            rewards[s, a] = good / (good + standard_gamma(1 + visits[s, a] - successes[s, a], stream))


@jit
def plan(tables: Tables) -> None:
    q, values, transitions, rewards, _, _, _, _ = tables
    horizon, n_states, n_actions = q.shape
    for h in range(horizon - 1, -1, -1):
        for s in range(n_states):
            for a in range(n_actions):
                q[h, s, a] = rewards[s, a] + dot(transitions[s, a], values[h + 1])
            values[h, s] = maximum(q[h, s])


@dataclass(frozen=True)
class PSRL:
    """Each row of the prior is Dirichlet(`prior`, …, `prior`).

    A watcher sees `visits`, and the MDP that was drawn: its `transitions`, `rewards`, `q` and `values`.
    """

    prior: float = 1.0
    made_for: ClassVar = Episodic
    cannot_learn = staticmethod(pooling_fails)

    def __post_init__(self) -> None:
        within("prior", self.prior, 0.01, 1e9)  # Below that, whole rows of gamma variables underflow.

    def __call__(self, task: Task) -> CompiledLearner[Tables]:
        horizon, states, actions = shape = staged_shape(task, self)
        require_room_for_a_model(self, states, actions)
        drawn = {
            "q": shape,
            "values": (horizon + 1, states),
            "transitions": (*shape[1:], states),
            "rewards": shape[1:],
        }
        memory = allocate(**drawn, visits=shape[1:])
        counts, stream = no_counts(memory["visits"]), new_stream(task, self)
        q, values, transitions, rewards = (memory[name] for name in drawn)
        tables = Tables(q, values, transitions, rewards, counts, first_stage(), stream, float(self.prior))
        draw(tables)
        plan(tables)
        return CompiledLearner(task, tables, memory, act, observe, q_values, work=10 * transitions.size)

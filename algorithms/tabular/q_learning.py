"""ε-greedy Q-learning from zeros, with one table or with two: Liu (2022), (1.1) and §4.1."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from ..._base.checks import Floats, Ints, rate, within
from ..._base.errors import InputError
from ...mdps import Discounted
from ..running.compiled import END, CompiledLearner, allocate, jit
from ..running.protocol import Task, table_shape
from ..running.splitmix import Stream, new_stream, one_of, uniform
from ..running.tournament import BEST, all_counted, all_tied, assign, recount, tied_best


class Tables(NamedTuple):
    q: Floats  # [tables, S, A]. The agent acts on the last.
    winners: Ints  # A tournament for each row of `q`
    ties: Ints  # Of the last table. It is empty unless ties are broken at random.
    stream: Stream
    gamma: float
    epsilon: float
    alpha: float


@jit
def act(tables: Tables, state: int) -> int:
    if uniform(tables.stream) < tables.epsilon:
        return one_of(tables.q.shape[2], tables.stream)
    if len(tables.ties) and tables.ties[state, BEST] > 1:
        rank = one_of(tables.ties[state, BEST], tables.stream)
        return tied_best(tables.q[-1, state], tables.winners[-1, state], tables.ties[state], rank)
    return int(tables.winners[-1, state, BEST])


@jit
def count_ties(tables: Tables, state: int, action: int) -> None:
    if len(tables.ties):
        recount(tables.q[-1, state], tables.winners[-1, state], tables.ties[state], action)


@jit
def update(
    tables: Tables, own: int, other: int, state: int, action: int, reward: float, next_state: int
) -> None:
    """(1.1) for the table `own`, with the maximum taken in the table `other`."""
    q, winners, _, _, gamma, _, alpha = tables
    future = 0.0 if next_state == END else q[other, next_state, winners[other, next_state, BEST]]
    value = (1 - alpha) * q[own, state, action] + alpha * (reward + gamma * future)
    assign(q[own, state], winners[own, state], action, value)


@jit
def observe(tables: Tables, state: int, action: int, reward: float, next_state: int) -> None:
    update(tables, 0, 0, state, action, reward, next_state)
    count_ties(tables, state, action)


@jit
def observe_double(tables: Tables, state: int, action: int, reward: float, next_state: int) -> None:
    q, chosen = tables.q, one_of(2, tables.stream)
    update(tables, chosen, 1 - chosen, state, action, reward, next_state)
    assign(q[2, state], tables.winners[2, state], action, (q[0, state, action] + q[1, state, action]) / 2)
    count_ties(tables, state, action)


def _q_values(tables: Tables, state: int) -> Floats:
    return np.asarray(tables.q[-1, state])


@dataclass(frozen=True)
class _EpsilonGreedy:
    epsilon: float = 0.1
    alpha: float = 0.1
    random_ties: bool = True
    made_for: ClassVar = Discounted

    def __post_init__(self) -> None:
        within("epsilon", self.epsilon, 0, 1)
        rate("alpha", self.alpha)
        if self.random_ties not in (False, True):
            raise InputError(f"random_ties must be true or false, not {self.random_ties!r}")

    def _learner(self, task: Task, names: list[str], observe: Callable[..., None]) -> CompiledLearner[Tables]:
        shape = table_shape(task, self)
        memory = allocate(**dict.fromkeys(names, shape))
        q = np.frombuffer(memory.data).reshape(-1, *shape)
        constants = float(task.gamma), float(self.epsilon), float(self.alpha)
        ties = all_counted(*shape) if self.random_ties else np.empty((0, 0), np.int64)
        tables = Tables(q, all_tied(*q.shape), ties, new_stream(task, self), *constants)
        return CompiledLearner(task, tables, memory, act, observe, _q_values, work=1)


@dataclass(frozen=True)
class QLearning(_EpsilonGreedy):
    """(1.1) with step size `alpha`. A share `epsilon` of its actions is random. A watcher sees `q`.

    It draws evenly among its best actions. Without `random_ties` it plays the lowest, so that from a table
    of zeros it may never find a reward.
    """

    def __call__(self, task: Task) -> CompiledLearner[Tables]:
        return self._learner(task, ["q"], observe)


@dataclass(frozen=True)
class HasseltDoubleQ(_EpsilonGreedy):
    """Double Q-learning as §4.1 describes it: a coin picks the table to update from the other's maximum.

    The other table thus both picks the next action and values it, where Hasselt (2010) lets the updated one
    pick. The agent is ε-greedy for the mean of the two. A watcher sees `q_a`, `q_b` and their mean `q`.
    """

    def __call__(self, task: Task) -> CompiledLearner[Tables]:
        return self._learner(task, ["q_a", "q_b", "q"], observe_double)

"""UCB1: Auer, Cesa-Bianchi and Fischer (2002), Figure 1.

Play each arm once, and then the arm with the largest x̄_j + √(2 ln n / n_j), after n plays in all.
"""

import math
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from ..._base.checks import Floats, non_negative
from ..._base.errors import InputError
from ...mdps import AverageReward
from ..running.compiled import CompiledLearner, allocate, argmax, jit
from ..running.protocol import Task, table_shape


class Tables(NamedTuple):
    q: Floats  # The index of each arm
    means: Floats  # x̄_j. It is infinite until the arm is played, which plays the arms in order.
    visits: Floats  # n_j
    earned: Floats
    widths: Floats  # 1/√n_j
    plays: Floats  # n
    c: float


@jit
def act(tables: Tables, state: int) -> int:
    return argmax(tables.q)


@jit
def observe(tables: Tables, state: int, arm: int, reward: float, next_state: int) -> None:
    q, means, visits, earned, widths, plays, c = tables
    plays[0] += 1
    visits[arm] += 1
    earned[arm] += reward
    means[arm], widths[arm] = earned[arm] / visits[arm], math.sqrt(1 / visits[arm])
    radius = math.sqrt(c * math.log(plays[0]))
    for j in range(len(q)):
        q[j] = means[j] + radius * widths[j]


def _q_values(tables: Tables, state: int) -> Floats:
    return tables.q


def _means(tables: Tables, state: int) -> Floats:
    return np.where(tables.visits > 0, tables.means, 0)


def require_one_state(task: Task, agent: object, advice: str = "") -> None:
    if (states := table_shape(task, agent)[0]) > 1:
        raise InputError(
            f"{type(agent).__name__} is for bandits, which have one state, and was given {states}{advice}"
        )


@dataclass(frozen=True)
class UCB1:
    """The bonus is √(c ln n / n_j). A watcher sees `q`, the indices, and `visits`, both [1, A]."""

    c: float = 2.0
    made_for: ClassVar = AverageReward

    def __post_init__(self) -> None:
        non_negative("c", self.c)

    def __call__(self, task: Task) -> CompiledLearner[Tables]:
        require_one_state(task, self)
        arms = task.n_actions
        memory = allocate(q=(1, arms), visits=(1, arms))
        memory["q"] = math.inf
        q, visits = memory["q"][0], memory["visits"][0]
        tables = Tables(q, q.copy(), visits, np.zeros(arms), np.zeros(arms), np.zeros(1), float(self.c))
        return CompiledLearner(task, tables, memory, act, observe, _q_values, _means, work=arms)

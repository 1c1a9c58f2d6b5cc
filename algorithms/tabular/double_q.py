"""Tabular double Q-learning: Liu (2022), Algorithm 2."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from ..._base.checks import Floats, Ints, rate
from ...mdps import Discounted
from ..running.compiled import END, CompiledLearner, allocate, argmax, jit, maximum
from ..running.protocol import Task, table_shape


class Tables(NamedTuple):
    q: Floats  # Q⁰ and Q¹, [2, S, A]
    visits: Floats  # N⁰ and N¹
    step: Ints  # h, from 1
    gamma: float
    p: float


@jit
def step_size(t: float, gamma: float) -> float:
    """α_t as the proof uses it. Our copy of the algorithm reads (2 − γ)/(1 + t − γ)."""
    return (2 - gamma) / (1 + t * (1 - gamma))


@jit
def bonus(t: float, pairs: int, gamma: float, p: float) -> float:
    """b_t, where `pairs` is SA."""
    return 2 / (1 - gamma) * math.sqrt(math.log(math.pi**2 * pairs * t**2 / p) / ((1 - gamma) * t))


@jit
def act(tables: Tables, state: int) -> int:
    return argmax(tables.q[tables.step[0] % 2, state])


def updater(step_size: Callable[[float, float], float]) -> Callable[[Tables, int, int, float, int], None]:
    @jit
    def observe(tables: Tables, state: int, action: int, reward: float, next_state: int) -> None:
        q, visits, step, gamma, p = tables
        turn = step[0] % 2
        visits[turn, state, action] += 1
        t = visits[turn, state, action]
        alpha = step_size(t, gamma)
        future = 0.0 if next_state == END else maximum(q[1 - turn, next_state])
        target = reward + bonus(t, q[0].size, gamma, p) + gamma * future
        q[turn, state, action] = (1 - alpha) * q[turn, state, action] + alpha * target
        step[0] += 1

    return observe


observe = updater(step_size)


def q_values(tables: Tables, state: int) -> Floats:
    return np.asarray(tables.q[tables.step[0] % 2, state])


@dataclass(frozen=True)
class DoubleQ:
    """Algorithm 2, whose bound fails with probability at most `p`. A watcher sees `q` and `visits`."""

    p: float = 0.05
    made_for: ClassVar = Discounted

    def __post_init__(self) -> None:
        rate("p", self.p)

    def __call__(self, task: Task) -> CompiledLearner[Tables]:
        shape = (2, *table_shape(task, self))
        memory = allocate(q=shape, visits=shape)
        memory["q"] = 1 / (1 - task.gamma)
        tables = Tables(memory["q"], memory["visits"], np.ones(1, np.int64), float(task.gamma), float(self.p))
        return CompiledLearner(task, tables, memory, act, observe, q_values, work=task.n_actions)

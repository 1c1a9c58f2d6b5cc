"""Agents that learn nothing. A watcher sees `q`, which is 1 for the actions that they play and else 0."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..._base.checks import Floats, whole
from ..running.compiled import CompiledLearner, allocate, jit
from ..running.protocol import Task, index, table_shape
from ..running.splitmix import Stream, new_stream, one_of


class Tables(NamedTuple):
    q: Floats
    first: int  # They play one of `choices` actions, from this one on.
    choices: int
    stream: Stream


@jit
def act(tables: Tables, state: int) -> int:
    return tables.first + one_of(tables.choices, tables.stream)


@jit
def observe(tables: Tables, state: int, action: int, reward: float, next_state: int) -> None:
    pass


def _learner(agent: object, task: Task, first: int, choices: int, stream: Stream) -> CompiledLearner[Tables]:
    memory = allocate(q=table_shape(task, agent))
    memory["q"][:, first : first + choices] = 1
    tables = Tables(memory["q"], first, choices, stream)
    return CompiledLearner(task, tables, memory, act, observe)


@dataclass(frozen=True)
class Uniform:
    """Every action is as likely as any other."""

    def __call__(self, task: Task) -> CompiledLearner[Tables]:
        return _learner(self, task, 0, int(task.n_actions), new_stream(task, self))


@dataclass(frozen=True)
class Constant:
    """Always `action`. In Figure 3.1, `Constant(best)` is the agent that is told a*."""

    action: int = 0

    def __post_init__(self) -> None:
        whole("action", self.action, least=0)

    def __call__(self, task: Task) -> CompiledLearner[Tables]:
        return _learner(self, task, index("action", self.action, task.n_actions), 1, np.zeros(1, np.uint64))

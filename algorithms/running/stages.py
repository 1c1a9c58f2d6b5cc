"""What episodic learners share: tables `q`, [H, S, A], and a `stage`, which each `observe` moves on."""

from typing import Any

import numpy as np

from ..._base.checks import Floats, Ints, require_memory
from .compiled import argmax, jit
from .protocol import Task, table_shape


def staged_shape(task: Task, agent: object) -> tuple[int, int, int]:
    """(H, S, A)."""
    states, actions = table_shape(task, agent)
    horizon = task.setting.horizon or 1
    require_memory(4 * horizon * states * actions, f"{type(agent).__name__} with {horizon:,} stages")
    return horizon, states, actions


def first_stage() -> Ints:
    return np.zeros(1, np.int64)


@jit
def act(tables: Any, state: int) -> int:
    """Greedily."""
    return argmax(tables.q[tables.stage[0], state])


@jit
def advance(tables: Any) -> bool:
    """Go on to the next stage, and say whether it begins an episode."""
    tables.stage[0] = tables.stage[0] + 1 if tables.stage[0] + 1 < len(tables.q) else 0
    return bool(tables.stage[0] == 0)


def q_values(tables: Any, state: int) -> Floats:
    return np.asarray(tables.q[tables.stage[0], state])

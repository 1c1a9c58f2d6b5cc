"""A learner made of numba functions over a NamedTuple of arrays. Its methods and the loop both call them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, cast, final

import numba
import numpy as np
from numpy.typing import NDArray

from ..._base.checks import Floats
from ..._base.machine_code import njit
from .protocol import Task, index, last_reward, unit_reward

Function = TypeVar("Function", bound=Callable[..., Any])
Tables = TypeVar("Tables")  # An agent's own NamedTuple of arrays and constants.

END = -1  # The next state where an episode truly ends. Nothing more is earned from it.


def jit(function: Function) -> Function:
    """Compile a function that allocates no array.

    Without `_nrt=False`, numba counts references to every array of a tuple at every call, which costs more
    than a step.
    """
    return njit(function, _nrt=False, nogil=True, error_model="numpy", forceinline=True)


def jit_sums(function: Function) -> Function:
    """Compile a function whose long sums may be taken in any order, so that they can be vectorized."""
    return njit(function, _nrt=False, nogil=True, fastmath={"reassoc", "contract"})


def specialized(function: Function, *arguments: object) -> Function:
    """The function for arguments of just these types. Finding a tuple's type costs more than a step."""
    with suppress(AttributeError):  # Under NUMBA_DISABLE_JIT, or if numba has moved this method.
        return cast(Function, cast(Any, function).compile(tuple(map(numba.typeof, arguments))) or function)
    return function


@jit
def argmax(values: Floats) -> int:
    """Ties go to the lowest action."""
    best = 0
    for action in range(1, len(values)):
        if values[action] > values[best]:
            best = action
    return best


@jit
def maximum(values: Floats) -> float:
    best = values[0]
    for action in range(1, len(values)):
        best = max(best, values[action])
    return float(best)


@jit
def act_greedily(tables: Any, state: int) -> int:
    return argmax(tables.q[state])


def q_row(tables: Any, state: int) -> Floats:
    return np.asarray(tables.q[state])


def allocate(**shapes: tuple[int, ...]) -> NDArray[np.void]:
    """Named tables of zeros in one block, which the loop can copy at every step for a watcher."""
    return np.zeros((), dtype=[(name, np.float64, shape) for name, shape in shapes.items()])


@final
@dataclass(frozen=True, eq=False)
class CompiledLearner(Generic[Tables]):
    task: Task
    tables: Tables  # Every function below takes it first.
    memory: NDArray[np.void]  # The part of it that a watcher sees.
    choose: Callable[[Tables, int], int]
    update: Callable[[Tables, int, int, float, int], None]
    values: Callable[[Tables, int], Floats] = q_row
    estimates: Callable[[Tables, int], Floats] | None = None  # The values without a bonus, if they differ.
    work: int = 1  # About how many operations a step takes.

    def act(self, state: int) -> int:
        return self.choose(self.tables, self._state(state))

    def observe(self, state: int, action: int, reward: float, next_state: int) -> None:
        self._update(state, action, unit_reward(reward), self._state(next_state))

    def observe_end(self, state: int, action: int, reward: float, final_value: float) -> None:
        self._update(state, action, last_reward(reward, final_value, self.task.gamma), END)

    def q_values(self, state: int) -> Floats:
        return np.array(self.values(self.tables, self._state(state)))

    def greedy(self, state: int) -> int:
        return int((self.estimates or self.values)(self.tables, self._state(state)).argmax())

    def _update(self, state: int, action: int, reward: float, next_state: int) -> None:
        action = index("action", action, self.task.n_actions)
        self.update(self.tables, self._state(state), action, reward, next_state)

    def _state(self, state: int) -> int:
        return index("state", state, self.task.n_states or 0)

"""An MDP with continuous states, given as a generative model."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .._base.checks import Floats, discount, finite_array, whole
from .._base.errors import InputError


@dataclass(frozen=True, eq=False, kw_only=True)
class Simulator:
    """`sample(state, action, rng)` draws a next state, and `reward(state, action)` is known and in [0, 1].

    A state is a vector. `candidates` lists those that may be sampled from, one in each row.
    """

    sample: Callable[[Floats, int, np.random.Generator], ArrayLike]
    reward: Callable[[Floats, int], float]
    candidates: ArrayLike
    n_actions: int
    gamma: float

    def __post_init__(self) -> None:
        discount(self.gamma)
        whole("n_actions", self.n_actions)
        if (states := self.states).ndim != 2 or states.size == 0:
            raise InputError(
                f"candidates must have one state in each row, not the shape {list(states.shape)}"
            )

    @property
    def states(self) -> Floats:
        states = finite_array("candidates", self.candidates)
        return states[:, None] if states.ndim == 1 else states

    def rewards(self, states: Floats) -> Floats:
        """As [state, action]."""
        actions = range(self.n_actions)
        rewards = np.array(
            [[self.reward(state, action) for action in actions] for state in states], np.float64
        )
        rewards = rewards.reshape(len(states), self.n_actions)
        for row, action in np.argwhere(~((rewards >= 0) & (rewards <= 1)))[:1]:
            raise InputError(
                f"reward({states[row].tolist()}, {action}) is {rewards[row, action]}: it must be in [0, 1]"
            )
        return rewards

"""The MDP of a formula's witness, all in fractions."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...._base.errors import InputError
from ....mdps import Episodic, TabularMDP


@dataclass(frozen=True, eq=False)
class ExactMDP:
    """Its tables are laid out as a `TabularMDP`'s. With no `gamma` it is episodic, and both have stages."""

    transitions: NDArray[Any]
    rewards: NDArray[Any]
    gamma: Fraction | None = None

    def __post_init__(self) -> None:
        for name in ("transitions", "rewards"):
            object.__setattr__(self, name, np.array(getattr(self, name), object))
        shape = self.rewards.shape
        if len(shape) != 2 + (self.gamma is None) or self.transitions.shape != (*shape, shape[-2]):
            raise InputError("the transitions and the rewards of this MDP do not fit each other")

    @property
    def n_states(self) -> int:
        return int(self.rewards.shape[-2])

    @property
    def n_actions(self) -> int:
        return int(self.rewards.shape[-1])

    def rounded(self) -> TabularMDP:
        """In floats, for `solve` and for agents. Its states and actions are named from 1, as in a formula."""
        return TabularMDP(
            self.transitions.astype(float),
            self.rewards.astype(float),
            Episodic(len(self.rewards)) if self.gamma is None else float(self.gamma),
            state_ids=range(1, self.n_states + 1),
            action_ids=range(1, self.n_actions + 1),
        )

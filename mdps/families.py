"""Named MDPs."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._inputs import discount, finite_array, refuse_entries, whole
from .tabular import TabularMDP


def deterministic(successors: ArrayLike, rewards: ArrayLike, gamma: float) -> TabularMDP:
    """The MDP in which action a leads from state s to `successors[s][a]`."""
    table = finite_array("successors", successors)
    if table.ndim != 2:
        raise ValueError(f"successors must have shape [S, A], not {list(table.shape)}")
    states = np.arange(len(table))
    refuse_entries("successors", table, ~np.isin(table, states), f"the states are 0 to {len(table) - 1}")
    return TabularMDP(table[..., None] == states, rewards, gamma)


def two_state(gamma: float, epsilon: float, actions: int = 2, best: int = 0) -> TabularMDP:
    """Liu (2022), Figure 3.1. Only state 1 pays, and action `best` (a*) gets there more often, by ε."""
    if not 0 <= epsilon <= discount(gamma):
        raise ValueError(f"epsilon must be in [0, gamma], or 1 − γ + ε is no probability, not {epsilon!r}")
    if whole("best", best, least=0) >= whole("actions", actions):
        raise ValueError(f"best must be one of the {actions} actions, not {best}")
    return TabularMDP(*two_state_tables(gamma, epsilon, actions, best), gamma)


def two_state_tables(gamma: Any, epsilon: Any, actions: int, best: int) -> tuple[list[Any], list[Any]]:
    """The transitions and rewards of `two_state`, for numbers or for symbols."""
    from_0 = [[gamma, 1 - gamma]] * actions
    from_0[best] = [gamma - epsilon, 1 - gamma + epsilon]
    from_1 = [[1 - gamma, gamma]] * actions
    return [from_0, from_1], [[0] * actions, [1] * actions]

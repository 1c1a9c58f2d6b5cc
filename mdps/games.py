"""The discounted zero-sum Markov game of Shapley (1953)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .._base.checks import FLOAT32_SLACK, Floats, discount, finite_array, refuse_entries
from .._base.errors import InputError
from .tabular import TabularMDP


@dataclass(frozen=True, eq=False)
class MarkovGame:
    """In each state the row player picks one of A actions, and at the same time the column player one of B.

    `transitions` is [S, A, B, S]. `rewards`, [S, A, B], is what the column player pays the row player.
    """

    transitions: Floats
    rewards: Floats
    gamma: float

    def __post_init__(self) -> None:
        rows, paid = finite_array("transitions", self.transitions), finite_array("rewards", self.rewards)
        if paid.ndim != 3 or paid.size == 0 or rows.shape != (*paid.shape, len(paid)):
            raise InputError(
                "a game has transitions [S, A, B, S] and rewards [S, A, B], "
                f"not {list(rows.shape)} and {list(paid.shape)}"
            )
        refuse_entries("transitions", rows, rows < 0, "a probability cannot be negative")
        sums = rows.sum(axis=-1)
        refuse_entries("the sum of transitions", sums, abs(sums - 1) > FLOAT32_SLACK, "it must be 1")
        joint = _jointly(rows, paid, discount(self.gamma))
        object.__setattr__(self, "transitions", joint.transitions.reshape(rows.shape))
        object.__setattr__(self, "rewards", joint.rewards.reshape(paid.shape))
        object.__setattr__(self, "gamma", joint.gamma)

    @property
    def n_states(self) -> int:
        return len(self.rewards)

    @property
    def jointly(self) -> TabularMDP:
        """The MDP of one who picks for both players: row a and column b are its action a·B + b."""
        return _jointly(self.transitions, self.rewards, self.gamma)

    def backup(self, values: Floats) -> Floats:
        """r + γPV: a matrix game for each state, [S, A, B]."""
        return self.rewards + self.gamma * (self.transitions @ values)

    def against(self, *, row: ArrayLike | None = None, column: ArrayLike | None = None) -> TabularMDP:
        """The MDP of the other player, while one keeps to a table of probabilities, [S, A] or [S, B].

        The column player's rewards are −r. So `row` secures `-solve(game.against(row=row)).values`.
        """
        if (row is None) == (column is None):
            raise InputError("give the policy of one player: row= or column=")
        name, policy, axis = ("column", column, 2) if row is None else ("row", row, 1)
        shares, wanted = finite_array(name, np.asarray(policy)), [self.n_states, self.rewards.shape[axis]]
        if list(shares.shape) != wanted:
            raise InputError(f"{name} must be probabilities of shape {wanted}, not {list(shares.shape)}")
        shares = np.expand_dims(shares, 3 - axis)
        paid = (shares * self.rewards).sum(axis=axis)
        moves = (shares[..., None] * self.transitions).sum(axis=axis)
        return TabularMDP(moves, paid if row is None else -paid, self.gamma)


def _jointly(transitions: Floats, rewards: Floats, gamma: float) -> TabularMDP:
    states = len(rewards)
    return TabularMDP(transitions.reshape(states, -1, states), rewards.reshape(states, -1), gamma)

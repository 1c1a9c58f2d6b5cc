"""The finite discounted MDP of Liu (2022), §2.1."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ._inputs import FLOAT32_SLACK, Floats, Ints, discount, finite_array, read_only, refuse_entries, spell


class TabularMDP:
    """An MDP with S states and A actions. It copies its input and never changes.

    `transitions` is dense [S, A, S] or scipy sparse [S·A, S], and `rewards` holds the means, [S, A].
    A step pays its mean or, with `bernoulli`, 1 with that probability and otherwise 0.
    Rows that miss a sum of 1 by float32 rounding are rescaled.
    """

    def __init__(self, transitions: Any, rewards: ArrayLike, gamma: float, *, bernoulli: bool = False):
        self._gamma = discount(gamma)
        self._bernoulli = bool(bernoulli)
        self._rewards = read_only(finite_array("rewards", rewards))
        if self._rewards.ndim != 2 or self._rewards.size == 0:
            raise ValueError(f"rewards must have shape [S, A] with S, A ≥ 1, not {list(self._rewards.shape)}")
        if bernoulli:
            self.require_unit_rewards("the mean of a Bernoulli reward must be in [0, 1]")
        self._matrix = _stochastic_matrix(transitions, self.n_states, self.n_actions)

    @property
    def matrix(self) -> Floats | sparse.csr_array:
        """The transitions as [S·A, S], dense or sparse as they were given. Pair (s, a) is row s·A + a."""
        return self._matrix

    @cached_property
    def transitions(self) -> Floats:
        """The dense view, [S, A, S]."""
        dense = self._matrix if isinstance(self._matrix, np.ndarray) else self._matrix.toarray()
        return read_only(dense.reshape(self.n_states, self.n_actions, self.n_states))

    @property
    def rewards(self) -> Floats:
        return self._rewards

    @property
    def gamma(self) -> float:
        return self._gamma

    @property
    def bernoulli(self) -> bool:
        return self._bernoulli

    @property
    def n_states(self) -> int:
        return int(self._rewards.shape[0])

    @property
    def n_actions(self) -> int:
        return int(self._rewards.shape[1])

    @cached_property
    def deterministic(self) -> bool:
        """Whether the state and the action settle both the reward and the next state."""
        coins = self.bernoulli and bool(((self.rewards > 0) & (self.rewards < 1)).any())
        return not coins and bool(successor_counts(self._matrix).max() == 1)

    def backup(self, values: Floats) -> Floats:
        """r + γPV, as [S, A]."""
        return self.rewards + self.gamma * (self._matrix @ values).reshape(self.rewards.shape)

    def require_unit_rewards(self, cause: str) -> None:
        refuse_entries("rewards", self.rewards, (self.rewards < 0) | (self.rewards > 1), cause)

    def __repr__(self) -> str:
        if self.n_states * self.rewards.size > 200:
            return f"<TabularMDP: {self.n_states} states, {self.n_actions} actions, gamma={self.gamma}>"
        coins = ", bernoulli=True" if self.bernoulli else ""
        return f"TabularMDP({self.transitions.tolist()}, {self.rewards.tolist()}, gamma={self.gamma}{coins})"


def successor_counts(matrix: Floats | sparse.csr_array) -> Ints:
    counts = np.count_nonzero(matrix, axis=1) if isinstance(matrix, np.ndarray) else np.diff(matrix.indptr)
    return np.asarray(counts, dtype=np.int64)


def _stochastic_matrix(transitions: Any, n_states: int, n_actions: int) -> Floats | sparse.csr_array:
    matrix = (_sparse if sparse.issparse(transitions) else _dense)(transitions, n_states, n_actions)
    sums, counts = matrix.sum(axis=1), successor_counts(matrix)
    misses = np.abs(sums - 1)
    # The rounding of a single-precision sum grows as the root of its length.
    wrong = misses > np.maximum(FLOAT32_SLACK, np.sqrt(counts) * np.finfo(np.float32).eps)
    if wrong.any():
        row = int(wrong.argmax())
        state, action = divmod(row, n_actions)
        raise ValueError(
            f"transitions[{state}, {action}], the probabilities of state {state}, action {action}, "
            f"sum to {spell(sums[row])}: they must sum to 1"
        )
    # Rows that are right to double rounding stay as they are, so a stored MDP comes back bit for bit.
    sums[misses <= counts * np.finfo(float).eps] = 1
    if isinstance(matrix, np.ndarray):
        matrix /= sums[:, None]
        return read_only(matrix)
    matrix.data /= np.repeat(sums, counts)
    for part in (matrix.data, matrix.indices, matrix.indptr):
        read_only(part)
    return matrix


def _dense(transitions: ArrayLike, n_states: int, n_actions: int) -> Floats:
    array = finite_array("transitions", transitions)
    _require_shape("[S, A, S]", array.shape, (n_states, n_actions, n_states))
    refuse_entries("transitions", array, array < 0, "a probability cannot be negative")
    return array.reshape(n_states * n_actions, n_states)


def _sparse(transitions: Any, n_states: int, n_actions: int) -> sparse.csr_array:
    _require_shape("[S·A, S] when sparse", transitions.shape, (n_states * n_actions, n_states))
    if np.iscomplexobj(transitions):
        raise ValueError("transitions must hold real numbers, and this matrix is complex")
    matrix = sparse.csr_array(transitions, dtype=np.float64, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    bad = np.flatnonzero(~np.isfinite(matrix.data) | (matrix.data < 0))
    if bad.size:
        state, action = divmod(int(np.searchsorted(matrix.indptr, bad[0], side="right")) - 1, n_actions)
        raise ValueError(
            f"transitions[{state}, {action}, {matrix.indices[bad[0]]}] is {spell(matrix.data[bad[0]])}: "
            "a probability must be finite and cannot be negative"
        )
    return matrix


def _require_shape(layout: str, found: tuple[int, ...], wanted: tuple[int, ...]) -> None:
    if found != wanted:
        raise ValueError(
            f"transitions must have shape {layout}, which the rewards make {list(wanted)}, not {list(found)}"
        )

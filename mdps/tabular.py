"""The finite discounted MDP of Liu (2022), §2.1."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from .._base.checks import (
    FLOAT32_SLACK,
    Floats,
    Ints,
    discount,
    finite_array,
    read_only,
    refuse_entries,
    spell,
    whole,
)
from .._base.errors import InputError

Id = int | str
Mask = NDArray[np.bool_]

ROUNDING = 1e-12  # A sum this near to 1 is as near as printed doubles get.


class TabularMDP:
    """An MDP with S states and A actions. It copies its input and never changes.

    `transitions` is dense [S, A, S] or scipy sparse [S·A, S], and `rewards` holds the means, [S, A].
    A step pays its mean or, with `bernoulli`, 1 with that probability and otherwise 0.
    Rows that miss a sum of 1 by float32 rounding are rescaled.

    Where `available`, [S, A], is false, the state lacks the action, and that column becomes a copy of the
    state's first action. A state that lacks them all is absorbing and pays 0. `state_ids`, [S], and
    `action_ids`, [A] or [S, A], are the source's own integers or names.
    """

    def __init__(
        self,
        transitions: Any,
        rewards: ArrayLike,
        gamma: float,
        *,
        bernoulli: bool = False,
        available: ArrayLike | None = None,
        state_ids: Sequence[Id] | None = None,
        action_ids: ArrayLike | None = None,
        start: int = 0,
        notes: Iterable[str] = (),
    ):
        self._gamma = discount(gamma)
        self._bernoulli = bool(bernoulli)
        self._rewards = read_only(finite_array("rewards", rewards))
        if self._rewards.ndim != 2 or self._rewards.size == 0:
            raise InputError(f"rewards must have shape [S, A] with S, A ≥ 1, not {list(self._rewards.shape)}")
        self._available = None if available is None else _mask(available, self._rewards.shape)
        self._matrix = _stochastic_matrix(transitions, self.n_states, self.n_actions, self._available)
        if self._available is not None:
            self._matrix, self._rewards = _filled(self._matrix, self._rewards, self._available)
        _freeze(self._matrix)
        if bernoulli:
            self.require_unit_rewards("the mean of a Bernoulli reward must be in [0, 1]")
        self._state_ids = range(self.n_states) if state_ids is None else _state_ids(state_ids, self.n_states)
        self._action_ids = None if action_ids is None else _action_ids(action_ids, self.available)
        self._start, self._notes = whole("start", start, least=0), tuple(notes)
        if self._start >= self.n_states:
            raise InputError(f"start must be the index of one of the {self.n_states} states, not {start}")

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

    @property
    def available(self) -> Mask:
        """Which actions each state has, [S, A]."""
        return np.broadcast_to(True, self._rewards.shape) if self._available is None else self._available

    @property
    def state_ids(self) -> Sequence[Id]:
        """The source's id of each state. `str` of it is what a file writes."""
        return self._state_ids

    def action_id(self, state: int, action: int) -> Id | None:
        """The source's id of the action that this column plays in this state, or None if it has none."""
        has = self.available[state]
        column = range(self.n_actions)[action] if has[action] else int(has.argmax())
        if not has[column]:
            return None
        if self._action_ids is None:
            return column
        found: Id = np.broadcast_to(self._action_ids, self._rewards.shape)[state, column]
        return found

    @property
    def start(self) -> int:
        """The index of a state where the source's episodes begin."""
        return self._start

    @property
    def notes(self) -> tuple[str, ...]:
        """What reading the source changed or assumed, a line for each."""
        return self._notes

    @property
    def extras(self) -> dict[str, Any]:
        """The keywords that rebuild this MDP, as JSON values. Notes and defaults are left out."""
        extras = {
            "bernoulli": self.bernoulli,
            "available": self._available is not None and self._available.tolist(),
            "state_ids": self.state_ids != range(self.n_states) and list(self.state_ids),
            "action_ids": self._action_ids is not None and self._action_ids.tolist(),
            "start": self.start,
        }
        return {name: value for name, value in extras.items() if value}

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
        rest = "".join(f", {name}={value}" for name, value in self.extras.items())
        return f"TabularMDP({self.transitions.tolist()}, {self.rewards.tolist()}, gamma={self.gamma}{rest})"


def successor_counts(matrix: Floats | sparse.csr_array) -> Ints:
    counts = np.count_nonzero(matrix, axis=1) if isinstance(matrix, np.ndarray) else np.diff(matrix.indptr)
    return np.asarray(counts, dtype=np.int64)


def rescaling_notes(sums: NDArray[Any]) -> list[str]:
    """What to tell whoever gave probabilities with these sums."""
    misses = np.abs(sums - 1)
    if not (count := np.count_nonzero(misses > ROUNDING)):
        return []
    rows = "1 row of probabilities was" if count == 1 else f"{count:,} rows of probabilities were"
    return [f"{rows} rescaled to sum to 1: the largest miss was {misses.max():.2g}"]


def _mask(available: ArrayLike, shape: tuple[int, ...]) -> Mask | None:
    mask = np.array(available)
    if mask.dtype != bool or mask.shape != shape or not mask.any():
        raise InputError(f"available must be booleans of shape [S, A], {list(shape)}, and not all false")
    return None if mask.all() else read_only(mask)


def _ids(name: str, values: Iterable[Any]) -> list[Id]:
    ids = list(values)
    kinds = set(map(type, ids)) - {int, str}
    if wrong := [kind for kind in kinds if not issubclass(kind, Integral | str)]:
        raise InputError(f"{name} must be integers or strings, not {wrong[0].__name__}")
    return [str(each) if isinstance(each, str) else int(each) for each in ids] if kinds else ids


def _state_ids(values: Sequence[Id], n_states: int) -> Sequence[Id]:
    ids = _ids("state_ids", values)
    if len(ids) != n_states:
        raise InputError(f"state_ids must name the {n_states} states, not {len(ids)}")
    if ids == list(range(n_states)):
        return range(n_states)
    if len(set(map(str, ids))) < n_states:
        raise InputError(f"state_ids has {Counter(map(str, ids)).most_common(1)[0][0]} more than once")
    return tuple(ids)


def _action_ids(values: ArrayLike, available: Mask) -> NDArray[np.object_] | None:
    table = np.array(values, dtype=object)
    if table.shape not in (available.shape, available.shape[1:]):
        raise InputError(f"action_ids must have shape [A] or [S, A], {list(available.shape)}")
    used = available if table.ndim == 2 else np.ones(table.shape, bool)
    table[used], table[~used] = _ids("action_ids", table[used]), None
    codes: dict[str, int] = {}
    numbers = -1 - np.arange(table.size).reshape(table.shape)
    numbers[used] = [codes.setdefault(str(each), len(codes)) for each in table[used]]
    if not np.diff(np.sort(numbers)).all():
        raise InputError("action_ids gives two actions of one state the same id")
    return None if table.ndim == 1 and table.tolist() == list(range(table.size)) else table


def _filled(matrix: Any, rewards: Floats, available: Mask) -> tuple[Floats | sparse.csr_array, Floats]:
    """Each action that a state lacks as its first, and a state that lacks them all as a loop that pays 0."""
    n_states, n_actions = available.shape
    states = np.arange(n_states)[:, None]
    columns = np.where(available, np.arange(n_actions), available.argmax(axis=1, keepdims=True))
    # The loops are rows S·A and on.
    rows = np.where(
        available.any(axis=1, keepdims=True), states * n_actions + columns, available.size + states
    )
    if not isinstance(matrix, np.ndarray):
        matrix = sparse.vstack([matrix, sparse.eye_array(n_states, format="csr")], format="csr")
    else:
        matrix = np.vstack([matrix, np.eye(n_states)])
    return matrix[rows.ravel()], read_only(np.append(rewards, np.zeros(n_states))[rows])


def _freeze(matrix: Floats | sparse.csr_array) -> None:
    for part in [matrix] if isinstance(matrix, np.ndarray) else [matrix.data, matrix.indices, matrix.indptr]:
        read_only(part)


def _stochastic_matrix(
    transitions: Any, n_states: int, n_actions: int, available: Mask | None
) -> Floats | sparse.csr_array:
    matrix = (_sparse if sparse.issparse(transitions) else _dense)(transitions, n_states, n_actions)
    sums, counts = matrix.sum(axis=1), successor_counts(matrix)
    if available is not None:
        sums[~available.ravel()] = 1
    misses = np.abs(sums - 1)
    # The rounding of a single-precision sum grows as the root of its length.
    wrong = misses > np.maximum(FLOAT32_SLACK, np.sqrt(counts) * np.finfo(np.float32).eps)
    if wrong.any():
        row = int(wrong.argmax())
        state, action = divmod(row, n_actions)
        raise InputError(
            f"transitions[{state}, {action}], the probabilities of state {state}, action {action}, "
            f"sum to {spell(sums[row])}: they must sum to 1"
        )
    # Rows that are right to double rounding stay as they are, so a stored MDP comes back bit for bit.
    sums[misses <= counts * np.finfo(float).eps] = 1
    if isinstance(matrix, np.ndarray):
        matrix /= sums[:, None]
    else:
        matrix.data /= np.repeat(sums, counts)
    return matrix


def _dense(transitions: ArrayLike, n_states: int, n_actions: int) -> Floats:
    array = finite_array("transitions", transitions)
    _require_shape("[S, A, S]", array.shape, (n_states, n_actions, n_states))
    refuse_entries("transitions", array, array < 0, "a probability cannot be negative")
    return array.reshape(n_states * n_actions, n_states)


def _sparse(transitions: Any, n_states: int, n_actions: int) -> sparse.csr_array:
    _require_shape("[S·A, S] when sparse", transitions.shape, (n_states * n_actions, n_states))
    if np.iscomplexobj(transitions):
        raise InputError("transitions must hold real numbers, and this matrix is complex")
    matrix = sparse.csr_array(transitions, dtype=np.float64, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    bad = np.flatnonzero(~np.isfinite(matrix.data) | (matrix.data < 0))
    if bad.size:
        state, action = divmod(int(np.searchsorted(matrix.indptr, bad[0], side="right")) - 1, n_actions)
        raise InputError(
            f"transitions[{state}, {action}, {matrix.indices[bad[0]]}] is {spell(matrix.data[bad[0]])}: "
            "a probability must be finite and cannot be negative"
        )
    return matrix


def _require_shape(layout: str, found: tuple[int, ...], wanted: tuple[int, ...]) -> None:
    if found != wanted:
        raise InputError(
            f"transitions must have shape {layout}, which the rewards make {list(wanted)}, not {list(found)}"
        )

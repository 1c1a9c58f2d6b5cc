"""Transition probabilities as a matrix with a row for each pair, and for each stage if they have stages."""

import sys
from typing import Any, TypeAlias

import numpy as np
import scipy  # It loads its parts, which are slow to import, on first use.
from numpy.typing import NDArray

from .._base.checks import FLOAT32_SLACK, Floats, Ints, finite_array, read_only, refuse_entries, spell
from .._base.errors import InputError
from .settings import Setting

Matrix: TypeAlias = "Floats | scipy.sparse.csr_array"
Mask = NDArray[np.bool_]

EPS = float(np.finfo(float).eps)
ROUNDING = 1e-12  # A sum this near to 1 is as near as printed doubles get.


def is_sparse(value: object) -> bool:
    """Without loading scipy.sparse: whoever has a sparse matrix has loaded it."""
    module = sys.modules.get("scipy.sparse")
    return module is not None and bool(module.issparse(value))


def stochastic_matrix(
    transitions: Any, shape: tuple[int, int], setting: Setting, available: Mask | None
) -> Matrix:
    """`shape` is (S, A). The rows of actions that a state lacks need not sum to 1."""
    matrix, rows = (_sparse if is_sparse(transitions) else _dense)(transitions, shape, setting)
    sums = matrix.sum(axis=1)
    if available is not None:
        sums[~np.broadcast_to(available, rows).ravel()] = 1
    misses = np.abs(sums - 1)
    if misses.max() <= EPS:
        return matrix
    counts = successor_counts(matrix)
    # The rounding of a single-precision sum grows as the root of its length.
    wrong = misses > np.maximum(FLOAT32_SLACK, np.sqrt(counts) * np.finfo(np.float32).eps)
    if wrong.any():
        *_, state, action = place = np.unravel_index(row := wrong.argmax(), rows)
        raise InputError(
            f"transitions[{', '.join(map(str, place))}], the probabilities of state {state}, "
            f"action {action}, sum to {spell(sums[row])}: they must sum to 1"
        )
    # Rows that are right to double rounding stay as they are, so a stored MDP comes back bit for bit.
    sums[misses <= counts * EPS] = 1
    if isinstance(matrix, np.ndarray):
        matrix /= sums[:, None]
    else:
        matrix.data /= np.repeat(sums, counts)
    return matrix


def require_stages(name: str, stages: int, setting: Setting) -> None:
    if setting.horizon is None:
        raise InputError(f"{name} have a first axis of stages, which only an episodic MDP can have")
    if stages != setting.horizon:
        raise InputError(
            f"the first axis of {name} has {stages} stages, but the horizon is {setting.horizon}: "
            "give one for each step of an episode, or leave that axis out"
        )


def filled(matrix: Any, rewards: Floats, available: Mask) -> tuple[Matrix, Floats]:
    """Each action that a state lacks as its first, and a state that lacks them all as a loop that pays 0."""
    n_states, n_actions = available.shape
    states = np.arange(n_states)[:, None]
    columns = np.where(available, np.arange(n_actions), available.argmax(axis=1, keepdims=True))
    has_one, size = available.any(axis=1, keepdims=True), matrix.shape[0]
    stages = np.arange(0, size, available.size)[:, None, None]
    rows = np.where(has_one, stages + states * n_actions + columns, size + states)  # The loops come last.
    if not isinstance(matrix, np.ndarray):
        matrix = scipy.sparse.vstack([matrix, scipy.sparse.eye_array(n_states, format="csr")], format="csr")
    else:
        matrix = np.vstack([matrix, np.eye(n_states)])
    paid = np.ascontiguousarray(np.where(has_one, rewards[..., states, columns], 0.0))
    return matrix[rows.ravel()], read_only(paid)


def freeze(matrix: Matrix) -> None:
    for part in [matrix] if isinstance(matrix, np.ndarray) else [matrix.data, matrix.indices, matrix.indptr]:
        read_only(part)


def successor_counts(matrix: Matrix) -> Ints:
    counts = np.count_nonzero(matrix, axis=1) if isinstance(matrix, np.ndarray) else np.diff(matrix.indptr)
    return np.asarray(counts, dtype=np.int64)


def entries_of(matrix: Matrix) -> tuple[Ints, Ints, Floats]:
    """The row, the column and the probability of each entry that is not 0."""
    if isinstance(matrix, np.ndarray):
        rows, columns = matrix.nonzero()
        return rows, columns, matrix[rows, columns]
    rows = np.repeat(np.arange(matrix.shape[0]), successor_counts(matrix))
    return rows, matrix.indices.astype(np.int64), matrix.data


def as_table(matrix: Matrix, shape: tuple[int, ...]) -> Matrix:
    """[S·A, S] as `TabularMDP` takes it. `shape` is (S, A)."""
    return matrix.reshape(*shape, -1) if isinstance(matrix, np.ndarray) else matrix


def rescaling_notes(sums: NDArray[Any]) -> list[str]:
    """What to tell whoever gave probabilities with these sums."""
    misses = np.abs(sums - 1)
    if not (count := np.count_nonzero(misses > ROUNDING)):
        return []
    rows = "1 row of probabilities was" if count == 1 else f"{count:,} rows of probabilities were"
    return [f"{rows} rescaled to sum to 1: the largest miss was {misses.max():.2g}"]


def _dense(transitions: Any, shape: tuple[int, int], setting: Setting) -> tuple[Floats, tuple[int, ...]]:
    array, wanted = finite_array("transitions", transitions), (*shape, shape[0])
    if array.shape[1:] == wanted:
        require_stages("transitions", len(array), setting)
    else:
        _require_shape("[S, A, S]", array.shape, wanted, setting)
    refuse_entries("transitions", array, array < 0, "a probability cannot be negative")
    return array.reshape(-1, shape[0]), array.shape[:-1]


def _sparse(
    transitions: Any, shape: tuple[int, int], setting: Setting
) -> tuple["scipy.sparse.csr_array", tuple[int, ...]]:
    pairs = shape[0] * shape[1]
    stages, rest = divmod(transitions.shape[0], pairs)
    if staged := setting.horizon and stages > 1 and not rest and transitions.shape[1:] == shape[:1]:
        require_stages("transitions", stages, setting)
    else:
        _require_shape("[S·A, S] when sparse", transitions.shape, (pairs, shape[0]), setting)
    if np.iscomplexobj(transitions):
        raise InputError("transitions must hold real numbers, and this matrix is complex")
    matrix = scipy.sparse.csr_array(transitions, dtype=np.float64, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    rows = (stages, *shape) if staged else shape
    bad = np.flatnonzero(~np.isfinite(matrix.data) | (matrix.data < 0))
    if bad.size:
        place = np.unravel_index(np.searchsorted(matrix.indptr, bad[0], side="right") - 1, rows)
        raise InputError(
            f"transitions[{', '.join(map(str, place))}, {matrix.indices[bad[0]]}] is "
            f"{spell(matrix.data[bad[0]])}: a probability must be finite and cannot be negative"
        )
    return matrix, rows


def _require_shape(layout: str, found: tuple[int, ...], wanted: tuple[int, ...], setting: Setting) -> None:
    if found != wanted:
        raise InputError(
            f"transitions must have shape {layout}, which the rewards make {list(wanted)}, not {list(found)}"
            + f". They may also have a first axis of stages, as long as the {setting}" * bool(setting.horizon)
        )

"""The array layouts of other libraries. When S = A their shapes agree, so each has its own function."""

from typing import Any

import numpy as np
import scipy  # It loads scipy.sparse on first use.
from numpy.typing import ArrayLike

from ..._base.checks import Floats, Ints, finite_array
from ..._base.errors import InputError
from ..settings import Setting
from ..tabular import TabularMDP
from ..transitions import is_sparse
from .limits import require_size


def from_pymdptoolbox(transitions: Any, rewards: Any, gamma: float | Setting) -> TabularMDP:
    """`transitions` is [A, S, S], or A matrices [S, S], dense or sparse.

    `rewards` is [S, A], or [S], or one for each transition, laid out like them.
    """
    return TabularMDP(*state_first(transitions, rewards), gamma)


def state_first(transitions: Any, rewards: Any) -> tuple[Any, Floats]:
    """The arrays of pymdptoolbox, as `TabularMDP` takes them."""
    matrices = _matrices("transitions", transitions)
    n_actions, n_states = len(matrices), matrices[0].shape[0]
    if _holds_matrices(rewards):
        payments = _matrices("rewards", rewards)
        if (len(payments), payments[0].shape[0]) != (n_actions, n_states):
            raise InputError(f"rewards must have the shape of transitions, {[n_actions, n_states, n_states]}")
        means = np.column_stack([(p * r).sum(axis=1) for p, r in zip(matrices, payments, strict=True)])
    else:
        means = finite_array("rewards", rewards.toarray() if is_sparse(rewards) else rewards)
        if means.shape not in ((n_states,), (n_states, n_actions)):
            raise InputError(
                f"rewards must have shape [S], [S, A] or [A, S, S], where the transitions make "
                f"S = {n_states} and A = {n_actions}, not {list(means.shape)}"
            )
        means = np.broadcast_to(means.reshape(n_states, -1), (n_states, n_actions))
    if not any(map(is_sparse, matrices)):
        return np.stack(matrices, axis=1), means
    by_action = scipy.sparse.vstack([scipy.sparse.csr_array(matrix) for matrix in matrices], format="csr")
    return by_action[np.arange(means.size).reshape(n_actions, n_states).T.ravel()], means


def from_quantecon(
    rewards: ArrayLike,
    transitions: Any,
    gamma: float | Setting,
    s_indices: ArrayLike | None = None,
    a_indices: ArrayLike | None = None,
) -> TabularMDP:
    """The arguments of `DiscreteDP`, in its order. A reward of −inf means that the state lacks the action.

    `rewards` is [S, A] and `transitions` [S, A, S]. Or the indices list L pairs, and they are [L] and [L, S].
    """
    available = np.asarray(np.asarray(rewards, dtype=object) != -np.inf)
    means = finite_array("rewards", np.where(available, rewards, 0))
    if s_indices is not None or a_indices is not None:
        transitions, means, available = _from_pairs(transitions, means, available, s_indices, a_indices)
    elif means.ndim != 2 or np.shape(transitions) != (*means.shape, len(means)):
        raise InputError(
            "without s_indices and a_indices, rewards must have shape [S, A] and transitions [S, A, S], "
            f"not {list(means.shape)} and {list(np.shape(transitions))}"
        )
    else:
        transitions = np.where(available[..., None], transitions, 0)
    if (stuck := ~available.any(axis=1)).any():
        raise InputError(f"state {stuck.argmax()} has no action with a finite reward")
    return TabularMDP(transitions, means, gamma, available=available)


def _holds_matrices(values: Any) -> bool:
    listed = isinstance(values, list | tuple) or (isinstance(values, np.ndarray) and values.ndim > 0)
    return listed and len(values) > 0 and np.ndim(values[0]) == 2


def _matrices(name: str, values: Any) -> list[Any]:
    if not _holds_matrices(values):
        raise InputError(f"{name} must have shape [A, S, S], or be a list of A matrices [S, S]")
    matrices = [
        scipy.sparse.csr_array(each) if is_sparse(each) else finite_array(f"{name}[{action}]", each)
        for action, each in enumerate(values)
    ]
    for action, matrix in enumerate(matrices):
        if matrix.shape != matrices[0].shape[:1] * 2:
            raise InputError(
                f"{name} must have shape [A, S, S], but {name}[{action}] is {list(matrix.shape)}"
            )
    return matrices


def _from_pairs(transitions: Any, means: Floats, has: Any, s_indices: Any, a_indices: Any) -> tuple[Any, ...]:
    matrix = scipy.sparse.coo_array(transitions if is_sparse(transitions) else np.asarray(transitions))
    if matrix.ndim != 2 or means.shape != matrix.shape[:1]:
        raise InputError(
            "with s_indices and a_indices, rewards must have shape [L] and transitions [L, S], "
            f"not {list(means.shape)} and {list(matrix.shape)}"
        )
    states, actions = (
        _indices("s_indices", s_indices, len(means)),
        _indices("a_indices", a_indices, len(means)),
    )
    n_states, n_actions = matrix.shape[1], int(actions.max()) + 1
    if states.max() >= n_states:
        raise InputError(f"s_indices holds {states.max()}, but the transitions have {n_states} states")
    require_size(n_states, n_actions)
    pairs, size = states * n_actions + actions, n_states * n_actions
    if (twice := np.bincount(pairs) > 1).any():
        raise InputError("state {}, action {} is listed twice".format(*divmod(twice.argmax(), n_actions)))
    keep = has[matrix.row]
    spread = scipy.sparse.coo_array(
        (matrix.data[keep], (pairs[matrix.row[keep]], matrix.col[keep])), (size, n_states)
    )
    rewards, available = (np.bincount(pairs, each, size).reshape(n_states, -1) for each in (means, has))
    return spread, rewards, available > 0


def _indices(name: str, values: object, length: int) -> Ints:
    indices = np.asarray(values)
    if indices.shape != (length,) or indices.dtype.kind not in "iu" or indices.astype(np.int64).min() < 0:
        raise InputError(f"{name} must list an integer of at least 0 for each of the {length} pairs")
    return indices.astype(np.int64)

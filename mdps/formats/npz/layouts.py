"""The layouts that the arrays of an .npz file may have, each turned into the one that `TabularMDP` takes.

pymdptoolbox puts the action first, and we put the state first. When S = A the shapes agree, so an archive
must name its `order` unless both give the same MDP. Those of `write_mdp` are known by their `extras`.
"""

from typing import Any

import numpy as np
from scipy import sparse

from ...._base.checks import Floats, finite_array, refuse_entries
from ...._base.errors import InputError
from ...settings import Setting
from ..arrays import state_first

NAME_IT = 'save it again with order="state-first" or order="pymdptoolbox" among the keywords of np.savez'


def tables(arrays: dict[str, Any], setting: Setting) -> tuple[Any, Any]:
    """The transitions, dense or sparse, and the mean rewards."""
    transitions, rewards = arrays["transitions"], arrays["rewards"]
    order = arrays["order"].astype(str).item() if "order" in arrays else None
    if order == "pymdptoolbox":
        return state_first(transitions, rewards)
    if order not in (None, "state-first"):
        raise InputError(f"its order is {order!r}: {NAME_IT}")
    if transitions.ndim == 3 and transitions.shape[0] != transitions.shape[1] == transitions.shape[2]:
        raise InputError(
            f"transitions must have shape [S, A, S], not {list(transitions.shape)}, which is [A, S, S]: "
            'swap their first two axes, or add order="pymdptoolbox" to the keywords of np.savez'
        )
    if rewards.ndim not in (2, 3, 4):
        raise InputError(f"rewards must have shape [S, A] or [S, A, S], not {list(rewards.shape)}")
    if _is_csr(arrays) and not all(arrays[name].dtype.kind in "iu" for name in ("indices", "indptr")):
        raise InputError("indices and indptr must hold integers")
    by_successor = "extras" not in arrays and _pays_by_successor(arrays, setting)  # We write mean rewards.
    n_states, n_actions = rewards.shape[-3:-1] if by_successor else rewards.shape[-2:]
    if not order and "extras" not in arrays and n_states == n_actions:
        _require_one_reading(arrays, ["transitions", "rewards"] if by_successor else ["transitions"])
    if _is_csr(arrays):
        transitions = _from_csr(arrays, n_states, n_actions)
    elif transitions.ndim == 2:
        transitions = _from_successors(transitions, n_states, n_actions)
    return transitions, _means(transitions, finite_array("rewards", rewards)) if by_successor else rewards


def _require_one_reading(arrays: dict[str, Any], names: list[str]) -> None:
    for name in names:
        array = arrays[name]
        if array.ndim > 2 and not np.array_equal(array, array.swapaxes(-3, -2), equal_nan=True):
            raise InputError(
                f"there are as many states as actions, so {name} may be [S, A, S] or [A, S, S]: {NAME_IT}"
            )
    table = arrays["transitions"]
    if table.ndim == 2 and len(table) > 2 and np.isin(table, (0, 1)).all() and (table.sum(axis=1) == 1).all():
        raise InputError(
            "transitions may hold next states or a Markov chain's probabilities: give a chain the shape "
            '[S, 1, S], and for next states add order="state-first" to the keywords of np.savez'
        )


def _is_csr(arrays: dict[str, Any]) -> bool:
    return "indptr" in arrays and "indices" in arrays


def _pays_by_successor(arrays: dict[str, Any], setting: Setting) -> bool:
    """Whether the last axis of the rewards is the next state, and not the action."""
    shape, dense = arrays["rewards"].shape, arrays["transitions"].shape
    if len(shape) != 3:
        return len(shape) == 4 and shape == dense and shape[1] == shape[3]
    by_successor = shape[0] == shape[2] and _fits(arrays, *shape[:2])
    if by_successor and shape[0] == setting.horizon and _fits(arrays, *shape[1:]) and max(shape) > 1:
        raise InputError(
            f"rewards of shape {list(shape)} may be by next state, [S, A, S], or by stage, [H, S, A]: "
            "give the mean rewards, [S, A], or give the transitions an axis of stages too"
        )
    return bool(by_successor)


def _fits(arrays: dict[str, Any], n_states: int, n_actions: int) -> bool:
    """Whether the transitions can be those of an MDP of this size with no stages."""
    if _is_csr(arrays):
        return bool(
            arrays["indptr"].size - 1 == n_states * n_actions and (arrays["indices"] < n_states).all()
        )
    return arrays["transitions"].shape in ((n_states, n_actions), (n_states, n_actions, n_states))


def _from_csr(arrays: dict[str, Any], n_states: int, n_actions: int) -> sparse.csr_array:
    parts = arrays["transitions"].astype(float), arrays["indices"], arrays["indptr"]
    stages = max((arrays["indptr"].size - 1) // max(n_states * n_actions, 1), 1)
    matrix = sparse.csr_array(parts, (stages * n_states * n_actions, n_states))
    matrix.check_format()
    return matrix


def _from_successors(table: Any, n_states: int, n_actions: int) -> sparse.csr_array:
    if table.shape != (n_states, n_actions) or not table.size:
        raise InputError(
            f"transitions must have shape [S, A, S], or [S, A] if they are next states, where the rewards "
            f"make S = {n_states} and A = {n_actions}, not {list(table.shape)}"
        )
    numbers = finite_array("transitions", table)
    cause = f"in a table of shape [S, A], it must be a next state, a whole number from 0 to {n_states - 1}"
    refuse_entries("transitions", numbers, (numbers % 1 != 0) | (numbers < 0) | (numbers >= n_states), cause)
    parts = np.ones(table.size), numbers.ravel().astype(np.int64), np.arange(table.size + 1)
    return sparse.csr_array(parts, (table.size, n_states))


def _means(transitions: Any, rewards: Floats) -> Floats:
    """Weighted by the probabilities as they will be once they are rescaled."""
    rows = rewards.reshape(-1, rewards.shape[-1])
    matrix = transitions
    if not sparse.issparse(matrix):
        matrix = finite_array("transitions", transitions).reshape(rows.shape)
    sums = matrix.sum(axis=1)
    return np.asarray((matrix * rows).sum(axis=1) / np.where(sums, sums, 1)).reshape(rewards.shape[:-1])

"""The features φ(s, a) of a finite MDP's pairs."""

import numpy as np
from numpy.typing import ArrayLike

from ..._base.checks import Floats, finite_array, read_only, require_memory
from ..._base.errors import InputError
from ..running.protocol import Task


def checked_features(given: ArrayLike | None) -> Floats | None:
    if given is None:
        return None
    features = finite_array("features", given)
    if features.ndim not in (2, 3) or features.size == 0:
        raise InputError(
            f"features must have shape [S, A, d], or a row for each pair or arm, not {list(features.shape)}"
        )
    return read_only(features)


def pair_features(own: ArrayLike | None, task: Task, shape: tuple[int, int]) -> Floats:
    """A row for each pair: the agent's own, or else the task's, or else one-hot ones."""
    features, pairs = checked_features(task.features if own is None else own), shape[0] * shape[1]
    if features is None:
        require_memory(4 * pairs**2, f"one-hot features for {pairs:,} pairs")
        return np.eye(pairs)
    if features.shape[:-1] not in (shape, (pairs,)):
        raise InputError(
            f"the features have shape {list(features.shape)}, but (S, A) = {shape} needs "
            f"[{shape[0]}, {shape[1]}, d] or [{pairs}, d]"
        )
    return features.reshape(pairs, -1)

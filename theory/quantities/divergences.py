"""How far one distribution is from another, along the last axis. Policies give a number for each state."""

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ..._base.checks import Floats

SAME_MASS = 1e-9


def kl(p: ArrayLike, q: ArrayLike) -> Floats:
    """Σ p ln(p/q), with 0 ln 0 = 0. It is infinite if q is 0 where p is not."""
    total = scipy.special.rel_entr(np.asarray(p), np.asarray(q)).sum(axis=-1)
    excess = np.subtract(p, q).sum(axis=-1)  # Of distributions it is rounding, which would swamp a small KL.
    return np.asarray(np.where(np.abs(excess) < SAME_MASS, np.maximum(total - excess, 0), total))[()]


def total_variation(p: ArrayLike, q: ArrayLike) -> Floats:
    """½‖p − q‖₁."""
    return np.asarray(np.abs(np.subtract(p, q)).sum(axis=-1) / 2)[()]


@np.errstate(divide="ignore")
def mismatch(p: ArrayLike, q: ArrayLike) -> Floats:
    """max p/q, with 0/0 = 0."""
    return np.asarray(np.divide(p, np.where(np.equal(p, 0), 1, q)).max(axis=-1))[()]

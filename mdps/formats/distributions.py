"""What the readers of text share: probabilities that nearly sum to 1, mean rewards, and where runs start."""

from collections.abc import Callable

import numpy as np

from ..._base.checks import Floats, Ints, spell
from ..._base.errors import InputError
from ..tabular import Id
from ..transitions import ROUNDING
from .text import quoted

NEAR_MISS = 1e-4  # A sum that misses 1 by less is rescaled.
UNDERLYING = "this is a POMDP: its underlying MDP was read, in which the agent sees the state"


def require_unit_sums(sums: Floats, place: Callable[[int], str]) -> None:
    if (wrong := np.abs(sums - 1) >= NEAR_MISS - ROUNDING).any():
        row = int(wrong.argmax())
        raise InputError(f"{place(row)} sum to {spell(sums[row])}: they must sum to 1")


def divisors(sums: Floats) -> Floats:
    return np.where(np.abs(sums - 1) > ROUNDING, sums, 1)


def means(rows: Ints, probabilities: Floats, rewards: Floats, size: int) -> Floats:
    """Each row's mean reward. One that is the same on all its edges stays as it is, bit for bit."""
    samples = np.zeros(size)
    samples[rows] = rewards
    varies = np.bincount(rows, rewards != samples[rows], size) > 0
    return np.where(varies, np.bincount(rows, probabilities * rewards, size), samples)


def start_notes(starts: int, first: Id) -> list[str]:
    return [f"it may start in any of {starts:,} states: runs start in {quoted(first)}"] if starts > 1 else []

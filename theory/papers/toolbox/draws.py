"""What the lemmas draw: levels, sample sizes, distributions and sequences of points."""

from functools import cache

import numpy as np
from hypothesis import strategies as st

from ...._base.checks import Floats
from ...strategies import distributions, magnitudes, reals

TRIALS = 1000  # In one call of a claim.


@cache
def counts(least: int, most: int) -> st.SearchStrategy[int]:
    return magnitudes(least, most).map(round)


def deltas(least: float = 1e-3) -> st.SearchStrategy[float]:
    return magnitudes(least, 0.9)


def small_delta(delta: float) -> bool:
    return delta <= 0.01


def _normalized(weights: Floats) -> Floats:
    return np.asarray(weights / weights.sum())


@cache
def chances(size: int) -> st.SearchStrategy[Floats]:
    """Distributions on so many points, some of which may be very rare."""
    return distributions(size) | st.tuples(*[magnitudes(1e-6, 1)] * size).map(np.array).map(_normalized)


def dice() -> st.SearchStrategy[Floats]:
    """Any distribution on a few points, or a power law on up to 64, from the uniform to a steep one."""
    power_laws = st.builds(lambda size, tilt: np.arange(1.0, size + 1) ** -tilt, counts(2, 64), reals(0, 3))
    return st.integers(2, 5).flatmap(chances) | power_laws.map(_normalized)


def radius(points: Floats) -> float:
    """L, the largest norm of a row."""
    return float(np.linalg.norm(points, axis=1).max())

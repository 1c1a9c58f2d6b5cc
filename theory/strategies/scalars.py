"""Numbers, and arrays of them."""

import math
from functools import cache
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ..._base.checks import Floats

integers = cache(st.integers)  # Drawing is most of the cost of a cheap claim, so strategies are made once.


@cache
def reals(low: float = 0.0, high: float = 1.0) -> st.SearchStrategy[float]:
    """Numbers with six decimals, or as many more as a narrow range or an end takes.

    Unlike `st.floats`, it gives no number so small beside its range that it is all rounding.
    """
    decimals = _decimals(high - low, 6)

    def short(x: float) -> float:
        more = decimals
        while low < x < high:
            if low <= (rounded := round(x, more)) <= high:
                return rounded + 0.0
            more += 1
        return x + 0.0

    return st.floats(low, high).map(short)


@cache
def magnitudes(low: float, high: float) -> st.SearchStrategy[float]:
    """Positive numbers, spread evenly over the powers of ten."""
    digits = _decimals(high / low - 1, 3)
    return st.floats(math.log10(low), math.log10(high)).map(
        lambda x: min(max(float(f"{10**x:.{digits}g}"), low), high)
    )


def _decimals(width: float, usual: int) -> int:
    return max(usual, usual - 1 - math.floor(math.log10(width))) if 0 < width < 1 else usual


@cache
def lengths(most: int) -> st.SearchStrategy[int]:
    """Whole numbers from 1, most of them far below `most`."""
    return st.floats(0, math.log(most)).map(lambda x: min(round(math.exp(x)), most))


@cache
def arrays(*shape: int | tuple[int, ...], low: float = 0.0, high: float = 1.0) -> st.SearchStrategy[Floats]:
    entries: st.SearchStrategy[Any] = reals(low, high)
    for size in reversed(np.hstack([*shape, ()]).astype(int).tolist()):  # One tuple will do too, as in numpy.
        entries = st.tuples(*[entries] * size)
    return entries.map(np.array)


def discounts(most: float = 0.999) -> st.SearchStrategy[float]:
    return reals(0.0, most)


def ridges(low: float = 1e-4, high: float = 1e3) -> st.SearchStrategy[float]:
    """Below the default range, rounding in (K + λI)⁻¹ passes the default tolerance."""
    return magnitudes(low, high)


@cache
def distributions(size: int | None = None, max_size: int = 5) -> st.SearchStrategy[Floats]:
    """Probability vectors, of one size if that is given. Some entries may be 0."""
    if size is None:
        return st.integers(1, max_size).flatmap(distributions)
    return arrays(size).map(lambda weights: weights / weights.sum() if weights.any() else np.eye(size)[0])

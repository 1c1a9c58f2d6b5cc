"""The values that a growing parameter takes: a geometric ladder from the low end of its range to the high."""

import math
from collections.abc import Mapping
from numbers import Integral, Real

import numpy as np
from hypothesis import strategies as st

from ..._base.errors import InputError

Growing = Mapping[str, tuple[float, float]]

FEWEST, USUAL, MOST = 5, 9, 13  # Rungs. Between the last two, each is twice the one before.


def require_ladders(growing: Growing) -> None:
    if not isinstance(growing, Mapping):
        raise InputError("growing must map parameters to ranges, as in {'n': (2, 4096)}")
    for name, rungs in ladders(growing).items():
        if len(rungs) < FEWEST or rungs[-1] < 4 * rungs[0]:
            raise InputError(
                f"growing[{name!r}] is too short to show growth: {growing[name]!r} needs five values, "
                "and a factor of 4"
            )


def ladders(growing: Growing) -> dict[str, list[float]]:
    return {name: _ladder(name, ends) for name, ends in growing.items()}


def on_ladders(growing: Growing) -> dict[str, st.SearchStrategy[float]]:
    """Each draws one integer, the number of its rung."""
    return {
        name: st.integers(0, len(rungs) - 1).map(rungs.__getitem__)
        for name, rungs in ladders(growing).items()
    }


def _ladder(name: str, ends: tuple[float, float]) -> list[float]:
    """Of integers, if both ends are."""
    pair = isinstance(ends, tuple | list) and len(ends) == 2 and all(isinstance(end, Real) for end in ends)
    if not (pair and 1 <= ends[0] < ends[1] <= 1e300):
        raise InputError(
            f"growing[{name!r}] must be a range (low, high) with 1 ≤ low < high, not {ends!r}: "
            "for a parameter that shrinks, let its inverse grow"
        )
    low, high = ends
    count = min(max(round(math.log2(high / low)) + 1, USUAL), MOST)
    inner = np.geomspace(float(low), float(high), count)[1:-1].tolist()
    whole = isinstance(low, Integral) and isinstance(high, Integral)
    rungs = [low, *map(round, inner), high] if whole else [float(f"{x:.6g}") for x in (low, *inner, high)]
    return sorted(set(rungs))

"""The arrays of a comparison: their common shape, their mask, and their difference, exact where it can be."""

import math
import sys
from fractions import Fraction
from numbers import Rational
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..._base.checks import Floats, Ints
from ..._base.errors import InputError

Number = Any  # An entry of a side as it was given: a float or an integer of any type, a Fraction or an mpf.
Numbers = NDArray[Any]

LARGEST, SMALLEST = sys.float_info.max, math.ulp(0.0)


class Sides(NamedTuple):
    """Flat arrays of one length, each of the type in which it was given."""

    values: Numbers
    bounds: Numbers
    frees: Numbers
    shape: tuple[int, ...]
    kept: Ints | None  # The entries that no mask hides, if one does.
    given: tuple[tuple[int, ...], tuple[int, ...]]  # The shapes of the value and the bound.

    @property
    def exact(self) -> bool:
        return _is_exact(self.values) and _is_exact(self.bounds)

    def exact_gaps(self) -> Floats:
        """value − bound, rounded only after the subtraction, and never to 0."""
        if _fits_a_double(self.values) and _fits_a_double(self.bounds):
            return doubles(self.values) - doubles(self.bounds)
        gaps = (fraction(v) - fraction(b) for v, b in zip(self.values, self.bounds, strict=True))
        return np.array([_double(gap) or SMALLEST * ((gap > 0) - (gap < 0)) for gap in gaps])

    def position(self, entry: int) -> tuple[int, ...]:
        return tuple(map(int, np.unravel_index(entry if self.kept is None else self.kept[entry], self.shape)))

    def doubt_about_shapes(self) -> str:
        """A word on a broadcast that may be a slip, for a comparison that is broken."""
        short, long = sorted(self.given, key=len)
        shapes = " and ".join(str(list(shape)) for shape in self.given)
        if len(short) == len(long) or math.prod(short) == 1:
            return ""
        if math.prod(np.broadcast_shapes(short, long)) > max(math.prod(short), math.prod(long)):
            raise InputError(
                f"sides of the shapes {shapes} compare each entry with every other: give them one shape or, "
                "if that is meant, the same number of axes, as in [n, 1] and [1, n]"
            )
        return f"the shapes {shapes} were matched along the last axis" if long[: len(short)] == short else ""


def flatten(**sides: ArrayLike) -> Sides:
    """Takes the value, the bound and the trivial value, by the names that a message should use."""
    arrays = [real(name, side) for name, side in sides.items()]
    try:
        shape = np.broadcast(*arrays).shape
    except ValueError:
        shapes = ", ".join(f"{name} {list(array.shape)}" for name, array in zip(sides, arrays, strict=True))
        raise InputError(f"the shapes of a comparison do not match: {shapes}") from None
    flat, kept = [(a if a.shape == shape else np.full(shape, a)).ravel() for a in arrays], None
    if masks := [np.ma.getmaskarray(side) for side in sides.values() if isinstance(side, np.ma.MaskedArray)]:
        kept = np.flatnonzero(~np.any([np.broadcast_to(mask, shape) for mask in masks], axis=0))
        flat = [array[kept] for array in flat]
    values, bounds, frees = flat
    return Sides(values, bounds, frees, shape, kept, (arrays[0].shape, arrays[1].shape))


def real(name: str, side: ArrayLike) -> Numbers:
    array = np.asarray(side)
    if side is None or array.dtype.kind == "c":
        raise InputError(f"the {name} of a comparison must be real numbers, not {side!r}")
    if isinstance(side, list | tuple) and array.dtype.kind == "f" and (np.abs(array) >= 2.0**63).any():
        return np.array(side, dtype=object)  # numpy makes floats of integers that share no type.
    return array


def doubles(array: Numbers) -> Floats:
    """An integer or a fraction that is too large for a double becomes the largest double."""
    try:
        return array.astype(np.float64, copy=False)
    except OverflowError:
        return np.array([_double(number) for number in array])


def fraction(number: Number) -> Fraction:
    whole = int(number) if isinstance(number, np.bool_) else number
    return Fraction(int(whole.numerator), int(whole.denominator))


def is_rational(number: Number) -> bool:
    return isinstance(number, Rational | np.bool_)


def _double(number: Number) -> float:
    try:
        return float(number)
    except OverflowError:
        return LARGEST if number > 0 else -LARGEST


def _is_exact(array: Numbers) -> bool:
    return array.dtype.kind in "biu" or (array.dtype.kind == "O" and all(map(is_rational, array)))


def _fits_a_double(array: Numbers) -> bool:
    return array.dtype.kind != "O" and int(array.min()) > -(2**52) and int(array.max()) < 2**52

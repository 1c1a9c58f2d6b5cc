"""The numbers of a comparison keep the type in which they were given, until their difference is taken."""

import math
import sys
from fractions import Fraction
from numbers import Rational
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._base.checks import Floats

Number = Any  # A float or an integer of any type, a Fraction, an mpf or a `WideNumber`.
Numbers = NDArray[Any]

LARGEST, SMALLEST = sys.float_info.max, math.ulp(0.0)


class WideNumber:
    """A number of more digits than a double, which the checker passes to a claim."""

    def rounded(self) -> float:
        """The nearest double, for a report. Unlike `float`, it is no step of the claim's arithmetic."""
        raise NotImplementedError


def double(number: Number) -> float:
    """An integer or a fraction that is too large for a double becomes the largest double."""
    try:
        return number.rounded() if isinstance(number, WideNumber) else float(number)
    except OverflowError:
        return LARGEST if number > 0 else -LARGEST


def doubles(array: Numbers) -> Floats:
    if array.dtype.kind != "O":
        return array.astype(np.float64, copy=False)
    return np.fromiter(map(double, array), np.float64, len(array))


def fraction(number: Number) -> Fraction:
    whole = int(number) if isinstance(number, np.bool_) else number
    return Fraction(int(whole.numerator), int(whole.denominator))


def is_rational(number: Number) -> bool:
    return isinstance(number, Rational | np.bool_)


def is_exact(array: Numbers) -> bool:
    kinds = set(map(type, array)) if array.dtype.kind == "O" else [array.dtype.type]
    return all(issubclass(kind, Rational | np.bool_) for kind in kinds)


def differences(values: Numbers, bounds: Numbers) -> Floats:
    """value − bound. For exact or wide numbers it is rounded only after the subtraction, and never to 0."""
    if is_exact(values) and is_exact(bounds) and not (_fits_a_double(values) and _fits_a_double(bounds)):
        gaps = _unbounded(values) - _unbounded(bounds)
    elif is_wide(values) or is_wide(bounds):
        gaps = values.astype(object) - bounds.astype(object)
    else:
        return doubles(values) - doubles(bounds)
    rounded = doubles(gaps)
    for place in np.flatnonzero(rounded == 0):
        rounded[place] = SMALLEST * (int(gaps[place] > 0) - int(gaps[place] < 0))
    return rounded


def _unbounded(array: Numbers) -> Numbers:
    if array.dtype.kind != "O":
        return array.astype(object)
    return np.array([each if type(each) is int else fraction(each) for each in array], object)


def is_wide(value: object) -> bool:
    """A number or an array."""
    entries = value.flat if isinstance(value, np.ndarray) and value.dtype.kind == "O" else [value]
    return any(isinstance(number, WideNumber) for number in entries)


def _fits_a_double(array: Numbers) -> bool:
    return array.dtype.kind != "O" and int(array.min()) > -(2**52) and int(array.max()) < 2**52

"""Array types, and the checks that turn bad input into an error that names the entry and the cause."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np
import psutil
from numpy.typing import ArrayLike, NDArray

from .errors import InputError

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

FLOAT32_SLACK = 1e-6  # Input that was computed in single precision is this far from exact.


def finite_array(name: str, values: ArrayLike) -> Floats:
    """A copy of `values` as doubles."""
    try:
        if np.iscomplexobj(values):
            raise TypeError("it is complex")
        array = np.array(values, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a rectangular array of real numbers: {error}") from None
    if np.count_nonzero(finite := np.isfinite(array)) < array.size:
        refuse_entries(name, array, ~finite, "every entry must be finite")
    return array


def refuse_entries(name: str, array: Floats, bad: NDArray[np.bool_], cause: str) -> None:
    if bad.any():
        index = np.unravel_index(bad.argmax(), bad.shape)
        raise InputError(f"{name}[{', '.join(map(str, index))}] is {spell(array[index])}: {cause}")


def spell(number: Any) -> str:
    return "NaN" if math.isnan(number) else f"{number:.10g}"


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array


def discount(gamma: float) -> float:
    if not (isinstance(gamma, Real) and 0 <= gamma < 1):
        raise InputError(f"gamma must be in [0, 1), at least 0 and below 1, not {gamma!r}")
    return float(gamma)


def positive(name: str, value: float) -> float:
    if not (isinstance(value, Real) and 0 < value < math.inf):
        raise InputError(f"{name} must be positive and finite, not {value!r}")
    return float(value)


def non_negative(name: str, value: float) -> float:
    if not (isinstance(value, Real) and 0 <= value < math.inf):
        raise InputError(f"{name} must be finite and at least 0, not {value!r}")
    return float(value)


def within(name: str, value: float, low: float, high: float) -> float:
    if not (isinstance(value, Real) and low <= value <= high):
        raise InputError(f"{name} must be in [{spell(low)}, {spell(high)}], not {value!r}")
    return float(value)


def rate(name: str, value: float) -> float:
    if not (isinstance(value, Real) and 0 < value <= 1):
        raise InputError(f"{name} must be in (0, 1], not {value!r}")
    return float(value)


def whole(name: str, value: object, least: int = 1) -> int:
    if not (isinstance(value, Integral) and int(value) >= least):
        raise InputError(f"{name} must be an integer of at least {least}, not {value!r}")
    return int(value)


def require_memory(doubles: int, what: str, advice: str = "") -> None:
    """Refuse at once what could never fit, rather than be killed halfway."""
    needed, there = 8 * doubles, psutil.virtual_memory().total
    if needed > there:
        raise InputError(
            f"{what} needs {needed / 1e9:,.1f} GB of memory, and there are only {there / 1e9:,.1f} GB{advice}"
        )

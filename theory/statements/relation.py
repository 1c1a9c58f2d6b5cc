"""One relation between two arrays of numbers, as it was stated. Nothing here decides whether it holds."""

import math
from collections.abc import Set
from dataclasses import dataclass, replace
from numbers import Real
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ..._base.checks import Ints, non_negative
from ..._base.errors import InputError
from .numbers import Number, Numbers, double

Symbol = Literal["≤", "≥", "="]

TOLERANCE = 1e-9
MOST_SHOWN = 5  # Of the elements that only one of two sets has.


@dataclass(eq=False, slots=True)
class Relation:
    symbol: Symbol
    value: Numbers
    bound: Numbers
    trivial: Numbers
    shape: tuple[int, ...]  # To which the three are broadcast.
    kept: Ints | None  # The entries that no mask hides, if one does.
    tolerance: float | None
    scale: Numbers | None
    steps: Numbers | None
    label: str
    strict: bool = False
    link: int = 0  # Its number in a chain.
    truth: bool = False  # Its value is a truth value, which must equal True.
    remark: str = ""  # On how it is broken.

    @property
    def size(self) -> int:
        return math.prod(self.shape) if self.kept is None else len(self.kept)

    def flat(self, side: Numbers) -> Numbers:
        """One number for each entry."""
        entries = (side if side.shape == self.shape else np.full(self.shape, side)).ravel()
        return entries if self.kept is None else entries[self.kept]

    def sides_at(self, entry: int) -> tuple[Number, Number]:
        """The value and the bound, as they were given."""
        return self.flat(self.value)[entry], self.flat(self.bound)[entry]

    def position(self, entry: int) -> tuple[int, ...]:
        return tuple(map(int, np.unravel_index(entry if self.kept is None else self.kept[entry], self.shape)))

    def doubt_about_shapes(self) -> str:
        """A word on a broadcast that may be a slip, for a relation that is broken."""
        short, long = sorted(given := (self.value.shape, self.bound.shape), key=len)
        shapes = " and ".join(str(list(shape)) for shape in given)
        if len(short) == len(long) or math.prod(short) == 1:
            return ""
        if math.prod(np.broadcast_shapes(short, long)) > max(math.prod(short), math.prod(long)):
            raise InputError(
                f"sides of the shapes {shapes} compare each entry with every other: give them one shape or, "
                "if that is meant, the same number of axes, as in [n, 1] and [1, n]"
            )
        return f"the shapes {shapes} were matched along the last axis" if long[: len(short)] == short else ""


def relate(
    symbol: Symbol,
    value: ArrayLike,
    bound: ArrayLike,
    trivial: ArrayLike | None = None,
    *,
    strict: bool = False,
    tolerance: float | None = None,
    scale: ArrayLike | None = None,
    steps: ArrayLike | None = None,
    label: str = "",
) -> Relation:
    """The arrays are copied, since a claim may go on to change them."""
    free = (-math.inf if symbol == "≥" else math.inf) if trivial is None else trivial
    sides = {"value": value, "bound": bound, "trivial": free}
    values, bounds, frees = arrays = [_real(name, side) for name, side in sides.items()]
    try:
        shape, kept = np.broadcast(*arrays).shape, None
    except ValueError:
        shapes = ", ".join(f"{name} {list(array.shape)}" for name, array in zip(sides, arrays, strict=True))
        raise InputError(f"the shapes of a comparison do not match: {shapes}") from None
    if masks := [np.ma.getmaskarray(side) for side in sides.values() if isinstance(side, np.ma.MaskedArray)]:
        kept = np.flatnonzero(~np.any([np.broadcast_to(mask, shape) for mask in masks], axis=0))
    tolerance = None if tolerance is None else non_negative("tolerance", double(tolerance))
    scales = None if scale is None else np.broadcast_to(_real("scale", scale), shape)
    numbers = None if steps is None else np.array(steps).ravel()
    return Relation(symbol, values, bounds, frees, shape, kept, tolerance, scales, numbers, label, strict)


def truth(condition: ArrayLike, *, steps: ArrayLike | None = None, label: str = "") -> Relation:
    array = np.asarray(condition)
    if array.dtype.kind != "b" and not all(isinstance(each, bool | np.bool_) for each in array.flat):
        raise InputError(
            f"holds takes True or False, or an array of them, not {type(array.flat[0]).__name__}: "
            "write out the condition, as in holds(x > 0). A comparison needs no holds"
        )
    values = condition if isinstance(condition, np.ma.MaskedArray) else array
    return replace(relate("=", values.astype(bool), True, steps=steps, label=label), truth=True)


def same_sets(one: object, other: object, *, label: str = "") -> Relation:
    """Floats that are equal within the usual tolerance are one element."""
    if not (isinstance(one, Set) and isinstance(other, Set)):
        raise InputError("equal compares a set only with another set: wrap the other side in set()")
    apart = {"first": _only_in(one, other), "second": _only_in(other, one)}
    remarks = [
        f"only the {side} set has {', '.join(names[:MOST_SHOWN])}"
        + f" and {len(names) - MOST_SHOWN:,} more" * (len(names) > MOST_SHOWN)
        for side, names in apart.items()
        if names
    ]
    return replace(truth(not remarks, label=label), remark="; ".join(remarks))


def _only_in(one: Set[object], other: Set[object]) -> list[str]:
    def is_near(x: object, y: object) -> bool:
        floats = isinstance(x, float) or isinstance(y, float)
        if not (floats and isinstance(x, Real) and isinstance(y, Real)):
            return False
        return math.isclose(double(x), double(y), rel_tol=TOLERANCE, abs_tol=TOLERANCE)

    theirs = [y for y in other if isinstance(y, Real)]
    apart = [x for x in one if x not in other and not any(is_near(x, y) for y in theirs)]
    names = [repr(x.item() if isinstance(x, np.generic) else x) for x in apart]
    return sorted(names, key=lambda name: (len(name), name))


def _real(name: str, side: ArrayLike) -> Numbers:
    if isinstance(side, Set):
        raise InputError("only equal compares sets: for a subset, write holds(a <= b)")
    array = np.array(side)
    if side is None or array.dtype.kind == "c":
        raise InputError(f"the {name} of a comparison must be real numbers, not {side!r}")
    if isinstance(side, list | tuple) and array.dtype.kind == "f" and (np.abs(array) >= 2.0**63).any():
        return np.array(side, dtype=object)  # numpy makes floats of integers that share no type.
    return array

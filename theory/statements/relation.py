"""One relation between two arrays of numbers, as it was stated. Nothing here decides whether it holds."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ..._base.checks import Ints, non_negative
from ..._base.errors import InputError
from .numbers import Number, Numbers, double

Symbol = Literal["≤", "≥", "="]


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
    return Relation(symbol, values, bounds, frees, shape, kept, tolerance, scales, numbers, label)


def _real(name: str, side: ArrayLike) -> Numbers:
    array = np.array(side)
    if side is None or array.dtype.kind == "c":
        raise InputError(f"the {name} of a comparison must be real numbers, not {side!r}")
    if isinstance(side, list | tuple) and array.dtype.kind == "f" and (np.abs(array) >= 2.0**63).any():
        return np.array(side, dtype=object)  # numpy makes floats of integers that share no type.
    return array

"""Instances whose numbers have moved in their last places, or have a wider type."""

import dataclasses
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ...._base.checks import Floats
from ....mdps import Gram, TabularMDP
from ....mdps.transitions import is_sparse
from ..instances.values import is_ours, mapped

Change = Callable[[Any], Any]


def changed(change: Change, value: object) -> Any:
    """`mapped`, which also goes into a user's dataclasses, named tuples and `st.data()`."""

    def leaf(value: object) -> Any:
        if isinstance(value, st.DataObject):
            return SimpleNamespace(draw=lambda *args, **named: changed(change, value.draw(*args, **named)))
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return type(value)(*changed(change, list(value)))
        if dataclasses.is_dataclass(value) and not isinstance(value, type) and not is_ours(value):
            return _with_fields(value, lambda field: changed(change, field))
        return change(value)

    return mapped(leaf, value)


def is_floating(value: object) -> bool:
    return isinstance(value, float) or (
        isinstance(value, np.ndarray | np.generic) and value.dtype.kind == "f"
    )


def scatter(numbers: Any, pattern: int) -> Floats:
    """For each number, one from ½ to 1 of either sign. Numbers of equal size get the same, so a tie stays."""
    bits = np.abs(np.array(numbers, np.float64, ndmin=1)).view(np.uint64) + np.uint64(pattern + 1)
    for odd in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9):
        bits = (bits ^ bits >> np.uint64(31)) * np.uint64(odd)
    shares = (bits >> np.uint64(56)) / 256 - 0.5
    return np.asarray(shares + np.copysign(0.5, shares), np.float64).reshape(np.shape(numbers))


def nudged(pattern: int, ulps: int) -> Change:
    """Move each float by about so many units in its last place. Those of an MDP move only towards 0."""

    def share(kind: Any) -> Any:
        """At least half of the digits stay, however few there are."""
        return min(ulps * np.finfo(kind).eps.astype(float), np.finfo(kind).eps ** 0.5)

    def lowered(numbers: object) -> Any:
        return numbers * (1 - share(float) * (1 + scatter(numbers, pattern)))

    def nudge(value: Any) -> Any:
        if is_floating(value):
            numbers = np.asanyarray(value)
            factors = 1 + share(numbers.dtype) * scatter(numbers, pattern)
            moved = (numbers * factors).astype(numbers.dtype)
            return moved if isinstance(value, np.ndarray) else type(value)(moved)
        if isinstance(value, TabularMDP):
            rows = value.matrix if is_sparse(value.matrix) else lowered(value.transitions)
            setting = value.setting if value.gamma is None else float(lowered(value.gamma))
            return TabularMDP(rows, lowered(value.rewards), setting, **value.extras)
        if isinstance(value, Gram):
            return Gram(lowered(value.matrix))
        return _with_fields(value, nudge) if dataclasses.is_dataclass(value) and is_ours(value) else value

    return nudge


def widened(kind: type) -> Change:
    """Floats as `kind`, and numpy's integers with 64 bits."""

    def widen(value: object) -> Any:
        if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "iu" and value.itemsize < 8:
            return value.astype(np.int64)
        if is_floating(value) and np.asarray(value).itemsize < np.dtype(kind).itemsize:
            return value.astype(kind) if isinstance(value, np.ndarray) else kind(value)
        return value

    return widen


def _with_fields(value: Any, change: Change) -> Any:
    names = [field.name for field in dataclasses.fields(value) if field.init]
    return dataclasses.replace(value, **{name: change(getattr(value, name)) for name in names})

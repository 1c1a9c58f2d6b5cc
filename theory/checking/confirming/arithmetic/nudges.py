"""Instances whose numbers have moved in their last places, or have a wider type."""

import dataclasses
import math
from types import SimpleNamespace
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ....._base.checks import Floats
from .....mdps import Discounted, Gram, TabularMDP
from .....mdps.transitions import is_sparse
from ...instances.values import is_ours, mapped
from .user_code import Change

MOST_ENTRIES = 1000
ROUGHNESS = 16  # A double that stands for another number may be so many units in its last place from it.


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


def is_short(number: Any) -> bool:
    """Whether it has so few binary digits, as 0.75 has, that it was hardly rounded."""
    scaled = math.frexp(number)[0] * 2.0 ** (np.finfo(type(number)).nmant // 2)
    return scaled.is_integer() or (abs(number) < 2**53 and float(number).is_integer())


def meant(number: float, nearly: bool) -> float | str:
    """The short decimal that a double is, or `nearly` is, as 1 − 0.9 is. But 1 + 10⁻¹² is no 1."""
    short = f"{number:.9g}"
    near = nearly and abs(float(short) - number) < 1e-11 * abs(number) and abs(float(short)) != 1
    return short if near or (float(short) == number and not is_short(number)) else float(number)


def uncertainty(number: Any, pattern: int) -> float:
    """A share of it by which it may be off. Each even pattern is the opposite of the one before."""
    off = abs(float(meant(number, nearly=True)) / float(number) - 1) if number else 0
    size = max(ROUGHNESS * float(np.finfo(type(number)).eps), 4 * off)
    return float((-1) ** pattern * size * scatter(number, (pattern + 1) // 2)[()])


def reread(pattern: int) -> Change:
    """Move each float that may stand for another number, as 0.1 and 1/3 do. Of an MDP, only its discount."""

    def move(value: Any) -> Any:
        if isinstance(value, TabularMDP) and value.gamma is not None:
            return value.with_setting(Discounted(move(value.gamma)))
        if isinstance(value, np.ndarray) and is_floating(value) and value.size <= MOST_ENTRIES:
            return np.array([move(each) for each in value.flat], value.dtype).reshape(value.shape)
        if not (isinstance(value, float | np.floating) and np.isfinite(value)) or is_short(value):
            return value
        return type(value)(value * (1 + uncertainty(value, pattern)))

    return move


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
    """Floats as `kind`."""

    def widen(value: object) -> Any:
        if is_floating(value) and np.asarray(value).itemsize < np.dtype(kind).itemsize:
            return value.astype(kind) if isinstance(value, np.ndarray) else kind(value)
        return value

    return widen


def _with_fields(value: Any, change: Change) -> Any:
    names = [field.name for field in dataclasses.fields(value) if field.init]
    return dataclasses.replace(value, **{name: change(getattr(value, name)) for name in names})

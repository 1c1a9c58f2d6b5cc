"""A strategy builds its value from a sequence of choices: booleans, integers, floats, strings and bytes."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

Address = tuple[int, ...]  # Where a choice sits in the tree of nested draws.

Value = Any  # Of a choice: a bool, int, float, str or bytes, as its kind says.
Limits = Any  # Hypothesis's dict of constraints for that kind, such as min_value and max_value.


class Choice(NamedTuple):
    kind: type
    value: Value
    limits: Limits


Tape = dict[Address, Choice]
Chooser = Callable[[Address, type, Limits], Value]

ROOM = 2**21  # For the choices of one instance, in Hypothesis's own unit. It holds over 200,000 floats.


def ends(limits: Limits) -> tuple[float, float]:
    low, high = limits["min_value"], limits["max_value"]
    return -math.inf if low is None else low, math.inf if high is None else high


def clamp(value: Value, limits: Limits) -> Value:
    low, high = ends(limits)
    return low if value <= low else high if value >= high else value


def permitted(value: Value, limits: Limits) -> bool:
    if "allow_nan" in limits:
        low, high = limits["min_value"], limits["max_value"]
        if value == 0:  # −0 is below 0.
            return (
                (low, math.copysign(1, low)) <= (0, math.copysign(1, value)) <= (high, math.copysign(1, high))
            )
        inside = low <= value <= high and abs(value) >= limits["smallest_nonzero_magnitude"]
        return bool(inside or (math.isnan(value) and limits["allow_nan"]))
    if "min_value" in limits:
        low, high = limits["min_value"], limits["max_value"]
        return (low is None or low <= value) and (high is None or value <= high)
    if "p" in limits:
        return bool(limits["p"] > 0 if value else limits["p"] < 1)
    letters = isinstance(value, bytes) or all(ord(letter) in limits["intervals"] for letter in value)
    return letters and limits["min_size"] <= len(value) <= limits["max_size"]

"""The ranges that the instances really covered, which is all that a survivor speaks for."""

import math
from collections.abc import Iterator, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from ....mdps import KernelMDP, TabularMDP
from ...statements.claims import Arguments
from ...statements.hidden import listed
from ...statements.numbers import double

# For each parameter, the least and the largest of its "value", or of its "size", "entries" and the like.
Ranges = dict[str, dict[str, list[float]]]
Measures = Iterator[tuple[str, float, float]]

COUNTS = {"size": ("entry", "entries"), "states": ("state", "states"), "actions": ("action", "actions")}
WORDS = {"entries": "values", "gamma": "γ", "horizon": "a horizon", "rewards": "rewards"}


def widen(ranges: Ranges, arguments: Arguments) -> None:
    for name, value in arguments.items():
        for measure, low, high in _measures(value):
            if math.isfinite(low) and math.isfinite(high):
                ends = ranges.setdefault(name, {}).setdefault(measure, [low, high])
                ends[:] = min(ends[0], low), max(ends[1], high)


def _measures(value: Any) -> Measures:
    """None for what is neither numbers nor an MDP."""
    if isinstance(value, float | int | Real) and not isinstance(value, bool):
        yield "value", (number := double(value)), number
    elif isinstance(value, np.ndarray):
        yield "size", value.size, value.size
        yield from _extremes("entries", value)
    elif isinstance(value, list | tuple | set | frozenset):
        yield "size", len(value), len(value)
        if numbers := [double(each) for each in value if type(each) in (float, int)]:
            yield "entries", min(numbers), max(numbers)
    elif isinstance(value, KernelMDP):
        yield from _measures(value.mdp)
    elif isinstance(value, TabularMDP):
        sizes = {"states": value.n_states, "actions": value.n_actions}
        for measure, size in (sizes | {"gamma": value.gamma, "horizon": value.setting.horizon}).items():
            yield from [] if size is None else [(measure, size, size)]
        yield from _extremes("rewards", value.rewards)


def _extremes(measure: str, array: Any) -> Measures:
    if array.size and array.dtype.kind in "fiu":
        plain = np.asarray(array)
        yield measure, float(np.minimum.reduce(plain, None)), float(np.maximum.reduce(plain, None))


def in_words(ranges: Mapping[str, Mapping[str, Sequence[float]]]) -> str:
    return "; ".join(_parameter(name, measures) for name, measures in ranges.items())


def _parameter(name: str, measures: Mapping[str, Sequence[float]]) -> str:
    if "value" in measures:
        return f"{name} {_span(*measures['value'])}"
    parts = []
    for measure, (low, high) in measures.items():
        if measure in COUNTS:
            parts.append(f"{low:,} to " * (low != high) + f"{high:,} {COUNTS[measure][high != 1]}")
        else:
            parts.append(f"{WORDS[measure]} {_span(low, high)}")
    return f"{name} with {listed(parts, 'and')}"


def _span(low: float, high: float) -> str:
    return f"= {_number(low)}" if low == high else f"from {_number(low)} to {_number(high)}"


def _number(x: float) -> str:
    """What is short of a whole number, as a γ of 0.99999 is, is not rounded up to it."""
    if float(x).is_integer() and abs(x) < 1e9:
        return f"{int(x):,}"
    return f"{x:.4g}" if not float(f"{x:.4g}").is_integer() or abs(x) >= 1e3 else f"{x:.12g}"

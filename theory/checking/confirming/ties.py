"""A tie breaks a strict comparison only if it is exact: in wide numbers, or between integers or fractions.

Floats that are equal may stand for numbers that are not. If they stay equal however they are rounded, nothing
explains the tie and nothing confirms it. The same goes for a miss within the tolerance.
"""

from collections.abc import Iterator

from ...statements.numbers import is_rational
from ..interfaces import Doubt
from .arithmetic.nudges import reread
from .disturbing import other_arithmetics
from .reruns import Reading, Reruns


def confirm(reruns: Reruns) -> str | Doubt | None:
    if not reruns.entry.strict:
        return None
    if (wide := reruns.wide()) is None:
        return _without_wide_numbers(reruns) if reruns.is_subtle else None
    if wide.sides is None or wide.gap:
        return None
    variants = (reruns.wide(variant, at_a_tie=True) for variant in range(reruns.patterns + 1))
    if wide.unsure or not all(not each or each.silent or (each.sides and not each.gap) for each in variants):
        return Doubt.ROUNDING
    return "Computed again with 660 digits, the sides are equal."


def _without_wide_numbers(reruns: Reruns) -> str | Doubt:
    if reruns.plain.flags & {"overflow", "underflow"} and not reruns.trial.steps:
        return Doubt.ROUNDING
    if not all(each.silent or _fails_too(reruns, each) for each in _disturbed(reruns)):
        return Doubt.ROUNDING
    if all(map(is_rational, reruns.entry.given)):
        return "The sides are exact, and they stay equal with every operation rounded up or down."
    return Doubt.STEADY


def _disturbed(reruns: Reruns) -> Iterator[Reading]:
    yield from (reading for _, reading in other_arithmetics(reruns))
    for pattern in range(0 if reruns.trial.steps else reruns.patterns):
        yield reruns.again(mix=pattern)
        yield reruns.again(reread(pattern + 1), constants=reread(pattern + 1))


def _fails_too(reruns: Reruns, reading: Reading) -> bool:
    """A simulated agent may take another path, and fail elsewhere on that."""
    sign = 1 if reruns.entry.symbol == "≤" else -1
    elsewhere = reading.outcome is not None and reading.outcome.broken
    return elsewhere or (reading.sides is not None and sign * reading.gap >= 0)

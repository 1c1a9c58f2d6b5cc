"""A miss is real if it is there in wide numbers, however the rough doubles are read."""

from ...statements.decision import TOLERANCE
from ..interfaces import Doubt
from .arithmetic.reals import context
from .reruns import Reruns, is_near

LAST_PLACE = 2**-52  # An equation may be off by this, as a series is that was summed far enough.


def confirm(reruns: Reruns) -> str | Doubt | None:
    if (wide := reruns.wide()) is None or not context().isfinite(wide.gap):
        return None
    entry = reruns.entry
    if entry.symbol == "=" and abs(wide.gap) < min(LAST_PLACE * abs(entry.bound), TOLERANCE):
        return Doubt.HOLDS
    sign = {"≤": 1, "≥": -1, "=": context().sign(wide.gap)}[entry.symbol]
    if not (sign * wide.gap > 0 if reruns.is_subtle else reruns.misses(wide)):
        return Doubt.HOLDS
    variants = (reruns.wide(variant) for variant in range(reruns.patterns + 1))
    if wide.unsure or not all(
        not each or each.silent or is_near(each.gap, wide.gap, 1 / 8) for each in variants
    ):
        return Doubt.ROUNDING
    if entry.truth:
        return "Computed again with 660 digits, it does not hold either."
    gap = context().nstr(abs(wide.gap), 3).removesuffix(".0")
    return f"Computed again with 660 digits, the sides differ by {gap}."

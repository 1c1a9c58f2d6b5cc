"""A miss is real if it is there in wide numbers, however the rough doubles are read."""

from ..interfaces import Doubt
from .arithmetic.reals import context
from .reruns import Reruns, is_near


def confirm(reruns: Reruns) -> str | Doubt | None:
    if (wide := reruns.wide()) is None:
        return None
    sign = {"≤": 1, "≥": -1, "=": context().sign(wide.gap)}[reruns.entry.symbol]
    if not (sign * wide.gap > 0 if reruns.is_subtle else reruns.misses(wide)):
        return Doubt.HOLDS
    variants = (reruns.wide(variant) for variant in range(reruns.patterns + 1))
    if wide.unsure or not all(
        not each or each.silent or is_near(each.gap, wide.gap, 1 / 8) for each in variants
    ):
        return Doubt.ROUNDING
    gap = context().nstr(abs(wide.gap), 3).removesuffix(".0")
    return f"Computed again with 660 digits, the sides differ by {gap}."

"""What the ladders showed, as the verdict, the figures and the words of a result."""

import math
from typing import Any

from ...statements.claims import Claim, Verdict
from ...statements.hidden import listed
from .growth import FEWEST, Growth, exponent

VAST = 1e6  # A constant.


def figures(growth: Growth) -> dict[str, Any]:
    finite = {name: [p for p in points if p[1] < math.inf] for name, points in growth.ratios.items()}
    found: dict[str, Any] = {
        "constant": _constant(growth),
        "exponents": {name: exponent(points) for name, points in finite.items()},
        "ratios": finite,
    }
    if growth.hidden:
        found |= {"constant_added": growth.hidden.added, "depends_on": growth.hidden.depends_on}
    if growth.too_few:
        found |= {"too_few_trials": True, "failure_allowed": growth.too_few.allowed}
    return found


def verdict_on(growth: Growth) -> tuple[Verdict | None, list[str]]:
    """None if the ladders have nothing against it. No finite run refutes an O(·): at worst it is doubted."""
    where, ratio = [f"This is with {growth.where}."] * bool(growth.where), _ratio(growth)
    if growth.doubted:
        notes = [_growing(growth, name) for name in growth.doubted]
        return Verdict.DOUBTED, [*notes, *where, "If it may yet level off, widen the range."]
    for name, value in growth.unseen.items():
        note = (
            f"At {name} = {value:,.10g} and above, the value was 0 in nearly every trial. An event that "
            "is never seen is no evidence: narrow the range, or run many trials with `independent=True`."
        )
        return Verdict.VACUOUS, [note]
    for name, value in growth.past_the_trials.items():
        note = (
            f"The {ratio} grows up to {name} = {value:,.10g}, and from there on the trials are too few to "
            "see p: narrow the range, or run many trials with `independent=True`."
        )
        return Verdict.INCONCLUSIVE, [note, *where]
    for name, value in growth.late.items():
        note = f"The {ratio} rises only after {name} = {value:,.10g}, too late to tell how: widen the range."
        return Verdict.INCONCLUSIVE, [note, *where]
    if short := [name for name, points in growth.ratios.items() if len(points) < FEWEST]:
        note = (
            f"Too few values of {short[0]} gave a {ratio}. Either they miss the hypotheses, or both sides "
            "are so small that they may be rounding: narrow the range, or give the comparison `scale=bound`."
        )
        return Verdict.INCONCLUSIVE, [note]
    notes = list(growth.notes)
    if sample := growth.too_few:
        notes.append(
            f"The trials are too few to see p = {sample.allowed:.2g}, which takes {sample.enough:,} on a "
            "rung, so the constant may be larger."
        )
    if (_constant(growth) or 0) > VAST and not growth.held:
        notes.append(f"So large a constant may mean that the {ratio} has no limit in some other parameter.")
    return None, notes


def the_constant(growth: Growth, claim: Claim) -> list[str]:
    """What it may depend on, if the claim says so itself."""
    if growth.hidden is None:
        return []
    words = growth.hidden.in_words(dict.fromkeys([*claim.growing, *claim.required]))
    if growth.held:
        names = listed([name for name in growth.hidden.depends_on if name not in claim.fixtures], "and")
        several = f"{growth.held} values of {names} were held fixed in turn"
        words += f" {several if growth.held > 1 else f'One value of {names} was held fixed'}."
    return [words]


def _constant(growth: Growth) -> float | None:
    finite = (ratio for points in growth.ratios.values() for _, ratio in points if ratio < math.inf)
    return growth.largest or max(finite, default=None)


def _ratio(growth: Growth) -> str:
    return "difference" if growth.hidden and growth.hidden.added else "ratio"


def _growing(growth: Growth, name: str) -> str:
    points = growth.ratios[name]
    if points[-1][1] == math.inf:
        cause = (
            "the bound can be 0 where the value is not" if _ratio(growth) == "ratio" else "a side can be ∞"
        )
        return f"No constant fits: however large {name} is, {cause}."
    shown = ", ".join(f"{ratio:.3g} at {value:,.10g}" for value, ratio in points[::-2][::-1])
    faster = ", faster than a power of its logarithm" * growth.logs
    power = f"That is about {name}^{exponent(points):.2f}."
    return f"The worst {_ratio(growth)} keeps growing with {name}{faster}: {shown}. {power}"

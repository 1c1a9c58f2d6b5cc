"""A constant that may depend on some parameters: those are held fixed, and the others climb the ladders.

A ratio that grows up to the top may only have started late, as a bandit's regret is linear until the gap
shows. No run of that value alone can tell. So it counts as a late start if another value shows the turn: its
ratio rose too and ends level, or it is the first of those that rose to slow down, and does not grow. But a
ratio that still gains half as much as that first one only looks level, beside its large constant. The price
is that a statement may survive which is false for some values and, after a rise, true for others. The result
then names the value that still rises.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

from ...._base.errors import InputError
from ...._base.specs import nearest
from ...statements.claims import Arguments, Budget, Claim, Strategies
from ...statements.hidden import Hidden
from ..instances.source import Source
from ..instances.values import copied
from ..search.examiner import Examiner
from ..witnesses import spelling
from .glances import ROSE, Glancer
from .growth import FEWEST, Growth, ends_level
from .ladder import climb

SHARE = 1 / 3  # Of the budget, for each value, and for the glances that pick them.
LONGEST = 80  # Letters of a value in a note.


def climb_held(examiner: Examiner, source_of: Callable[[Claim], Source], hidden: Hidden) -> Growth:
    claim, budget = examiner.tester.claim, examiner.tester.budget
    names = _held(claim, hidden.depends_on)
    if not names:  # They are fixtures, which never change.
        return climb(examiner, source_of, claim, hidden, budget)
    share = Budget(*(math.ceil(SHARE * count) for count in vars(budget).values()))
    climbs = []
    for instance in Glancer(examiner, source_of(claim), names, examiner.tester.fresh_seed()).picked(share):
        values = {name: instance.arguments[name] for name in names}
        found = climb(examiner, source_of, _holding(claim, values), hidden, share)
        where = ", ".join(_brief(spelling.lines(*each)[0]) for each in values.items())
        climbs.append(replace(found, where=where))
    unmeasured = Growth({name: [] for name in claim.growing}, [], hidden.logs, None, {}, {}, hidden)
    return _together(climbs) if climbs else unmeasured


def _held(claim: Claim, depends_on: Sequence[str]) -> list[str]:
    """In the order in which they are drawn."""
    whole = isinstance(claim.over, st.SearchStrategy)
    drawn = [name for name in claim.required if name not in claim.growing] if whole else list(claim.over)  # type: ignore[arg-type]
    known = [*claim.growing, *drawn]
    for name in depends_on:
        if name not in known and name not in claim.fixtures:
            advice = nearest(name, known, or_list=True)
            raise InputError(f"depends_on names {name!r}, which the claim does not draw{advice}")
    if set(claim.growing) <= set(depends_on):
        raise InputError("the constant depends on all that grows, so any statement holds: name fewer")
    held = [name for name in known if name in depends_on]
    if whole and 0 < len(set(drawn) & set(held)) < len(drawn):
        raise InputError("to hold only some parameters fixed, give `over` a strategy for each")
    for name, needs in claim.needs().items():
        if name in held and (loose := [need for need in needs if need in known and need not in held]):
            raise InputError(
                f"depends_on holds {name!r} fixed, but its strategy takes {loose[0]!r}, which changes: "
                f"name that too, or draw {name!r} without it"
            )
    return held


def _holding(claim: Claim, values: Arguments) -> Claim:
    growing = {name: ends for name, ends in claim.growing.items() if name not in values}
    fixed: Strategies = {name: st.just(value).map(copied) for name, value in values.items()}
    if not isinstance(claim.over, st.SearchStrategy):
        rest = {name: strategy for name, strategy in claim.over.items() if name not in fixed}
        return replace(claim, growing=growing, over=fixed | rest)
    others = claim.over if values.keys() <= claim.growing.keys() else st.just({})
    return replace(claim, growing=growing, over=others.map(lambda drawn: drawn | copied(values)))


def _together(climbs: list[Growth]) -> Growth:
    """The climb that says most, with what the others add."""
    notes = []
    for name in climbs[0].ratios:
        rising = [each for each in climbs if _may_be_late(each, name)]
        if rising and (turn := _turn(climbs, name)):
            notes.append(
                f"With {rising[0].where}, the constant still rises at the largest {name}. That is taken "
                f"for a late start, since with {turn.where} it rose too and then slowed down."
            )
            climbs = [_excused(each, name) if _may_be_late(each, name) else each for each in climbs]

    def weight(found: Growth) -> tuple[object, ...]:
        measured = not found.unseen and all(len(points) >= FEWEST for points in found.ratios.values())
        unclear = bool(found.late or found.past_the_trials)
        return bool(found.doubted), -_lateness(found), measured, unclear, not found.excused, _largest(found)

    largest = max(map(_largest, climbs))
    return replace(max(climbs, key=weight), held=len(climbs), notes=notes, largest=max(largest, 0))


def _lateness(found: Growth) -> float:
    """Of several values that are doubted, the best evidence is the one that looks least like a late start."""
    curves = [found.ratios[name] for name in found.doubted]
    return min((_early_rise(each) if each[-1][1] < math.inf else 0 for each in curves), default=0)


def _may_be_late(found: Growth, name: str) -> bool:
    return name in [*found.doubted, *found.late] and found.ratios[name][-1][1] < math.inf


def _excused(found: Growth, name: str) -> Growth:
    late = {other: start for other, start in found.late.items() if other != name}
    return replace(
        found, doubted=[other for other in found.doubted if other != name], late=late, excused=True
    )


def _turn(climbs: list[Growth], name: str) -> Growth | None:
    """A climb whose ratio rose and does not grow."""

    def early_rise(found: Growth) -> float:
        return _early_rise(found.ratios[name])

    def last_gain(found: Growth) -> float:
        return found.ratios[name][-1][1] - found.ratios[name][-FEWEST][1]

    risers = [c for c in climbs if len(c.ratios[name]) >= FEWEST and _rise(c.ratios[name]) >= ROSE]
    stopped = [each for each in risers if name not in [*each.doubted, *each.late]]
    level = [each for each in stopped if ends_level(each.ratios[name], each.logs)]
    first = min((each for each in risers if early_rise(each) >= ROSE), key=early_rise, default=None)
    if any(each is first for each in stopped):
        return level[0] if level else first
    if first and not ends_level(first.ratios[name], first.logs):
        level = [each for each in level if last_gain(each) < last_gain(first) / 2]
    return level[0] if level else None


def _early_rise(points: list[tuple[float, float]]) -> float:
    """Over the lower half of the ladder."""
    middle = math.sqrt(points[0][0]) * math.sqrt(points[-1][0])
    return _rise([each for each in points if each[0] <= 1.01 * middle])


def _rise(points: list[tuple[float, float]]) -> float:
    """The largest factor from one ratio to a later one."""
    ratios = np.array([each for _, each in points if each < math.inf])
    return float(np.nanmax(np.append(ratios / np.minimum.accumulate(ratios), 1)))


def _largest(found: Growth) -> float:
    return max((r for points in found.ratios.values() for _, r in points if r < math.inf), default=-math.inf)


def _brief(text: str) -> str:
    return text if len(text) <= LONGEST else text[:LONGEST] + " …"

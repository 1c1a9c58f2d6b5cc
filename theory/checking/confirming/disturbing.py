"""A miss is real if it stays as it is while all that rounding could have caused changes.

This is a test, and no proof. The inputs get a higher precision where the code allows. The processor rounds
every operation up, down, and in random mixtures of both. The inputs and the typed constants move in their
last places. A miss that vanishes when the inputs move may sit at a tie or a jump, so they are moved a
thousand times as far: a jump changes it by the same amount again.
"""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from ..instances.values import leaves
from ..interfaces import LONG_RUN, Doubt
from .arithmetic.blurred import Blurred
from .arithmetic.directed import CUTOFF
from .arithmetic.modes import directions
from .arithmetic.nudges import is_floating, nudged, reread, widened
from .arithmetic.reals import context
from .reruns import Reading, Reruns, is_near

STEADY = 1 / 128  # A miss stands if it changes by less than this share of itself,
IN_SINGLE = 1 / 8  # or by this, where floats have less than double precision.
ERRATIC = 100  # One that changes by this factor is rounding, even if it is a norm and so never goes away.
ULPS, MANY_ULPS, HALF_THE_DIGITS = 4, 4096, 2**26
HUGE, LAST_PLACES = 1e6, 1e-11  # An input this large may have swallowed a miss below this share of it.
NOISE = 1e-13  # No disturbance can tell a miss of this share of the sides from rounding.
SAME_STEP = 1e-4  # Two steps of a long run that are within this share of each other count as one.
MANY_DOUBTS = 30
ENOUGH = 8  # Readings, in which a miss that wobbles a little is no accident.

DIRECTED = "with every operation rounded up or down"
MOVED = "with the inputs moved in their last places"


def confirm(reruns: Reruns) -> str | Doubt:
    """After many doubts, a miss that cannot be confirmed is taken to be of their usual kind."""
    doubts = reruns.runner.doubts
    usual = (
        doubts.most_common()[0][0]
        if doubts.total() >= MANY_DOUBTS and not reruns.is_long and not reruns.is_subtle
        else None
    )
    if usual and _is_out_of_range(reruns):
        return usual
    if isinstance(finding := _examine(reruns, usual), Doubt) and not (
        usual or reruns.is_subtle or reruns.quickly
    ):
        doubts[finding] += 1
    return finding


def _examine(reruns: Reruns, usual: Doubt | None) -> str | Doubt:
    entry, gap = reruns.entry, reruns.gap
    if reruns.is_subtle and entry.miss < NOISE * max(abs(entry.value), abs(entry.bound)):
        return Doubt.ROUNDING
    for change in map(reread, range(1, 5) if reruns.patterns and not reruns.trial.steps else ()):
        if not (reading := reruns.again(change, constants=change)).silent and not reruns.misses(reading):
            return Doubt.ROUNDING
    numbers = [*leaves(reruns.instance.arguments), *entry.given]
    share = (
        IN_SINGLE if any(is_floating(each) and np.asarray(each).itemsize < 8 for each in numbers) else STEADY
    )
    ways, vanished, wobbles = [], 0, []
    for way, reading in chain(other_arithmetics(reruns), _small_moves(reruns)):
        if reading.silent:
            continue
        ways.append(way)
        if is_near(reading.gap, gap, share) or _fails_on_another_path(reruns, reading):
            continue
        if reruns.misses(reading) and not 1 / ERRATIC < reading.gap / gap < ERRATIC:
            return Doubt.ROUNDING
        if reruns.misses(reading):
            wobbles.append(is_near(reading.gap, gap, 1 / 2))
        elif usual:
            return usual
        else:
            vanished += 1
        # A miss at a tie is all or nothing, and the side on which rounding mostly puts it says something.
        if vanished and (wobbles or reruns.is_subtle or vanished > 1 + len(ways) / 5):
            return Doubt.ROUNDING
    if vanished or not ways or not all(wobbles):
        return Doubt.ROUNDING if vanished and len(ways) < ENOUGH else Doubt.OPEN
    if not reruns.is_long and _is_out_of_range(reruns):
        return Doubt.LOST
    if wobbles:
        return Doubt.STEADY if len(ways) >= ENOUGH else Doubt.OPEN
    *others, last = dict.fromkeys(ways)
    return f"The miss stands {', '.join([*others, 'and ' * bool(others) + last])}."


def other_arithmetics(reruns: Reruns) -> Iterator[tuple[str, Reading]]:
    if reruns.magnitudes and not reruns.trial.steps:
        yield "with the inputs in a higher precision", _longer(reruns)
    for mode in directions()[: 2 if reruns.trial.steps else 3]:
        yield DIRECTED, reruns.again(mode=mode)


def _longer(reruns: Reruns) -> Reading:
    reading = reruns.again(widened(np.longdouble))
    return reruns.again(widened(np.float64)) if reading.silent else reading


def _small_moves(reruns: Reruns) -> Iterator[tuple[str, Reading]]:
    for pattern in range(reruns.patterns):
        if reruns.is_subtle:  # One rounding can make such a miss, and a short move may keep it.
            yield MOVED, reruns.again(nudged(pattern, HALF_THE_DIGITS))
            if pattern < 2:
                yield MOVED, reruns.within(Blurred(pattern))
        if not reruns.trial.steps:
            yield DIRECTED, reruns.again(mix=pattern)
        near = reruns.again(nudged(pattern, ULPS), mix=pattern)
        if near.sides and (is_near(near.gap, reruns.gap, IN_SINGLE) or not _is_a_jump(reruns, near, pattern)):
            yield MOVED, near


def _fails_on_another_path(reruns: Reruns, reading: Reading) -> bool:
    """A simulated agent may break a tie the other way. Its new run must then fail clearly too.

    A long run is read only until it passes its bound, so its miss is small. It must then pass at the same
    step.
    """
    outcome, step = reading.outcome, reruns.entry.step
    if outcome is None or not outcome.broken:
        return False
    if outcome.miss > 1e3 * outcome.slack:
        return True
    crosses = outcome.symbol != "=" and step and outcome.step and step > LONG_RUN
    return bool(crosses and abs(outcome.step - step) <= SAME_STEP * (step or 0))


def _is_out_of_range(reruns: Reruns) -> bool:
    """Whether something was lost that no direction of rounding brings back."""
    sizes, gap, flags = reruns.magnitudes, reruns.gap, reruns.plain.flags
    if flags - {CUTOFF} and sizes and not reruns.trial.steps and not (longer := _longer(reruns)).silent:
        flags = longer.flags | (flags & {CUTOFF})
    vanished = not context().isfinite(gap) or 0 in reruns.entry.given
    swallowed = len(sizes) > 1 and sizes[-1] > HUGE and abs(gap) < LAST_PLACES * sizes[-1]
    return bool(flags & {"overflow", CUTOFF}) or ("underflow" in flags and vanished) or swallowed


def _is_a_jump(reruns: Reruns, near: Reading, pattern: int) -> bool:
    far = (reruns.again(nudged(pattern, MANY_ULPS), mode) for mode in (0, *directions()[:2]))
    change = min(abs(reruns.gap), abs(reruns.gap - near.gap))
    return all(
        other.sides is None or other.gap == near.gap or abs(other.gap - near.gap) <= change / 8
        for other in far
    )

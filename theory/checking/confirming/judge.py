"""A violation is real if it stays as it is while all that rounding could have caused changes."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from ...statements.sides import Number
from . import LONG_RUN, Doubt
from .functions import CUTOFF
from .modes import directions
from .nudges import nudged, widened
from .precise import context, exactly
from .reruns import Reading, Trial, gap_of

STEADY = 1 / 8  # A miss stands if it changes by less than this share of itself,
VERY_STEADY = 1 / 128  # or by this, where the inputs are doubles and precise numbers cannot decide.
PATTERNS = 10  # Of mixed rounding, and of nudges.
ULPS, MANY_ULPS, HALF_THE_DIGITS = 4, 4096, 2**26
MANY_LINES = 100_000  # A trial that runs more lines of Python gets only one of them.
HUGE, LAST_PLACES = 1e6, 1e-11  # An input this large may have swallowed a miss below this share of it.
SAME_STEP = 1e-4  # Two steps of a long run that are within this share of each other count as one.

AS_COMPUTED = "This claim compares floats as they are computed, with no test for rounding."
DIRECTED = "with every operation rounded up or down"
MOVED = "with the inputs moved in their last places"


class Judge:
    """For the trials of one claim. It remembers if they are too long for precise numbers."""

    def __init__(self) -> None:
        self._affordable = True

    def violation(self, trial: Trial, patterns: int = PATTERNS) -> str | Doubt:
        """How the miss was told from rounding, or why it was not. With no `patterns` it is a first glance."""
        if trial.claim.arithmetic == "float":
            return AS_COMPUTED
        if trial.unreal:
            return Doubt.ROUNDING
        if not trial.steps and CUTOFF in trial.plain.flags:
            return Doubt.ROUNDING
        if trial.is_long or trial.plain.lines > MANY_LINES:
            patterns = 0 if trial.steps else min(patterns, 1)
        wide, integers = self._widest(trial)
        if wide and wide.pure:
            return _by_precise_numbers(trial, wide, integers, patterns)
        return _by_disturbing(trial, wide, patterns)

    def mean(self, trials: Sequence[Trial], gap: float) -> str | Doubt:
        """The same for a mean that misses by `gap`: rounding must move none of these trials nearly so far."""
        if trials[0].claim.arithmetic == "float":
            return AS_COMPUTED
        for trial in trials:
            assert trial.miss is not None
            first = gap_of(trial.miss.value, trial.miss.bound)
            for _, reading in _other_arithmetics(trial, self._widest(trial)[0]):
                if reading.sides and abs(reading.gap - first) > STEADY * abs(gap):
                    return Doubt.ROUNDING
        return "The mean misses by far more than rounding moves a trial."

    def is_accident(self, trial: Trial, error: Exception | None) -> bool:
        """Whether floating point alone gave the trial its exception or, with none, its NaN."""
        if trial.claim.arithmetic == "float" or isinstance(error, MemoryError) or trial.is_long:
            return False
        if not isinstance(error, ArithmeticError | ValueError | AssertionError | IndexError | Warning | None):
            return False
        if isinstance(error, OverflowError) or "overflow" in trial.plain.flags or trial.unreal:
            return True
        if "underflow" in trial.plain.flags and isinstance(error, ZeroDivisionError | None):
            return True

        def is_well(reading: Reading) -> bool:
            spoilt = reading.failed or (reading.outcome is not None and reading.outcome.nan)
            return not spoilt and reading.flags - {"underflow"} <= trial.plain.flags - {"divide by zero"}

        if trial.plain.outcome is not None and not trial.plain.outcome.nan:  # It is not repeatable.
            return False
        wide, _ = self._widest(trial)
        return (wide is not None and is_well(wide)) or any(
            is_well(trial.rounded(mode)) for mode in directions()
        )

    def _widest(self, trial: Trial) -> tuple[Reading | None, bool]:
        """The trial in the highest precision that the claim's code allows, and whether integers took part."""
        if trial.steps:
            return None, False
        for integers in (True, False):
            if self._affordable:
                if not (reading := trial.precise(integers)).silent:
                    return reading, integers
                self._affordable = not reading.too_long
        readings = (trial.rounded(change=widened(kind)) for kind in (np.longdouble, np.float64))
        return next((reading for reading in readings if not reading.silent), None), False


def _by_precise_numbers(trial: Trial, precise: Reading, integers: bool, patterns: int) -> str | Doubt:
    if not _still_misses(trial, precise):
        return Doubt.ROUNDING
    others = (trial.precise(integers, pattern) for pattern in range(patterns))
    if not all(other.silent or _near(other.gap, precise.gap) for other in others):
        return Doubt.ROUNDING
    gap = context().nstr(abs(precise.gap), 3).removesuffix(".0")
    return f"Computed again with 660 digits, the sides differ by {gap}."


def _by_disturbing(trial: Trial, wide: Reading | None, patterns: int) -> str | Doubt:
    assert trial.miss is not None
    gap, steady, ways = gap_of(trial.miss.value, trial.miss.bound), True, []
    share = STEADY if trial.has_short_floats else VERY_STEADY
    for way, reading in chain(_other_arithmetics(trial, wide), _small_moves(trial, gap, patterns)):
        if reading.silent:
            continue
        ways.append(way)
        if not (
            _near(reading.gap, gap, share)
            or _misses_on_another_path(trial, reading)
            or _crosses_as_before(trial, reading)
        ):
            if not _still_misses(trial, reading):
                return Doubt.ROUNDING
            steady = False
    if not steady or not ways or (not trial.is_long and _out_of_range(trial, wide, gap)):
        return Doubt.OPEN
    *others, last = dict.fromkeys(ways)
    return f"The miss stands {', '.join([*others, 'and ' * bool(others) + last])}."


def _other_arithmetics(trial: Trial, wide: Reading | None) -> Iterator[tuple[str, Reading]]:
    if wide and trial.magnitudes:
        yield "with the inputs in a higher precision", wide
    elif wide:
        yield DIRECTED, wide
    for mode in directions()[: 2 if trial.steps else 3]:
        yield DIRECTED, trial.rounded(mode)


def _small_moves(trial: Trial, gap: Number, patterns: int) -> Iterator[tuple[str, Reading]]:
    assert trial.miss is not None
    for pattern in range(patterns):
        if abs(gap) <= trial.miss.slack:  # One rounding can make a faint miss, and a short move may keep it.
            yield MOVED, trial.rounded(change=nudged(pattern, HALF_THE_DIGITS))
        if not trial.steps:
            yield DIRECTED, trial.rounded(mix=pattern)
        near = trial.rounded(change=nudged(pattern, ULPS), mix=pattern)
        if near.sides and (_near(near.gap, gap) or not _is_a_jump(trial, gap, near, pattern)):
            yield MOVED, near


def _near(gap: Number, other: Number, share: float = STEADY) -> bool:
    return bool(gap == other or (context().isfinite(other) and abs(gap - other) <= share * abs(other)))


def _still_misses(trial: Trial, reading: Reading) -> bool:
    """On the same side, and about as far as at first or else by more than the tolerance."""
    assert trial.miss is not None
    first = gap_of(trial.miss.value, trial.miss.bound)
    if reading.sides is None or not reading.gap * context().sign(first) > 0:
        return False
    size = max(abs(exactly(side)) for side in reading.sides)
    slack = max(trial.miss.slack, 1e-9 * size if context().isfinite(size) else 0)
    return bool(abs(reading.gap) >= abs(first) / 2 or abs(reading.gap) > slack)


def _misses_on_another_path(trial: Trial, reading: Reading) -> bool:
    """A simulated agent may break a tie the other way. Its new run must then fail clearly too."""
    outcome = reading.outcome
    return bool(
        trial.steps
        and outcome is not None
        and outcome.broken
        and abs(outcome.value - outcome.bound) > 1e3 * outcome.slack
    )


def _crosses_as_before(trial: Trial, reading: Reading) -> bool:
    """A long run is read only until it passes its bound, so its miss is small and may wobble."""
    outcome, step = reading.outcome, trial.miss and trial.miss.step
    if outcome is None or not outcome.broken or outcome.relation == "=" or not (step and outcome.step):
        return False
    return step > LONG_RUN and abs(outcome.step - step) <= SAME_STEP * step


def _out_of_range(trial: Trial, wide: Reading | None, gap: Number) -> bool:
    """Whether something was lost that no direction of rounding brings back."""
    assert trial.miss is not None
    flags, sizes = (wide or trial.plain).flags, trial.magnitudes
    vanished = not context().isfinite(gap) or 0 in (trial.miss.value, trial.miss.bound)
    swallowed = len(sizes) > 1 and sizes[-1] > HUGE and abs(gap) < LAST_PLACES * sizes[-1]
    return "overflow" in flags or ("underflow" in flags and vanished) or swallowed


def _is_a_jump(trial: Trial, gap: Number, near: Reading, pattern: int) -> bool:
    """At a jump the miss changes by the same amount, however far the inputs move."""
    far = (trial.rounded(mode, nudged(pattern, MANY_ULPS)) for mode in (0, *directions()[:2]))
    return all(
        other.sides is None
        or other.gap == near.gap
        or abs(other.gap - near.gap) <= STEADY * min(abs(gap), abs(gap - near.gap))
        for other in far
    )

"""The judge of a function claim, which can only run it again in other arithmetics."""

import math
from dataclasses import replace
from importlib import import_module
from itertools import chain

from ...statements.decision import decide
from ...statements.numbers import LARGEST, double
from ...statements.outcome import Entry, Outcome, summarize
from ..interfaces import Doubt, Evaluator, Judge, Restart, Trial
from ..trials.calls import Caller
from .arithmetic.directed import CUTOFF
from .arithmetic.integers import Integers
from .arithmetic.modes import directions
from .disturbing import other_arithmetics
from .evaluators import UnboundedCaller, WideCaller
from .reruns import Reading, Reruns, Runner, gap_of, is_near

# Modules of this folder. Each has `confirm(reruns)`, which says how a miss was confirmed, or gives a
# `Doubt`, or gives None to leave it to the next.
CONFIRMERS = ("widening", "disturbing")

SLOWER = 1 / 4  # The share of the budget's instances that is tried in wide numbers.
MOST_MISSES = 4  # Of those that only wide numbers show in one trial, so many are examined.


class RerunJudge(Judge):
    def __init__(self, evaluate: Evaluator):
        assert isinstance(evaluate, Caller)
        self._call, self._runner = evaluate, Runner(evaluate)
        self._of_floats = evaluate.claim.arithmetic == "float"

    def miss(self, trial: Trial, quickly: bool = False) -> str | Doubt:
        if self._of_floats:
            return "This claim compares floats as they are computed, with no test for rounding."
        reruns = Reruns(self._runner, trial, quickly)
        return Doubt.ROUNDING if reruns.is_unreal or self._wraps(reruns, quickly) else _finding(reruns)

    def is_steady(self, trial: Trial, by: tuple[float, float]) -> bool:
        if self._of_floats:
            return True
        if (reruns := Reruns(self._runner, trial)).is_unreal or self._wraps(reruns):
            return False
        first, wide = reruns.entry.given, reruns.wide()
        if (
            not (wide or trial.steps or all(map(math.isfinite, map(double, first))))
            and "overflow" in reruns.plain.flags
        ):
            return False
        readings = [wide, reruns.wide(0)] if wide else (reading for _, reading in other_arithmetics(reruns))
        return all(
            abs(gap_of(side, before)) <= min(most, LARGEST)
            for reading in readings
            if reading and reading.sides
            for side, before, most in zip(reading.sides, first, by, strict=True)
        )

    def is_accident(self, trial: Trial, error: Exception | None) -> bool:
        if self._of_floats or (reruns := Reruns(self._runner, trial)).is_long:
            return False
        if self._wraps(reruns):
            return True
        if not isinstance(error, ArithmeticError | ValueError | AssertionError | IndexError | Warning | None):
            return False
        plain = reruns.plain
        if isinstance(error, OverflowError) or "overflow" in plain.flags or reruns.is_unreal:
            return True
        if "underflow" in plain.flags and isinstance(error, ZeroDivisionError | None):
            return True

        def is_well(reading: Reading | None) -> bool:
            if reading is None or reading.failed or (reading.outcome is not None and reading.outcome.nan):
                return False
            return reading.flags - {"underflow"} <= plain.flags - {"divide by zero"}

        if plain.outcome is not None and not plain.outcome.nan:  # It is not repeatable.
            return False
        return is_well(reruns.wide()) or any(is_well(reading) for _, reading in other_arithmetics(reruns))

    def look_again(self, trial: Trial, outcome: Outcome) -> Entry | None:
        reruns = Reruns(self._runner, trial._replace(entry=None))
        if self._of_floats or reruns.is_unreal or self._wraps(reruns) or outcome.statistical:
            return None
        if (wide := reruns.wide()) is None or wide.outcome is None:
            return None
        wider = self.wider()
        if outcome.hides:
            first, second = (max(each.constant, 0) for each in (outcome, wide.outcome))
            if wider and not wide.unsure and not is_near(first, second, 1 / 8):
                raise Restart(wider, share=SLOWER)
            return None
        misses = []
        for part, relation in wide.relations.items():
            decided = summarize(decide(relation))
            if entry := decided.shown if decided.broken else decided.within_tolerance:
                misses.append(replace(entry, part=part))
        for entry in sorted(misses, key=lambda entry: (entry.miss <= entry.slack, -entry.miss))[:MOST_MISSES]:
            unseen = Reruns(self._runner, trial._replace(entry=entry), unseen=True)
            if not isinstance(_finding(unseen), str):
                continue
            if entry.miss <= entry.slack or not wider:
                return entry
            if _is_unsteady(unseen):
                raise Restart(wider, trial, SLOWER)
        return None

    def wider(self) -> Evaluator | None:
        return (
            None if isinstance(self._call, WideCaller) else WideCaller(self._call.claim, self._call.heartbeat)
        )

    def _wraps(self, reruns: Reruns, quickly: bool = False) -> bool:
        """If the claim can run with integers that do not, all is checked again with those."""
        if isinstance(self._call, UnboundedCaller) or reruns.is_long:
            return False
        reading = reruns.within(integers := Integers())
        if integers.wrapped and not reading.failed and not quickly:
            raise Restart(UnboundedCaller(self._call.claim, self._call.heartbeat), reruns.trial)
        return integers.wrapped


def _is_unsteady(reruns: Reruns) -> bool:
    """Whether floats can be that far off. If not, the claim's code means something else in wide numbers."""
    plain = reruns.plain
    readings = chain((reruns.again(mode=m) for m in directions()), (reruns.again(mix=k) for k in range(4)))
    moved = (not abs(each.gap - plain.gap) <= reruns.entry.miss / 64 for each in readings if not each.silent)
    return bool(plain.flags & {"overflow", "underflow", CUTOFF}) or any(moved)


def _finding(reruns: Reruns) -> str | Doubt:
    findings = (import_module(f"{__package__}.{name}").confirm(reruns) for name in CONFIRMERS)
    return next(filter(None, findings), Doubt.OPEN)

"""The judge of a function claim, which can only run it again in other arithmetics."""

import math
from dataclasses import replace
from importlib import import_module
from itertools import chain

from ...statements.decision import decide
from ...statements.numbers import LARGEST, double
from ...statements.outcome import Entry, Outcome, entry_at, summarize
from ..interfaces import Doubt, Evaluator, Judge, Restart, Trial
from ..trials.calls import Caller
from . import disturbing
from .arithmetic.directed import CUTOFF
from .arithmetic.integers import Integers
from .arithmetic.modes import directions
from .arithmetic.nudges import reread
from .arithmetic.user_code import UserCode
from .disturbing import other_arithmetics
from .evaluators import UnboundedCaller, WideCaller
from .reruns import Reading, Reruns, Runner, gap_of, is_near

# Modules of this folder, which are asked in order. Each has `confirm(reruns)`, which says how a miss
# was confirmed, or gives a `Doubt`, or gives None to leave it to the next. The last always answers.
CONFIRMERS = ("ties", "widening", "conditions", "disturbing")

SLOWER = 1 / 4  # The share of the budget's instances that is tried in wide numbers.
MOST_MISSES = 4  # Of the other entries of one trial, so many are examined.
CROSS_CHECKS = 10  # So many misses that wide numbers clear must also be ones that floats could make.


class RerunJudge(Judge):
    def __init__(self, code: UserCode, evaluate: Evaluator):
        assert isinstance(evaluate, Caller)
        self._call, self._runner = evaluate, Runner(evaluate, code)
        self._cross_checks = CROSS_CHECKS
        self._of_floats = evaluate.claim.arithmetic == "float"

    def miss(self, trial: Trial, quickly: bool = False) -> str | Doubt:
        if self._of_floats:
            return "This claim compares floats as they are computed, with no test for rounding."
        reruns = Reruns(self._runner, trial, quickly)
        finding = Doubt.ROUNDING if reruns.is_unreal or self._wraps(reruns, quickly) else _finding(reruns)
        if finding is Doubt.HOLDS and self._cross_checks and not (reruns.is_subtle or quickly):
            self._cross_checks -= 1
            if not _is_unsteady(reruns) and isinstance(disturbing.confirm(reruns), str):
                return Doubt.STEADY
        return finding

    def other_misses(self, trial: Trial) -> list[Entry]:
        reruns, others = Reruns(self._runner, trial._replace(entry=None)), []
        for part, relation in () if trial.steps or reruns.is_unreal else reruns.plain.relations.items():
            if (decision := decide(relation)).excess.max() > 0:
                others.append(replace(entry_at(decision, decision.excess.argmax()), part=part))
        first = trial.entry and (trial.entry.part, trial.entry.place)
        return sorted((e for e in others if (e.part, e.place) != first), key=lambda e: -e.miss)[:MOST_MISSES]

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
        if outcome.hides:
            first, second = (max(each.constant, 0) for each in (outcome, wide.outcome))
            if not wide.unsure and not is_near(first, second, 1 / 8):
                self.widen()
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
            if entry.strict or entry.truth:  # No tolerance hid it, so it refutes where wide numbers decide.
                self.widen(trial)
            if entry.miss <= entry.slack or isinstance(self._call, WideCaller):
                return entry
            if _is_unsteady(unseen):
                self.widen(trial)
        return None

    def widen(self, trial: Trial | None = None) -> None:
        if not isinstance(self._call, WideCaller):
            self._restart(WideCaller, trial, SLOWER)

    def _restart(self, kind: type[UnboundedCaller], trial: Trial | None, share: float = 1) -> None:
        raise Restart(kind(self._call.claim, self._call.heartbeat, self._runner.code), trial, share)

    def _wraps(self, reruns: Reruns, quickly: bool = False) -> bool:
        """If the claim can run with integers that do not, all is checked again with those."""
        if isinstance(self._call, UnboundedCaller) or reruns.is_long:
            return False
        reading = reruns.within(integers := Integers())
        if integers.wrapped and not reading.failed and not quickly:
            self._restart(UnboundedCaller, reruns.trial)
        return integers.wrapped


def _is_unsteady(reruns: Reruns) -> bool:
    """Whether floats can be that far off. If not, the claim's code means something else in wide numbers."""
    plain = reruns.plain
    readings = chain(
        (reruns.again(mode=m) for m in directions()),
        (reruns.again(mix=k) for k in range(4)),
        (reruns.again(reread(k), constants=reread(k)) for k in (1, 2)),
    )
    moved = (not abs(each.gap - plain.gap) <= reruns.entry.miss / 64 for each in readings if not each.silent)
    return bool(plain.flags & {"overflow", "underflow", CUTOFF}) or any(moved)


def _finding(reruns: Reruns) -> str | Doubt:
    findings = (import_module(f"{__package__}.{name}").confirm(reruns) for name in CONFIRMERS)
    return next(filter(None, findings), Doubt.OPEN)

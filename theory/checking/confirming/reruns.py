"""One trial of a claim, run again in other arithmetics, with an eye on one entry of one relation."""

import contextlib
import math
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from random import Random

import numpy as np
from hypothesis.errors import UnsatisfiedAssumption

from ...statements.claims import Arguments
from ...statements.comparison import Comparison, comparisons_in
from ...statements.numbers import Number, fraction, is_rational
from ...statements.outcome import Entry, Outcome, both
from ...statements.relation import Relation
from ..instances.engines import engine
from ..instances.instance import Instance
from ..instances.values import can_be_copied, leaves
from ..interfaces import LONG_RUN, Doubt, Trial
from ..trials.calls import Caller, generator
from .arithmetic.directed import directed_functions
from .arithmetic.integers import Integers
from .arithmetic.modes import NEAREST, TooMuchWork, Tracer, rounding
from .arithmetic.nudges import changed, is_floating
from .arithmetic.reals import NotWide, Real, context, exactly
from .arithmetic.user_code import Change, UserCode
from .arithmetic.wide import MOST_WORK, Wide
from .evaluators import UnboundedCaller, drawn_floats

PATTERNS = 10  # Of the variants in which a confirmer disturbs a trial.
MANY_LINES = 100_000  # A trial that runs more lines of Python gets only two.
PATIENCE = 10  # After so many calls that were too long for wide numbers, the others get less time.


@dataclass
class Reading:
    sides: tuple[Number, Number] | None = None  # Of the entry, if the call came that far.
    gap: Number = 0  # Their difference. It is 0 if the claim no longer compares them, as when `assume` fails.
    outcome: Outcome | None = None  # If the call was read to its end.
    relations: dict[int, Relation] = field(default_factory=dict)
    failed: bool = False  # By an exception, which says nothing about the entry,
    too_long: bool = False  # such as this one.
    flags: set[str] = field(default_factory=set)  # The processor's, by numpy's names, such as "overflow".
    lines: int = 0
    unsure: bool = False  # Of a tie that wide numbers found.

    @property
    def silent(self) -> bool:
        return self.failed and self.sides is None


@dataclass(eq=False)
class Runner:
    """What the reruns of one claim share."""

    call: Caller
    code: UserCode
    too_long: int = 0
    doubts: Counter[Doubt] = field(default_factory=Counter)  # That disturbing has ended with.


@dataclass(frozen=True)
class Reruns:
    """What a confirmer gets."""

    runner: Runner
    trial: Trial
    quickly: bool = False
    unseen: bool = False  # Whether floats show no such miss.

    @property
    def instance(self) -> Instance:
        return self.trial.instance

    @property
    def entry(self) -> Entry:
        assert self.trial.entry is not None
        return self.trial.entry

    @cached_property
    def gap(self) -> Number:
        """value − bound, as it was first computed."""
        return gap_of(*self.entry.given)

    @property
    def is_subtle(self) -> bool:
        """Whether the last places of the inputs might be all that is behind the miss."""
        return self.unseen or self.entry.miss <= self.entry.slack

    @property
    def is_long(self) -> bool:
        return self.trial.steps > LONG_RUN

    @property
    def patterns(self) -> int:
        if self.quickly or self.is_long:
            return 0
        return 2 if self.plain.lines > MANY_LINES else PATTERNS

    @cached_property
    def magnitudes(self) -> list[float]:
        floats = [np.ravel(leaf) for leaf in leaves(self.instance.arguments) if is_floating(leaf)]
        return [float(size) for size in np.unique(np.abs(np.concatenate([[], *floats]))) if size]

    @property
    def is_unreal(self) -> bool:
        """Whether `st.floats()` gave it an ∞ or a NaN, which are no real numbers."""
        drawn = any(isinstance(x, float) and not math.isfinite(x) for x in self.instance.choices or ())
        return drawn and not (
            can_be_copied(self.instance.arguments) and all(map(math.isfinite, self.magnitudes))
        )

    def misses(self, reading: Reading) -> bool:
        """On the same side, and about as far as at first or else by more than the tolerance."""
        if reading.sides is None or not reading.gap * context().sign(self.gap) > 0:
            return False
        size = max(abs(exactly(side)) for side in reading.sides)
        slack = max(self.entry.slack, 1e-9 * size if context().isfinite(size) else 0)
        return bool(abs(reading.gap) >= abs(self.gap) / 2 or abs(reading.gap) > slack)

    @cached_property
    def plain(self) -> Reading:
        return self._rounded(Tracer(), NEAREST, None, None)

    def again(
        self,
        change: Change | None = None,
        mode: int = NEAREST,
        mix: int | None = None,
        constants: Change | None = None,
    ) -> Reading:
        """With `change` made to each argument, and the processor's rounding in that `mode`, or mixed."""
        return self._rounded(self._tracer(mix), mode, change, constants)

    def within(self, arithmetic: Integers) -> Reading:
        return self._run(arithmetic, None, NEAREST, None, ())

    def under(self, setting: contextlib.AbstractContextManager[None]) -> Reading:
        return self._run(None, None if self.trial.steps else self._tracer(None), NEAREST, None, [setting])

    @cached_property
    def _widest(self) -> tuple[Reading, bool] | None:
        for integers in () if self.trial.steps else (True, False):
            if not (reading := self._wide(integers, None)).silent:
                return reading, integers
            if reading.too_long:
                self.runner.too_long += 1
                break
        return None

    def wide(self, variant: int | None = None, at_a_tie: bool = False) -> Reading | None:
        """None if the claim's code does not take wide numbers. `at_a_tie`, the exact inputs never move."""
        if self._widest is None:
            return None
        return self._widest[0] if variant is None else self._wide(self._widest[1], variant, at_a_tie)

    def _wide(self, integers: bool, variant: int | None, at_a_tie: bool = False) -> Reading:
        work = MOST_WORK // (1 if self.runner.too_long < PATIENCE else 30)
        strict = variant is not None and self.is_subtle and not at_a_tie
        wide = Wide(drawn_floats(self.instance), integers, variant, strict, work)
        reading = self._run(wide, self._tracer(variant) if variant else None, NEAREST, None, ())
        sides = [wide.number(side) for side in reading.sides or ()]
        if sides and all(isinstance(side, Real) for side in sides):
            reading.gap = exactly(sides[0] - sides[1])
        reading.unsure = wide.absorbed and wide.tied
        return reading

    def _tracer(self, mix: int | None) -> Tracer:
        return Tracer(100 * self.plain.lines + 10**6, None if mix is None else Random(mix))

    def _rounded(self, tracer: Tracer, mode: int, change: Change | None, constants: Change | None) -> Reading:
        """A simulation has too many lines to follow. It may compile an agent, and numba knows no stand-in."""
        integers = Integers() if isinstance(self.runner.call, UnboundedCaller) else None
        if self.trial.steps:
            return self._run(integers, None, mode, change, ())
        code = self.runner.code
        settings = [code.with_constants(constants), directed_functions(code)]
        return self._run(integers, tracer, mode, change, settings)

    def _run(
        self,
        arithmetic: Integers | None,
        tracer: Tracer | None,
        mode: int,
        change: Change | None,
        settings: Sequence[contextlib.AbstractContextManager[None]],
    ) -> Reading:
        reading, call = Reading(), self.runner.call

        def body(arguments: Arguments) -> None:
            rng = generator(call.claim, self.trial.seed)
            with contextlib.ExitStack() as stack:
                arguments = changed(change, arguments) if change else arguments
                for setting in settings:
                    stack.enter_context(setting)
                if arithmetic:
                    arguments, rng = arithmetic.inputs(arguments, rng)
                    stack.enter_context(arithmetic.in_force(self.runner.code))
                with rounding(mode), tracer.tracing() if tracer else contextlib.nullcontext():
                    call.read(arguments, rng, lambda stated: self._read(stated, reading))

        try:
            flagged = np.errstate(all="call", call=lambda flag, _: reading.flags.add(flag))
            with warnings.catch_warnings(action="ignore"), flagged:
                engine().run(self.instance, body)
        except UnsatisfiedAssumption:
            pass
        except (Exception, TooMuchWork, NotWide) as error:
            reading.failed, reading.too_long = True, isinstance(error, TooMuchWork)
        if tracer:
            reading.lines, reading.flags = tracer.lines, reading.flags | tracer.flags
        if reading.sides:
            reading.gap = gap_of(*reading.sides)
        return reading

    def _read(self, stated: object, reading: Reading) -> None:
        """Past a part that is broken, as far as the entry. A simulation goes on to its first miss."""
        entry, outcome, parts = self.trial.entry, Outcome(), 0
        for comparison in _with_the_unread(stated):
            if entry is None and not self.trial.steps:
                reading.relations |= {parts + number: each for number, each in comparison.relations.items()}
            relation = entry and comparison.relations.get(entry.part - parts)
            if entry and relation and entry.place < relation.size:
                reading.sides = relation.sides_at(entry.place)
            parts += comparison.count
            if entry is None or self.trial.steps:
                outcome = both(outcome, comparison.outcome)
            passed = parts > entry.part if entry else bool(self.trial.steps)
            if passed and (outcome.broken or not self.trial.steps):
                break
        reading.outcome = outcome if entry is None or self.trial.steps else None


def _with_the_unread(stated: object) -> Iterator[Comparison]:
    for comparison in comparisons_in(stated):
        yield comparison
        for rest in comparison.unread:
            yield from _with_the_unread(rest)


def gap_of(value: Number, bound: Number) -> Number:
    value, bound = (side.number if isinstance(side, Real) else side for side in (value, bound))
    if is_rational(value) and is_rational(bound):
        return exactly(fraction(value) - fraction(bound))
    return exactly(0) if exactly(value) == exactly(bound) else exactly(value) - exactly(bound)


def is_near(gap: Number, other: Number, share: float) -> bool:
    return bool(gap == other or (context().isfinite(other) and abs(gap - other) <= share * abs(other)))

"""One trial of a claim, run again in another arithmetic, with an eye on one entry of one comparison."""

import contextlib
import math
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from random import Random

import numpy as np
from hypothesis.errors import UnsatisfiedAssumption

from ...statements.claims import Claim
from ...statements.comparison import Comparison, Miss, tap
from ...statements.sides import Number, Sides, fraction, is_rational
from ..instances.choices import Instance
from ..instances.values import can_be_copied, leaves
from ..trials.calls import call, generator
from . import LONG_RUN
from .functions import Names, directed_functions, standing_in, users_names
from .modes import NEAREST, TooMuchWork, Tracer, rounding
from .nudges import Change, changed, is_floating
from .precise import Arithmetic, Precise, exactly


class _Read(BaseException):
    """The entry has been read, so the rest of the call is not needed."""


@dataclass
class Reading:
    sides: tuple[Number, Number] | None = None  # Of the entry, if the call came that far.
    outcome: Comparison | None = None  # If the call ran to its end.
    failed: bool = False  # By an exception, which says nothing about the entry,
    too_long: bool = False  # such as this one.
    flags: set[str] = field(default_factory=set)  # The processor's, by numpy's names, such as "overflow".
    lines: int = 0
    pure: bool = False

    @cached_property
    def gap(self) -> Number:
        """value − bound. It is 0 if the claim no longer makes the comparison, as when `assume` now fails."""
        return gap_of(*self.sides) if self.sides else exactly(0)

    @property
    def silent(self) -> bool:
        return self.failed and self.sides is None


def gap_of(value: Number, bound: Number) -> Number:
    value, bound = (side.number if isinstance(side, Precise) else side for side in (value, bound))
    if is_rational(value) and is_rational(bound):
        return exactly(fraction(value) - fraction(bound))
    return exactly(0) if exactly(value) == exactly(bound) else exactly(value) - exactly(bound)


@dataclass(frozen=True)
class Trial:
    claim: Claim
    instance: Instance
    seed: int
    miss: Miss | None = None  # The entry to read.
    steps: float = 0  # That it simulates.

    @cached_property
    def drawn(self) -> set[float]:
        """The floats that a strategy drew as they are, or that the user wrote into an example."""
        given = leaves(self.instance.arguments) if self.instance.choices is None else self.instance.choices
        return {number for number in given if isinstance(number, float)}

    @cached_property
    def magnitudes(self) -> list[float]:
        floats = [np.ravel(leaf) for leaf in leaves(self.instance.arguments) if is_floating(leaf)]
        return [float(size) for size in np.unique(np.abs(np.concatenate([[], *floats]))) if size]

    @property
    def has_short_floats(self) -> bool:
        numbers = [
            *leaves(self.instance.arguments),
            *((self.miss.value, self.miss.bound) if self.miss else ()),
        ]
        return any(is_floating(each) and np.asarray(each).itemsize < 8 for each in numbers)

    @property
    def is_long(self) -> bool:
        return self.steps > LONG_RUN

    @property
    def unreal(self) -> bool:
        """Whether `st.floats()` gave it an ∞ or a NaN, which are no real numbers."""
        hidden = not can_be_copied(self.instance.arguments)
        drawn = bool(self.instance.choices) and not all(map(math.isfinite, self.drawn))
        return drawn and (hidden or not all(map(math.isfinite, self.magnitudes)))

    @cached_property
    def plain(self) -> Reading:
        return self._run(Tracer(), NEAREST, None, self._functions())

    def rounded(self, mode: int = NEAREST, change: Change | None = None, mix: int | None = None) -> Reading:
        return self._run(self._tracer(mix), mode, change, self._functions())

    def precise(self, integers: bool, pattern: int | None = None) -> Reading:
        arithmetic = Arithmetic(integers, self.drawn, pattern)
        setting = arithmetic.in_force(self._names)
        reading = self._run(self._tracer(pattern), NEAREST, arithmetic.widen, setting)
        reading.pure = arithmetic.pure
        return reading

    @cached_property
    def _names(self) -> list[Names]:
        return users_names(self.claim.globals)

    def _functions(self) -> contextlib.AbstractContextManager[None]:
        """A simulation may compile an agent, and numba knows only the library's own functions."""
        return contextlib.nullcontext() if self.steps else standing_in(directed_functions(), self._names)

    def _tracer(self, mix: int | None) -> Tracer | None:
        """A simulation has a fixed length, and too many lines to follow."""
        if self.steps:
            return None
        return Tracer(100 * self.plain.lines + 10**6, None if mix is None else Random(mix))

    def _run(
        self,
        tracer: Tracer | None,
        mode: int,
        change: Change | None,
        setting: contextlib.AbstractContextManager[None],
    ) -> Reading:
        reading, rng = Reading(), generator(self.claim, self.seed)
        tracing = tracer.tracing() if tracer and not self.steps else contextlib.nullcontext()
        try:
            with self._listening(reading), self.instance.opened() as arguments, setting:
                arguments = changed(change, arguments) if change else arguments
                with rounding(mode), tracing:
                    reading.outcome = call(self.claim, arguments, rng)
        except (_Read, UnsatisfiedAssumption):
            pass
        except (Exception, TooMuchWork) as error:
            reading.failed, reading.too_long = True, isinstance(error, TooMuchWork)
        if tracer:
            reading.lines, reading.flags = tracer.lines, reading.flags | tracer.flags
        return reading

    @contextlib.contextmanager
    def _listening(self, reading: Reading) -> Iterator[None]:
        def listener(comparison: int, sides: Sides) -> Comparison | None:
            if self.miss and comparison == self.miss.comparison and self.miss.entry < len(sides.values):
                reading.sides = sides.values[self.miss.entry], sides.bounds[self.miss.entry]
                if not self.steps:
                    raise _Read
            return Comparison() if self.miss and not self.steps else None

        outer, tap.listener = tap.listener, listener
        flagged = np.errstate(all="call", call=lambda flag, _: reading.flags.add(flag))
        try:
            with warnings.catch_warnings(action="ignore"), flagged:
                yield
        finally:
            tap.listener = outer

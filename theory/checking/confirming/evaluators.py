"""Evaluators for a claim on which the machine's numbers went wrong. Each falls back where it cannot go."""

import contextlib
from collections.abc import Callable, Container
from dataclasses import dataclass

from hypothesis.errors import UnsatisfiedAssumption

from ...statements.outcome import Outcome
from ..instances.engines import engine
from ..instances.instance import Instance
from ..instances.values import leaves
from ..trials.calls import Caller, Rng, T
from .arithmetic.integers import Integers
from .arithmetic.modes import TooMuchWork
from .arithmetic.nudges import changed
from .arithmetic.reals import NotWide
from .arithmetic.user_code import UserCode
from .arithmetic.wide import Wide


def drawn_floats(instance: Instance) -> Container[float]:
    """Those that a strategy drew as they are, or that the user wrote into an example."""
    given = leaves(instance.arguments) if instance.choices is None else instance.choices
    return {number for number in given if isinstance(number, float)}


@dataclass(frozen=True)
class UnboundedCaller(Caller):
    """Its integers do not wrap."""

    code: UserCode

    def __call__(self, instance: Instance, rng: Rng, notes: list[str] | None = None) -> Outcome:
        state, integers = rng and rng.bit_generator.state, Integers()
        try:
            return self._within(integers, instance, rng, self.decide)
        except UnsatisfiedAssumption:
            raise
        except Exception as error:
            if integers.wrapped:
                raise OverflowError("its integers are too large for what it does with them") from error
        _rewind(rng, state)
        return super().__call__(instance, rng)

    def _within(self, arithmetic: Integers, instance: Instance, rng: Rng, reader: Callable[[object], T]) -> T:
        def body(arguments: dict[str, object]) -> T:
            with arithmetic.in_force(self.code):
                return self.read(changed(arithmetic.argument, arguments), arithmetic.adopt(rng), reader)

        return engine().run(instance, body)


@dataclass(frozen=True)
class WideCaller(UnboundedCaller):
    def __call__(self, instance: Instance, rng: Rng, notes: list[str] | None = None) -> Outcome:
        state = rng and rng.bit_generator.state
        for integers in (True, False):
            with contextlib.suppress(Exception, NotWide, TooMuchWork):
                wide = Wide(drawn_floats(instance), integers)
                return self._within(wide, instance, rng, self.decide)
            _rewind(rng, state)
        return super().__call__(instance, rng)


def _rewind(rng: Rng, state: object) -> None:
    if rng is not None:
        rng.bit_generator.state = state  # type: ignore[assignment]

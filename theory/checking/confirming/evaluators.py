"""Evaluators for a claim on which the machine's numbers went wrong. Each falls back where it cannot go."""

from collections.abc import Container
from dataclasses import dataclass
from functools import partial

from hypothesis.errors import UnsatisfiedAssumption

from ...statements.claims import Arguments
from ...statements.outcome import Outcome
from ..instances.engines import engine
from ..instances.instance import Instance
from ..instances.values import leaves
from ..trials.calls import Caller, Rng
from .arithmetic.integers import Integers
from .arithmetic.modes import TooMuchWork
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
        state = rng and rng.bit_generator.state
        for arithmetic in self._arithmetics(instance):
            try:
                return engine().run(instance, partial(self._within, arithmetic, rng))
            except UnsatisfiedAssumption:
                raise
            except (Exception, NotWide, TooMuchWork) as error:
                if arithmetic.wrapped and not isinstance(arithmetic, Wide):
                    raise OverflowError("its integers are too large for what it does with them") from error
            if rng and state:
                rng.bit_generator.state = state
        return super().__call__(instance, rng)

    def _arithmetics(self, instance: Instance) -> list[Integers]:
        """The first in which the claim's code runs decides the instance, and its hypotheses too."""
        return [Integers()]

    def _within(self, arithmetic: Integers, rng: Rng, arguments: Arguments) -> Outcome:
        with arithmetic.in_force(self.code):
            return self.outcome(*arithmetic.inputs(arguments, rng))


class WideCaller(UnboundedCaller):
    """Its numbers are wide, or else all but its integers are."""

    def _arithmetics(self, instance: Instance) -> list[Integers]:
        drawn = drawn_floats(instance)
        return [Wide(drawn, integers=True), Wide(drawn, integers=False), Integers()]

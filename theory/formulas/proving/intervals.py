"""Intervals with rational ends, which may be open or infinite, and rational bounds on exp, ln and roots."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from flint import arb, ctx, fmpq

from ..evaluating.reals import fraction

Number = Fraction | float  # A float is infinite.
LARGEST_EXPONENT = 700


class End(NamedTuple):
    """A lower bound. Of two, the greater says more."""

    value: Number
    open: bool = False


UNBOUNDED, FROM_ZERO, ABOVE_ZERO = End(-math.inf, True), End(Fraction(0)), End(Fraction(0), True)


class Interval(NamedTuple):
    low: End = UNBOUNDED
    negated: End = UNBOUNDED  # The lower bound of minus the number.

    @property
    def high(self) -> End:
        return End(-self.negated.value, self.negated.open)

    def __neg__(self) -> "Interval":
        return Interval(self.negated, self.low)

    def __and__(self, other: "Interval") -> "Interval":
        return Interval(max(self.low, other.low), max(self.negated, other.negated))

    def times(self, other: "Interval") -> "Interval":
        corners = [_product(a, b) for a in (self.low, self.high) for b in (other.low, other.high)]
        return Interval(min(corners), min(End(-each.value, each.open) for each in corners))

    def absolute(self) -> "Interval":
        return Interval(max(self.low, self.negated, FROM_ZERO), min(self.low, self.negated))

    def raised(self, power: int) -> "Interval":
        low, negated = self if power % 2 else self.absolute()
        return Interval(End(low.value**power, low.open), End(-((-negated.value) ** power), negated.open))

    def inverse(self) -> "Interval":
        """1/0 is 0."""
        if self.low < FROM_ZERO:
            return -(-self).inverse() if self.negated >= FROM_ZERO else Interval()
        if self.low == FROM_ZERO or self.high.value <= 0:
            return Interval(FROM_ZERO)
        low = ABOVE_ZERO if self.high.value == math.inf else End(1 / self.high.value, self.high.open)
        return Interval(low, End(-1 / self.low.value, self.low.open) if self.low.value else UNBOUNDED)

    def image(self, function: Callable[[Fraction], tuple[Number, Number]]) -> "Interval":
        """Under a strictly increasing function, which gives bounds on its value."""
        low, high = self.low, self.high
        return Interval(
            End(function(low.value)[0], low.open) if isinstance(low.value, Fraction) else UNBOUNDED,
            End(-function(high.value)[1], high.open) if isinstance(high.value, Fraction) else UNBOUNDED,
        )


def closed(low: Number | int, high: Number | int) -> Interval:
    ends = (End(Fraction(each)) if each != -math.inf else UNBOUNDED for each in (low, -high))
    return Interval(*ends)


def _product(a: End, b: End) -> End:
    if FROM_ZERO in (a, b):
        return FROM_ZERO
    if isinstance(a.value, float) or isinstance(b.value, float):
        if not (a.value and b.value):
            return ABOVE_ZERO
        return End(math.inf if (a.value > 0) == (b.value > 0) else -math.inf, True)
    return End(a.value * b.value, a.open or b.open)


def _enclosure(function: Callable[[arb], arb], x: Fraction, digits: int) -> tuple[Fraction, Fraction]:
    with ctx.workprec(64 + 4 * digits):
        ball = function(arb(fmpq(*x.as_integer_ratio())))
        low, high = fraction(ball.lower()), fraction(ball.upper())
    size = max(abs(low), abs(high))
    unit = Fraction(10) ** ((size.numerator.bit_length() - size.denominator.bit_length()) * 3 // 10 - digits)
    return math.floor(low / unit) * unit, math.ceil(high / unit) * unit


def exp_bounds(x: Fraction, digits: int = 3) -> tuple[Number, Number]:
    if abs(x) > LARGEST_EXPONENT:
        return (Fraction(10**300), math.inf) if x > 0 else (Fraction(0), Fraction(1, 10**300))
    return _enclosure(arb.exp, x, digits)


def log_bounds(x: Fraction, digits: int = 3) -> tuple[Number, Number]:
    return _enclosure(arb.log, x, digits) if x > 0 else (-math.inf, math.inf)


def root_bounds(x: Fraction, degree: int) -> tuple[Number, Number]:
    return _enclosure(lambda ball: ball.root(degree), x, 3) if x > 0 else (Fraction(0), Fraction(0))


def pi_bounds(digits: int) -> tuple[Fraction, Fraction]:
    return _enclosure(lambda _: arb.pi(), Fraction(0), digits)

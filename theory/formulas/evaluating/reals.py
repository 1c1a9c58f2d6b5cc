"""Real numbers with no error: a fraction while that is possible and short, and otherwise one of Arb's balls.

A ball surely holds the true value. Where it is too wide to tell something, the answer is the ball of all
numbers, and more precision may help. `UNDEFINED` is only for what surely has no value.
"""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import wraps
from typing import Any

from flint import arb, ctx, fmpq, fmpz

Real = Any  # fmpq, arb or UNDEFINED


class _Undefined:
    def _absorb(self, *_: object) -> "_Undefined":
        return self

    def _never(self, _: object) -> bool:
        return False

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __neg__ = _absorb
    __lt__ = __le__ = __gt__ = __ge__ = _never

    def __repr__(self) -> str:
        return "undefined"


UNDEFINED = _Undefined()
UNKNOWN = arb("nan")
ZERO, ONE = fmpq(0), fmpq(1)


def longest() -> int:
    """The most bits that a fraction keeps."""
    return 8 * int(ctx.prec) + 2048


def exact(value: Fraction | int | float) -> fmpq:
    return fmpq(*value.as_integer_ratio())


def fraction(x: Real) -> Fraction:
    """Of a ball, its middle."""
    if isinstance(x, fmpq):
        return Fraction(int(x.p), int(x.q))
    mantissa, exponent = x.mid().man_exp()
    return int(mantissa) * Fraction(2) ** max(min(int(exponent), 10**5), -(10**5))


def rough(x: Real) -> float:
    """The nearest float, which may be infinite or NaN."""
    return math.nan if x is UNDEFINED or not arb(x).is_finite() else float(arb(x).mid())


def sign(x: Real) -> int | None:
    """None if the ball cannot tell, or there is no value."""
    if x is UNDEFINED:
        return None
    return 1 if x > 0 else -1 if x < 0 else 0 if x == 0 else None


def shortened(x: Real) -> Real:
    return arb(x) + 0 if isinstance(x, fmpq) and x.height_bits() > longest() else x


def _strict(function: Callable[..., Real]) -> Callable[..., Real]:
    @wraps(function)
    def strict(*args: Real) -> Real:
        return UNDEFINED if any(each is UNDEFINED for each in args) else function(*args)

    return strict


def _whole(x: Real) -> int | None:
    return int(x.p) if isinstance(x, fmpq) and x.q == 1 else None


@_strict
def divide(top: Real, bottom: Real) -> Real:
    return UNDEFINED if bottom == 0 else top / bottom


@_strict
def power(base: Real, exponent: Real) -> Real:
    """0⁰ is 1, and a negative number has only whole powers."""
    if base == 0:
        return {1: ZERO, 0: ONE, -1: UNDEFINED, None: UNKNOWN}[sign(exponent)]
    if (n := _whole(exponent)) is not None:
        if isinstance(base, fmpq) and abs(base) == 1:
            return base ** (n % 2)
        short = isinstance(base, fmpq) and abs(n) * base.height_bits() <= longest()
        return base**n if short else _ball_power(arb(base), n)
    if base < 0:
        return UNDEFINED if isinstance(exponent, fmpq) or not exponent.contains_integer() else UNKNOWN
    if base == 1:
        return ONE if arb(exponent).is_finite() else UNKNOWN
    if isinstance(base, fmpq) and isinstance(exponent, fmpq) and exponent.q <= base.height_bits():
        root = fmpq(base.p.root(int(exponent.q)), base.q.root(int(exponent.q)))
        if root ** int(exponent.q) == base:
            return power(root, fmpq(exponent.p))
    return (arb(base).log() * exponent).exp() if base > 0 else UNKNOWN


def _ball_power(base: arb, n: int) -> arb:
    if not base.is_finite():
        return UNKNOWN
    if sign(base) is None and n > 0:  # Arb's power refuses a ball round 0.
        return arb(0, 1) * base.abs_upper() ** n
    return base ** fmpz(n)


@_strict
def sqrt(x: Real) -> Real:
    if isinstance(x, fmpq) and x >= 0 and x.p.is_square() and x.q.is_square():
        return fmpq(x.p.isqrt(), x.q.isqrt())
    return UNDEFINED if x < 0 else arb(x).sqrt()


@_strict
def log(x: Real, base: Real = None) -> Real:
    natural = UNDEFINED if x <= 0 else ZERO if x == 1 else arb(x).log()
    if base is None:
        return natural
    ratio = divide(natural, log(base))
    if isinstance(ratio, arb) and (n := ratio.unique_fmpz()) is not None:
        guess = power(base, fmpq(n))
        return fmpq(n) if isinstance(guess, fmpq) and guess == x else ratio
    return ratio


def _analytic(name: str, at_zero: fmpq) -> Callable[..., Real]:
    return _strict(
        lambda x: at_zero if x == 0 else getattr(arb(x), name)() if arb(x).is_finite() else UNKNOWN
    )


def _rounding(name: str) -> Callable[..., Real]:
    def rounded(x: Real) -> Real:
        if isinstance(x, fmpq):
            return fmpq(getattr(x, name)())
        ball = getattr(x, name)()
        return fmpq(ball.unique_fmpz()) if ball.is_exact() and abs(ball) < arb(2) ** longest() else ball

    return _strict(rounded)


def _extreme(name: str, beats: Callable[[Real, Real], bool]) -> Callable[..., Real]:
    return _strict(lambda a, b: a if beats(a, b) else b if beats(b, a) else getattr(arb(a), name)(arb(b)))


@_strict
def factorial(x: Real) -> Real:
    if (n := _whole(x)) is None or n < 0:
        return UNDEFINED if isinstance(x, fmpq) else UNKNOWN
    return fmpq(fmpz.fac_ui(n)) if n * n.bit_length() <= 8 * longest() else arb(n + 1).gamma()


@_strict
def binom(top: Real, bottom: Real) -> Real:
    n, k = _whole(top), _whole(bottom)
    if n is None or k is None or n < 0:
        return UNDEFINED if isinstance(top, fmpq) and isinstance(bottom, fmpq) else UNKNOWN
    if not 0 <= k <= n:
        return ZERO
    if min(k, n - k) * n.bit_length() <= 8 * longest():
        return fmpq(math.comb(n, k))
    return (arb(n + 1).lgamma() - arb(k + 1).lgamma() - arb(n - k + 1).lgamma()).exp()


def _comparison(*signs: int) -> Callable[..., Real]:
    return _strict(lambda a, b: UNKNOWN if (found := sign(a - b)) is None else fmpq(int(found in signs)))


def select(truth: Real, one: Real, other: Real) -> Real:
    return UNDEFINED if truth is UNDEFINED else one if truth == 1 else other if truth == 0 else UNKNOWN


FUNCTIONS: dict[str, tuple[Callable[..., Real], int]] = {  # With the number of its arguments.
    **{name: (_analytic(name, ZERO), 1) for name in ("sin", "tanh", "sinh")},
    **{name: (_analytic(name, ONE), 1) for name in ("exp", "cos", "cosh")},
    **{name: (_rounding(name), 1) for name in ("floor", "ceil")},
    **{"/": (divide, 2), "^": (power, 2), "sqrt": (sqrt, 1), "abs": (_strict(abs), 1)},
    **{"max": (_extreme("max", operator.ge), 2), "min": (_extreme("min", operator.le), 2)},
    **{"factorial": (factorial, 1), "binom": (binom, 2), "select": (select, 3)},
    **{"<": (_comparison(-1), 2), "≤": (_comparison(-1, 0), 2), "=": (_comparison(0), 2)},
    "sign": (_strict(lambda x: UNKNOWN if (found := sign(x)) is None else fmpq(found)), 1),
    "up to": (_strict(lambda x: ZERO if x == 0 else arb(x).union(arb(0))), 1),
    "middle": (lambda x: x.mid() if isinstance(x, arb) else x, 1),
    "near": (_strict(lambda a, b: fmpq(int(not sign(a - b)))), 2),
}

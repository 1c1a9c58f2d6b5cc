"""Real numbers of 660 digits that never overflow, for Python's operators and numpy's arrays of objects.

Two numbers that agree in 600 digits are taken to be equal, so a floor or a comparison at its exact jump is
decided as in the reals. That could be wrong only if something very small was added to something large, which
is noted.
"""

import math
import operator
from functools import cache, partial
from typing import TYPE_CHECKING, Any, cast

import mpmath
import numpy as np

from ....statements.numbers import Number, WideNumber, fraction, is_rational
from .integers import Function, method_of

if TYPE_CHECKING:
    from .wide import Wide

BITS = 2200  # The sum of any two doubles is exact.
TIE = 2000  # A difference is 0 if it cancels so many bits.
EXTREME = 256  # Two numbers that differ by so many bits in size may hide a difference of a higher order.
DEAR = 50  # A function such as exp counts as so many operations.


@cache
def context() -> mpmath.MPContext:
    """Our own, so that the precision of a user's mpmath is left alone."""
    own = mpmath.MPContext()
    own.prec = BITS
    return own


def exactly(number: Number) -> Number:
    """Any real number as an mpf."""
    number, mp = number.number if isinstance(number, Real) else number, context()
    if is_rational(number):
        return mp.mpf(fraction(number).numerator) / fraction(number).denominator
    if isinstance(number, np.floating) and np.isfinite(number):
        return mp.fdiv(*number.as_integer_ratio())
    return mp.mpf(number._mpf_ if hasattr(number, "_mpf_") else float(number))


class NotWide(BaseException):
    """The claim made a double of a wide number. No `except Exception` in it must swallow this."""


class Real(WideNumber):
    """An mpf, or an int that means what the int does. It is `rough` if it comes from an inexact double."""

    __add__ = __mul__ = __truediv__ = __lt__ = cast(Any, None)  # All its operators are set below.

    def __init__(self, number: Number, arithmetic: "Wide", rough: bool = False):
        self.number, self.arithmetic, self.rough = number, arithmetic, rough

    def rounded(self) -> float:
        if math.isinf(double := float(self.number)):
            raise OverflowError
        return double

    def __float__(self) -> float:
        if self.arithmetic.running:
            raise NotWide
        return float(self.number)

    def __format__(self, form: str) -> str:
        """For a label or a note. What is printed is no part of the arithmetic."""
        return format(self.number if isinstance(self.number, int) else float(self.number), form)

    def __repr__(self) -> str:
        return format(self)

    def __index__(self) -> int:
        return operator.index(self.number)

    def __floor__(self) -> int:
        if isinstance(self.number, int):
            return self.number
        nearest = int(context().nint(modest(self.number)))
        return nearest - bool(self < nearest)

    def __ceil__(self) -> int:
        return -math.floor(-self)

    def __int__(self) -> int:
        return math.floor(self) if self.number >= 0 else math.ceil(self)

    def __round__(self, digits: int | None = None) -> Number:
        if digits is not None:
            unit = self.arithmetic.real(10) ** -operator.index(digits)
            return round(self / unit) * unit
        nearest = math.floor(self + 0.5)
        return nearest - (nearest % 2 == 1 and self + 0.5 == nearest)

    def __bool__(self) -> bool:
        return bool(self.number)

    def __hash__(self) -> int:
        return hash(self.number if isinstance(self.number, int) else float(self.number))

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, /, *inputs: Any, **options: Any) -> Any:
        return self.arithmetic.call(method_of(ufunc, method), *inputs, **options)

    def __getattr__(self, name: str) -> Any:
        """numpy looks for `sqrt` on an object, and a claim for the methods of numpy's scalars."""
        if name in FUNCTIONS:
            return partial(function, name, self)
        if name.startswith("_"):
            raise AttributeError(name)
        if isinstance(self.number, int) and hasattr(int, name):
            return getattr(self.number, name)
        return getattr(self.arithmetic.adopt(np.array(self, object)), name)

    def __neg__(self) -> "Real":
        return Real(-self.number, self.arithmetic, self.rough)

    def __abs__(self) -> "Real":
        return Real(abs(self.number), self.arithmetic, self.rough)

    def conjugate(self) -> "Real":
        return self

    __trunc__, __pos__, real = __int__, conjugate, property(conjugate)


def modest(number: Number) -> Number:
    """exp(exp(1e300)) would fill the memory."""
    if context().mag(number) > 2 * BITS:
        raise OverflowError
    return number


def _real(number: Number, *operands: Real) -> Real:
    if not (isinstance(number, int) or (isinstance(number, context().mpf) and context().isfinite(number))):
        raise ArithmeticError("no real number")
    return Real(number, operands[0].arithmetic, any(each.rough for each in operands))


def _add(x: Real, y: Real, deciding: bool = False) -> Real:
    total, arithmetic, mag = x.number + y.number, x.arithmetic, context().mag
    if not isinstance(total, int) and x.number and y.number:
        sizes = mag(x.number), mag(y.number)
        arithmetic.absorbed |= abs(sizes[0] - sizes[1]) > EXTREME
        if mag(total) < max(sizes) - arithmetic.tie(x.rough or y.rough, deciding):
            total, arithmetic.tied = context().zero, True
    return Real(total, arithmetic, x.rough or y.rough)


def _floor_divide(x: Real, y: Real) -> Real:
    whole = isinstance(x.number, int) and isinstance(y.number, int)
    return _real(x.number // y.number if whole else exactly(math.floor(x / y)), x, y)


def _power(x: Real, y: Real) -> Real:
    base, exponent = x.number, y.number
    if (
        isinstance(base, int)
        and isinstance(exponent, int)
        and 0 <= exponent < 10**6 / (1 + base.bit_length())
    ):
        return _real(base**exponent, x, y)
    x.arithmetic.spend(0 if context().isint(2 * exponent) else DEAR)
    x.arithmetic.absorbed |= bool(exponent) and context().mag(exponent) < -EXTREME
    return _real(context().power(base, modest(exponent)), x, y)


def _bitwise(name: str, x: Real, y: Real) -> Real:
    return _real(getattr(operator, f"__{name}__")(x.number, y.number), x, y)


def _order(name: str, x: Real, y: Real) -> bool:
    return bool(getattr(operator, name)(_add(x, -y, deciding=True).number, 0))


_OPERATORS: dict[str, Function] = {
    "add": _add,
    "sub": lambda x, y: _add(x, -y),
    "mul": lambda x, y: _real(x.number * y.number, x, y),
    "truediv": lambda x, y: _real(context().fdiv(x.number, y.number), x, y),
    "floordiv": _floor_divide,
    "mod": lambda x, y: x - y * (x // y),
    "divmod": lambda x, y: (x // y, x % y),
    "pow": _power,
} | {name: partial(_bitwise, name) for name in ("and", "or", "xor", "lshift", "rshift")}
_ORDERS: dict[str, Function] = {name: partial(_order, name) for name in ("lt", "le", "eq", "ne", "ge", "gt")}


def _method(name: str, operation: Function, reflected: bool = False) -> Function:
    def method(self: Real, other: Any) -> Any:
        if not (isinstance(other, Real | float | np.floating) or is_rational(other)):
            return NotImplemented
        self.arithmetic.spend(1)
        if isinstance(other := self.arithmetic.number(other), Real):
            return operation(other, self) if reflected else operation(self, other)
        near = math.copysign(min(abs(float(self.number)), 1e308) or 5e-324 * bool(self), self.number)
        return getattr(near, name)(other)  # Beside an ∞ or a NaN, no digit counts.

    return method


for _name, _operation in (_OPERATORS | _ORDERS).items():
    setattr(Real, f"__{_name}__", _method(f"__{_name}__", _operation))
for _name, _operation in _OPERATORS.items():
    setattr(Real, f"__r{_name}__", _method(f"__r{_name}__", _operation, reflected=True))

# By their names in math, numpy and scipy.special, with those in mpmath.
FUNCTIONS = {
    name: name.replace("arc", "a")
    for plain in ("sin", "cos", "tan", "sinh", "cosh", "tanh")
    for name in (plain, f"a{plain}", f"arc{plain}")
} | {
    **{name: name for name in ("sqrt", "exp", "expm1", "log", "log10", "log1p", "hypot", "atan2", "fabs")},
    **{name: name for name in ("gamma", "erf", "erfc", "sign")},
    **{"arctan2": "atan2", "lgamma": "loggamma", "gammaln": "loggamma", "ndtr": "ncdf", "expit": "sigmoid"},
}
_SATURATING = ("tanh", "atan", "erf", "erfc", "expm1", "ncdf", "sigmoid")


def function(name: str, *operands: Any) -> Real:
    arithmetic = next(each for each in operands if isinstance(each, Real)).arithmetic
    arithmetic.spend(DEAR)
    reals = [arithmetic.number(each) for each in operands]
    size = context().mag(reals[0].number) if reals[0] else 0
    arithmetic.absorbed |= size < -EXTREME or (size > 4 and FUNCTIONS[name] in _SATURATING)
    return _real(getattr(context(), FUNCTIONS[name])(*(modest(each.number) for each in reals)), *reals)

"""Numbers of 660 digits that never overflow, and that Python, `math` and numpy's object arrays accept."""

import contextlib
import decimal
import math
import operator
from collections.abc import Container, Iterable, Iterator
from functools import cache, partial

import mpmath
import numpy as np

from ...statements.sides import Number, fraction, is_rational
from .functions import Function, Names, StandIns, stand_ins, standing_in
from .modes import TooMuchWork
from .nudges import is_floating, scatter

BITS = 2200  # The sum of any two doubles is exact.
MOST_WORK = 30_000  # Operations in one call. A function such as exp counts as
DEAR = 50  # so many.

# By numpy's names. Those of `math` and mpmath have "a" for "arc".
FUNCTIONS = (
    *("sqrt", "cbrt", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "hypot", "fabs"),
    *("sin", "cos", "tan", "arcsin", "arccos", "arctan", "arctan2"),
    *("sinh", "cosh", "tanh", "arcsinh", "arccosh", "arctanh"),
)


@cache
def context() -> mpmath.MPContext:
    """Our own, so that the precision of a user's mpmath is left alone."""
    own = mpmath.MPContext()
    own.prec = BITS
    return own


def exactly(number: Number) -> Number:
    """Any real number as an mpf."""
    number, mp = number.number if isinstance(number, Precise) else number, context()
    if is_rational(number):
        return mp.mpf(fraction(number).numerator) / fraction(number).denominator
    if isinstance(number, np.floating) and np.isfinite(number):
        return mp.fdiv(*number.as_integer_ratio())
    return mp.mpf(number._mpf_ if hasattr(number, "_mpf_") else float(number))


class Arithmetic:
    """One call of a claim on precise numbers. It is `pure` while none of them has been turned into a float.

    With a `pattern`, each double that may stand for another number, as π and 0.1 do, moves by a unit in its
    last place, and the precision changes. Those that were `drawn` as they are stand for themselves.
    """

    def __init__(self, integers: bool, drawn: Container[float], pattern: int | None = None):
        self._integers, self._drawn, self._pattern = integers, drawn, pattern
        self.pure, self._work = True, 0

    def widen(self, value: Number) -> Number:
        whole = isinstance(value, int | np.integer) and not isinstance(value, bool)
        if type(value) is np.ndarray and value.dtype.kind in ("fiu" if self._integers else "f"):
            self.spend(value.size)
            return np.array([self.widen(number) for number in value.flat], object).reshape(value.shape)
        if (whole and self._integers) or (np.isscalar(value) and is_floating(value) and np.isfinite(value)):
            return Precise(self.number(value), self)
        self.pure &= (
            value is None
            or isinstance(value, str | bytes | bool | np.bool_ | decimal.Decimal)
            or (is_rational(value) and not whole)
        )
        return value

    def number(self, value: Number) -> Number:
        """An int stays one, so that it is exact at any size."""
        if isinstance(value, Precise):
            return value.number
        if isinstance(value, int | np.integer | np.bool_):
            return int(value)
        if self._pattern is None or not is_floating(value) or value in self._drawn or _is_short(value):
            return exactly(value)
        return exactly(value) * (1 + exactly(np.finfo(type(value)).eps * scatter(value, self._pattern)[()]))

    def apply(self, function: Function, *values: Number, cost: int = 1) -> Number:
        self.spend(cost)
        result = function(*map(self.number, values))
        if isinstance(result, bool):
            return result
        if not isinstance(result, int) and not (
            isinstance(result, context().mpf) and context().isfinite(result)
        ):
            raise ArithmeticError("no real number")
        return Precise(result, self)

    def spend(self, work: int) -> None:
        self._work += work
        if self._work > MOST_WORK:
            raise TooMuchWork

    @contextlib.contextmanager
    def in_force(self, names: list[Names]) -> Iterator[None]:
        """`math` would make floats of precise numbers, so among the user's `names` it gives way to ours."""
        digits = context().workprec(BITS + (self._pattern or 0))
        with standing_in(_precise_math(), names), digits, decimal.localcontext(prec=BITS // 3):
            yield


class Precise:
    def __init__(self, number: Number, arithmetic: Arithmetic):
        self.number, self.arithmetic = number, arithmetic

    def __float__(self) -> float:
        self.arithmetic.pure = False
        return float(self.number)

    def __format__(self, form: str) -> str:
        """For a label or a note. What is printed is no part of the arithmetic."""
        return format(self.number if isinstance(self.number, int) else float(self.number), form)

    def __repr__(self) -> str:
        return format(self)

    def __index__(self) -> int:
        return operator.index(self.number)

    def __int__(self) -> int:
        return _floor(self.number) if self.number >= 0 else -_floor(-self.number)

    def __floor__(self) -> int:
        return _floor(self.number)

    def __ceil__(self) -> int:
        return -_floor(-self.number)

    def __round__(self, digits: int | None = None) -> Number:
        if digits is None:
            return int(context().nint(self.number))
        return self.arithmetic.apply(
            lambda x: context().nint(x * exactly(10) ** digits) / exactly(10) ** digits, self
        )

    def __bool__(self) -> bool:
        return bool(self.number)

    def __hash__(self) -> int:
        """Unlike the float's, or a claim's cache would hand precise numbers to later calls."""
        return hash((Precise, self.number))

    def conjugate(self) -> "Precise":
        return self

    __trunc__, rint, real = __int__, __round__, property(conjugate)


def _is_short(number: Number) -> bool:
    """Whether it has so few binary digits, as 0.75 has, that it was hardly rounded."""
    return bool((math.frexp(number)[0] * 2.0 ** (np.finfo(type(number)).nmant // 2)).is_integer())


def _modest(number: Number) -> Number:
    """exp(exp(1e300)) would fill the memory."""
    if context().mag(number) > 2 * BITS:
        raise OverflowError
    return number


def _floor(number: Number) -> int:
    return number if isinstance(number, int) else int(context().floor(_modest(number)))


def _divide(one: Number, other: Number) -> Number:
    return context().fdiv(one, other)


def _floor_divide(one: Number, other: Number) -> Number:
    return (
        one // other
        if isinstance(one, int) and isinstance(other, int)
        else exactly(_floor(_divide(one, other)))
    )


def _power(base: Number, exponent: Number) -> Number:
    if (
        isinstance(base, int)
        and isinstance(exponent, int)
        and 0 <= exponent < 10**6 / (1 + base.bit_length())
    ):
        return base**exponent
    return context().power(base, _modest(exponent))


def _function(name: str, *numbers: Number) -> Number:
    mp, (x, *_) = context(), numbers
    if name in ("exp2", "log2", "lgamma"):
        return _power(2, x) if name == "exp2" else mp.log(x, 2) if name == "log2" else mp.loggamma(x)
    return getattr(mp, name)(*map(_modest, numbers))


def _method(function: Function, reflected: bool = False, cost: int = 1) -> Function:
    def method(self: Precise, *others: Number) -> Number:
        if not all(isinstance(x, Precise | float | np.floating) or is_rational(x) for x in others):
            return NotImplemented
        return self.arithmetic.apply(
            function, *((*others, self) if reflected else (self, *others)), cost=cost
        )

    return method


_BINARY: dict[str, Function] = {
    **{"add": operator.add, "sub": operator.sub, "mul": operator.mul, "truediv": _divide},
    **{"floordiv": _floor_divide, "mod": lambda x, y: x - y * _floor_divide(x, y), "pow": _power},
}
for _name, _operation in _BINARY.items():
    setattr(Precise, f"__{_name}__", _method(_operation))
    setattr(Precise, f"__r{_name}__", _method(_operation, reflected=True))
for _name in ("neg", "pos", "abs", "lt", "le", "eq", "ne", "ge", "gt"):
    setattr(Precise, f"__{_name}__", _method(getattr(operator, _name)))
for _name in FUNCTIONS:
    setattr(Precise, _name, _method(partial(_function, _name.replace("arc", "a")), cost=DEAR))


def _fsum(numbers: Iterable[Number]) -> Number:
    terms = list(numbers)
    return sum(terms) if any(isinstance(term, Precise) for term in terms) else math.fsum(terms)


@cache
def _precise_math() -> StandIns:
    def either(name: str, function: Function) -> Function:
        def chosen(*numbers: Number) -> Number:
            precise = next((x for x in numbers if isinstance(x, Precise)), None)
            return (
                precise.arithmetic.apply(function, *numbers, cost=DEAR)
                if precise is not None
                else getattr(math, name)(*numbers)
            )

        return chosen

    names = [*(name.replace("arc", "a") for name in FUNCTIONS), "lgamma", "gamma", "erf", "erfc"]
    ours = {name: either(name, partial(_function, name)) for name in names}
    ours |= {"pow": either("pow", _power), "isfinite": either("isfinite", lambda x: True), "fsum": _fsum}
    return stand_ins(math, ours)

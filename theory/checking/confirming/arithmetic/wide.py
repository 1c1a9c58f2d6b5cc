"""One call of a claim in wide numbers. It is given up as soon as the claim makes a double of one.

A double is read as the user meant it: 0.1 is a tenth, and so is the constant 1 − 0.9. One that may stand for
another number, as π and a normalized weight do, is *rough*. A miss is real only if it stands in the variants
of the call, in which rough numbers move in their last places or, in the first, are equal where they nearly
are.
"""

import contextlib
import decimal
import math
from collections.abc import Container, Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from ....statements.numbers import Number, Numbers, is_rational
from ...instances.values import leaves, mapped
from . import linear_algebra
from .integers import Array, Function, Integers, Options, is_ufunc, operands
from .modes import TooMuchWork
from .nudges import is_floating, is_short, meant, uncertainty
from .reals import BITS, EXTREME, FUNCTIONS, TIE, NotWide, Real, context, exactly, function
from .user_code import UserCode

MOST_WORK = 30_000  # Operations in one call.
NEARLY = 40  # Rough numbers are nearly equal if they agree in so many bits.

# Beside those of `FUNCTIONS`, by their names in math, numpy and scipy.special.
COMPOSED: dict[str, Function] = {
    **dict.fromkeys(["pow", "power", "float_power"], lambda x, y: x**y),
    **dict.fromkeys(["isnan", "isinf"], lambda x: False),
    "isfinite": lambda x: True,
    "divide": lambda x, y: x / y,
    "reciprocal": lambda x: 1 / x,
    "exp2": lambda x: 2**x,
    "log2": lambda x: x.log(2),
    "logaddexp": lambda x, y: (x.exp() + y.exp()).log(),
    "xlogy": lambda x, y: x and x * y.log(),
    "entr": lambda x: x and -x * x.log(),
    "rel_entr": lambda x, y: x and x * (x / y).log(),
}
WHOLE: dict[str, Function] = {"floor": math.floor, "ceil": math.ceil, "trunc": math.trunc, "rint": round}


class Wide(Integers):
    def __init__(
        self,
        drawn: Container[float],
        integers: bool = True,
        variant: int | None = None,
        strict: bool = False,
        most_work: int = MOST_WORK,
    ):
        """The floats that were `drawn` as they are stand for themselves, unless the variants are `strict`."""
        super().__init__()
        self._drawn, self._integers, self._variant, self._strict = drawn, integers, variant, strict
        self._work, self.running = most_work, False
        self.absorbed = self.tied = False  # If both, a tie may have been none.

    @contextlib.contextmanager
    def in_force(self, code: UserCode) -> Iterator[None]:
        digits = context().workprec(BITS + 7 * (self._variant or 0))
        names = code.standing_in(
            self.proxy, float=_Float, isinstance=_isinstance, range=partial(_Range, self)
        )
        try:
            self.running = True
            with digits, decimal.localcontext(prec=BITS // 3), code.with_constants(self.constant), names:
                yield
        finally:
            self.running = False

    def spend(self, work: int) -> None:
        self._work -= work
        if self._work < 0 and self.running:
            raise TooMuchWork

    def tie(self, rough: bool, deciding: bool) -> int:
        """The bits in which two numbers must agree to be equal, in a comparison if `deciding`."""
        if self._variant != 0 or not self.running:
            return TIE
        return NEARLY if rough or (deciding and self._strict) else EXTREME

    def number(self, value: Number, typed: bool = True) -> Number:
        """An ∞ or a NaN stays a float."""
        if isinstance(value, Real):
            return value
        if is_rational(value):
            return Real(
                int(value) if isinstance(value, int | np.integer | np.bool_) else exactly(value), self
            )
        if not is_floating(value):  # Such as a Decimal, or an mpf of the user's.
            return Real(exactly(Fraction(value) if isinstance(value, decimal.Decimal) else value), self)
        if not np.isfinite(value):
            return float(value)
        exact = is_short(value) or isinstance(meant(value, nearly=False), str)
        rough = not exact and (self._strict or value not in self._drawn)
        number = exactly(Fraction(meant(value, typed and rough)) if isinstance(value, float) else value)
        if self._variant and (rough or (self._strict and not typed)):
            number *= 1 + exactly(uncertainty(value, self._variant))
        return Real(number, self, rough)

    def real(self, value: Number, typed: bool = True) -> Number:
        """The same, where a whole number is no longer an int."""
        found = self.number(value, typed)
        return (
            Real(exactly(found), self) if isinstance(found, Real) and isinstance(found.number, int) else found
        )

    def reals(self, array: Any, typed: bool = True) -> Numbers:
        self.spend((array := np.asarray(array)).size)
        return np.array([self.real(each, typed) for each in array.flat], object).reshape(array.shape)

    def argument(self, value: Any) -> Any:
        if type(value) is np.ndarray and is_floating(value):
            return self.adopt(self.reals(value, typed=False))
        if np.isscalar(value) and is_floating(value):
            return self.number(value, typed=False)
        exact = (type(None), str, bytes, bool, np.bool_, int, np.integer, Fraction, decimal.Decimal, range)
        parts = value if isinstance(value, set | frozenset) else [value]
        if not all(
            isinstance(x, exact) or (type(x) is np.ndarray and x.dtype.kind in "biu")
            for x in leaves([*parts])
        ):
            raise NotWide
        return self.adopt(value)

    def constant(self, value: Any) -> Any:
        return (
            self.adopt(value) if is_floating(value) or isinstance(value, np.ndarray | np.integer) else value
        )

    def adopt(self, value: Any) -> Any:
        if isinstance(value, int | np.integer) and not isinstance(value, bool) and self._integers:
            return self.number(value)
        if is_floating(value) and isinstance(value, float | np.generic):
            return self.number(value)
        return super().adopt(self.reals(value) if type(value) is np.ndarray and is_floating(value) else value)

    def release(self, value: Any) -> Any:
        if isinstance(value, Real) and isinstance(value.number, int):
            return value.number
        if isinstance(value, _Range):
            return value.plain
        is_our_type = value is _Float or value is Real or (isinstance(value, np.dtype) and value.kind == "O")
        return float if is_our_type else super().release(value)

    def draw(self, function: Function, /, *args: Any, **options: Any) -> Any:
        """The parameters of a distribution are rounded. What is only picked or shuffled stays wide."""
        if function.__name__ in ("shuffle", "permutation", "permuted"):
            return super().draw(function, *args, **options)
        args, options = mapped(lambda value: _rounded(self.release(value)), (args, options))
        return super().draw(function, *args, **options)

    def cast(self, array: Any, kind: Any) -> Any:
        return self.reals(array) if np.dtype(kind) == np.float64 else super().cast(array, kind)

    def compute(self, function: Function, args: tuple[Any, ...], options: Options) -> Any:
        name, home = getattr(function, "__name__", ""), getattr(function, "__module__", None) or ""
        if home == "math":
            return self._math(function, args)
        if not any(map(_is_real, leaves((args, options)))):
            result = super().compute(function, args, options)
            has_operands = is_ufunc(function) or any(isinstance(each, np.ndarray | list) for each in args)
            if any(map(is_floating, leaves(result))) and not (home.startswith("numpy") or is_ufunc(function)):
                raise NotWide  # scipy gives Φ(9) = 1 and 171! = ∞.
            if not (is_floating(result) and has_operands):
                return result
        if name == "isscalar":
            return isinstance(args[0], Real)
        wide = mapped(self._widened, tuple(operands(self.reals, function, args)))
        if isinstance(function, np.ufunc) and name in FUNCTIONS | COMPOSED | WHOLE and not options:
            entries = np.frompyfunc(partial(self._entry, function), function.nin, 1)(*map(_boxed, wide))
            return np.asarray(entries, bool)[()] if name.startswith("is") else entries
        if "linalg" in home and name in linear_algebra.FUNCTIONS:
            return linear_algebra.FUNCTIONS[name](*wide, **options)
        if options.get("dtype") in (float, np.float64):
            options = options | {"dtype": object}
        if name == "at":  # It changes its first argument, at the indices of its second.
            wide = (*args[:2], *wide[2:])
        return mapped(self._widened, self._by_numpy(function, args, wide, options))

    def _by_numpy(
        self, function: Function, args: tuple[Any, ...], wide: tuple[Any, ...], options: Options
    ) -> Any:
        """Integers may be indices or sizes, so beside wide numbers they are left as they are."""
        if is_ufunc(function):
            return function(*map(_boxed, wide), **options)
        if any(map(_is_widened, leaves(args))) or function.__name__ in ("zeros", "ones", "empty"):
            return function(*args, **options)
        return function(*wide, **options)

    def _widened(self, value: Any) -> Any:
        """An array that is wide stays the same array, since it may be a view."""
        if isinstance(value, np.ndarray) and _is_widened(value) and value.flags.writeable:
            value.flat[:] = [self.real(each) for each in value.flat]
            return value
        is_array = isinstance(value, np.ndarray) and value.dtype.kind in "fO"
        return self.reals(value) if is_array else self.number(value) if is_floating(value) else value

    def _entry(self, ufunc: np.ufunc, *numbers: Number) -> Any:
        """Where there is no real result, numpy gives an ∞ or a NaN."""
        if all(isinstance(each, Real) for each in numbers):
            with contextlib.suppress(ArithmeticError, ValueError):
                if (name := ufunc.__name__) in WHOLE:
                    return self.real(WHOLE[name](*numbers))
                return COMPOSED[name](*numbers) if name in COMPOSED else function(name, *numbers)
        result = ufunc(*map(_rounded, numbers))
        if result.dtype.kind == "f" and np.isfinite(result) and all(isinstance(x, Real) for x in numbers):
            raise NotWide
        return self.adopt(result) if result.dtype.kind == "f" else result

    def _math(self, original: Function, args: tuple[Any, ...]) -> Any:
        if (name := original.__name__) == "fsum":
            return sum(args[0], self.real(0))
        if name not in FUNCTIONS | COMPOSED:
            return original(*mapped(self._widened, args))
        numbers = [self.real(each) for each in args]
        if not all(isinstance(each, Real) for each in numbers):
            return original(*map(_rounded, numbers))
        return COMPOSED[name](*numbers) if name in COMPOSED else function(name, *numbers)


def _is_widened(value: Any) -> bool:
    """Of a wide number, or an array for them. That may hold only ∞s and NaNs, which stay floats."""
    if isinstance(value, np.ndarray) and value.dtype.kind == "O":
        return any(issubclass(kind, Real | float) for kind in set(map(type, value.flat)))
    return isinstance(value, Real)


def _is_real(value: Any) -> bool:
    return _is_widened(value) or (isinstance(value, np.ndarray) and is_floating(value))


def _boxed(value: Any) -> Any:
    """Or numpy would hand the operation back to the number."""
    return np.array(value, object) if isinstance(value, Real) else value


def _rounded(value: Any) -> Any:
    if isinstance(value, np.ndarray) and _is_widened(value):
        return np.array([_rounded(each) for each in value.flat], float).reshape(value.shape)
    return float(value.number) if isinstance(value, Real) else value


def _isinstance(value: object, kinds: Any) -> bool:
    """A wide number passes for the int or the float that it stands for."""
    if isinstance(value, Real):
        value = value.number if isinstance(value.number, int) else 0.0
    return isinstance(value, mapped(lambda kind: float if kind is _Float else kind, kinds))


class _Range(Sequence[Any]):
    """Stands in for `range`, so that 1/k is wide in a loop over k."""

    def __init__(self, arithmetic: Wide, *ends: int):
        self._arithmetic, self.plain = arithmetic, range(*ends)

    def __len__(self) -> int:
        return len(self.plain)

    def __getitem__(self, index: Any) -> Any:
        return self._arithmetic.adopt(self.plain[index])


class _Float:
    """Stands in for `float`, which keeps a wide number as it is."""

    def __new__(cls, value: Any = 0.0) -> Any:
        number = value.item() if isinstance(value, Array) else value
        return number.arithmetic.real(number) if isinstance(number, Real) else float(number)

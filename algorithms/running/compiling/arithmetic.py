"""Operations that give Python's result, up to the rounding of floats, or else raise NeedsPython.

To numba, t**4 is negative from t = 55,109, t**-1 and t // 0 are 0, and math.log(0) is −∞. Nor can it tell a
Python number from one of numpy, which has other rules. So no rule is imitated: Python decides.
"""

import math
import operator as op
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import extending, types

from . import NeedsPython

Function = Callable[..., Any]
Rule = Callable[..., Function | None]  # From an operation and its arguments' types, a body if it needs one.

LARGEST = 9.2e18  # Below 2**63 by far more than the error of an estimate.
OPTIONS = {"forceinline": True, "error_model": "numpy"}
WHOLE, REAL = (types.Integer, types.Boolean), (types.Integer, types.Boolean, types.Float)

_jit: Callable[[Function], Function] = numba.njit(**OPTIONS)


def _checked(plain: Function, *rules: Rule) -> Function:
    """It takes its arguments as one tuple."""

    def operation(arguments: Any) -> Any:
        return plain(*arguments)

    def body(arguments: Any) -> Function:
        return next(filter(None, (rule(plain, *arguments.types) for rule in rules)), operation)

    extending.overload(operation, jit_options=OPTIONS)(body)
    return operation


def _unless(doubt: Function, cause: str, applies: Function) -> Rule:
    doubt = _jit(doubt)

    def rule(plain: Function, *kinds: Any) -> Function | None:
        def body(arguments: Any) -> Any:
            if doubt(*arguments):
                raise NeedsPython(cause)
            return plain(*arguments)

        return body if applies(*kinds) else None

    return rule


def _all(*wanted: Any) -> Function:
    return lambda *kinds: all(isinstance(kind, wanted) for kind in kinds)


def _limits(kind: Any) -> tuple[float, float]:
    return max(kind.minval, -LARGEST), min(kind.maxval, LARGEST)


def _whole(estimate: Function) -> Rule:
    """`estimate` gives the size of the result from floats. As in numpy, a narrower type is the result's."""
    estimate = _jit(estimate)

    def rule(plain: Function, *kinds: Any) -> Function | None:
        if len(kinds) != 2 or not _all(*WHOLE)(*kinds) or _all(types.Boolean)(*kinds):
            return None
        narrow = [each for each in map(types.unliteral, kinds) if each not in (types.int64, types.boolean)]
        kind, wide = min(narrow, default=types.int64, key=lambda each: each.bitwidth), not narrow
        low, high = _limits(kind)

        def body(arguments: Any) -> Any:
            a, b = np.int64(arguments[0]), np.int64(arguments[1])
            x, y = np.float64(arguments[0]), np.float64(arguments[1])
            if not (low <= estimate(x, y) <= high and (wide or (low <= x <= high and low <= y <= high))):
                raise NeedsPython("a whole number passed its bits, or met a zero divisor or a negative power")
            return kind(plain(a, b))

        return body

    return rule


def _finite(plain: Function, *kinds: Any) -> Function | None:
    def body(arguments: Any) -> Any:
        result = plain(*arguments)
        if not math.isfinite(result):
            raise NeedsPython("a power or a function of math had no finite value")
        return result

    return body if _all(*REAL)(*kinds) else None


@_jit
def _float_power(a: Any, b: Any) -> float:
    """numba's own multiplies step by step if the exponent is whole, and so rounds in another way."""
    return math.pow(float(a), float(b))


@_jit
def _whole_power(a: Any, b: Any) -> Any:
    return float(a) ** b if b >= 0 else _float_power(a, b)


def _real_power(plain: Function, *kinds: Any) -> Function | None:
    return None if _all(*WHOLE)(*kinds) else _finite(_float_power, *kinds)


def _fits(kind: Any) -> Rule:
    low, high = _limits(kind)
    return _unless(
        lambda x: not low <= x <= high,
        "a number fitted no integer",
        lambda *k: len(k) == 1 and _all(*REAL)(*k),
    )


def _sum(plain: Function, items: Any, *start: Any) -> Function | None:
    add = CHECKED[op.add]

    def body(arguments: Any) -> Any:
        total = 0
        for item in arguments[0]:
            total = add((total, item))
        return total

    whole = isinstance(getattr(items, "dtype", None), types.Integer) and not isinstance(items, types.Array)
    return body if whole and not start else None


def _into(plain: Function, array: Any, value: Any) -> Function | None:
    if not (isinstance(getattr(array, "dtype", None), types.Integer) and isinstance(value, REAL)):
        return None
    fits = _checked(_jit(lambda value: value), _fits(array.dtype))

    def body(arguments: Any) -> Any:
        return fits((arguments[1],))

    return body


def _always(applies: Function) -> Rule:
    return _unless(lambda *_: True, "it used an operation on which numba and Python differ", applies)


def _entries(kind: Any) -> Any:
    return types.unliteral(kind.dtype if isinstance(kind, types.Array) else kind)


def _small_array(*kinds: Any) -> bool:
    entries = [kind.dtype for kind in kinds if isinstance(kind, types.Array)]
    return any(
        isinstance(each, types.Integer) and (each.bitwidth < 32 or not each.signed) for each in entries
    )


_ZERO = _unless(lambda a, b: b == 0, "it divided by zero", _all(*REAL))
_HUGE = _unless(
    lambda a, b: b == 0 or not abs(a) < 2.0**53, "it divided by zero, or a float lacked digits", _all(*REAL)
)
_NEGATIVE = _unless(
    lambda a, b: (np.asarray(b).ravel() < 0).sum() > 0,  # numba 0.61 has no `any` of an array of no axes.
    "whole numbers had a negative power",
    lambda *kinds: len(kinds) == 2 and _all(*WHOLE)(*map(_entries, kinds)),
)
_NAN = _unless(
    lambda *x: math.isnan(x[0]) or math.isnan(x[1]) or math.isnan(x[-1]),
    "it compared a NaN",
    lambda *kinds: len(kinds) > 1 and _all(*REAL)(*kinds) and not _all(*WHOLE)(*kinds),
)
_BITS = _whole(lambda x, y: 0.0)
_POWER = _whole(lambda x, y: x ** int(y) if y >= 0 else math.nan), _real_power, _NEGATIVE
_OPERATORS: dict[str, tuple[Rule, ...]] = {
    "add": (_whole(lambda x, y: x + y), _always(_all(types.Boolean))),  # numpy's True + True is True.
    "sub": (_whole(lambda x, y: x - y),),
    "mul": (_whole(lambda x, y: x * y),),
    "truediv": (_ZERO,),
    "floordiv": (_whole(lambda x, y: x / y), _HUGE),
    "mod": (_whole(lambda x, y: x / y), _HUGE),
    "pow": _POWER,
    "lshift": (_whole(lambda x, y: x * 2.0**y if 0 <= y < 63 else math.nan),),
    "rshift": (_whole(lambda x, y: x if 0 <= y < 63 else math.nan),),
    **dict.fromkeys(("and", "or", "xor"), (_BITS,)),
}
_NARROW = _always(lambda kind: isinstance(kind, WHOLE) and types.unliteral(kind) != types.int64)
_SIGN = _unless(lambda x: x < -LARGEST, "a whole number passed its bits", _all(types.Integer))
_REAL = (
    "sqrt exp expm1 log log2 log10 log1p pow sin cos tan asin acos sinh cosh acosh atanh gamma lgamma ldexp"
)
_RULES: dict[Function, tuple[Rule, ...]] = {
    **{
        getattr(op, f"__{in_place}{name}__"): (_always(_small_array), *rules)
        for name, rules in _OPERATORS.items()
        for in_place in ("", "i")
    },
    **{getattr(math, name): (_finite,) for name in _REAL.split()},
    **dict.fromkeys((int, math.floor, math.ceil, math.trunc), (_fits(types.int64),)),
    **{kind: (_fits(getattr(types, kind.__name__)),) for kind in (np.int8, np.uint8, np.int32, np.int64)},
    **dict.fromkeys((op.neg, op.invert), (_NARROW, _SIGN)),
    **dict.fromkeys((pow, np.power), _POWER),
    **dict.fromkeys((min, max), (_NAN,)),
    abs: (_SIGN,),
    round: (_fits(types.int64), _always(lambda *kinds: len(kinds) > 1)),
    divmod: (_HUGE,),
    sum: (_sum, _always(lambda items, *start: bool(start) and _all(*WHOLE)(*start))),
}
CHECKED = {plain: _checked(plain, *rules) for plain, rules in _RULES.items()}
TAKES_FLOATS = {float, op.truediv, op.itruediv, *(getattr(math, name) for name in _REAL.split())} - {
    math.ldexp
}


def _in_floats(plain: Function, of_floats: Function) -> Function:
    def rule(plain: Function, *kinds: Any) -> Function | None:
        return _finite(of_floats, *kinds) if _all(*WHOLE)(*kinds) else None

    return _checked(plain, rule, *_RULES[plain])


# For a result that becomes a float at once, as in math.log(t**4), and so need not fit into 64 bits.
IN_FLOATS = {
    op.mul: _in_floats(op.mul, _jit(lambda a, b: float(a) * float(b))),
    **{plain: _in_floats(plain, _whole_power) for plain in (op.pow, pow)},
}
storable = _checked(_jit(lambda array, value: value), _into)

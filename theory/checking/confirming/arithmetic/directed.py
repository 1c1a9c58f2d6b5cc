"""Stand-ins for library functions that hide their rounding from the processor's modes and flags."""

import contextlib
import math
import sys
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ....statements.numbers import Number, Numbers
from ...instances.values import mapped
from .nudges import is_floating, scatter
from .user_code import UserCode

Function = Callable[..., Number]

CUTOFF = "cutoff"  # Our own flag, beside numpy's: a singular value is too small to trust, yet is not 0.
BLUR = 64  # Units in the last place of the largest singular value.
MODULES = ("numpy.linalg", "scipy.linalg", "scipy.special")  # Only those that are loaded already.
MOST_ENTRIES = 400  # A larger matrix is assumed to have full rank.

# Their value at a double is never a double, except where the argument or the value is 0.
TRANSCENDENTAL = (
    *("exp", "expm1", "log", "log1p", "erf", "erfc"),
    *("sin", "cos", "tan", "atan", "arctan", "sinh", "cosh", "tanh"),
)
COUNTING = ("comb", "perm", "factorial", "factorial2")  # In scipy.special, but no ufuncs.
EXACT_AT_ZERO = ("xlogy", "xlog1py", "rel_entr", "kl_div", "entr")
WITH_A_CUTOFF = ("matrix_rank", "pinv", "pinvh", "lstsq", "null_space", "orth")


@contextlib.contextmanager
def directed_functions(code: UserCode) -> Iterator[None]:
    """They give the library's values when rounding is to nearest, and otherwise follow the mode.

    They also stand in for scipy.stats, which calls scipy.special.
    """
    modules = tuple(sys.modules[name] for name in MODULES if name in sys.modules)
    ours = _stand_ins(modules)
    with code.standing_in(lambda value: ours.get(id(value), value), *map(vars, modules)):
        yield


@cache
def _stand_ins(modules: tuple[ModuleType, ...]) -> dict[int, object]:
    """By the id of the function or the module that each stands in for."""
    found: dict[int, object] = {}
    for module in (math, np):
        functions = {name: _directed(vars(module)[name]) for name in TRANSCENDENTAL if name in vars(module)}
        found[id(module)] = copy = ModuleType(module.__name__)
        vars(copy).update(vars(module) | functions)
        found |= {id(vars(module)[name]): functions[name] for name in functions}
    for name, function in (item for module in modules for item in vars(module).items()):
        if name in WITH_A_CUTOFF:
            found[id(function)] = _showing_its_blur(function)
        elif name in COUNTING or (isinstance(function, np.ufunc) and name not in EXACT_AT_ZERO):
            found.setdefault(id(function), _unsaturated(function))
    return found


def _directed(function: Function) -> Function:
    """Libraries round cos(10⁻⁹) to 1 whatever the processor's mode."""

    def directed(x: Number, *others: Number, **options: object) -> Number:
        value = function(x, *others, **options)
        return value if others or options else _rounded(value, np.not_equal(x, 0))

    return directed


def _unsaturated(function: Function) -> Function:
    """scipy gives Γ(172) = ∞, erfc(28) = 0 and Φ(9) = 1 with no flag, and gives the same nearby."""

    def unsaturated(*numbers: Number, **options: object) -> Number:
        value = function(*numbers, **options)
        if np.asarray(value).dtype.kind != "f" or isinstance(value, tuple) or options:
            return value
        with np.errstate(all="ignore"):
            nearby = [np.multiply(x, 1 + 1e-6 * k) for k, x in enumerate(numbers, 1)]
            has_moved = sum(np.not_equal(x, y) for x, y in zip(numbers, nearby, strict=True)) > 0
            flat = has_moved & (function(*nearby) == value)
        kind = np.finfo(np.asarray(value).dtype)
        root = np.select([flat & (value == 0), flat & np.isinf(value)], [kind.tiny, kind.max], 0)
        beyond = np.copysign(root, value) * root  # The processor itself now underflows or overflows.
        return np.where(root > 0, beyond, _rounded(value, flat))[()]

    return unsaturated


def _rounded(value: Number, inexact: NDArray[np.bool_]) -> Number:
    with np.errstate(all="ignore"):
        little = 1e-20 * np.abs(np.where(np.isfinite(value) & inexact, value, 0))
        moved = value + little - little
    return float(moved) if type(value) is float else moved


def _showing_its_blur(function: Function) -> Function:
    """In every mode, LAPACK is off by 10⁻¹⁴ of the largest singular value, and drops smaller ones."""

    def blurred(matrix: ArrayLike, *others: Number, **options: object) -> Number:
        value, array = function(matrix, *others, **options), np.asarray(matrix)
        if not (array.ndim == 2 and array.size and array.dtype.kind in "fiu"):
            return value
        sizes = np.linalg.svd(array, compute_uv=False)
        blur = BLUR * np.finfo(sizes.dtype).eps * sizes[0]
        kept = sizes[sizes > blur]
        if len(kept) < len(sizes) and (array.size > MOST_ENTRIES or len(kept) < _exact_rank(array)):
            report: Any = np.geterrcall()
            report(CUTOFF, 0)
        share = blur / kept[-1] * _direction() if len(kept) else 0
        return mapped(
            lambda part: part * (1 + share * scatter(part, 0)) if is_floating(part) else part, value
        )

    return blurred


def _direction() -> float:
    """1 if the processor now rounds up, −1 if it rounds down, and else 0."""
    one, little = 1.0, 1e-30
    return (one + little > one) - (one - little < one)


def _exact_rank(matrix: Numbers) -> int:
    rows, rank = np.array([[Fraction(x) for x in row] for row in matrix.tolist()]), 0
    while len(entries := np.argwhere(rows)):
        row, column = entries[0]
        rows, rank = rows - np.outer(rows[:, column], rows[row]) / rows[row, column], rank + 1
    return rank

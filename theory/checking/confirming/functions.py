"""Stand-ins for library functions that hide their rounding from the processor's modes and flags."""

import contextlib
import math
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cache
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import linalg, special

from ...statements.sides import Number, Numbers

StandIns = Mapping[int, object]  # By the id of the function or the module that each stands in for.
Names = dict[str, Any]
Function = Callable[..., Number]

CUTOFF = "cutoff"  # Our own flag, beside numpy's: a singular value is too small to trust, yet is not 0.
MOST_ENTRIES = 400  # A larger matrix is assumed to have full rank.

# Their value at a double is never a double, except where the argument or the value is 0.
TRANSCENDENTAL = (
    *("exp", "expm1", "log", "log1p", "erf", "erfc"),
    *("sin", "cos", "tan", "atan", "arctan", "sinh", "cosh", "tanh"),
)
COUNTING = ("comb", "perm", "factorial", "factorial2")  # In scipy.special, but no ufuncs.
EXACT_AT_ZERO = ("xlogy", "xlog1py", "rel_entr", "kl_div", "entr")
WITH_A_CUTOFF = ("matrix_rank", "pinv", "pinvh", "lstsq", "null_space", "orth")


def users_names(start: Names) -> list[Names]:
    """The globals of a claim's module, and of the user's other modules that can be reached from there."""
    found, package = [start], str(start.get("__name__")).partition(".")[0]
    for names in found:
        for value in list(names.values()):
            for part in vars(value).values() if isinstance(value, type) else [value]:
                other = vars(part) if isinstance(part, ModuleType) else _globals(part)
                if _is_users(other, package) and not any(other is each for each in found):
                    found.append(other)
    return found


def _globals(value: object) -> Names:
    return value.__globals__ if isinstance(value, FunctionType) else {}


def _is_users(names: Names, package: str) -> bool:
    top, file = str(names.get("__name__")).partition(".")[0], names.get("__file__")
    installed = top in sys.stdlib_module_names or "-packages" in str(file)
    return bool(file) and top != "gammaregret" and (top == package or not installed)


def stand_ins(module: ModuleType, functions: Mapping[str, Function]) -> dict[int, object]:
    copy = ModuleType(module.__name__)
    vars(copy).update(vars(module) | dict(functions))
    return {id(module): copy} | {id(getattr(module, name)): functions[name] for name in functions}


@contextlib.contextmanager
def standing_in(ours: StandIns, users: Iterable[Names]) -> Iterator[None]:
    """Also for an `import math` inside a function, and for scipy.stats, which calls scipy.special."""
    places = [*users, vars(special), vars(linalg), vars(np.linalg)]
    theirs = [(names, name, value) for names in places for name, value in names.items() if id(value) in ours]
    theirs += [(sys.modules, "math", math)] * (id(math) in ours)
    for names, name, value in theirs:
        names[name] = ours[id(value)]
    try:
        yield
    finally:
        for names, name, value in theirs:
            names[name] = value


@cache
def directed_functions() -> StandIns:
    """They give the library's values when rounding is to nearest, and otherwise follow the mode."""
    found: dict[int, object] = {}
    for module in (math, np):
        names = [name for name in TRANSCENDENTAL if hasattr(module, name)]
        found |= stand_ins(module, {name: _directed(getattr(module, name)) for name in names})
    for name, function in vars(special).items():
        if name in COUNTING or (isinstance(function, np.ufunc) and name not in EXACT_AT_ZERO):
            found.setdefault(id(function), _unsaturated(function))
    for function in filter(
        None, (vars(each).get(name) for each in (np.linalg, linalg) for name in WITH_A_CUTOFF)
    ):
        found[id(function)] = _flagging_a_cutoff(function)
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


def _flagging_a_cutoff(function: Function) -> Function:
    """LAPACK's iteration stops at 10⁻¹⁴ of the largest singular value, which harms even those at 10⁻⁵."""

    def flagging(matrix: ArrayLike, *others: Number, **options: object) -> Number:
        value, array = function(matrix, *others, **options), np.asarray(matrix)
        if array.ndim == 2 and array.size and array.dtype.kind in "fiu":
            sizes = np.linalg.svd(array, compute_uv=False)
            kept = np.count_nonzero(sizes > np.finfo(sizes.dtype).eps ** 0.25 * sizes[0])
            if kept < len(sizes) and (array.size > MOST_ENTRIES or kept < _exact_rank(array)):
                report: Any = np.geterrcall()
                report(CUTOFF, 0)
        return value

    return flagging


def _exact_rank(matrix: Numbers) -> int:
    rows, rank = np.array([[Fraction(x) for x in row] for row in matrix.tolist()]), 0
    while len(entries := np.argwhere(rows)):
        row, column = entries[0]
        rows, rank = rows - np.outer(rows[:, column], rows[row]) / rows[row, column], rank + 1
    return rank

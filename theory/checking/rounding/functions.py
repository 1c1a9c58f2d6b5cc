"""Stand-ins for the functions of `math` and numpy that a claim's module has imported."""

import contextlib
import math
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np

StandIns = Mapping[int, Any]  # By the id of the function or the module that each stands in for.

# Their value at a double is never a double, except where the argument or the value is 0.
TRANSCENDENTAL = (
    *("exp", "expm1", "log", "log1p", "erf", "erfc"),
    *("sin", "cos", "tan", "atan", "arctan", "sinh", "cosh", "tanh"),
)


def stand_ins(module: ModuleType, functions: Mapping[str, Callable[..., Any]]) -> dict[int, Any]:
    copy = ModuleType(module.__name__)
    vars(copy).update(vars(module) | dict(functions))
    return {id(module): copy} | {id(getattr(module, name)): functions[name] for name in functions}


@contextlib.contextmanager
def standing_in(ours: StandIns, names: dict[str, Any]) -> Iterator[None]:
    theirs = {name: value for name, value in names.items() if id(value) in ours}
    names.update({name: ours[id(value)] for name, value in theirs.items()})
    try:
        yield
    finally:
        names.update(theirs)


@cache
def directed_functions() -> StandIns:
    """Libraries round cos(10⁻⁹) to 1 whatever the processor's mode. These follow the mode."""
    found: dict[int, Any] = {}
    for module in (math, np):
        names = [name for name in TRANSCENDENTAL if hasattr(module, name)]
        found |= stand_ins(module, {name: _directed(getattr(module, name)) for name in names})
    return found


def _directed(function: Callable[..., Any]) -> Callable[..., Any]:
    def directed(x: Any, *others: Any, **options: Any) -> Any:
        value = function(x, *others, **options)
        if others or options:
            return value
        with np.errstate(all="ignore"):
            little = 1e-20 * np.abs(np.where(np.isfinite(value) & np.not_equal(x, 0), value, 0))
            moved = value + little - little
        return float(moved) if type(value) is float else moved

    return directed

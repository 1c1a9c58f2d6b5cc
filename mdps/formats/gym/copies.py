"""Copies of an environment and its wrappers, which can be run while the user's own stay as they are."""

import pickle
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from types import CellType, FunctionType, ModuleType
from typing import Any

from ...._base.generators import preserved, standard_states

# Their `step` and `reset` check, count, draw or truncate, and pass everything else on.
HARMLESS = {"Wrapper", "OrderEnforcing", "PassiveEnvChecker", "TimeLimit", "RecordEpisodeStatistics"}
HARMLESS |= {"Monitor", "RenderCollection", "RecordVideo", "HumanRendering"}
LIBRARIES = "gymnasium.", "gym.", "stable_baselines3."


def stock_class(layer: Any, method: str) -> str | None:
    """The name of the library's class that supplies this method, or None if the user wrote it."""
    owner = next((kind for kind in type(layer).__mro__ if method in vars(kind)), object)
    stock = owner.__module__.startswith(LIBRARIES) and method not in vars(layer)
    return owner.__name__ if stock else None


def is_harmless(wrapper: Any) -> bool:
    return {stock_class(wrapper, "step"), stock_class(wrapper, "reset")} <= HARMLESS


def copies(layers: list[Any]) -> list[Any]:
    """Innermost first. A harmless wrapper is left out, lest it record: the layer below takes its place."""
    memo: dict[int, Any] = {}
    twins: list[Any] = []
    for layer in layers:
        kind: Any = type(layer)
        twins.append(twins[-1] if twins and is_harmless(layer) else kind.__new__(kind))
        memo[id(layer)] = twins[-1]
    for layer, twin in zip(layers, twins, strict=True):
        if not vars(twin):
            vars(twin).update({name: _copy(value, memo) for name, value in vars(layer).items()})
    vars(twins[0])["render_mode"] = None
    return twins


def memory(twin: Any) -> list[bytes]:
    """All that a wrapper could change in order to answer otherwise the next time."""
    held = [value for name, value in vars(twin).items() if name != "env"]
    for function in [value for value in held if isinstance(value, FunctionType)]:
        held += [cell.cell_contents for cell in function.__closure__ or ()]
        held += _globals(function).values()
    held += [getattr(twin, "np_random", None), standard_states()]
    parts = []
    for value in held:
        with suppress(Exception):  # What cannot be pickled is mostly code.
            parts.append(b"" if hasattr(value, "unwrapped") else pickle.dumps(value))
    return parts


@contextmanager
def own_randomness() -> Iterator[None]:
    """Seeds the global generators, which a copy shares with the user, and then puts them back."""
    with preserved() as generators, warnings.catch_warnings(action="ignore"):
        for generator in generators.values():
            generator.seed(0)
        yield


def _copy(value: Any, memo: dict[int, Any]) -> Any:
    try:
        if isinstance(value, FunctionType):
            return _function(value, memo)
        return value if isinstance(value, ModuleType) else deepcopy(value, memo)
    except Exception:  # A window or an open file. A step that needs it fails, and that is reported.
        return None


def _function(function: FunctionType, memo: dict[int, Any]) -> Any:
    """`deepcopy` would share the counter or the generator that a lambda refers to."""
    if id(function) not in memo:
        cells, names = [CellType() for _ in function.__closure__ or ()], dict(function.__globals__)
        twin = memo[id(function)] = FunctionType(function.__code__, names, closure=tuple(cells))
        twin.__defaults__ = tuple(_copy(value, memo) for value in function.__defaults__ or ())
        twin.__kwdefaults__ = function.__kwdefaults__
        names.update({name: _copy(value, memo) for name, value in _globals(function).items()})
        for cell, original in zip(cells, function.__closure__ or (), strict=True):
            cell.cell_contents = _copy(original.cell_contents, memo)
    return memo[id(function)]


def _globals(function: FunctionType) -> dict[str, Any]:
    """Those that it names, but for the functions of other modules."""
    names = function.__globals__
    used = {name: names[name] for name in names.keys() & function.__code__.co_names}
    return {name: value for name, value in used.items() if getattr(value, "__globals__", names) is names}

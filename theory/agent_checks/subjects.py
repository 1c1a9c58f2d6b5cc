"""What a witness keeps of the agent that was checked: a mark to tell it from others, and where it is."""

import hashlib
import inspect
import os
import sys
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from ...algorithms.running.protocol import name_of
from ..checking.witnesses.codec import encode

DEPTH = 6  # To which the objects that an agent holds enter its mark.


def mark(*things: object) -> str:
    """Two closures of one function differ in it. An edit to a class or a function leaves it as it is."""
    return hashlib.sha256(ascii(_outline(things, DEPTH)).encode()).hexdigest()[:8]


def _outline(thing: Any, depth: int) -> object:
    if thing is None or isinstance(thing, int | float | str | np.generic):
        return thing
    if isinstance(thing, np.ndarray):
        return thing.tolist()
    if isinstance(thing, CodeType):
        return thing.co_code, thing.co_names, _outline(thing.co_consts, depth)
    named = thing if isinstance(thing, type | FunctionType) else type(thing)
    name = _file(named) or named.__module__, named.__qualname__
    return name, [_outline(part, depth - 1) for part in _parts(thing)] if depth else []


def _parts(thing: Any) -> list[Any]:
    match thing:
        case list() | tuple():
            return list(thing)
        case dict():
            return list(thing.items())
        case partial():
            return [thing.func, thing.args, thing.keywords]
        case MethodType():
            return [thing.__func__, thing.__self__]
        case FunctionType():
            parts = [
                thing.__defaults__,
                thing.__kwdefaults__,
                *[thing.__code__] * (thing.__name__ == "<lambda>"),
            ]
            for cell in thing.__closure__ or ():
                with suppress(ValueError):  # It is still empty.
                    parts.append(cell.cell_contents)
            return parts
        case type() if _name_in_its_module(thing) is None:
            return [*thing.__bases__, *vars(thing).values()]
        case type() | ModuleType():
            return []
    return [type(thing), *getattr(thing, "__dict__", {}).values()]


def address(agent: Any) -> Any:
    """`FILE::name:options`, or one of our agents as JSON, or None where no name leads to it."""
    if type(agent).__module__.startswith("gammaregret.") and is_dataclass(agent):
        with suppress(TypeError):
            return encode(agent)
    if found := _name_in_its_module(agent):
        return found
    if isinstance(agent, partial) and not agent.args:
        maker, options = agent.func, agent.keywords
    elif is_dataclass(agent) and not isinstance(agent, type):
        maker, options = (
            type(agent),
            {each.name: getattr(agent, each.name) for each in fields(agent) if each.init},
        )
    else:
        return None
    found = _name_in_its_module(maker)
    if found and all(
        isinstance(value, int | float) or str(value).isidentifier() for value in options.values()
    ):
        return f"{found}:{','.join(f'{name}={value}' for name, value in options.items())}".removesuffix(":")
    return None


def _name_in_its_module(thing: Any) -> str | None:
    written = thing.func if isinstance(thing, partial) else thing
    module = sys.modules.get(getattr(written, "__module__", None) or "")
    names = [name for name, value in vars(module).items() if value is thing] if module else []
    name = name_of(thing) if name_of(thing) in names else next(iter(names), None)
    if module is None or name is None:
        return None
    place = _file(module) or module.__name__
    return None if place == "__main__" else f"{place}::{name}"


def _file(thing: Any) -> str | None:
    """A user's file. What is installed goes by the name of its module."""
    try:
        path = Path(inspect.getfile(thing))
    except (TypeError, OSError):
        return None
    ours = (inspect.getmodule(thing) or sys).__name__.startswith("gammaregret.")
    if ours or not path.is_file() or not {"site-packages", "dist-packages"}.isdisjoint(path.parts):
        return None
    return Path(os.path.relpath(path)).as_posix()

"""The code that a claim reaches, and ways to change what its names and constants mean for one call."""

import contextlib
import dis
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial
from types import CellType, CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

from ....statements.claims import Claim
from ...instances.values import mapped

Names = dict[str, Any]
Change = Callable[[Any], Any]

LARGE = 1000  # A list or a dict with more items is data, and is left alone.

_CACHED = type(cache(id))
_UNSET = object()


class UserCode:
    """The claim's module, and the user's other modules that can be reached from there."""

    def __init__(self, claim: Claim):
        self.modules = [claim.globals]
        self._package = str(claim.globals.get("__package__") or claim.globals.get("__name__"))
        for names in self.modules:
            for value in list(names.values()):
                for part in vars(value).values() if isinstance(value, type) else [value]:
                    other = vars(part) if isinstance(part, ModuleType) else _globals(_unwrapped(part))
                    if self._is_users(other) and not self._has(other):
                        self.modules.append(other)
        self.functions: list[FunctionType] = []  # Those that the claim names, at any depth.
        self._variables: dict[tuple[int, str], Names] = {}  # And the globals that those name.
        self._containers: dict[int, tuple[Any, Any]] = {}  # Its lists and dicts, with what they hold now.
        self._classes: set[type] = set()
        self._imported: set[str] = set()  # For an `import math` inside a function.
        self._visit(claim.function)

    def _is_users(self, names: Names) -> bool:
        name, file = str(names.get("__name__")), names.get("__file__")
        top = name.partition(".")[0]
        if top == "gammaregret":
            return f"{name}.".startswith(f"{self._package}.")
        installed = top in sys.stdlib_module_names or "-packages" in str(file)
        return bool(file) and (top == self._package.partition(".")[0] or not installed)

    def _has(self, names: Names) -> bool:
        return any(names is each for each in self.modules)

    def _note(self, value: object) -> None:
        """The attributes of an object of the user's count as a dict."""
        is_users = self._has(vars(sys.modules.get(type(value).__module__, sys)))
        held: Any = getattr(value, "__dict__", None) if is_users or type(value) is SimpleNamespace else value
        if (
            type(held) in (list, dict, defaultdict)
            and id(held) not in self._containers
            and len(held) <= LARGE
        ):
            self._containers[id(held)] = held, held.copy()
            for item in held.values() if isinstance(held, dict) else held:
                self._visit(item)

    def _visit(self, value: object) -> None:
        self._note(value)
        if isinstance(value, type) and self._has(vars(sys.modules.get(value.__module__, sys))):
            self._classes.add(value)
        for part in vars(value).values() if isinstance(value, type) else [value]:
            function = _unwrapped(part)
            if not isinstance(function, FunctionType) or function in self.functions:
                continue
            if not self._has(function.__globals__):  # It may be a library's wrapper of the user's function.
                self._visit(getattr(function, "__wrapped__", None))
                continue
            self.functions.append(function)
            for defaults in (function.__kwdefaults__, *(function.__defaults__ or ())):
                self._note(defaults)
            for cell in _cells(function):
                self._visit(cell.cell_contents)
            used, places = set(_names(function.__code__)), [function.__globals__]
            self._imported |= {"math", "numpy"} & _imports(function.__code__)
            for names in places:
                for name in sorted(used & names.keys()):
                    self._variables[id(names), name] = names
                    if isinstance(other := names[name], ModuleType):
                        new = self._has(vars(other)) and not any(vars(other) is each for each in places)
                        places += [vars(other)] * new
                    else:
                        self._visit(other)

    @contextlib.contextmanager
    def standing_in(self, change: Change, *others: Names, **builtins: object) -> Iterator[None]:
        """Each global is replaced by `change` of it. A cache starts empty, and keeps nothing of this call."""
        with contextlib.ExitStack() as undo:
            for names in (*self.modules, *others):
                for name, value in list(names.items()):
                    new = _uncached(value) if isinstance(value, _CACHED) else change(value)
                    _put(undo, names, name, new)
            for names in self.modules:
                for name in builtins.keys() - names.keys():
                    _put(undo, names, name, builtins[name])
            for cell in (cell for function in self.functions for cell in _cells(function)):
                _set(undo, cell, "cell_contents", change(cell.cell_contents))
            for name in self._imported:
                _put(undo, sys.modules, name, change(sys.modules[name]))
            yield

    @contextlib.contextmanager
    def with_code(self, change: Callable[[FunctionType], CodeType], **builtins: object) -> Iterator[None]:
        """Each function runs the code that `change` gives for it, which may use these names."""
        with contextlib.ExitStack() as undo:
            for function in self.functions:
                _set(undo, function, "__code__", change(function))
                for name, value in builtins.items():
                    _put(undo, function.__globals__, name, value)
            yield

    @contextlib.contextmanager
    def with_constants(self, change: Change | None) -> Iterator[None]:
        """The floats that are typed in the code, and the values of the variables that it names.

        Its lists and dicts hold what they did before the check, so a memo gives back no rounded result.
        """
        change = change or _same
        with contextlib.ExitStack() as undo:
            for container, first in self._containers.values():
                undo.callback(_fill, container, container.copy(), _same)
                _fill(container, first, partial(_changed, change))
            for owner, name in ((each, name) for each in self._classes for name in list(vars(each))):
                value = vars(owner)[name]
                if isinstance(value, float) or isinstance(getattr(value, "__func__", value), _CACHED):
                    undo.callback(setattr, owner, name, value)
                    setattr(owner, name, change(value) if isinstance(value, float) else _uncached(value))
            for (_, name), names in self._variables.items():
                _put(undo, names, name, _changed(change, names[name]))
            for function in self.functions:
                _set(undo, function, "__code__", _recoded(function.__code__, change))
                _set(undo, function, "__defaults__", _changed(change, function.__defaults__))
                for cell in _cells(function):
                    _set(undo, cell, "cell_contents", _changed(change, cell.cell_contents))
            yield


def _changed(change: Change, value: object) -> Any:
    """A list or a dict stays the same object, and is filled apart."""
    return value if isinstance(value, list | dict) else mapped(change, value)


def _fill(container: Any, items: Any, change: Change) -> None:
    container.clear()
    if isinstance(container, dict):
        container.update({key: change(item) for key, item in items.items()})
    else:
        container.extend(map(change, items))


def _uncached(function: Any) -> Any:
    """With an empty cache of its own."""
    if isinstance(function, staticmethod | classmethod):
        return type(function)(_uncached(function.__func__))
    return cache(function.__wrapped__)


def _same(value: object) -> object:
    return value


def _put(undo: contextlib.ExitStack, names: Names, name: str, new: object) -> None:
    if new is not (old := names.get(name, _UNSET)):
        undo.callback(partial(names.pop, name) if old is _UNSET else partial(names.__setitem__, name, old))
        names[name] = new


def _set(undo: contextlib.ExitStack, owner: object, name: str, new: object) -> None:
    if new is not (old := getattr(owner, name)):
        undo.callback(setattr, owner, name, old)
        setattr(owner, name, new)


def _recoded(code: CodeType, change: Change) -> CodeType:
    def constant(value: object) -> Any:
        if isinstance(value, CodeType):
            return _recoded(value, change)
        return change(value) if isinstance(value, float) else value

    return code.replace(co_consts=mapped(constant, code.co_consts))


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        yield from _names(inner) if isinstance(inner, CodeType) else ()


def _imports(code: CodeType) -> set[str]:
    return {step.argval for step in dis.get_instructions(code) if step.opname == "IMPORT_NAME"}


def _cells(function: FunctionType) -> Iterator[CellType]:
    return (cell for cell in function.__closure__ or () if cell != CellType())  # An empty one has no value.


def _unwrapped(value: Any) -> Any:
    if isinstance(value, partial | Claim):
        return _unwrapped(value.func if isinstance(value, partial) else value.function)
    return _unwrapped(value.__wrapped__) if isinstance(value, _CACHED | staticmethod) else value


def _globals(value: object) -> Names:
    return value.__globals__ if isinstance(value, FunctionType) else {}

"""`numba.njit` with a disk cache that can be trusted.

numba's own misses a change to a function in another file, and two processes can give one file of its index to
different signatures. Here the key is the function's bytecode, with that of all that it calls and the values
of all its constants. If numba moves a private part that the cache uses, every process compiles anew.
"""

import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from types import CodeType, ModuleType
from typing import Any, TypeVar, cast

import llvmlite
import numba
import numpy as np

from . import store

Function = TypeVar("Function", bound=Callable[..., Any])

VERSIONS = sys.version, numba.__version__, llvmlite.__version__, np.__version__
OPTIONS = ("BOUNDSCHECK", "OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "USING_SVML", "DEBUGINFO_DEFAULT")


def njit(function: Function, **options: Any) -> Function:
    options.setdefault("fastmath", False)  # Or it would inherit that from whichever caller came first.
    if not _has_nrt_option():
        options.pop("_nrt", None)
    if hasattr(compiled := numba.njit(function, **options), "_cache"):  # Not under NUMBA_DISABLE_JIT.
        compiled._cache = _Cache(function, options, compiled._cache)
    return cast(Function, compiled)


def _has_nrt_option() -> bool:
    return hasattr(getattr(sys.modules.get("numba.core.cpu"), "CPUTargetOptions", None), "_nrt")


class _Unknown(Exception):
    """The function depends on something that a key cannot describe, so it is compiled in every process."""


class _Cache:
    def __init__(self, function: Any, options: dict[str, Any], theirs: object):
        self._function, self._options, self._theirs = function, options, theirs
        self._name, self._identity = function.__qualname__, ""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._theirs, name)

    def identity(self) -> str:
        if not self._identity:
            function, self._identity = self._function, self._name  # For a function that calls itself.
            try:
                names = names_of(function.__code__)
                held = [cell.cell_contents for cell in function.__closure__ or ()]
                held += [(name, function.__globals__[name]) for name in names if name in function.__globals__]
                parts = function.__code__, function.__defaults__, sorted(self._options.items()), held
                self._identity = store.digest(function.__module__, self._name, _described(parts, names))
            except _Unknown:
                self._identity = ""
                raise
            # The linker takes two functions of one name for the same, as two closures would be.
            function.__qualname__ = f"{self._name}.{self._identity[:16]}"
        return self._identity

    def _key(self, signature: Any, context: Any) -> str:
        settings = [repr(getattr(numba.config, name, None)) for name in OPTIONS]
        machine = context.codegen().magic_tuple()
        return store.digest(self.identity(), _described(signature, []), VERSIONS, settings, machine)

    def load_overload(self, signature: Any, context: Any, *_: object) -> Any:
        with suppress(Exception):
            from numba.core import compiler, runtime

            if content := store.read(self._key(signature, context)):
                runtime.rtsys.initialize(context)  # All that loading needs. The compiler takes far longer.
                return compiler.CompileResult._rebuild(context, *pickle.loads(content))

    def save_overload(self, signature: Any, result: Any, *_: object) -> None:
        with suppress(Exception):
            from numba.core import serialize

            if not result.library.has_dynamic_globals:
                store.write(self._key(signature, result.target_context), serialize.dumps(result._reduce()))


def names_of(code: CodeType) -> list[str]:
    return [name for each in codes_in(code) for name in each.co_names]


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for each in code.co_consts:
        yield from codes_in(each) if isinstance(each, CodeType) else ()


def _described(value: Any, names: list[str]) -> object:
    """`names` are the attributes that the function may look up in a module."""
    match value:
        case None | int() | float() | str() | bytes() | np.generic():
            return repr(value)
        case tuple() | list():
            return getattr(value, "_fields", ()), [_described(each, names) for each in value]
        case set() | frozenset():
            return sorted(map(repr, value))
        case CodeType():
            return value.co_code, value.co_names, _described(value.co_consts, names)
        case ModuleType() if value.__name__ in ("math", "numpy", "numba", "operator"):
            return value.__name__
        case ModuleType() if value.__name__.startswith("gammaregret."):
            return [
                (name, _described(vars(value)[name], [other for other in names if other != name]))
                for name in names
                if name in vars(value)
            ]
        case type():
            return value.__module__, value.__qualname__, getattr(value, "_fields", ())
        case numba.types.BaseTuple():
            return _described([getattr(value, "instance_class", None), *value.types], names)
        case numba.types.Type() if not isinstance(value, numba.types.Callable):
            return str(value)
        case _ if isinstance(its := getattr(value, "_cache", None), _Cache):
            return its.identity()
    raise _Unknown

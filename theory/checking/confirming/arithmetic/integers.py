"""Whole numbers that do not wrap round, whether a claim is given them, draws them or makes them with numpy.

For one call, the claim's arrays are of a subclass, and its `np`, `rng` and the like are proxies. So each
operation of numpy passes through `Integers.compute`. Where an integer result would not fit its type, that is
computed again with Python's integers.
"""

import contextlib
from collections.abc import Callable, Iterator
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np

from ...instances.values import leaves, mapped
from .nudges import changed
from .user_code import UserCode

Function = Callable[..., Any]
Options = dict[str, Any]

LIBRARIES = ("numpy", "scipy", "math")
INDEXED = ("r_", "c_", "mgrid", "ogrid")


class Integers:
    """One call of a claim."""

    def __init__(self) -> None:
        self.wrapped = False  # Whether numpy's own integers would have.

    @contextlib.contextmanager
    def in_force(self, code: UserCode) -> Iterator[None]:
        with code.with_constants(self.constant), code.standing_in(self.proxy):
            yield

    def proxy(self, value: Any) -> Any:
        """Of a library's module or function. A class stays as it is, unless it makes an integer."""
        if isinstance(value, type) and not (issubclass(value, np.integer) and value.__name__[-1].isdigit()):
            return value
        home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
        is_theirs = isinstance(value, np.ufunc) or str(home).partition(".")[0] in LIBRARIES
        return (
            Proxy(value, self) if is_theirs and (callable(value) or isinstance(value, ModuleType)) else value
        )

    def inputs(self, arguments: Options, rng: np.random.Generator | None) -> tuple[Options, Any]:
        return changed(self.argument, arguments), self.adopt(rng)

    def argument(self, value: Any) -> Any:
        return self.adopt(value)

    def constant(self, value: Any) -> Any:
        return self.adopt(value) if isinstance(value, np.ndarray | np.integer) else value

    def adopt(self, value: Any) -> Any:
        """What the claim gets in place of a value of numpy's."""
        if type(value) is np.ndarray:
            value = value.view(Array)
            value.arithmetic = self
        elif type(value) is np.random.Generator:
            value = Generator(value.bit_generator)
            value.arithmetic = self
        elif isinstance(value, np.integer):
            value = Whole.of(int(value), value.dtype, self)
        return value

    def release(self, value: Any) -> Any:
        """The other way."""
        if isinstance(value, Proxy):
            return value.original
        if isinstance(value, slice):
            return slice(*map(self.release, (value.start, value.stop, value.step)))
        if isinstance(value, Array):
            return value.view(np.ndarray)
        return int(value) if type(value) is Whole else value

    def call(self, function: Function, /, *args: Any, **options: Any) -> Any:
        out = outs[0] if type(outs := options.get("out")) is tuple and len(outs) == 1 else None
        args, options = mapped(self.release, (args, options))
        if not (isinstance(out, Array) and "where" not in options):
            return mapped(self.adopt, self.compute(function, args, options))
        del options["out"]  # As for `x *= x`. If the result does not fit, x becomes a new array.
        result = self.compute(function, args, options)
        if not np.can_cast(np.asarray(result).dtype, out.dtype):
            return self.adopt(result)
        out[...] = result
        return out

    def draw(self, function: Function, /, *args: Any, **options: Any) -> Any:
        args, options = mapped(self.release, (args, options))
        return self.adopt(function(*args, **options))

    def compute(self, function: Function, args: tuple[Any, ...], options: Options) -> Any:
        free = {name: option for name, option in options.items() if name != "dtype"}
        exactly, roughly = (partial(_with_type, kind, function, args, free) for kind in (object, float))
        try:
            result = function(*args, **options)
        except (TypeError, OverflowError) as error:  # numpy refuses an integer that is too large for it.
            if not any(map(_is_huge, leaves(args))) and isinstance(error, TypeError):
                raise
            self.wrapped = True
            with contextlib.suppress(TypeError):
                return _narrowed(exactly())
            return roughly()
        if not (isinstance(result, np.ndarray | np.generic) and result.dtype.kind in "iu" and result.size):
            return _narrowed(result)
        with contextlib.suppress(Exception), np.errstate(all="ignore"):
            if not (np.abs(roughly() - result) > 2.0 ** (8 * result.itemsize - 1)).any():
                return result
        with contextlib.suppress(Exception):
            exact, limits = exactly(), np.iinfo(result.dtype.name)
            if not limits.min <= np.min(exact) <= np.max(exact) <= limits.max:
                self.wrapped = True
                return _narrowed(exact)
        return result

    def cast(self, array: Any, kind: Any) -> Any:
        if np.dtype(kind).kind in "iu" and array.size and array.dtype.kind != "b":
            with contextlib.suppress(ValueError, OverflowError):  # Of a NaN or an ∞.
                if not np.iinfo(kind).min <= int(array.min()) <= int(array.max()) <= np.iinfo(kind).max:
                    self.wrapped = True
                    return _narrowed(np.frompyfunc(int, 1, 1)(array))
        return array.astype(kind)


def method_of(ufunc: np.ufunc, method: str) -> Function:
    return ufunc if method == "__call__" else getattr(ufunc, method)


def is_ufunc(function: Function) -> bool:
    """Or a method of one, such as `np.add.reduce`."""
    return isinstance(getattr(function, "__self__", function), np.ufunc)


def _with_type(kind: type, function: Function, args: tuple[Any, ...], options: Options) -> Any:
    return function(*operands(lambda array: array.astype(kind), function, args), **options)


def operands(change: Function, function: Function, args: tuple[Any, ...]) -> Iterator[Any]:
    """With the arrays of integers changed. But for a ufunc, a single integer may be a size, and stays."""
    for place, value in enumerate(args):
        operand = isinstance(function, np.ufunc) or (is_ufunc(function) and place == 0)
        if isinstance(value, np.ndarray | list | range) or (operand and isinstance(value, int | tuple)):
            with contextlib.suppress(ValueError):  # It is ragged.
                value = change(array) if (array := np.asarray(value)).dtype.kind in "iuO" else value
        yield value


def _is_huge(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.dtype.kind == "O" and set(map(type, value.flat)) == {int}
    return type(value) is int and value.bit_length() > 63


def _narrowed(value: Any) -> Any:
    """An array of Python's numbers as one of numpy's, if they fit."""
    if isinstance(value, np.ndarray) and value.dtype.kind == "O":
        kinds = set(map(type, value.flat))
        with contextlib.suppress(OverflowError):
            if kinds and kinds <= {int, float, np.float64}:
                return value.astype(np.int64 if kinds == {int} else np.float64)
    return value


class Proxy:
    def __init__(self, original: Any, arithmetic: Integers):
        self.original, self._arithmetic = original, arithmetic

    def __getattr__(self, name: str) -> Any:
        value = getattr(self.original, name)
        if name.startswith("_") or isinstance(value, type):
            return self._arithmetic.proxy(value) if isinstance(value, type) else value
        makes_arrays = callable(value) or isinstance(value, ModuleType) or name in INDEXED
        return Proxy(value, self._arithmetic) if makes_arrays else value

    def __getitem__(self, index: Any) -> Any:
        return self._arithmetic.call(self.original.__getitem__, index)

    def __call__(self, *args: Any, **options: Any) -> Any:
        return self._arithmetic.call(self.original, *args, **options)


class Array(np.ndarray[Any, Any]):
    arithmetic: Integers

    def __array_finalize__(self, parent: object) -> None:
        self.arithmetic = getattr(parent, "arithmetic", None)  # type: ignore[assignment]

    def __array_ufunc__(self, ufunc: np.ufunc, method: Any, *inputs: Any, **options: Any) -> Any:
        return self.arithmetic.call(method_of(ufunc, method), *inputs, **options)

    def __array_function__(self, function: Function, types: Any, args: Any, options: Any) -> Any:
        return self.arithmetic.call(function, *args, **options)

    def __getitem__(self, index: Any) -> Any:
        return self.arithmetic.adopt(self.view(np.ndarray)[mapped(self.arithmetic.release, index)])

    def __setitem__(self, index: Any, value: Any) -> None:
        self.view(np.ndarray)[mapped(self.arithmetic.release, index)] = value

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __repr__(self) -> str:
        return repr(self.view(np.ndarray))

    __str__ = __repr__

    def astype(self, dtype: Any, *_: Any, **__: Any) -> Any:
        arithmetic = self.arithmetic
        return arithmetic.adopt(arithmetic.cast(self.view(np.ndarray), arithmetic.release(dtype)))


def _as_function(name: str) -> Function:
    return lambda self, *args, **options: self.arithmetic.call(getattr(np, name), self, *args, **options)


for _name in ("dot", "mean", "var", "std", "round", "trace", "argmax", "argmin", "cumsum", "cumprod"):
    setattr(Array, _name, _as_function(_name))


class Whole(int):
    """One of numpy's integers as Python's, which still has the methods of the first."""

    arithmetic: Integers
    dtype: np.dtype[Any]

    @staticmethod
    def of(number: int, dtype: np.dtype[Any], arithmetic: Integers) -> "Whole":
        whole = Whole(number)
        whole.dtype, whole.arithmetic = dtype, arithmetic
        arithmetic.wrapped |= not np.iinfo(dtype).min <= number <= np.iinfo(dtype).max
        return whole

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.arithmetic.adopt(np.array(int(self))), name)


def _as_whole(name: str) -> Function:
    def operation(self: Whole, *others: Any) -> Any:
        result = getattr(int, name)(self, *others)
        return Whole.of(result, self.dtype, self.arithmetic) if type(result) is int else result

    return operation


for _name in ("add", "sub", "mul", "pow", "lshift", "floordiv", "mod"):
    for _method in (f"__{_name}__", f"__r{_name}__"):
        setattr(Whole, _method, _as_whole(_method))


class Generator(np.random.Generator):
    arithmetic: Integers

    def __getattribute__(self, name: str) -> Any:
        value = super().__getattribute__(name)
        if name.startswith("_") or not callable(value):
            return value
        return partial(self.arithmetic.draw, getattr(np.random.Generator(self.bit_generator), name))

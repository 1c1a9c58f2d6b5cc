"""`@compiled`: the loop runs an ordinary Python learner's own `act` and `observe` in machine code.

The learner stays what it is. For each stretch of a run its attributes go into a tuple, which numba takes for
`self`. Arrays are shared with the learner. Each number lies in a cell, and is written back afterwards.
If numba's arithmetic might differ from Python's, the learner is put back, and Python runs the stretch.
"""

import inspect
import warnings
from collections.abc import Callable, Iterator
from functools import cache
from types import ModuleType, SimpleNamespace
from typing import TYPE_CHECKING, Any, TypeVar

import numba
import numpy as np

from ...._base.errors import InputError
from ...._base.machine_code import names_of

if TYPE_CHECKING:
    from .program import Program

Kind = TypeVar("Kind", bound=type)

NUMBERS = (bool, int, float, np.number, np.bool_)


class NeedsPython(ArithmeticError):
    """Machine code might not give Python's result."""


def compiled(kind: Kind) -> Kind:
    """Decorate a learner's class, whose attributes are numbers and arrays, to run it at our agents' speed."""
    if not (isinstance(kind, type) and hasattr(kind, "act") and hasattr(kind, "observe")):
        raise InputError("@compiled decorates a learner's class, which has the methods act and observe")
    kind._compiled = True  # type: ignore[attr-defined]
    return kind


def is_compiled(learner: object) -> bool:
    return getattr(learner, "_compiled", None) is True and _numba_fits()


class Packed:
    """A learner as compiled code sees it, until Python changes it."""

    def __init__(self, learner: object):
        kind: Any = type(learner)
        held = {name: getattr(learner, name, None) for name in names_in(kind) if not method_of(kind, name)}
        values = {name: value for name, value in held.items() if value is not None and not callable(value)}
        members = tuple((name, _type(kind, name, value)) for name, value in values.items())
        self._learner, self._program = learner, _program(kind, members, tuple(_constants(kind)))
        self._cells = {name: np.array(values[name], dtype) for name, dtype in self._program.cells.items()}
        self._this = self._program.pack(*(parts := (values | self._cells).values()))
        self._arrays = [each for each in parts if isinstance(each, np.ndarray) and each.flags.writeable]
        self._streams = [each.bit_generator for each in parts if isinstance(each, np.random.Generator)]

    def run(self, work: Callable[..., Any]) -> Any:
        """`work(program, self)`. If that raises NeedsPython, the learner is as it was."""
        arrays, states = [each.copy() for each in self._arrays], [each.state for each in self._streams]
        try:
            return work(self._program, self._this)
        except NeedsPython as error:
            if self._program.draws_globally:  # numba has generators of its own, which Python cannot resume.
                name = type(self._learner).__name__
                raise InputError(
                    f"{name} is @compiled, and {error}: avoid it, or draw from task.rng"
                ) from None
            for array, saved in zip(self._arrays, arrays, strict=True):
                array[...] = saved
            for stream, state in zip(self._streams, states, strict=True):
                stream.state = state
            raise
        finally:
            for name, cell in self._cells.items():
                if (value := cell.item()) != getattr(self._learner, name):
                    setattr(self._learner, name, value)


def step_by_step(learner: Any) -> Any:
    """For a check, which asks for `q_values` between the steps of the compiled code."""
    if not is_compiled(learner):
        return learner
    packed: Packed | None = None

    def call(name: str, *arguments: object) -> Any:
        nonlocal packed
        try:
            packed = packed or Packed(learner)
            return packed.run(lambda program, this: program.entries[name](this, *arguments))
        except NeedsPython:
            packed = None
            return getattr(learner, name)(*arguments)

    methods = {name: lambda *arguments, name=name: call(name, *arguments) for name in ("act", "observe")}
    return SimpleNamespace(
        **methods, **{"q_values": learner.q_values} if hasattr(learner, "q_values") else {}
    )


@cache
def names_in(kind: type) -> list[str]:
    """Those that `act` and `observe` mention, and the methods that they call."""
    names = ["act", "observe"]
    for name in names:
        if method := method_of(kind, name):
            names += [each for each in dict.fromkeys(names_of(method.__code__)) if each not in names]
    return names


@cache
def method_of(kind: type, name: str) -> Any:
    """The function of a method or a property."""
    found = inspect.getattr_static(kind, name, None)
    return found.fget if isinstance(found, property) else found if inspect.isfunction(found) else None


def _constants(kind: type) -> Iterator[object]:
    """numba freezes the globals that a method reads, so the class is compiled again when one has changed."""
    names = names_in(kind)
    for method in filter(None, (method_of(kind, name) for name in names)):
        found = [cell.cell_contents for cell in method.__closure__ or ()]
        found += map(method.__globals__.get, names)
        found += [vars(each).get(name) for each in found if isinstance(each, ModuleType) for name in names]
        yield from (each.tobytes() for each in found if isinstance(each, np.ndarray))
        yield from (repr(each) for each in found if isinstance(each, (*NUMBERS, str, tuple)))


def _type(kind: type, name: str, value: object) -> Any:
    if isinstance(value, int) and abs(value) >= 2**63:
        raise NeedsPython(f"self.{name} has passed 64 bits")
    if isinstance(value, NUMBERS):
        return numba.types.Array(numba.typeof(value), 0, "C")
    if isinstance(value, np.ndarray | np.random.Generator | str):
        return numba.typeof(value)
    raise InputError(
        f"{kind.__name__} is @compiled, so self.{name} must be a number or a numpy array, "
        f"not a {type(value).__name__}: take what you need from it in __init__"
    )


@cache
def _program(kind: type, members: tuple[tuple[str, Any], ...], constants: object) -> "Program":
    from .program import compile_class

    return compile_class(kind, dict(members))


class _Probe:
    def __init__(self) -> None:
        self.t = 2**62

    def act(self, state: int) -> int:
        return self.t + state

    def observe(self, state: int, action: int, reward: float, next_state: int) -> None:
        self.t = self.act(state)


@cache
def _numba_fits() -> bool:
    """Whether the private parts that `program` uses still work: a sum is kept, and an overflow is noticed."""
    try:
        packed = Packed(probe := _Probe())
        for addend in (1, 2**62):
            packed.run(lambda program, this, n=addend: program.entries["observe"](this, n, 0, 0.0, 0))
    except Exception as error:
        if isinstance(error, NeedsPython) and probe.t == 2**62 + 1:
            return True
    warnings.warn(f"@compiled classes run as Python with numba {numba.__version__}", stacklevel=1)
    return False

"""The processor's rounding modes and flags, which reach all that a claim computes: Python, numpy and BLAS."""

import contextlib
import ctypes
import math
import platform
import sys
from collections.abc import Iterator
from functools import cache
from random import Random
from types import FrameType
from typing import Any

NEAREST, ALL_FLAGS = 0, 0x3F
LIBRARIES = ("gammaregret.", "hypothesis.", "mpmath.", "numba.", "llvmlite.", "sympy.", "importlib.")


class TooMuchWork(BaseException):
    """No `except Exception` in a claim must swallow it."""


@cache
def _libc() -> Any:
    return ctypes.CDLL("ucrtbase" if platform.system() == "Windows" else None)


@cache
def _flag_bits() -> dict[str, int]:
    """They too differ between processors."""

    def raised_by(one: float, other: float) -> int:
        _libc().feclearexcept(ALL_FLAGS)
        _ = one * other
        return int(_libc().fetestexcept(ALL_FLAGS))

    inexact = raised_by(0.1, 0.1)
    return {"overflow": raised_by(1e200, 1e200) & ~inexact, "underflow": raised_by(1e-200, 1e-200) & ~inexact}


@cache
def directions() -> tuple[int, ...]:
    """The codes of rounding up, down and towards 0. They differ between processors, so they are tried out."""
    one, little = 1.0, math.ulp(1.0) * 0.75
    codes: dict[tuple[bool, bool], int] = {}  # By whether a positive and a negative sum are rounded outward.
    for code in (n << shift for shift in (10, 22, 8, 0) for n in (1, 2, 3)):
        with rounding(code):
            codes.setdefault((one + little > one, -one - little < -one), code)
    return tuple(
        codes[outward] for outward in ((True, False), (False, True), (False, False)) if outward in codes
    )


@contextlib.contextmanager
def rounding(mode: int) -> Iterator[None]:
    _libc().fesetround(mode)
    try:
        yield
    finally:
        _libc().fesetround(NEAREST)


class Tracer:
    """Counts a claim's lines, since a loop such as `while x > 0: x /= 2` never ends when it rounds up.

    It gathers the flags of Python's own floats, which numpy does not report. With `mix`, it also picks the
    direction anew for each operation. Two errors that cancel whenever they are rounded alike then show.
    """

    def __init__(self, most: float = math.inf, mix: Random | None = None):
        self.lines, self._most, self._mix = 0, most, mix
        self._bits, self._raised = _flag_bits(), 0

    @property
    def flags(self) -> set[str]:
        return {name for name, bits in self._bits.items() if self._raised & bits}

    @contextlib.contextmanager
    def tracing(self) -> Iterator[None]:
        outer = sys.gettrace()
        _libc().feclearexcept(ALL_FLAGS)
        sys.settrace(self._enter)
        try:
            yield
        finally:
            sys.settrace(outer)

    def _enter(self, frame: FrameType, event: str, value: object) -> Any:
        self._raised |= _libc().fetestexcept(ALL_FLAGS)
        if (
            f"{frame.f_globals.get('__name__')}.".startswith(LIBRARIES)
            or frame.f_code.co_filename == contextlib.__file__
        ):
            return None
        frame.f_trace_opcodes = self._mix is not None
        return self._step

    def _step(self, frame: FrameType, event: str, value: object) -> Any:
        self._raised |= _libc().fetestexcept(ALL_FLAGS)
        self.lines += event == "line"
        if self.lines > self._most:
            raise TooMuchWork
        if self._mix and directions():
            _libc().fesetround(self._mix.choice(directions()[:2]))
        return self._step

"""The processor's rounding modes, which reach all that a claim computes: Python, numpy, BLAS and numba."""

import contextlib
import ctypes
import math
import platform
import sys
from collections.abc import Callable, Iterator
from functools import cache
from random import Random
from types import FrameType
from typing import Any

NEAREST = 0
LIBRARIES = ("gammaregret.", "hypothesis.", "mpmath.", "numba.", "llvmlite.", "sympy.", "importlib.")


class TooMuchWork(BaseException):
    """No `except Exception` in a claim must swallow it."""


@cache
def _fesetround() -> Callable[[int], int]:
    setter: Callable[[int], int] = ctypes.CDLL(
        "ucrtbase" if platform.system() == "Windows" else None
    ).fesetround
    return setter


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
    _fesetround()(mode)
    try:
        yield
    finally:
        _fesetround()(NEAREST)


class Tracer:
    """Counts a claim's lines, since a loop such as `while x > 0: x /= 2` never ends when it rounds up.

    With `mix`, it also picks the direction anew for each operation. Two errors that cancel whenever they are
    rounded alike then show.
    """

    def __init__(self, most: float = math.inf, mix: Random | None = None):
        self.lines, self._most, self._mix = 0, most, mix

    @contextlib.contextmanager
    def tracing(self) -> Iterator[None]:
        outer = sys.gettrace()
        sys.settrace(self._enter)
        try:
            yield
        finally:
            sys.settrace(outer)

    def _enter(self, frame: FrameType, event: str, value: Any) -> Any:
        if (
            f"{frame.f_globals.get('__name__')}.".startswith(LIBRARIES)
            or frame.f_code.co_filename == contextlib.__file__
        ):
            return None
        frame.f_trace_opcodes = self._mix is not None
        return self._step

    def _step(self, frame: FrameType, event: str, value: Any) -> Any:
        self.lines += event == "line"
        if self.lines > self._most:
            raise TooMuchWork
        if self._mix and directions():
            _fesetround()(self._mix.choice(directions()[:2]))
        return self._step

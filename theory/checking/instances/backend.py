"""A source that uses only what Hypothesis documents for alternative backends. Each draw and call is a test
of its own, so it is several times as slow. Its shrinking is plainer, and it hears no notes."""

import contextlib
import math
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Any, ClassVar

from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from hypothesis.errors import UnsatisfiedAssumption
from hypothesis.internal.conjecture.providers import AVAILABLE_PROVIDERS, PrimitiveProvider

from ...statements.claims import Arguments
from .choices import ROOM, Address, Choice, Chooser, Limits, Tape, Value, clamp, permitted
from .drawing import Drawer
from .instance import Instance
from .source import NO_DICT, Source, T
from .values import can_be_copied, copied

AVAILABLE_PROVIDERS["gammaregret"] = f"{__name__}._Provider"


class BackendSource(Source):
    def draw(self, choose: Chooser) -> tuple[Instance | None, Tape]:
        def drawn(draw: st.DrawFn) -> Arguments:
            if not isinstance(arguments := draw(self.strategy), dict):
                raise TypeError(NO_DICT)
            if not can_be_copied(arguments):
                with contextlib.suppress(Exception):
                    self.rehearse(copied(arguments))
            return arguments

        self.heartbeat()
        tape: Tape = {}
        with contextlib.suppress(UnsatisfiedAssumption):
            arguments = _test_case(drawn, choose, tape)
            return Instance(arguments, tuple(choice.value for choice in tape.values()), self), tape
        return None, tape

    def rebuild(self, choices: Sequence[Value]) -> Instance | None:
        return self.draw(_replaying(choices))[0]

    def tape_of(self, instance: Instance) -> Tape:
        return self.draw(_replaying(instance.choices or ()))[1]

    def shrink(
        self, instance: Instance, fails: Callable[[Instance], bool], spend: Callable[[int], object]
    ) -> Instance:
        for address in list(tape := self.tape_of(instance)):
            values = _simpler(tape[address]) if address in tape else iter(())
            while (value := next(values, None)) is not None:
                spend(len(tape))
                candidate, drawn = None, tape
                with contextlib.suppress(Exception):  # A strategy may fail on simpler choices.
                    changed = tape | {address: tape[address]._replace(value=value)}
                    candidate, drawn = self.draw(Drawer(Random(0), changed))
                if candidate and len(drawn) <= len(tape) and fails(candidate):
                    instance, tape, values = candidate, drawn, _simpler(drawn[address])
        return instance

    @staticmethod
    def run(instance: Instance, body: Callable[[Arguments], T], notes: list[str] | None = None) -> T:
        source = None if can_be_copied(instance.arguments) else instance.source
        return _test_case(
            lambda draw: body(draw(source.strategy) if source else copied(instance.arguments)),
            _replaying(instance.choices or ()),
            {},
        )


def _simpler(choice: Choice) -> Iterator[Value]:
    kind, value, limits = choice
    values = [kind()] if kind is not float or not math.isfinite(value) else []
    if kind is int:
        gap = value - clamp(limits["shrink_towards"], limits)
        values = [value - (abs(gap) >> k) * (1 if gap > 0 else -1) for k in range(abs(gap).bit_length())]
    elif kind is float and not values:
        plain = [clamp(0.0, limits), *(float(f"{value:.{digits}g}") for digits in range(1, 16))]
        values = plain[: plain.index(value)] if value in plain else plain
    return (each for each in values if each != value and permitted(each, limits))


def _replaying(choices: Sequence[Value]) -> Chooser:
    values = iter(choices)

    def choose(address: Address, kind: type, limits: Limits) -> Value:
        if type(value := next(values, None)) is not kind or not permitted(value, limits):
            raise UnsatisfiedAssumption
        return value

    return choose


class _Ended(BaseException):
    """It carries a result or an error out of the test."""


def _test_case(body: Callable[[st.DrawFn], T], choose: Chooser, tape: Tape) -> T:
    @st.composite
    def ours(draw: st.DrawFn) -> None:
        if draw(st.booleans()):  # Hypothesis first tries the simplest choices, without asking a backend.
            try:
                raise _Ended(body(draw), None)
            except Exception as error:
                raise _Ended(None, error) from None

    options = settings(
        backend="gammaregret", database=None, deadline=None, max_examples=9, phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )  # fmt: skip
    _Provider.waiting.append((choose, tape))
    result: Any
    try:
        seed(0)(options(given(ours())(lambda _: None)))()
        raise RuntimeError("this version of Hypothesis does not ask its backend for choices")
    except _Ended as ended:
        result, error = ended.args
    finally:
        _Provider.waiting.clear()
    if error:
        raise error
    return result  # type: ignore[no-any-return]


class _Provider(PrimitiveProvider):
    lifetime = "test_case"
    waiting: ClassVar[
        list[tuple[Chooser, Tape]]
    ] = []  # Hypothesis makes the provider, and passes it nothing.

    def __init__(self, data: Any, /):
        super().__init__(data)
        self._address, self._tape = [0], Tape()
        self._choose: Chooser | None = None
        if data is not None:
            data.max_length = ROOM

    def span_start(self, label: int, /) -> None:
        self._address.append(0)

    def span_end(self, discard: bool, /) -> None:
        self._address.pop()
        self._address[-1] += 1

    def _choice(self, kind: type, **limits: Any) -> Any:
        if self._choose is None:  # The first choice says that this test case is ours.
            if not self.waiting:
                raise _Ended(None, UnsatisfiedAssumption())
            self._choose, self._tape = self.waiting.pop()
            return True
        address = tuple(self._address)
        self._address[-1] += 1
        self._tape[address] = Choice(kind, self._choose(address, kind, limits), limits)
        return self._tape[address].value

    def draw_boolean(self, p: float = 0.5) -> Any:
        return self._choice(bool, p=p)

    def draw_integer(self, min_value: Any = None, max_value: Any = None, **limits: Any) -> Any:
        return self._choice(int, min_value=min_value, max_value=max_value, **limits)

    def draw_float(self, **limits: Any) -> Any:
        return self._choice(float, **limits)

    def draw_string(self, intervals: Any, **limits: Any) -> Any:
        return self._choice(str, intervals=intervals, **limits)

    def draw_bytes(self, min_size: int = 0, max_size: int = 10**10) -> Any:
        return self._choice(bytes, min_size=min_size, max_size=max_size)

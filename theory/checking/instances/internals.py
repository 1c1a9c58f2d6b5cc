"""Drawing from a strategy with choices that we supply. With `choices.py`, it alone reaches inside Hypothesis.

Hypothesis records spans, timings and reprs as it draws, which is three quarters of the time of a cheap claim.
Only its shrinker needs them, so search draws without.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from hypothesis.errors import UnsatisfiedAssumption
from hypothesis.internal.conjecture.data import MAX_DEPTH, ConjectureData
from hypothesis.strategies._internal.collections import TupleStrategy
from hypothesis.strategies._internal.lazy import unwrap_strategies
from hypothesis.strategies._internal.strategies import MappedStrategy

Address = tuple[int, ...]  # Where a choice sits in the tree of nested draws.

Value = Any  # Of a choice: a bool, int, float, str or bytes, as its kind says.
Limits = Any  # Hypothesis's dict of constraints for that kind, such as min_value and max_value.


class Choice(NamedTuple):
    kind: type
    value: Value
    limits: Limits


Tape = dict[Address, Choice]
Chooser = Callable[[Address, type, Limits], Value]

KINDS = {"boolean": bool, "integer": int, "float": float, "string": str, "bytes": bytes}
TRIES = 3  # Of a `map` whose function calls `assume`, as in Hypothesis.


@cache
def _blank() -> tuple[dict[str, Any], dict[str, Any]]:
    """The attributes of new data, and those of them that must be copied. To make them anew is far slower."""
    plain = vars(ConjectureData(random=None))
    return plain, {name: each for name, each in plain.items() if isinstance(each, list | dict | set)}


class QuickData(ConjectureData):
    def __init__(self, choose: Chooser, labels: set[int]):
        plain, containers = _blank()
        vars(self).update(plain, **{name: each.copy() for name, each in containers.items()})
        self._choose, self._labels, self._address = choose, labels, [0, 0]
        self._values: list[Value] = []
        self.tape: Tape = {}

    def freeze(self) -> None:
        self.frozen = True

    @property
    def choices(self) -> tuple[Value, ...]:
        return tuple(self._values)

    def start_span(self, label: int) -> None:
        self._address.append(0)
        self.depth += 1

    def stop_span(self, *, discard: bool = False) -> None:
        self._address.pop()
        self._address[-1] += 1
        self.depth -= 1

    def draw(self, strategy: Any, label: int | None = None, **_: object) -> Any:
        if (known := strategy.__dict__.get("_gammaregret")) is None:
            strategy.validate()
            if strategy.is_empty:
                self.mark_invalid()
            inner = unwrap_strategies(strategy)  # type: ignore[no-untyped-call]
            known = strategy._gammaregret = inner, type(inner), inner.label
        if self.depth >= MAX_DEPTH:
            self.mark_invalid()
        (inner, kind, its_label), address = known, self._address
        address.append(0)  # This and the last three lines are a span, without the cost of two calls.
        self.depth += 1
        try:
            if kind is TupleStrategy:
                return tuple([self.draw(each) for each in inner.element_strategies])
            if kind is MappedStrategy:
                return self._mapped(inner)
            self._labels.add(its_label)
            return inner.do_draw(self)
        finally:
            address.pop()
            address[-1] += 1
            self.depth -= 1

    def _mapped(self, strategy: Any) -> Any:
        for _ in range(TRIES):
            self.start_span(0)
            try:
                return strategy.pack(self.draw(strategy.mapped_strategy))
            except UnsatisfiedAssumption:
                continue
            finally:
                self.stop_span()
        raise UnsatisfiedAssumption

    def draw_float(  # The usual kind is spared the checks of its limits.
        self,
        min_value: float = -math.inf,
        max_value: float = math.inf,
        *,
        allow_nan: bool = True,
        smallest_nonzero_magnitude: float = 5e-324,
        forced: float | None = None,
        observe: bool = True,
    ) -> Any:
        limits = {
            "min_value": min_value,
            "max_value": max_value,
            "allow_nan": allow_nan,
            "smallest_nonzero_magnitude": smallest_nonzero_magnitude,
        }
        return self._draw("float", limits, observe=observe, forced=forced)

    def _pooled_constraints(self, choice_type: str, constraints: Limits) -> Limits:
        return constraints

    def _draw(self, choice_type: str, constraints: Limits, *, observe: bool, forced: Value) -> Value:
        kind, value = KINDS[choice_type], forced
        if forced is None:
            address = tuple(self._address)
            self._address[-1] += 1
            value = self._choose(address, kind, constraints)
            self.tape[address] = Choice(kind, value, constraints)
        if observe:
            self._values.append(value)
            self.length += 9 if kind is float else _size(value)
            if self.length > self.max_length:
                self.mark_overrun()
        return value


def _size(value: Value) -> int:
    """About the bytes that Hypothesis counts, so that what can be drawn can also be replayed."""
    return 2 + (value.bit_length() // 8 if isinstance(value, int) else len(value))

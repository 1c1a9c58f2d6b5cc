"""Drawing from a strategy with choices that we supply. It reaches inside Hypothesis, for `internals.py`.

Hypothesis records spans, timings and reprs as it draws, which is three quarters of the time of a cheap claim.
Only its shrinker needs them, so search draws without.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

from hypothesis.errors import UnsatisfiedAssumption
from hypothesis.internal.conjecture.data import MAX_DEPTH, ConjectureData
from hypothesis.strategies._internal.lazy import unwrap_strategies

from .choices import Address, Choice, Chooser, Limits, Tape, Value

KINDS = {"boolean": bool, "integer": int, "float": float, "string": str, "bytes": bytes}
TRIES = range(3)  # Of a `map` whose function calls `assume`, as in Hypothesis.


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

    @property
    def depth(self) -> int:  # type: ignore[override]
        return len(self._address)

    def start_span(self, label: int) -> None:
        self._address.append(0)

    def stop_span(self, *, discard: bool = False) -> None:
        self._address.pop()
        self._address[-1] += 1

    def draw(self, strategy: Any, label: int | None = None, **_: object) -> Any:
        return _plan(strategy)(self, self._next_address())

    def _next_address(self) -> Address:
        address = tuple(self._address)
        self._address[-1] += 1
        return address

    def by_its_own_code(self, strategy: Any, at: Address) -> Any:
        if len(at) > MAX_DEPTH or strategy.is_empty:
            self.mark_invalid()
        outer, self._address = self._address, [*at, 0]
        self._labels.add(strategy.label)
        try:
            return strategy.do_draw(self)
        finally:
            self._address = outer

    def chosen(self, address: Address, kind: type, limits: Limits) -> Value:
        value = self._choose(address, kind, limits)
        self.tape[address] = Choice(kind, value, limits)
        self._values.append(value)
        self.length += 9 if kind is float else _size(value)
        if self.length > self.max_length:
            self.mark_overrun()
        return value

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
        if forced is not None:
            self._values += [forced] * observe
            return forced
        value = self.chosen(self._next_address(), KINDS[choice_type], constraints)
        if not observe:
            self._values.pop()
        return value


Plan = Callable[[QuickData, Address], Any]  # It draws a strategy's value at that address.


def _plan(strategy: Any) -> Plan:
    """Numbers, tuples and maps are most of what is drawn, and are drawn without Hypothesis's layers."""
    plan: Plan | None = strategy.__dict__.get("_gammaregret")
    if plan is None and type(strategy).__name__ == "MappedStrategy":  # It is valid if what it maps is.
        return _map(strategy)
    if plan is None:
        strategy.validate()
        inner = unwrap_strategies(strategy)  # type: ignore[no-untyped-call]
        make = {
            "FloatStrategy": _number,
            "IntegersStrategy": _number,
            "TupleStrategy": _tuple,
            "MappedStrategy": _map,
        }
        plan = strategy._gammaregret = make.get(type(inner).__name__, _other)(inner)
    return plan


def _other(strategy: Any) -> Plan:
    return lambda data, at: data.by_its_own_code(strategy, at)


def _number(strategy: Any) -> Plan:
    (probe := QuickData(lambda *_: 0, set())).by_its_own_code(strategy, ())
    ((kind, _, limits),) = probe.tape.values()
    return lambda data, at: data.chosen((*at, 0), kind, limits)


def _tuple(strategy: Any) -> Plan:
    plans: list[tuple[int, Plan]] = []  # They wait for the first draw, since a strategy may contain itself.

    def draw(data: QuickData, at: Address) -> tuple[Any, ...]:
        if not plans:
            plans.extend(enumerate([_plan(part) for part in strategy.element_strategies]))
        return tuple([plan(data, (*at, place)) for place, plan in plans])

    return draw


def _map(strategy: Any) -> Plan:
    inner, pack = _plan(strategy.mapped_strategy), strategy.pack

    def draw(data: QuickData, at: Address) -> Any:
        for attempt in TRIES:
            try:
                return pack(inner(data, (*at, attempt, 0)))
            except UnsatisfiedAssumption:
                continue
        raise UnsatisfiedAssumption

    return draw


def _size(value: Value) -> int:
    """About the bytes that Hypothesis counts, so that what can be drawn can also be replayed."""
    return 2 + (value.bit_length() // 8 if isinstance(value, int) else len(value))

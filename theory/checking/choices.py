"""The only module that reaches inside Hypothesis.

A strategy builds its value from a sequence of choices: booleans, integers, floats, strings and bytes. By
supplying them we can draw from any strategy, change one number of an instance, and hand the result to
Hypothesis's shrinker. Its own generator is not used, since that mixes in constants from whatever modules
happen to be imported, and so gives other instances for the same seed.
"""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

from hypothesis import Phase, settings
from hypothesis.control import BuildContext
from hypothesis.errors import StopTest, UnsatisfiedAssumption
from hypothesis.internal.conjecture.choice import choice_permitted
from hypothesis.internal.conjecture.data import ConjectureData, ConjectureResult, Status
from hypothesis.internal.conjecture.engine import ConjectureRunner
from hypothesis.internal.conjecture.providers import HypothesisProvider, PrimitiveProvider
from hypothesis.internal.escalation import InterestingOrigin
from hypothesis.strategies import SearchStrategy

from .claims import Arguments

Address = tuple[int, ...]  # Where a choice sits in the tree of nested draws.


class Choice(NamedTuple):
    kind: type
    value: Any
    limits: Any  # Hypothesis's constraints, such as min_value and max_value.


Tape = dict[Address, Choice]
Chooser = Callable[[Address, type, Any], Any]


@dataclass(frozen=True, eq=False)
class Instance:
    arguments: Arguments
    choices: Sequence[Any] | None = None  # A stored example has none.


class EnoughShrinking(Exception):
    """Raised by the test of `shrink` to settle for the smallest instance so far."""


def permitted(value: Any, limits: Any) -> bool:
    return choice_permitted(value, limits)


def hypothesis_context(data: ConjectureData | None = None) -> BuildContext:
    """Inside it, `assume` and `note` work as they do under `@given`."""
    return BuildContext(data or ConjectureData.for_choices([]), wrapped_test=hypothesis_context)


def draw(strategy: SearchStrategy[Arguments], choose: Chooser) -> tuple[Instance | None, Tape]:
    """An instance, unless the strategy rejects these choices, and the choices by address."""
    provider = _Provider(choose)
    data = ConjectureData(random=None, provider=provider)
    return _instance(strategy, data), provider.tape


def rebuild(strategy: SearchStrategy[Arguments], choices: Sequence[Any]) -> Instance | None:
    return _instance(strategy, ConjectureData.for_choices(choices))


def tape_of(strategy: SearchStrategy[Arguments], instance: Instance) -> Tape:
    """Forced choices never reach a provider, so they have no address."""
    if not instance.choices:
        return {}
    _instance(strategy, data := ConjectureData.for_choices(instance.choices))
    values = (node.value for node in data.nodes if not node.was_forced)
    return draw(strategy, lambda *_: next(values))[1]


def shrink(
    strategy: SearchStrategy[Arguments], instance: Instance, fails: Callable[[Arguments], bool]
) -> Instance:
    """The simplest instance that Hypothesis finds on which `fails` is still true."""
    origin = InterestingOrigin.from_exception(AssertionError())

    def test(data: ConjectureData) -> None:
        try:
            candidate = _instance(strategy, data)
        except Exception:  # A strategy that fails on simpler choices must not cost us the instance in hand.
            candidate = None
        if candidate is None and not data.frozen:
            data.mark_invalid()
        if candidate is not None and (candidate.choices == instance.choices or fails(candidate.arguments)):
            data.mark_interesting(origin)

    if not instance.choices:
        return instance
    options = settings(database=None, deadline=None, phases=[Phase.shrink], backend="hypothesis")
    runner = ConjectureRunner(test, settings=options, random=Random(0), ignore_limits=True)
    runner.provider = _WithoutConstants
    start = runner.cached_test_function(instance.choices)
    if not isinstance(start, ConjectureResult) or start.status != Status.INTERESTING:
        return instance
    shrinker = runner.new_shrinker(start, lambda data: data.status == Status.INTERESTING)
    with contextlib.suppress(EnoughShrinking):
        shrinker.shrink()
    return rebuild(strategy, shrinker.shrink_target.choices) or instance


def _instance(strategy: SearchStrategy[Arguments], data: ConjectureData) -> Instance | None:
    try:
        with hypothesis_context(data):
            arguments = data.draw(strategy)
    except (StopTest, UnsatisfiedAssumption):
        return None
    if not isinstance(arguments, dict):
        raise TypeError("`over` must be a dict of strategies, or a strategy of dicts, keyed by parameter")
    return Instance(arguments, data.choices)


class _WithoutConstants(HypothesisProvider):
    def _maybe_draw_constant(self, *args: Any, **kwargs: Any) -> None:
        return None


class _Provider(PrimitiveProvider):
    def __init__(self, choose: Chooser):
        super().__init__(None)
        self._choose, self._address = choose, [0]
        self.tape: Tape = {}

    def span_start(self, label: int, /) -> None:
        self._address.append(0)

    def span_end(self, discard: bool, /) -> None:
        if len(self._address) > 1:  # A draw that is given up closes its spans twice.
            self._address.pop()
            self._address[-1] += 1

    def _draw(self, kind: type, **limits: Any) -> Any:
        address = tuple(self._address)
        self._address[-1] += 1
        self.tape[address] = choice = Choice(kind, self._choose(address, kind, limits), limits)
        return choice.value

    def draw_boolean(self, p: float = 0.5) -> Any:
        return self._draw(bool, p=p)

    def draw_integer(self, *_: Any, **limits: Any) -> Any:
        return self._draw(int, **limits)

    def draw_float(self, **limits: Any) -> Any:
        return self._draw(float, **limits)

    def draw_string(self, *_: Any, **limits: Any) -> Any:
        return self._draw(str, **limits)

    def draw_bytes(self, *_: Any, **limits: Any) -> Any:
        return self._draw(bytes, **limits)

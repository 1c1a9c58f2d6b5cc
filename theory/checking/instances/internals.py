"""A source that reaches inside Hypothesis, for speed and for its shrinker. `engines.py` tries it out."""

import contextlib
import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from random import Random
from typing import Any

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.control import BuildContext
from hypothesis.errors import StopTest, UnsatisfiedAssumption
from hypothesis.internal.conjecture.data import ConjectureData, ConjectureResult, Status
from hypothesis.internal.conjecture.engine import ConjectureRunner
from hypothesis.internal.conjecture.providers import HypothesisProvider
from hypothesis.internal.escalation import InterestingOrigin
from hypothesis.reporting import with_reporter

from ...._base.errors import InputError
from ...statements.claims import Arguments
from .choices import ROOM, Chooser, Tape, Value
from .instance import Instance
from .quick_data import QuickData
from .source import DRAWS_BY_CHANCE, NO_DICT, Source, T
from .values import can_be_copied, copied


@dataclass(eq=False)
class QuickSource(Source):
    _labels: set[int] = field(default_factory=set)  # Of the strategies that have been drawn from.

    def draw(self, choose: Chooser) -> tuple[Instance | None, Tape]:
        instance = self._instance(data := QuickData(choose, self._labels))
        if data.status == Status.OVERRUN:  # To skip it would leave out just the large instances.
            raise InputError(
                f"an instance takes more than {len(data.tape):,} draws: make it smaller, or draw a seed "
                "and fill its arrays from that"
            )
        return instance, data.tape

    def rebuild(self, choices: Sequence[Value]) -> Instance | None:
        instance = self._instance(_replaying(choices))
        late = instance is not None and not can_be_copied(instance.arguments)
        return replace(instance, choices=tuple(choices)) if instance and late else instance

    def tape_of(self, instance: Instance) -> Tape:
        """Forced choices never reach a provider, so they have no address."""
        self._instance(data := _replaying(instance.choices or ()))
        values = (node.value for node in data.nodes if not node.was_forced)
        with contextlib.suppress(StopIteration):  # A saved witness, whose late draws were not rehearsed.
            return self.draw(lambda *_: next(values))[1]
        return {}

    def shrink(
        self, instance: Instance, fails: Callable[[Instance], bool], spend: Callable[[int], object]
    ) -> Instance:
        origin = InterestingOrigin.from_exception(AssertionError())

        def test(data: ConjectureData) -> None:
            try:
                candidate = self._instance(data)
            except Exception:  # A strategy that fails on simpler choices must not cost us the one in hand.
                candidate = None
            if candidate is None and not data.frozen:
                data.mark_invalid()
            if candidate is not None and (candidate.choices == instance.choices or fails(candidate)):
                data.mark_interesting(origin)

        options = settings(database=None, deadline=None, phases=[Phase.shrink], backend="hypothesis")
        runner = ConjectureRunner(test, settings=options, random=Random(0), ignore_limits=True)
        runner.provider = _WithoutConstants
        start = runner.cached_test_function(instance.choices or ())
        if not isinstance(start, ConjectureResult) or start.status != Status.INTERESTING:
            return instance
        propose = runner.cached_test_function

        def counted(choices: Sequence[Value], **options: Any) -> Any:
            """Even a proposal that Hypothesis settles from its cache."""
            self.heartbeat()
            spend(len(choices))
            return propose(choices, **options)

        vars(runner)["cached_test_function"] = counted
        shrinker = runner.new_shrinker(start, lambda data: data.status == Status.INTERESTING)
        shrinker.shrink()
        return self.rebuild(shrinker.shrink_target.choices) or instance

    @staticmethod
    def run(instance: Instance, body: Callable[[Arguments], T], notes: list[str] | None = None) -> T:
        source = instance.source if notes is not None or not can_be_copied(instance.arguments) else None
        data = _replaying(instance.choices or []) if source else QuickData(_no_choice, set())
        try:
            with _context(data, notes):
                return body(data.draw(source.strategy) if source else copied(instance.arguments))
        except StopTest:
            raise (
                RuntimeError(DRAWS_BY_CHANCE) if data.status == Status.OVERRUN else UnsatisfiedAssumption
            ) from None

    def _instance(self, data: ConjectureData) -> Instance | None:
        self.heartbeat()
        data.max_length = ROOM
        try:
            with _context(data):
                if not isinstance(arguments := data.draw(self.strategy), dict):
                    raise TypeError(NO_DICT)
                if not self._labels.isdisjoint(_late_labels()):
                    with contextlib.suppress(Exception):  # The call that counts will meet it again.
                        self.rehearse(copied(arguments))
        except (StopTest, UnsatisfiedAssumption):
            return None
        return Instance(arguments, data.choices, self)


@cache
def _late_labels() -> frozenset[int]:
    return frozenset(strategy.label for strategy in (st.data(), st.randoms(), st.functions()))


def _no_choice(*_: object) -> Value:
    raise RuntimeError("a claim cannot draw from a strategy that is not among its arguments")


def _replaying(choices: Sequence[Value]) -> ConjectureData:
    data = ConjectureData.for_choices(choices)
    data.max_length = ROOM
    return data


_NAMES_ITS_TEST = "wrapped_test" in inspect.signature(BuildContext).parameters


@contextlib.contextmanager
def _context(data: ConjectureData, notes: list[str] | None = None) -> Iterator[None]:
    test: dict[str, Any] = {"wrapped_test": _context} if _NAMES_ITS_TEST else {}
    reporter: Any = with_reporter
    with (
        contextlib.nullcontext() if notes is None else reporter(notes.append),
        BuildContext(data, is_final=notes is not None, **test),
    ):
        yield


class _WithoutConstants(HypothesisProvider):
    def _maybe_draw_constant(self, *args: object, **kwargs: object) -> None:
        return None

"""Instances from the choices of a Hypothesis strategy, for which we reach inside Hypothesis.

A strategy builds its value from a sequence of choices: booleans, integers, floats, strings and bytes. By
supplying them we can draw from any strategy, change one number of an instance, and hand the result to
Hypothesis's shrinker. Its own generator is not used, since that mixes in constants from whatever modules
happen to be imported, and so gives other instances for the same seed.
"""

import contextlib
import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from random import Random
from typing import Any

import hypothesis
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.errors import StopTest, UnsatisfiedAssumption

from ...._base.errors import InputError
from ...statements.claims import Arguments
from .. import pulse
from .values import can_be_copied, copied

CHANGED = (
    f"gammaregret relies on internals of Hypothesis that version {hypothesis.__version__} has changed: "
    "upgrade gammaregret, or pip install 'hypothesis>=6.135,<6.180'"
)

try:
    from hypothesis.control import BuildContext
    from hypothesis.internal.conjecture.choice import choice_permitted
    from hypothesis.internal.conjecture.data import ConjectureData, ConjectureResult, Status
    from hypothesis.internal.conjecture.engine import ConjectureRunner
    from hypothesis.internal.conjecture.providers import HypothesisProvider
    from hypothesis.internal.escalation import InterestingOrigin
    from hypothesis.reporting import with_reporter

    from .internals import Address, Choice, Chooser, Limits, QuickData, Tape, Value
except ImportError as error:
    raise ImportError(f"{CHANGED} ({error})") from error

__all__ = ["Address", "Choice", "Chooser", "EnoughShrinking", "Instance", "Limits", "Source", "Tape", "Value"]

ROOM = 2**21  # For the choices of one instance, in Hypothesis's own unit. It holds over 200,000 floats.


@dataclass(frozen=True, eq=False)
class Instance:
    arguments: Arguments
    choices: Sequence[Value] | None = None  # A stored example has none.
    strategy: st.SearchStrategy[Arguments] | None = None

    @contextlib.contextmanager
    def opened(self, notes: list[str] | None = None) -> Iterator[Arguments]:
        """The arguments for one call, in which `assume` and `note` work as they do under `@given`.

        Those that cannot be copied, such as an iterator or `st.data()`, are built anew from the choices.
        """
        anew = self.strategy is not None and (notes is not None or not can_be_copied(self.arguments))
        data = _replaying(self.choices or []) if anew else QuickData(_no_choice, set())
        try:
            with _context(data, notes):
                yield (
                    data.draw(self.strategy) if anew and self.strategy is not None else copied(self.arguments)
                )
        except StopTest:
            if data.status != Status.OVERRUN:
                raise UnsatisfiedAssumption from None
            raise RuntimeError(
                "st.data(), st.randoms() or st.functions() was asked for more than on the first call with "
                "this instance: what a claim draws from them must not depend on `rng`"
            ) from None


class EnoughShrinking(Exception):
    """Raised during `shrink` to settle for the smallest instance so far."""


class Source:
    """The instances of one strategy.

    `st.data()`, `st.randoms()` and `st.functions()` go on drawing while the claim runs. So once one of them
    has been seen, each draw ends with a call of `rehearse`, which completes the instance's choices.
    """

    def __init__(self, strategy: st.SearchStrategy[Arguments], rehearse: Callable[[Arguments], object] = id):
        self._strategy, self._rehearse = strategy, rehearse
        self._labels: set[int] = set()  # Of the strategies that have been drawn from.

    def draw(self, choose: Chooser) -> tuple[Instance | None, Tape]:
        """An instance, unless the strategy rejects these choices, and the choices by address."""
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
        if not instance.choices:
            return {}
        self._instance(data := _replaying(instance.choices))
        values = (node.value for node in data.nodes if not node.was_forced)
        with contextlib.suppress(StopIteration):  # A saved witness, whose late draws were not rehearsed.
            return self.draw(lambda *_: next(values))[1]
        return {}

    def shrink(
        self, instance: Instance, fails: Callable[[Instance], bool], spend: Callable[[int], object] = id
    ) -> Instance:
        """The simplest instance that Hypothesis finds on which `fails` is still true.

        `spend` hears how many choices each proposal has, even one that Hypothesis settles from its cache.
        """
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

        if not instance.choices:
            return instance
        options = settings(database=None, deadline=None, phases=[Phase.shrink], backend="hypothesis")
        runner = ConjectureRunner(test, settings=options, random=Random(0), ignore_limits=True)
        runner.provider = _WithoutConstants
        start = runner.cached_test_function(instance.choices)
        if not isinstance(start, ConjectureResult) or start.status != Status.INTERESTING:
            return instance
        propose = runner.cached_test_function

        def counted(choices: Sequence[Value], **options: Any) -> Any:
            pulse.beat()
            spend(len(choices))
            return propose(choices, **options)

        vars(runner)["cached_test_function"] = counted
        shrinker = runner.new_shrinker(start, lambda data: data.status == Status.INTERESTING)
        with contextlib.suppress(EnoughShrinking):
            shrinker.shrink()
        return self.rebuild(shrinker.shrink_target.choices) or instance

    def _instance(self, data: ConjectureData) -> Instance | None:
        pulse.beat()
        data.max_length = ROOM
        try:
            with _context(data):
                arguments = data.draw(self._strategy)
                if not isinstance(arguments, dict):
                    raise TypeError(
                        "`over` must be a dict of strategies, or a strategy of dicts, keyed by parameter"
                    )
                if not self._labels.isdisjoint(_late_labels()):
                    with contextlib.suppress(Exception):  # The call that counts will meet it again.
                        self._rehearse(copied(arguments))
        except (StopTest, UnsatisfiedAssumption):
            return None
        return Instance(arguments, data.choices, self._strategy)


def permitted(value: Value, limits: Limits) -> bool:
    return choice_permitted(value, limits)


def explicit_examples(test: object) -> list[tuple[tuple[Any, ...], Arguments]]:
    """The arguments of each `@example` on `test`, from the top, but for those that are meant to fail."""
    examples = reversed(getattr(test, "hypothesis_explicit_examples", []))
    return [(example.args, example.kwargs) for example in examples if not example.raises]


@cache
def require_known_internals() -> None:
    """Draw, replay and shrink one known instance, since a change inside Hypothesis might spoil verdicts."""
    source = Source(
        st.fixed_dictionaries({"n": st.integers(0, 99), "x": st.floats(0, 0.5).map(lambda x: 2 * x)})
    )
    notes: list[str] = []
    try:
        instance, _ = source.draw(lambda _, kind, limits: kind(limits.get("max_value", 0)))
        assert instance is not None
        with instance.opened(notes) as arguments:
            hypothesis.note("heard")
        least = source.shrink(instance, lambda smaller: smaller.arguments["n"] > 6).arguments
        found = [arguments, least, notes, hasattr(ConjectureData.for_choices([]), "max_length")]
    except Exception as error:
        raise ImportError(f"{CHANGED} ({error!r})") from error
    if found != [{"n": 99, "x": 1}, {"n": 7, "x": 0}, ["heard"], True]:
        raise ImportError(CHANGED)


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

"""The quick way to drive Hypothesis if this version of it allows, and else the documented one."""

import contextlib
from collections.abc import Callable, Iterator
from functools import cache
from random import Random

import hypothesis
from hypothesis import strategies as st

from ...statements.claims import Arguments
from ..heartbeat import Heartbeat
from .drawing import Drawer
from .source import Source


@cache
def engine() -> type[Source]:
    """A change inside Hypothesis might spoil verdicts, so a known instance is drawn, run and shrunk first."""
    with contextlib.suppress(Exception):
        from .internals import QuickSource

        known = {"n": st.integers(0, 99), "x": st.floats(0, 0.5).map(lambda x: 2 * x)}
        source, notes = QuickSource(st.fixed_dictionaries(known), id, Heartbeat()), list[str]()
        instance, tape = source.draw(lambda _, kind, limits: kind(limits.get("max_value", 0)))
        if instance and source.tape_of(instance) == tape:
            source.run(instance, lambda arguments: hypothesis.note(str(arguments["x"])), notes)
            least = source.shrink(instance, lambda smaller: smaller.arguments["n"] > 6, id)
            if notes == ["1.0"] and source.run(least, dict) == {"n": 7, "x": 0}:
                return QuickSource
    from .backend import BackendSource

    return BackendSource


def source_of(
    strategy: st.SearchStrategy[Arguments],
    rehearse: Callable[[Arguments], object] = id,
    heartbeat: Heartbeat | None = None,
) -> Source:
    return engine()(strategy, rehearse, heartbeat or Heartbeat())


def pilot(strategy: st.SearchStrategy[Arguments], draws: int) -> Iterator[Arguments]:
    """Instances on a fixed seed, to see what a strategy gives before anything is run."""
    random, source = Random(0), source_of(strategy)
    instances = (source.draw(Drawer(random, {}))[0] for _ in range(draws))
    return (instance.arguments for instance in instances if instance)

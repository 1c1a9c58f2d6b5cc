"""Simpler instances of a strategy: its source's own shrinking, in turns with a pass that lowers sizes."""

import contextlib
from collections.abc import Callable, Iterator
from random import Random

from .choices import Tape, clamp
from .drawing import Drawer
from .instance import Instance
from .source import EnoughShrinking, Source

MOST_CHOICES = 1_000_000  # In all proposals, however large the instances are.
LARGE = 50  # With more choices Hypothesis takes seconds, so the sizes are lowered first.
REDRAWS = 12  # New instances to try at each smaller size.


def simplify(source: Source, instance: Instance, fails: Callable[[Instance], bool]) -> None:
    random, choices = Random(0), 0

    def spend(count: int) -> None:
        nonlocal choices
        if (choices := choices + count) > MOST_CHOICES:
            raise EnoughShrinking

    def smaller(instance: Instance) -> Instance | None:
        return next(filter(fails, _resized(source, instance, random, spend)), None)

    if len(instance.choices or ()) > LARGE:
        while found := smaller(instance):
            instance = found
    while found := smaller(simplest := source.shrink(instance, fails, spend)):
        instance = found
    fails(simplest)


def _resized(
    source: Source, instance: Instance, random: Random, spend: Callable[[int], None]
) -> Iterator[Instance]:
    """Instances with one size lowered, and what follows it kept or drawn anew.

    Hypothesis can seldom drop a state or an action, since the later choices slide out of place.
    """
    tape = source.tape_of(instance)

    def shorter(following: Tape) -> Instance | None:
        spend(len(tape))
        with contextlib.suppress(Exception):  # A strategy may fail on simpler choices.
            candidate, drawn = source.draw(Drawer(random, following))
            return candidate if len(drawn) < len(tape) else None
        return None

    for place, (address, choice) in enumerate(tape.items()):
        if choice.kind is int and choice.value > clamp(choice.limits["shrink_towards"], choice.limits):
            lowered = {address: choice._replace(value=choice.value - 1)}
            if kept := shorter(tape | lowered):
                yield kept
                start = dict(list(tape.items())[:place]) | lowered
                yield from filter(None, (shorter(start) for _ in range(REDRAWS)))

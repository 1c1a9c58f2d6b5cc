"""The third stage: simpler instances with the same fault. Hypothesis proposes them, on fixed seeds."""

import contextlib
import math
from collections.abc import Callable, Iterator
from random import Random

from ....algorithms.running.meter import meter
from ..instances.choices import EnoughShrinking, Instance, Source, Tape
from ..instances.drawing import Drawer, clamp
from ..search.examiner import Examiner, fingerprint
from ..trials.sample import Sample
from ..trials.tester import Found

SHRINKS = 1000  # The most instances to try.
MOST_STEPS = 100_000_000  # And the most steps, however long the runs of the claim are.
MOST_CHOICES = 1_000_000  # And the most choices, however large the instances are.
LARGE = 50  # With more choices Hypothesis takes seconds, so the sizes are lowered first.
REDRAWS = 12  # New instances to try at each smaller size.
PROMISING = 1e-4  # The p-value at which to move on to a simpler instance.


def shrink(examiner: Examiner, found: Found) -> list[Instance]:
    """Ever simpler instances that seem to fail as the one that was found does. None is confirmed yet."""

    def fails(sample: Sample) -> bool:
        try:
            for share in (8, 4, 2, 1):
                sample.extend(math.ceil(found.trials / share))
                if found.fault == "nan":
                    return sample.nan is not None
                if found.fault == "faint":
                    return any(outcome.faint for outcome in sample.outcomes)
                if not sample.looks_broken:
                    break
                if sample.p_value < PROMISING:
                    return found.fault == "violation" and examiner.tester.seems_real(sample)
        except Exception as error:
            return type(error) is type(found.error)
        return False

    return _trail(examiner, found, fails)


def _trail(examiner: Examiner, found: Found, fails: Callable[[Sample], bool]) -> list[Instance]:
    claim, budget, source = examiner.tester.claim, examiner.tester.budget, examiner.source
    known: dict[int, bool] = {}
    trail, trials, choices = [found.sample.instance], 0, 0
    last_step = meter.steps + min(2 * max(budget.steps, claim.budget.steps), MOST_STEPS)

    def test(instance: Instance) -> bool:
        nonlocal trials
        if (key := fingerprint(instance)) not in known:
            if meter.steps > last_step or len(known) >= SHRINKS or trials > max(budget.trials, SHRINKS):
                raise EnoughShrinking
            known[key] = fails(sample := Sample(claim, instance, found.seed))
            trials += sample.trials
        if known[key]:
            trail.append(instance)
        return known[key]

    def spend(count: int) -> None:
        nonlocal choices
        if (choices := choices + count) > MOST_CHOICES:
            raise EnoughShrinking

    random = Random(0)
    with contextlib.suppress(EnoughShrinking):
        if len(trail[-1].choices or ()) > LARGE:
            while any(map(test, _resized(source, trail[-1], random, spend))):
                pass
        while True:
            trail.append(source.shrink(trail[-1], test, spend))
            if not any(map(test, _resized(source, trail[-1], random, spend))):
                break
    return trail[1:]


def _resized(
    source: Source, instance: Instance, random: Random, spend: Callable[[int], None]
) -> Iterator[Instance]:
    """Instances with one size lowered, and what follows it kept or drawn anew.

    Hypothesis can seldom drop a state or an action, since the later choices slide out of place.
    """
    tape = source.tape_of(instance)

    def shorter(following: Tape) -> Instance | None:
        spend(len(tape))
        with contextlib.suppress(Exception):  # As in `Source.shrink`.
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

"""A simpler case with the same fault. Hypothesis proposes, on fixed seeds and with a cap on the calls."""

import contextlib
import math
from collections.abc import Callable, Iterator
from random import Random

from hypothesis.strategies import SearchStrategy

from ...algorithms.loop import meter
from . import choices
from .choices import EnoughShrinking, Instance
from .claims import Arguments
from .drawing import Drawer, clamp
from .hunt import Hunt, fingerprint
from .tester import UNSEEDED, Found
from .trials import Case, Sample

SHRINKS = 1000  # The most instances to try.
MOST_STEPS = 100_000_000  # And the most steps, however long the runs of the claim are.
REDRAWS = 12  # New instances to try at each smaller size.
PROMISING = 1e-4  # The p-value at which to move on to a simpler instance.


def shrink(hunt: Hunt, found: Found) -> Found:
    """The larger case is kept unless the smaller one is confirmed."""
    sample, error = found.case.sample, found.error
    statistical = error is None and sample.statistical
    seed, trials = (sample.seed, sample.trials) if statistical else (sample.seed + sample.trials - 1, 1)

    def fails(candidate: Sample) -> bool:
        try:
            for share in (8, 4, 2, 1):
                if not candidate.extend(math.ceil(trials / share)).looks_broken:
                    break
                if candidate.p_value < PROMISING:
                    return error is None
        except Exception as other:
            return type(other) is type(error)
        return False

    try:
        case = hunt.tester.sample(_smallest(hunt, found.case.instance, seed, fails), seed, 1)
        if case.sample.settled or (statistical and case.sample.statistical):
            hunt.tester.confirm(case, trials)
    except Found as smaller:
        if type(smaller.error) is type(error) and str(error) != UNSEEDED:
            return smaller
    return found


def shrink_nan(hunt: Hunt, case: Case) -> Case:
    seed, trials = case.sample.seed, case.sample.trials

    def fails(sample: Sample) -> bool:
        with contextlib.suppress(Exception):
            return sample.extend(trials).nan is not None
        return False

    instance = _smallest(hunt, case.instance, seed, fails)
    return Case(instance, Sample(hunt.claim, instance.arguments, seed).extend(trials))


def _smallest(hunt: Hunt, instance: Instance, seed: int, fails: Callable[[Sample], bool]) -> Instance:
    known: dict[int, bool] = {}
    steps = min(2 * max(hunt.budget.steps, hunt.claim.budget.steps), MOST_STEPS)
    last_step, trials = meter.steps + steps, 0

    def test(arguments: Arguments) -> bool:
        nonlocal trials
        if (key := fingerprint(arguments, len(known))) not in known:
            if meter.steps > last_step or len(known) >= SHRINKS or trials > max(hunt.budget.trials, SHRINKS):
                raise EnoughShrinking
            known[key] = fails(sample := Sample(hunt.claim, arguments, seed))
            trials += sample.trials
        return known[key]

    random = Random(0)
    with contextlib.suppress(EnoughShrinking):
        while True:
            instance = choices.shrink(hunt.strategy, instance, test)
            smaller = next((i for i in _resized(hunt.strategy, instance, random) if test(i.arguments)), None)
            if smaller is None:
                break
            instance = smaller
    return instance


def _resized(strategy: SearchStrategy[Arguments], instance: Instance, random: Random) -> Iterator[Instance]:
    """Instances with one size lowered, and what follows it kept or drawn anew.

    Hypothesis can seldom drop a state or an action, since the later choices slide out of place.
    """
    tape = choices.tape_of(strategy, instance)

    def shorter(following: choices.Tape) -> Instance | None:
        with contextlib.suppress(Exception):  # As in `choices.shrink`.
            candidate, drawn = choices.draw(strategy, Drawer(random, following))
            return candidate if len(drawn) < len(tape) else None
        return None

    for place, (address, choice) in enumerate(tape.items()):
        if choice.kind is int and choice.value > clamp(choice.limits["shrink_towards"], choice.limits):
            lowered = {address: choice._replace(value=choice.value - 1)}
            if kept := shorter(tape | lowered):
                yield kept
                start = dict(list(tape.items())[:place]) | lowered
                yield from filter(None, (shorter(start) for _ in range(REDRAWS)))

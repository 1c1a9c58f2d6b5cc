"""The simplest instance that has the same fault on the same seeds, confirmed as the first one was."""

import contextlib
import math
from collections.abc import Sequence

from ....algorithms.running.meter import meter
from ..instances.instance import Instance
from ..instances.source import EnoughShrinking
from ..interfaces import Instances
from ..search.examiner import fingerprint
from ..trials.sample import Sample
from ..trials.tester import Found, Tester

SHRINKS = 1000  # The most instances to try.
MOST_STEPS = 100_000_000  # And the most steps, however long the runs of the claim are.
PROMISING = 1e-4  # The p-value at which to move on to a simpler instance.
SMALLER = 100  # A simpler instance may miss by so many times less, or by this share of 1.


def shrink(tester: Tester, instances: Instances, found: Found) -> Found:
    if found.fault not in ("violation", "error", "nan"):
        return found
    return _confirmed(tester, found, _simpler(tester, instances, found))


def _simpler(tester: Tester, instances: Instances, found: Found) -> list[Instance]:
    """Ever simpler instances that seem to fail as the one that was found does."""
    claim, budget, trials = tester.claim, tester.budget, 0
    known: dict[int, bool] = {}
    trail: list[Instance] = []
    last_step = meter.steps + min(2 * max(budget.steps, claim.budget.steps), MOST_STEPS)

    def test(instance: Instance) -> bool:
        nonlocal trials
        if (key := fingerprint(instance)) not in known:
            if meter.steps > last_step or len(known) >= SHRINKS or trials > max(budget.trials, SHRINKS):
                raise EnoughShrinking
            known[key] = _fails(tester, found, sample := Sample(claim, tester.evaluate, instance, found.seed))
            trials += sample.trials
        if known[key]:
            trail.append(instance)
        return known[key]

    with contextlib.suppress(EnoughShrinking):
        instances.shrink(found.sample.instance, test)
    return trail


def _fails(tester: Tester, found: Found, sample: Sample) -> bool:
    try:
        for share in (8, 4, 2, 1):
            sample.extend(math.ceil(found.trials / share))
            if found.fault != "violation":
                return found.fault == "nan" and sample.nan is not None
            if sample.outcomes and not sample.looks_broken:
                break
            if sample.p_value < PROMISING:
                return sample.statistical or _misses_clearly(tester, sample, found.sample)
    except Exception as error:
        return type(error) is type(found.error)
    return False


def _misses_clearly(tester: Tester, sample: Sample, first: Sample) -> bool:
    """Or shrinking would slide into a miss by rounding, or by the error of a difference quotient."""
    entry = sample.shown.shown
    if entry.slack and entry.miss < min(first.shown.miss, 1) / SMALLER:
        return False
    return bool(sample.steps) or isinstance(tester.judge.miss(sample.trial(sample.shown), quickly=True), str)


def _confirmed(tester: Tester, found: Found, simpler: Sequence[Instance]) -> Found:
    """If the simplest fails, go back ever farther along the trail, and in the end to what was found."""
    dear = found.sample.steps or found.trials > 1
    backs = [2**k for k in range(1 if dear else len(simpler).bit_length()) if 2**k <= len(simpler)]
    for instance in (simpler[-back] for back in backs):
        if (
            fingerprint(instance) == fingerprint(found.sample.instance)
            and found.sample.trials == found.trials
        ):
            break
        again = _again(tester, found, instance)
        if again and again.fault == found.fault and type(again.error) is type(found.error):
            return again
    return found


def _again(tester: Tester, found: Found, instance: Instance) -> Found | None:
    tester.pending = None
    try:
        sample = tester.sample(instance, found.seed, 1)
        if sample.settled or (found.trials > 1 and sample.random and not sample.aside):
            tester.accuse(sample, found.trials)
    except Found as again:
        return again
    finally:
        tester.aside.pop(instance, None)
    return tester.pending

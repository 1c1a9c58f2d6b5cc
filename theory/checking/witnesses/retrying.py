"""The fourth stage: the simplest instance that passes the tests that the first one did."""

from collections.abc import Sequence

from ..instances.choices import Instance
from ..trials.tester import Found, Tester


def confirm(tester: Tester, found: Found, simpler: Sequence[Instance]) -> Found:
    """If the simplest fails, go back ever farther along the trail, and in the end to what was found."""
    dear = found.sample.steps or found.trials > 1
    backs = [2**k for k in range(1 if dear else len(simpler).bit_length()) if 2**k <= len(simpler)]
    for instance in (simpler[-back] for back in backs):
        if instance.choices == found.sample.instance.choices and found.sample.trials == found.trials:
            break
        again = _again(tester, found, instance)
        if again and again.fault == found.fault and type(again.error) is type(found.error):
            return again
    return found


def _again(tester: Tester, found: Found, instance: Instance) -> Found | None:
    tester.unclear, tester.faint_misses = None, 0
    try:
        sample = tester.sample(instance, found.seed, 1)
        if sample.settled or (found.trials > 1 and sample.statistical):
            tester.accuse(sample, found.trials)
    except Found as again:
        return again
    finally:
        tester.aside.pop(instance, None)
    return tester.unclear

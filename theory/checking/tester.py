"""The trials of one claim. An instance that looks bad is only a suspect, until fresh seeds confirm it."""

import random as global_random
from random import Random
from typing import Any

import numpy as np

from . import statistics
from .choices import Instance
from .claims import Budget, Claim
from .trials import Case, Sample

FIRST_LOOK = 8  # A test looks after this many trials, and again at every doubling.
LAST_LOOK = 2048  # However small the budget, an instance that keeps looking broken gets this many,
NEARLY_REFUTED = 1e-3  # and four times as many while its p-value is below this.
GLANCE = 1 / 16  # The share of the steps that a suspect gets before it may be given up,
GLIMPSES = (1, 2, 4)  # which can be after so few trials, where runs are long.

UNSEEDED = (
    "the claim gave two answers for one instance, so it draws unseeded randomness or keeps state: "
    "give it a parameter `rng`, and draw only from that"
)


class Found(Exception):
    """A case that ends the hunt: a confirmed violation or, with `error`, an exception."""

    def __init__(self, case: Case, error: Exception | None = None):
        self.case, self.error = case, error


class Tester:
    def __init__(self, claim: Claim, budget: Budget, random: Random):
        self._claim, self._budget, self._random = claim, budget, random
        self.trials = self._tests = 0
        self.nan: Case | None = None

    def fresh_seed(self) -> int:
        return self._random.getrandbits(52)

    def sample(self, instance: Instance, seed: int, trials: int) -> Case:
        return self.extend(Case(instance, Sample(self._claim, instance.arguments, seed)), trials)

    def extend(self, case: Case, trials: int) -> Case:
        sample, before = case.sample, case.sample.trials
        try:
            sample.extend(trials)
        except Exception as error:
            raise Found(case, error) from None
        self.trials += (sample.trials - before) * sample.random
        if self.nan is None and sample.nan is not None:
            self.nan = case
        return case

    def audit(self, case: Case) -> None:
        """Run the case's last trial again."""
        state, sample = _global_randomness(), case.sample
        again = self.sample(case.instance, sample.seed + sample.trials - 1, 1).sample
        if repr(again.outcomes) != repr(sample.outcomes[-1:]) or _global_randomness() != state:
            raise Found(case, RuntimeError(UNSEEDED))

    def confirm(self, case: Case, trials: int = 0) -> None:
        """Raise `Found` if the case breaks the claim again. A statistical one gets at least `trials`."""
        if case.sample.statistical:
            self.test(case.instance, least=trials)
        else:
            self.audit(case)
            raise Found(case)

    def test(self, instance: Instance, least: int = 0) -> Case:
        """Test on fresh seeds, and raise `Found` if that refutes the instance."""
        self._tests += 1
        usual = max(self._budget.trials // 4, least, LAST_LOOK)
        most = 4 * usual
        looks = sorted({min(FIRST_LOOK << k, most) for k in range(most.bit_length())} | {least, usual} - {0})
        case = self.sample(instance, self.fresh_seed(), 0)
        level = statistics.level(self._tests, len(looks))
        for trials in [*(() if least else GLIMPSES), *looks]:
            sample = self.extend(case, trials).sample
            if sample.settled:
                self.confirm(case)
            if trials in looks:
                if sample.p_value < level:
                    raise Found(case)
                suspect = sample.looks_broken and (trials < usual or sample.p_value < NEARLY_REFUTED)
                if trials >= least and (not suspect or sample.steps > self._budget.steps):
                    break
            if not least and self._hopeless(sample, level):
                break
        return case

    def _hopeless(self, sample: Sample, level: float) -> bool:
        """Whether, failing only as often as it has, it would use up the steps without being refuted."""
        share = min(sample.steps / self._budget.steps, 1)
        if share <= GLANCE or sample.of_a_mean or sample.failures == sample.trials:
            return False
        return bool(sample.p_value > level**share)


def _global_randomness() -> Any:
    numpy_state = np.random.get_state()  # noqa: NPY002
    return global_random.getstate(), [np.asarray(part).tolist() for part in numpy_state]

"""The trials of one claim. An instance that looks bad is only a suspect, until it stands up to rounding and
to fresh seeds."""

import math
from collections import Counter
from dataclasses import replace
from functools import cached_property
from random import Random
from typing import TYPE_CHECKING, Literal

from ...._base.generators import standard_states
from ....algorithms.running.meter import meter
from ...statements.claims import Budget, Claim
from ..confirming import Doubt
from ..instances.choices import Instance
from . import statistics
from .sample import Sample

if TYPE_CHECKING:
    from ..confirming.judge import Judge

FIRST_LOOK = 8  # A test looks after this many trials, and again at every doubling.
LAST_LOOK = 2048  # However small the budget, an instance that keeps looking broken gets this many,
NEARLY_REFUTED = 1e-3  # and four times as many while its p-value is below this.
GLANCE = 1 / 16  # The share of the steps that a suspect gets before it may be given up,
GLIMPSES = (1, 2, 4)  # which can be after so few trials, where runs are long.
JURY = 3  # So many of a random instance's failures are checked for rounding, and the majority decides.
FAINT_LOOKS = 500  # The most misses inside the tolerance that are looked into.

UNSEEDED = (
    "the claim gave two answers for one instance, so it draws unseeded randomness or keeps state: "
    "give it a parameter `rng`, and draw only from that"
)

Fault = Literal["violation", "error", "unseeded", "nan", "faint"]


class Found(Exception):
    """A sample that settles the verdict. The fault shows in `trials` trials from `seed`."""

    def __init__(self, fault: Fault, sample: Sample, error: Exception | None = None, seed: int | None = None):
        self.fault, self.sample, self.error = fault, sample, error
        by_a_test = fault == "violation" and sample.statistical
        self.trials = sample.trials if by_a_test else 1
        self.seed = sample.seed + sample.trials - self.trials if seed is None else seed


class Tester:
    def __init__(self, claim: Claim, budget: Budget, random: Random):
        self.claim, self.budget, self.random = claim, budget, random
        self.trials = self._tests = self.faint_misses = 0
        self.unclear: Found | None = None  # A NaN, or a faint miss. Search goes on, for a plain violation.
        self.aside: dict[Instance, tuple[Doubt, str]] = {}  # With what each looked like.

    @cached_property
    def _judge(self) -> "Judge":
        from ..confirming.judge import Judge

        return Judge()

    def fresh_seed(self) -> int:
        return self.random.getrandbits(52)

    def sample(self, instance: Instance, seed: int, trials: int, most_steps: float = math.inf) -> Sample:
        return self.extend(Sample(self.claim, instance, seed), trials, most_steps)

    def extend(self, sample: Sample, trials: int, most_steps: float = math.inf) -> Sample:
        """Afterwards the sample is `settled` only if that is not by rounding. If it is, it is set aside."""
        before, seen = sample.draws, len(sample.outcomes)
        try:
            with meter.at_most(most_steps):
                sample.extend(trials)
        except Exception as error:
            if not self._judge.is_accident(sample.trial(), error):
                raise Found("error", sample, error) from None
            self._set_aside(sample, Doubt.ROUNDING, f"{type(error).__name__}: {error}")
        self.trials += (sample.draws - before) * sample.random
        if sample.settled and not sample.confirmed:
            self.audit(sample)
            self.weigh(sample)
        elif self.unclear is None:
            self._look_closer(sample, seen)
        return sample

    def weigh(self, sample: Sample) -> None:
        """Confirm the sample's violation, or set the sample aside."""
        if sample.of_a_mean:
            trials = [sample.trial(outcome) for outcome in sample.outcomes[:JURY]]
            finding = self._judge.mean(trials, sample.shown.value - sample.shown.bound)
        else:
            findings: Counter[str | Doubt] = Counter()
            for outcome in [outcome for outcome in sample.outcomes if outcome.broken][:JURY]:
                findings[finding := self._judge.violation(sample.trial(outcome))] += 1
                real = [each for each in findings.elements() if isinstance(each, str)]
                if 2 * len(real) > min(JURY, sum(each.broken for each in sample.outcomes)):
                    break
            else:
                finding = Doubt.OPEN if real or Doubt.OPEN in findings else Doubt.ROUNDING
        if isinstance(finding, Doubt):
            self._set_aside(sample, finding, str(sample))
        else:
            of_one_trial = sample.statistical and not sample.of_a_mean
            sample.confirmed = "One of the trials that failed was examined. " * of_one_trial + finding

    def seems_real(self, sample: Sample) -> bool:
        """A quick look, which keeps shrinking from sliding into a violation by rounding."""
        if sample.statistical or sample.steps:
            return True
        return isinstance(self._judge.violation(sample.trial(sample.outcomes[-1]), patterns=0), str)

    def audit(self, sample: Sample) -> None:
        """Run the sample's last trial again."""
        state, again = standard_states(), Sample(self.claim, sample.instance, sample.seed_of())
        try:
            again.extend(1)
        except Exception:
            raise Found("unseeded", sample, RuntimeError(UNSEEDED)) from None
        self.trials += again.draws * again.random
        if repr(again.outcomes) != repr(sample.outcomes[-1:]) or standard_states() != state:
            raise Found("unseeded", sample, RuntimeError(UNSEEDED))

    def accuse(self, sample: Sample, trials: int = 0) -> None:
        """Raise `Found` if the sample is settled, or if its instance fails a test of at least `trials`."""
        if sample.settled:
            raise Found("violation", sample)
        self.test(sample.instance, least=trials)

    def test(self, instance: Instance, least: int = 0) -> Sample:
        """Test on fresh seeds, and raise `Found` if that refutes the instance."""
        self._tests += 1
        usual = max(self.budget.trials // 4, least, LAST_LOOK)
        most = 4 * usual
        looks = sorted({min(FIRST_LOOK << k, most) for k in range(most.bit_length())} | {least, usual} - {0})
        sample = self.sample(instance, self.fresh_seed(), 0)
        level = statistics.level(self._tests, len(looks))
        for trials in [*(() if least else GLIMPSES), *looks]:
            if self.extend(sample, trials).settled:
                self.accuse(sample)
            if trials in looks:
                if sample.p_value < level:
                    self.weigh(sample)
                    if sample.confirmed:
                        raise Found("violation", sample)
                suspect = sample.looks_broken and (trials < usual or sample.p_value < NEARLY_REFUTED)
                if trials >= least and (not suspect or sample.steps > self.budget.steps):
                    break
            if not least and self._hopeless(sample, level):
                break
        return sample

    def _hopeless(self, sample: Sample, level: float) -> bool:
        """Whether, failing only as often as it has, it would use up the steps without being refuted."""
        share = min(sample.steps / self.budget.steps, 1)
        if share <= GLANCE or sample.of_a_mean or sample.failures == sample.draws:
            return False
        return bool(sample.p_value > level**share)

    def _look_closer(self, sample: Sample, seen: int) -> None:
        """At the first NaN, or the first miss that the tolerance hides, among the new outcomes."""
        outcome = next((each for each in sample.outcomes[seen:] if each.nan or each.faint), None)
        if outcome is None:
            return
        trial = sample.trial(outcome)
        if outcome.nan and self._judge.is_accident(replace(trial, miss=None), None):
            self._set_aside(sample, Doubt.ROUNDING, str(outcome))
        elif outcome.nan:
            self.unclear = Found("nan", sample, seed=trial.seed)
        elif not sample.statistical:
            self.faint_misses += 1
            looked_into = self.faint_misses <= FAINT_LOOKS and not trial.is_long
            if looked_into and isinstance(self._judge.violation(replace(trial, miss=outcome.faint)), str):
                self.unclear = Found("faint", sample, seed=trial.seed)

    def _set_aside(self, sample: Sample, doubt: Doubt, looks: str) -> None:
        self.aside[sample.instance] = doubt, looks
        sample.set_aside()

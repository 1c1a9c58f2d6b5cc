"""The trials of one claim. An instance that looks bad is only a suspect, until it stands up to the judge
and to fresh seeds."""

import math
from collections import Counter
from random import Random
from typing import Literal, get_args

from ...._base.generators import standard_states
from ....algorithms.running.meter import meter
from ...statements.claims import Budget, Claim
from ...statements.outcome import Outcome
from ..instances.instance import Instance
from ..interfaces import Doubt, Evaluator, Judge
from . import statistics
from .sample import Sample

FIRST_LOOK = 8  # A test looks after this many trials, and again at every doubling.
LAST_LOOK = 2048  # However small the budget, an instance that keeps looking broken gets this many,
SUSPICIOUS = 0.1  # four times as many while its p-value is below this, and sixteen below its square.
UNEXPLAINED = 1e-3  # If the p-value ends below this, the claim has not survived.
GLANCE = 1 / 16  # The share of the steps that a suspect gets before it may be given up,
GLIMPSES = (1, 2, 4)  # which can be after so few trials, where runs are long.
MANY, FEW = 100, 3  # Of a random instance's failures, so many are checked for rounding, or of its long runs.

UNSEEDED = (
    "the claim gave two answers for one instance, so it draws unseeded randomness or keeps state: "
    "give it a parameter `rng`, and draw only from that"
)

# From the one that settles most.
Fault = Literal["violation", "unseeded", "error", "nan", "too often", "steady", "within tolerance"]


class Found(Exception):
    """A sample that settles the verdict. The fault shows in `trials` trials from `seed`."""

    def __init__(
        self,
        fault: Fault,
        sample: Sample,
        error: Exception | None = None,
        seed: int | None = None,
        summary: str = "",
    ):
        self.fault, self.sample, self.error, self.summary = fault, sample, error, summary
        self.trials = sample.trials if fault == "violation" and sample.statistical else 1
        self.seed = sample.seed + sample.trials - self.trials if seed is None else seed


class Tester:
    def __init__(self, claim: Claim, evaluate: Evaluator, judge: Judge, budget: Budget, random: Random):
        self.claim, self.evaluate, self.judge = claim, evaluate, judge
        self.budget, self.random = budget, random
        self.trials = self._tests = 0
        self.pending: Found | None = None  # It is the verdict, unless search goes on to find something worse.
        self.aside: dict[Instance, tuple[Doubt, str]] = {}  # With what each looked like.

    def hold(self, found: Found) -> None:
        """Of two violations, the one that misses by more."""
        held = self.pending
        if held and held.fault == found.fault == "violation":
            self.pending = max(held, found, key=lambda each: each.sample.shown.miss)
        elif self.is_news(found.fault):
            self.pending = found

    def is_news(self, fault: Fault) -> bool:
        return not self.pending or get_args(Fault).index(fault) < get_args(Fault).index(self.pending.fault)

    def fresh_seed(self) -> int:
        return self.random.getrandbits(52)

    def sample(self, instance: Instance, seed: int, trials: int, most_steps: float = math.inf) -> Sample:
        return self.extend(Sample(self.claim, self.evaluate, instance, seed), trials, most_steps)

    def extend(self, sample: Sample, trials: int, most_steps: float = math.inf) -> Sample:
        """Afterwards the sample is `settled` only if that is not by rounding. If it is, it is set aside."""
        before, seen = sample.draws + sample.dropped, len(sample.outcomes)
        try:
            with meter.at_most(most_steps):
                sample.extend(trials)
        except MemoryError as error:
            raise Found("error", sample, error) from None
        except Exception as error:
            if self.is_news("error") and self.judge.is_accident(sample.trial(), error):
                self.aside[sample.instance] = Doubt.ROUNDING, f"{type(error).__name__}: {error}"
            else:
                self.hold(Found("error", sample, error))
            sample.set_aside()
        self.trials += (sample.draws + sample.dropped - before) * (sample.random and not sample.aside)
        if sample.settled and not sample.confirmed:
            self.audit(sample)
            self.weigh(sample)
        elif self.is_news("nan") and (
            nan := next((each for each in sample.outcomes[seen:] if each.nan), None)
        ):
            if self.judge.is_accident(trial := sample.trial(nan)._replace(entry=None), None):
                self._set_aside(sample, Doubt.ROUNDING, str(nan))
            else:
                self.hold(Found("nan", sample, seed=trial.seed))
        return sample

    def weigh(self, sample: Sample) -> None:
        """Confirm the sample's violation, or set the sample aside."""
        finding = self._finding_on_a_mean(sample) if sample.of_a_mean else self._finding(sample)
        if finding is Doubt.STEADY:
            self.hold(Found("steady", sample, summary=str(sample)))
        if isinstance(finding, Doubt):
            self._set_aside(sample, finding, str(sample))
        else:
            of_one_trial = sample.statistical and not sample.of_a_mean
            sample.confirmed = "One of the trials that failed was examined. " * of_one_trial + finding

    def _finding(self, sample: Sample) -> str | Doubt:
        """If rounding made some of the failures, the others alone must be too many."""
        jury = self._jury(sample, [each for each in sample.outcomes if each.broken])
        findings: list[str | Doubt] = []
        for outcome in jury:
            findings.append(self._finding_on_a_trial(sample, outcome, quickly=len(findings) >= FEW))
            if findings[-1] is Doubt.HOLDS and sample.statistical:
                self.judge.widen()
        real = [finding for finding in findings if isinstance(finding, str)]
        if not real:
            return Counter(findings).most_common()[0][0]
        if len(real) == len(jury) or sample.steps:
            return real[0] if 2 * len(real) > len(jury) else Doubt.OPEN
        failures = int(sample.failures * max(len(real) - math.sqrt(len(jury)), 0) / len(jury))
        too_many = (
            statistics.binomial_tail(failures, sample.draws, sample.allowed) < statistics.FALSE_REFUTATION
        )
        return real[0] if too_many else Doubt.ROUNDING

    def _finding_on_a_trial(self, sample: Sample, outcome: Outcome, quickly: bool) -> str | Doubt:
        finding = self.judge.miss(trial := sample.trial(outcome), quickly)
        for entry in self.judge.other_misses(trial) if isinstance(finding, Doubt) else ():
            if isinstance(other := self.judge.miss(trial._replace(entry=entry), quickly), str):
                sample.show(outcome, entry)
                return other
        return finding

    def _finding_on_a_mean(self, sample: Sample) -> str | Doubt:
        """The trials that pull it farthest are examined."""
        gap = sample.shown.value - sample.shown.bound
        jury = self._jury(sample, sorted(sample.outcomes, key=lambda outcome: -gap * outcome.value))
        if all(self.judge.is_steady(sample.trial(outcome), (abs(gap) / 8,) * 2) for outcome in jury):
            return "The mean misses by far more than rounding moves a trial."
        if not sample.steps:
            self.judge.widen()
        return Doubt.ROUNDING

    def _jury(self, sample: Sample, outcomes: list[Outcome]) -> list[Outcome]:
        return outcomes[: FEW if sample.steps or not sample.statistical else MANY]

    def audit(self, sample: Sample) -> None:
        """Run the sample's last trial again."""
        state, again = standard_states(), Sample(self.claim, self.evaluate, sample.instance, sample.seed_of())
        unseeded = Found("unseeded", sample, RuntimeError(self.claim.if_unseeded or UNSEEDED))
        try:
            again.extend(1)
        except Exception:
            raise unseeded from None
        self.trials += again.draws * again.random
        if repr(again.outcomes) != repr(sample.outcomes[-1:]) or standard_states() != state:
            raise unseeded

    def accuse(self, sample: Sample, trials: int = 0) -> None:
        """Raise `Found` if the sample is settled, or if its instance fails a test of at least `trials`."""
        if sample.settled:
            raise Found("violation", sample)
        self.test(sample.instance, trials, sample)

    def test(self, instance: Instance, least: int, earlier: Sample) -> Sample:
        """Test on fresh seeds, and raise `Found` if that refutes the instance.

        The `earlier` trials cannot refute, since they picked it. But their failures must be explained too.
        """
        self._tests += 1
        usual = max(self.budget.trials // 4, LAST_LOOK)
        most = max(16 * usual, 4 * least)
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
                chance, open_yet = _pooled(sample, earlier), sample.looks_broken or not sample.outcomes
                times = 16 if chance < SUSPICIOUS**2 else 4 if chance < SUSPICIOUS else open_yet
                if trials >= least and (
                    trials >= times * max(usual, least) or sample.steps > self.budget.steps
                ):
                    break
            if not least and self._hopeless(sample, level) and _pooled(sample, earlier) >= UNEXPLAINED:
                break
        if _pooled(sample, earlier) < UNEXPLAINED and self.is_news("too often"):
            found = Found(
                "too often", worse := min(sample, earlier, key=lambda s: s.p_value), summary=str(worse)
            )
            doubt = self._finding_on_a_mean(worse) if worse.of_a_mean else self._finding(worse)
            if doubt not in (Doubt.HOLDS, Doubt.ROUNDING):
                self.hold(found)
        return sample

    def _hopeless(self, sample: Sample, level: float) -> bool:
        """Whether, failing only as often as it has, it would use up the steps without being refuted."""
        share = min(sample.steps / self.budget.steps, 1)
        if share <= GLANCE or sample.of_a_mean or sample.failures == sample.draws:
            return False
        return bool(sample.p_value > level**share)

    def _set_aside(self, sample: Sample, doubt: Doubt, looks: str) -> None:
        self.aside[sample.instance] = doubt, looks
        sample.set_aside()


def _pooled(sample: Sample, earlier: Sample) -> float:
    """The p-value of the failures of both."""
    if sample.aside or not earlier.statistical or earlier.of_a_mean or earlier.hides:
        return sample.p_value
    return statistics.binomial_tail(
        sample.failures + earlier.failures, sample.draws + earlier.draws, earlier.allowed
    )

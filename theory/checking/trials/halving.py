"""More trials for the random instances that look worst, by successive halving."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain
from typing import Any

from ..instances.instance import Instance
from .evidence import NEAR, Evidence
from .sample import Sample
from .tester import FIRST_LOOK, Tester

CANDIDATES = 128  # The most instances that get more trials than search gave them.
TINY_P = 3000  # The trials that it takes to confirm p = 10⁻³.
RARE = 3  # Budgets of trials, for a failure that is too rare for one.
SPARE = 0.25  # The share of its means that a race adds for the tightest instance, and again for the regimes.

Candidate = tuple[tuple[float, float], Sample]  # With the scores that it had in search.


@dataclass(frozen=True)
class Race:
    tester: Tester
    evidence: Evidence
    trials: int
    steps: float

    def run(self, candidates: list[Candidate]) -> Sample | None:
        """The worst instance, with trials that had no part in picking it."""
        if not candidates:
            return None
        worst = self._race(self._affordable(candidates))
        # If p is too small to confirm, cheap trials go on, unless they show that the bound is far off.
        if (
            worst.enough > max(worst.draws, TINY_P)
            and not worst.steps
            and not 0 < (worst.tightness or 0) < NEAR
        ):
            least = min(RARE * self.tester.budget.trials, worst.enough)
            worst = self.tester.test(worst.instance, least, worst) if least > 2 * worst.trials else worst
        leaders = self.evidence.leaders()
        for sample in leaders:
            trials = int(SPARE * self._trials_at(sample.cost) / len(leaders))
            retried = trials >= FIRST_LOOK or sample.looks_broken
            self.evidence.rank(self.tester.test(sample.instance, trials, sample) if retried else sample)
        return worst

    def _trials_at(self, cost: float) -> int:
        return int(min(self.trials, self.steps / max(cost, 1)))

    def _needed(self, sample: Sample) -> int:
        """Enough trials to confirm p, where the budget has that many."""
        calls = math.ceil(sample.enough * sample.trials / max(sample.draws, 1))
        affordable = calls <= (self.trials if sample.batch == 1 else self._trials_at(sample.cost))
        return max(calls if affordable else 0, FIRST_LOOK)

    def _affordable(self, candidates: list[Candidate]) -> list[Candidate]:
        """Those whose runs are short enough to be repeated as often as is needed, or else the shortest."""
        short = [(s, sample) for s, sample in candidates if sample.cost * self._needed(sample) <= self.steps]
        return short or [min(candidates, key=lambda candidate: candidate[1].cost)]

    def _race(self, candidates: list[Candidate]) -> Sample:
        ranked = [sorted(candidates, key=lambda candidate: -candidate[0][score]) for score in (0, 1)]
        # A climb's instances are alike and share their luck, so each climb gets two places at first.
        places: Counter[int] = Counter()
        instances: dict[Instance, int] = {}
        for _, sample in chain.from_iterable(zip(*ranked, strict=True)):
            if sample.instance not in instances:
                places[sample.seed] += 1
                instances[sample.instance] = places[sample.seed] > 2
        left = self._trials_at(sum(sample.cost for _, sample in candidates) / len(candidates))
        entrants = sorted(instances, key=instances.__getitem__)[
            : min(left // (12 * FIRST_LOOK), CANDIDATES) or 1
        ]
        samples = [self.tester.sample(instance, self.tester.fresh_seed(), 0) for instance in entrants]
        screened = {sample.instance: sample for _, sample in candidates}
        # The instance that fails most often may have little tightness, as when its value is 0 or 1.
        spare = int(SPARE * left) if len(samples) > 1 else 0
        winner = halve(self.tester, samples, _badness, (left - spare) / 2)
        first = screened[winner.instance]
        worst = self._final(first, winner, max((left - spare) // 2, self._needed(first)))
        if spare:
            winner = halve(self.tester, samples, lambda sample: sample.tightness or 0, spare / 2)
            self._final(screened[winner.instance], winner, spare // 2)
        return worst

    def _final(self, screened: Sample, winner: Sample, trials: int) -> Sample:
        """Half of the trials picked it, and the other half test it afresh."""
        least = max(
            min(trials, self._trials_at(screened.cost)), FIRST_LOOK if screened.cost <= self.steps / 2 else 1
        )
        self.evidence.rank(sample := self.tester.test(winner.instance, least, winner))
        return sample


def halve(tester: Tester, samples: list[Sample], key: Callable[[Sample], Any], trials: float) -> Sample:
    """Each round has an equal share of the trials, and keeps the half of the samples with the larger key."""
    each_round = trials / max(math.ceil(math.log2(len(samples))), 1)
    while len(samples) > 1:
        for sample in samples:
            if tester.extend(sample, sample.trials + math.ceil(each_round / len(samples))).settled:
                tester.accuse(sample)
        samples = sorted(samples, key=key, reverse=True)[: (len(samples) + 1) // 2]
    return samples[0]


def _badness(sample: Sample) -> tuple[float, float]:
    if sample.of_a_mean or not sample.statistical:
        return 0, sample.scores[0]
    return sample.failures / (sample.draws * sample.allowed), sample.scores[0]

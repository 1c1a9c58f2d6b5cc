"""More trials for the random instances that look worst, by successive halving."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain
from typing import Any

from ..instances.choices import Instance
from .evidence import Evidence
from .sample import Sample
from .tester import FIRST_LOOK, Tester

RUNNERS = 128  # The most instances that get more trials than search gave them.
SPARE = 0.25  # The share of its means that a race adds for the tightest instance, and again for the regimes.

Runner = tuple[tuple[float, float], Sample]  # With the scores that it had in search.


@dataclass(frozen=True)
class Race:
    tester: Tester
    evidence: Evidence
    trials: int
    steps: float

    def run(self, runners: list[Runner]) -> Sample | None:
        """The worst instance, with trials that had no part in picking it."""
        if not runners:
            return None
        worst = self._race(self._affordable(runners))
        favourites = self.evidence.favourites()
        for sample in favourites:
            trials = int(SPARE * self._trials_at(sample.cost) / len(favourites))
            retried = trials >= FIRST_LOOK or sample.looks_broken
            self.evidence.rank(self.tester.test(sample.instance, least=trials) if retried else sample)
        return worst

    def _trials_at(self, cost: float) -> int:
        return int(min(self.trials, self.steps / max(cost, 1)))

    def _needed(self, sample: Sample) -> int:
        """Enough trials to confirm p, where the budget has that many."""
        calls = math.ceil(sample.enough / sample.batch)
        affordable = calls <= (self.trials if sample.batch == 1 else self._trials_at(sample.cost))
        return max(calls if affordable else 0, FIRST_LOOK)

    def _affordable(self, runners: list[Runner]) -> list[Runner]:
        """Those whose runs are short enough to be repeated as often as is needed, or else the shortest."""
        short = [(s, sample) for s, sample in runners if sample.cost * self._needed(sample) <= self.steps]
        return short or [min(runners, key=lambda runner: runner[1].cost)]

    def _race(self, runners: list[Runner]) -> Sample:
        ranked = [sorted(runners, key=lambda runner: -runner[0][score]) for score in (0, 1)]
        # A climb's instances are alike and share their luck, so each climb gets two places at first.
        places: Counter[int] = Counter()
        instances: dict[Instance, int] = {}
        for _, sample in chain.from_iterable(zip(*ranked, strict=True)):
            if sample.instance not in instances:
                places[sample.seed] += 1
                instances[sample.instance] = places[sample.seed] > 2
        left = self._trials_at(sum(sample.cost for _, sample in runners) / len(runners))
        entrants = sorted(instances, key=instances.__getitem__)[
            : min(left // (12 * FIRST_LOOK), RUNNERS) or 1
        ]
        samples = [self.tester.sample(instance, self.tester.fresh_seed(), 0) for instance in entrants]
        scouted = {sample.instance: sample for _, sample in runners}
        # The instance that fails most often may have little tightness, as when its value is 0 or 1.
        spare = int(SPARE * left) if len(samples) > 1 else 0
        winner = self._winner(samples, _badness, left - spare)
        worst = self._final(scouted[winner], winner, max((left - spare) // 2, self._needed(scouted[winner])))
        if spare:
            winner = self._winner(samples, lambda sample: sample.tightness or 0, spare)
            self._final(scouted[winner], winner, spare // 2)
        return worst

    def _winner(self, samples: list[Sample], key: Callable[[Sample], Any], trials: int) -> Instance:
        """Half of the trials pick it. Each round keeps the half of the instances that look worst."""
        each_round = trials / 2 / max(math.ceil(math.log2(len(samples))), 1)
        while len(samples) > 1:
            for sample in samples:
                more = sample.trials + math.ceil(each_round / len(samples))
                if self.tester.extend(sample, more).settled:
                    self.tester.accuse(sample)
            samples = sorted(samples, key=key, reverse=True)[: (len(samples) + 1) // 2]
        return samples[0].instance

    def _final(self, scouted: Sample, winner: Instance, trials: int) -> Sample:
        """The other half test it afresh."""
        least = max(
            min(trials, self._trials_at(scouted.cost)), FIRST_LOOK if scouted.cost <= self.steps / 2 else 1
        )
        self.evidence.rank(sample := self.tester.test(winner, least))
        return sample


def _badness(sample: Sample) -> tuple[float, float]:
    if sample.of_a_mean or not sample.statistical:
        return 0, sample.scores[0]
    return sample.failures / (sample.draws * sample.allowed), sample.scores[0]

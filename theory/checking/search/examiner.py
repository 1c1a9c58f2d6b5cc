"""What becomes of one instance, whether it was stored or drawn."""

import math
from dataclasses import dataclass

import numpy as np

from ....algorithms.running.meter import meter
from ....mdps import TabularMDP
from ..instances.choices import Instance
from ..instances.values import can_be_copied
from ..trials.calls import source_of
from ..trials.evidence import Evidence
from ..trials.halving import Runner
from ..trials.sample import Sample
from ..trials.tester import Tester
from ..witnesses.codec import encode

SCOUTING = 0.5  # The share of the trials that search may spend.
SCOUTS = 16  # The most that one instance gets of those.
AUDITS = 20  # So many of the first instances are run twice, to see that nothing unseeded is at work,
CHEAP = 100_000  # if they simulate no more steps than this.


@dataclass(eq=False)
class Account:
    trials: int = 0
    steps: int = 0
    suspicion: float = 4.0  # The p-value of the last suspect that was cleared.


class Examiner:
    def __init__(self, tester: Tester, evidence: Evidence):
        self.tester, self.evidence, self.source = tester, evidence, source_of(tester.claim)
        evidence.read_regimes()
        self.runners: list[Runner] = []  # The random instances, for more trials later.
        self._seen: set[int] = set()
        self._audits = 0

    def examine(
        self, account: Account, instance: Instance, seed: int, most_steps: float = math.inf
    ) -> Sample | None:
        """Raises `Found`, or gives the sample unless it is old, set aside or outside the hypotheses."""
        if (key := fingerprint(instance)) in self._seen:
            return None
        before, tester = meter.steps, self.tester
        sample = tester.sample(instance, seed, 1, most_steps)
        self._seen.add(key)
        if self._audits < AUDITS and sample.steps <= CHEAP and not (sample.aside or sample.settled):
            self._audits += 1
            tester.audit(sample)
        if sample.statistical and sample.batch < SCOUTS:
            tester.extend(sample, min(int(SCOUTING * tester.budget.trials / tester.budget.instances), SCOUTS))
        account.trials += sample.trials * sample.random
        account.steps += meter.steps - before
        if not sample.outcomes:
            return None
        self.evidence.count(sample, stored=instance.choices is None)
        if sample.settled or (sample.looks_broken and sample.p_value < account.suspicion / 4):
            account.suspicion = sample.p_value
            tester.accuse(sample)
        if sample.random and sample.informative:
            self.runners.append((sample.scores, sample))
        return sample


def _print(value: object) -> object:
    """A small MDP's numbers are quicker to take as bytes."""
    if type(value) is TabularMDP and isinstance(value.matrix, np.ndarray):
        tables = value.matrix.tobytes(), value.rewards.tobytes(), value.rewards.shape
        return tables, value.setting, value.bernoulli, repr(encode(value.extras))
    return repr(encode(value))


def fingerprint(instance: Instance) -> int:
    try:
        if can_be_copied(instance.arguments):
            return hash(tuple(map(_print, instance.arguments.values())))
    except (TypeError, ValueError):
        pass
    return id(instance.arguments) if instance.choices is None else hash(repr(instance.choices))

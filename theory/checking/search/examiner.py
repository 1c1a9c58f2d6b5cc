"""What becomes of one instance, however it was proposed."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...._base.errors import InputError
from ....algorithms.running.meter import meter
from ....mdps import TabularMDP
from ..heartbeat import Heartbeat
from ..instances.choices import Chooser, Tape
from ..instances.instance import Instance
from ..instances.source import Source
from ..instances.values import can_be_copied
from ..trials.evidence import Evidence
from ..trials.halving import Candidate
from ..trials.sample import Sample
from ..trials.tester import UNEXPLAINED, Found, Tester
from ..witnesses.codec import encode

SCREENING = 0.5  # The share of the trials that search may spend.
MOST_TRIALS = 16  # The most that one instance gets of those,
UNTIL_KEPT = 32  # unless `assume` drops them all.
AUDITS = 20  # So many of the first instances are run twice, to see that nothing unseeded is at work,
CHEAP = 100_000  # if they simulate no more steps than this.
CLEAR = 1e5  # A miss of fewer tolerances may be a side effect of how the claim computes,
CLEARER = 64  # so search goes on for a larger one, over so many instances.
BROKEN = 200  # If so many instances raise and none does not, the code is broken everywhere.


@dataclass(eq=False)
class Account:
    trials: int = 0
    steps: int = 0
    suspicion: float = 4.0  # The p-value of the last suspect that was cleared.


class Examiner:
    def __init__(self, tester: Tester, evidence: Evidence, heartbeat: Heartbeat):
        self.tester, self.evidence, self.heartbeat = tester, evidence, heartbeat
        self.candidates: list[Candidate] = []  # The random instances, for more trials later.
        self.seen: set[int] = set()
        self.error: Exception | None = None  # The first that a strategy raised.
        self._audits = self._errors = self._since_a_fault = 0

    def draw(self, source: Source, choose: Chooser) -> tuple[Instance | None, Tape]:
        """A strategy that raises in places does not end the search, though its error is the verdict."""
        try:
            return source.draw(choose)
        except InputError:
            raise
        except Exception as error:
            self.error, self._errors = self.error or error, self._errors + 1
            if self._errors > BROKEN and not self.seen:
                raise self.error from None
        return None, {}

    def examine(
        self,
        account: Account,
        instance: Instance,
        seed: int,
        most_steps: float = math.inf,
        stored: bool = False,
    ) -> Sample | None:
        """Raises `Found`, or gives the sample unless it is old, set aside or outside the hypotheses."""
        if (key := fingerprint(instance)) in self.seen:
            return None
        before, tester = meter.steps, self.tester
        sample = tester.sample(instance, seed, 1, most_steps)
        self.seen.add(key)
        if self._audits < AUDITS and sample.steps <= CHEAP and not (sample.aside or sample.settled):
            self._audits += 1
            tester.audit(sample)
        self._screen(sample)
        account.trials += sample.trials * sample.random
        account.steps += meter.steps - before
        if sample.outcomes:
            self.evidence.count(sample, stored)
            self._accuse(account, sample, stored)
        self._stop_if_settled()
        if sample.random and sample.informative:
            self.candidates.append((sample.scores, sample))
        return sample if sample.outcomes else None

    def _screen(self, sample: Sample) -> None:
        tester, budget = self.tester, self.tester.budget
        most = UNTIL_KEPT if self.evidence.whole.instances else max(budget.trials // 16, UNTIL_KEPT)
        while sample.random and not (sample.outcomes or sample.aside) and sample.trials < most:
            if sample.steps > budget.steps / 16:
                return
            tester.extend(sample, sample.trials + 1)
        if sample.statistical and sample.batch < MOST_TRIALS:
            tester.extend(sample, min(int(SCREENING * budget.trials / budget.instances), MOST_TRIALS))

    def _accuse(self, account: Account, sample: Sample, stored: bool) -> None:
        tester = self.tester
        if sample.settled and not (stored or sample.steps) and sample.shown.miss < CLEAR * sample.shown.slack:
            self._since_a_fault *= not tester.is_news("violation")
            tester.hold(Found("violation", sample))
        elif sample.settled:
            tester.accuse(sample)
        elif sample.looks_broken:
            least = UNEXPLAINED * tester.is_news("too often")
            if sample.p_value < max(account.suspicion / 4, least):
                account.suspicion = sample.p_value
                tester.accuse(sample)

    def _stop_if_settled(self) -> None:
        if found := self.tester.pending:
            self._since_a_fault += 1
            everywhere = found.fault == "error" and not self.evidence.whole.instances
            if self._since_a_fault > (
                CLEARER if found.fault == "violation" else BROKEN if everywhere else math.inf
            ):
                raise found


def _print(value: Any) -> object:
    """The numbers of an array or a small MDP are quicker to take as bytes."""
    if type(value) is TabularMDP and isinstance(value.matrix, np.ndarray):
        return _print(value.matrix), _print(value.rewards), value.setting, repr(value.extras)
    if type(value) is np.ndarray and value.dtype.kind in "biuf" and value.itemsize <= 8:
        return value.tobytes(), value.shape, value.dtype
    if not can_be_copied(value):
        raise TypeError
    return repr(encode(value))


def fingerprint(instance: Instance) -> int:
    try:
        return hash(tuple(map(_print, instance.arguments.values())))
    except (TypeError, ValueError):
        return id(instance.arguments) if instance.choices is None else hash(repr(instance.choices))

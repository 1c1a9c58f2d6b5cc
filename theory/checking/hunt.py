"""The spending of one claim's budget: stored instances, then search, then more trials where it looks worst.

Search draws instances and never seeds. It runs once over all instances and once inside each regime, on equal
shares of the budget.
"""

import math
from collections.abc import Iterable
from dataclasses import astuple, dataclass, field
from functools import partial
from random import Random
from typing import Any, NamedTuple

from ...algorithms.loop import TooLong, meter
from . import choices
from .choices import Instance, Tape
from .claims import Arguments, Budget, Claim
from .codec import encode
from .drawing import Drawer
from .evidence import Evidence
from .race import Race, Runner
from .search import Point, Search
from .tester import Found, Tester
from .trials import Case, Sample
from .witness import Witness

SCOUTING = 0.5  # The share of the trials that search may spend,
STEPS_KEPT = 0.2  # and of the steps that it must leave, once it has met a random instance.
AUDITS = 20  # So many of the first instances are run twice, to see that nothing unseeded is at work,
CHEAP = 100_000  # if they simulate no more steps than this.
PATIENCE = 3000  # The fewest draws after which a regime that was never met is given up.
STRAY = 0.5  # A draw outside the regime is not run, and counts as this much of an instance.
DEAR = 1 / 16  # Among regimes, an instance waits if its run takes more than this of a search's steps.
QUEUE = 4  # The cheapest is run when so many in a row have waited, or twice as many if the regime is met.


class Draw(NamedTuple):
    instance: Instance
    tape: Tape
    seed: int


@dataclass
class Leg:
    """One search, and what it has spent."""

    regime: str | None
    draws: int = 0
    strays: int = 0
    instances: int = 0
    trials: int = 0
    steps: int = 0
    suspicion: float = 4.0  # The p-value of the last suspect that was cleared.
    waiting: list[tuple[int, Draw]] = field(default_factory=list)  # With the steps that each would take.


class Hunt:
    def __init__(self, claim: Claim, seed: int, budget: Budget):
        self.claim, self.budget = claim, budget
        self._random = Random(f"{seed} {claim.id}")
        self.tester, self.evidence = Tester(claim, budget, self._random), Evidence(claim)
        self.worst: Case | None = None
        self._runners: list[Runner] = []
        self._seen: set[int] = set()
        self._audits = 0

    def run(self, saved: Witness | None, examples: Iterable[Arguments]) -> None:
        """Raises `Found`, or ends when the budget does."""
        self.strategy = self.claim.strategy()
        self.evidence.read_regimes()
        self._legs = legs = [Leg(regime) for regime in (None, *self.claim.regimes)]
        if saved and saved.choices and (instance := choices.rebuild(self.strategy, saved.choices)):
            self._try_saved(instance, saved.seed + saved.trials - 1, saved.trials)
        for arguments in examples:
            self._examine(legs[0], Instance(arguments), self.tester.fresh_seed(), stored=True)
        for leg in legs:
            Search(partial(self._attempt, leg), partial(self._spent, leg), self._random).run()
            if leg.waiting and not self._met(leg):
                self._run_cheapest(leg)
        trials, steps = int((1 - SCOUTING) * self.budget.trials), STEPS_KEPT * self.budget.steps
        self.worst = Race(self.tester, self.evidence, trials, steps).run(self._runners)

    def _try_saved(self, instance: Instance, seed: int, needed: int) -> None:
        """A witness that no longer breaks the claim changes neither the counts nor the search."""
        case = self.tester.sample(instance, seed, 1)
        if case.sample.settled or case.sample.statistical:
            state, trials = self._random.getstate(), self.tester.trials
            self._random.seed(f"again {seed}")
            try:
                self.tester.confirm(case, needed)
            except Found:
                self.evidence.count(case, stored=True)
                raise
            self._random.setstate(state)
            self.tester.trials = trials

    def _met(self, leg: Leg) -> bool:
        tally = self.evidence.whole if leg.regime is None else self.evidence.regimes[leg.regime]
        return tally.informative > 0

    def _spent(self, leg: Leg) -> float:
        """A regime that has no informative instance yet may use a whole budget, at least a standard one."""
        budget, shares = self.budget, len(self._legs)
        if leg.regime is None or self._met(leg):
            tried = max(leg.instances + STRAY * leg.strays, leg.draws / 3)
        else:
            budget, shares = Budget(*map(max, astuple(budget), astuple(self.claim.budget))), 1
            tried = max(leg.instances, leg.draws * min(1 / 3, budget.instances / PATIENCE))
        return shares * max(
            tried / budget.instances,
            leg.trials / (SCOUTING * budget.trials),
            leg.steps / ((1 - STEPS_KEPT * bool(self._runners)) * budget.steps),
        )

    def _attempt(self, leg: Leg, tape: Tape, seed: int | None) -> Point | None:
        leg.draws += 1
        instance, tape = choices.draw(self.strategy, Drawer(self._random, tape))
        seed = self.tester.fresh_seed() if seed is None else seed
        if instance is None:
            return None
        if leg.regime is not None and not self.evidence.within(leg.regime, instance.arguments):
            leg.strays += 1
            return None
        draw, start = Draw(instance, tape, seed), meter.steps
        cheap = DEAR * self.budget.steps / len(self._legs) if self.claim.regimes else math.inf
        try:
            return self._run(leg, draw, cheap)
        except TooLong as run:
            leg.waiting.append((run.reading - start, draw))
        return self._run_cheapest(leg) if len(leg.waiting) >= QUEUE * (1 + self._met(leg)) else None

    def _run_cheapest(self, leg: Leg) -> Point | None:
        """Only a regime that is not met yet may spend more than its share on one run."""
        steps, draw = min(leg.waiting, key=lambda entry: entry[0])
        leg.waiting.clear()
        affordable = steps <= self.budget.steps / len(self._legs) or not self._met(leg)
        return self._run(leg, draw, math.inf) if affordable else None

    def _run(self, leg: Leg, draw: Draw, most_steps: float) -> Point | None:
        unmet = leg.regime is not None and not self._met(leg)
        if (sample := self._examine(leg, draw.instance, draw.seed, most_steps)) is None:
            return None
        if unmet and sample.informative:  # Its own share of the draws starts here, so that it can climb.
            leg.draws = leg.strays = leg.instances = 0
        leg.instances += 1
        if sample.informative:
            leg.waiting.clear()
        return Point(draw.tape, draw.seed, sample.scores)

    def _examine(
        self, leg: Leg, instance: Instance, seed: int, most_steps: float = math.inf, stored: bool = False
    ) -> Sample | None:
        if (key := fingerprint(instance.arguments, instance.choices)) in self._seen:
            return None
        before = meter.steps
        with meter.at_most(most_steps):
            case = self.tester.sample(instance, seed, 1)
        self._seen.add(key)
        sample = case.sample
        if self._audits < AUDITS and sample.steps <= CHEAP:
            self._audits += 1
            self.tester.audit(case)
        if sample.statistical:
            self.tester.extend(case, min(int(SCOUTING * self.budget.trials / self.budget.instances), 16))
        if not stored:
            leg.trials += sample.trials * sample.random
            leg.steps += meter.steps - before
        if not sample.outcomes:
            return None
        self.evidence.count(case, stored)
        if sample.settled or (sample.looks_broken and sample.p_value < leg.suspicion / 4):
            leg.suspicion = sample.p_value
            self.tester.confirm(case)
        if sample.random and sample.informative:
            self._runners.append((sample.scores, case))
        return sample


def fingerprint(arguments: Arguments, otherwise: Any) -> int:
    try:
        return hash(repr([encode(value) for value in arguments.values()]))
    except TypeError:
        return hash(repr(otherwise or id(arguments)))

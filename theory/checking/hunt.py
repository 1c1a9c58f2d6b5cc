"""The spending of one claim's budget: stored instances, then search, then more trials where it looks worst.

Search draws instances and never seeds. An instance whose trials look bad is only a suspect, until a test on
fresh seeds confirms it.
"""

import math
import random as global_random
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain
from random import Random
from typing import Any

import numpy as np

from ...algorithms.loop import meter
from . import choices, statistics
from .choices import Instance, Tape
from .claims import Arguments, Budget, Claim
from .codec import encode
from .drawing import Drawer
from .search import Point, Search
from .trials import Sample
from .witness import Witness

SCOUTING = 0.5  # The share of the trials that search may spend,
STEPS_KEPT = 0.2  # and of the steps that it must leave, once it has met a random instance.
RUNNERS = 128  # The most instances that get more trials than search gave them.
FIRST_LOOK = 8  # A test looks after this many trials, and again at every doubling.
LAST_LOOK = 2048  # However small the budget, an instance that keeps looking broken gets this many,
NEARLY_REFUTED = 1e-3  # and four times as many while its p-value is below this.
AUDITS = 20  # So many of the first instances are run twice, to see that nothing unseeded is at work,
CHEAP = 100_000  # if they simulate no more steps than this.

UNSEEDED = (
    "the claim gave two answers for one instance, so it draws unseeded randomness or keeps state: "
    "give it a parameter `rng`, and draw only from that"
)


@dataclass(frozen=True, eq=False)
class Case:
    instance: Instance
    sample: Sample


class Found(Exception):
    """A case that ends the hunt: a confirmed violation or, with `error`, an exception."""

    def __init__(self, case: Case, error: Exception | None = None):
        self.case, self.error = case, error


class Hunt:
    def __init__(self, claim: Claim, seed: int, budget: Budget):
        self.claim, self.budget = claim, budget
        self._random = Random(f"{seed} {claim.id}")
        self.instances = self.trials = self.informative_generated = self.informative_stored = 0
        self.tightest: Case | None = None
        self.closest: Case | None = None  # Stands in where no comparison has a tightness.
        self.worst: Case | None = None  # Of the random ones, with trials that had no part in picking it.
        self.nan: Case | None = None
        self._runners: list[tuple[tuple[float, float], Case]] = []
        self._seen: set[int] = set()
        self._draws = self._searched = self._tests = self._audits = 0
        self._search_trials = self._search_steps = 0
        self._suspicion = 4.0  # The p-value of the last suspect that was cleared.

    def run(self, saved: Witness | None, examples: Iterable[Arguments]) -> None:
        """Raises `Found`, or ends when the budget does."""
        self.strategy = self.claim.strategy()
        if saved and saved.choices and (instance := choices.rebuild(self.strategy, saved.choices)):
            self._try_saved(instance, saved.seed + saved.trials - 1, saved.trials)
        for arguments in examples:
            self._examine(Instance(arguments), self._fresh_seed(), stored=True)
        Search(self._attempt, self._spent, self._random).run()
        self._race()

    def _try_saved(self, instance: Instance, seed: int, needed: int) -> None:
        """A witness that no longer breaks the claim changes neither the counts nor the search."""
        case = self.sample(instance, seed, 1)
        if case.sample.settled or case.sample.statistical:
            state, trials = self._random.getstate(), self.trials
            self._random.seed(f"again {seed}")
            try:
                self.confirm(case, needed)
            except Found:
                self.instances, self.informative_stored = 1, int(case.sample.informative)
                raise
            self._random.setstate(state)
            self.trials = trials

    # Search

    def _spent(self) -> float:
        return max(
            self._searched / self.budget.instances,
            self._draws / (3 * self.budget.instances),
            self._search_trials / (SCOUTING * self.budget.trials),
            self._search_steps / ((1 - STEPS_KEPT * bool(self._runners)) * self.budget.steps),
        )

    def _attempt(self, tape: Tape, seed: int | None) -> Point | None:
        self._draws += 1
        instance, tape = choices.draw(self.strategy, Drawer(self._random, tape))
        seed = self._fresh_seed() if seed is None else seed
        if instance is None or (sample := self._examine(instance, seed)) is None:
            return None
        self._searched += 1
        return Point(tape, seed, sample.scores)

    def _examine(self, instance: Instance, seed: int, stored: bool = False) -> Sample | None:
        if (key := fingerprint(instance.arguments, instance.choices)) in self._seen:
            return None
        self._seen.add(key)
        before = meter.steps
        case = self.sample(instance, seed, 1)
        sample = case.sample
        if self._audits < AUDITS and meter.steps - before <= CHEAP:
            self._audits += 1
            self._audit(case)
        if sample.statistical:
            self._extend(case, min(int(SCOUTING * self.budget.trials / self.budget.instances), 16))
        if not stored:
            self._search_trials += sample.trials * sample.random
            self._search_steps += meter.steps - before
        if not sample.outcomes:
            return None
        self.instances += 1
        self.informative_stored += sample.informative and stored
        self.informative_generated += sample.informative and not stored
        if sample.settled or (sample.looks_broken and sample.p_value < self._suspicion / 4):
            self._suspicion = sample.p_value
            self.confirm(case)
        if sample.random and sample.informative:
            self._runners.append((sample.scores, case))
        if not sample.statistical:
            self._rank(case)
        return sample

    def _rank(self, case: Case) -> None:
        if (tightness := case.sample.tightness) is not None:
            if self.tightest is None or tightness > (self.tightest.sample.tightness or 0):
                self.tightest = case
        elif case.sample.informative and (
            not self.closest or case.sample.scores > self.closest.sample.scores
        ):
            self.closest = case

    # Trials

    def _fresh_seed(self) -> int:
        return self._random.getrandbits(52)

    def sample(self, instance: Instance, seed: int, trials: int) -> Case:
        return self._extend(Case(instance, Sample(self.claim, instance.arguments, seed)), trials)

    def _extend(self, case: Case, trials: int) -> Case:
        sample, before = case.sample, case.sample.trials
        try:
            sample.extend(trials)
        except Exception as error:
            raise Found(case, error) from None
        self.trials += (sample.trials - before) * sample.random
        if self.nan is None and sample.nan is not None:
            self.nan = case
        return case

    def _audit(self, case: Case) -> None:
        """Run the case's last trial again."""
        state, sample = _global_randomness(), case.sample
        again = self.sample(case.instance, sample.seed + sample.trials - 1, 1).sample
        if repr(again.outcomes) != repr(sample.outcomes[-1:]) or _global_randomness() != state:
            raise Found(case, RuntimeError(UNSEEDED))

    def _race(self) -> None:
        """Successive halving: the worse half of the instances gets twice the trials, until one is left."""
        ranked = [sorted(self._runners, key=lambda runner: -runner[0][score]) for score in (0, 1)]
        # A climb's instances are alike and share their luck, so each climb gets two places at first.
        places: Counter[int] = Counter()
        instances: dict[Instance, int] = {}
        for _, case in chain.from_iterable(zip(*ranked, strict=True)):
            if case.instance not in instances:
                places[case.sample.seed] += 1
                instances[case.instance] = places[case.sample.seed] > 2
        cost = max(self._search_steps / max(self._search_trials, 1), 1)
        left = int(min((1 - SCOUTING) * self.budget.trials, STEPS_KEPT * self.budget.steps / cost))
        affordable = min(max(left // (12 * FIRST_LOOK), 1), RUNNERS)
        runners = sorted(instances, key=instances.__getitem__)[:affordable]
        cases = [self.sample(instance, self._fresh_seed(), 0) for instance in runners]
        # The instance that fails most often may have little tightness, as when its value is 0 or 1.
        spare = left // 4 if len(cases) > 1 and not cases[0].sample.of_a_mean else 0
        if cases:
            self.worst = self._winner(cases, _badness, left - spare)
        if spare:
            self._winner(cases, lambda sample: sample.tightness or 0, spare)

    def _winner(self, cases: list[Case], key: Callable[[Sample], Any], trials: int) -> Case:
        """Half of the trials pick it, and the others test it afresh."""
        each_round = trials / 2 / max(math.ceil(math.log2(len(cases))), 1)
        while len(cases) > 1:
            for case in cases:
                if self._extend(case, case.sample.trials + math.ceil(each_round / len(cases))).sample.settled:
                    self.confirm(case)
            cases = sorted(cases, key=lambda case: key(case.sample), reverse=True)[: (len(cases) + 1) // 2]
        self._rank(winner := self._test(cases[0].instance, least=max(trials // 2, FIRST_LOOK)))
        return winner

    def confirm(self, case: Case, trials: int = 0) -> None:
        """Raise `Found` if the case breaks the claim again. A statistical one gets at least `trials`."""
        if case.sample.statistical:
            self._test(case.instance, least=trials)
        else:
            self._audit(case)
            raise Found(case)

    def _test(self, instance: Instance, least: int = 0) -> Case:
        """Test on fresh seeds, and raise `Found` if that refutes the instance."""
        self._tests += 1
        usual, start = max(self.budget.trials // 4, least, LAST_LOOK), meter.steps
        most = 4 * usual
        looks = sorted({min(FIRST_LOOK << k, most) for k in range(most.bit_length())} | {least, usual} - {0})
        case = self.sample(instance, self._fresh_seed(), 0)
        for trials in looks:
            sample = self._extend(case, trials).sample
            if sample.settled:
                self.confirm(case)
            if sample.p_value < statistics.level(self._tests, len(looks)):
                raise Found(case)
            suspect = sample.looks_broken and (trials < usual or sample.p_value < NEARLY_REFUTED)
            if trials >= least and (not suspect or meter.steps - start > self.budget.steps):
                break
        return case


def _badness(sample: Sample) -> tuple[float, float]:
    if sample.of_a_mean or not sample.statistical:
        return 0, sample.scores[0]
    return sample.failures / (sample.trials * sample.allowed), sample.scores[0]


def fingerprint(arguments: Arguments, otherwise: Any) -> int:
    try:
        return hash(repr([encode(value) for value in arguments.values()]))
    except TypeError:
        return hash(repr(otherwise or id(arguments)))


def _global_randomness() -> Any:
    numpy_state = np.random.get_state()  # noqa: NPY002
    return global_random.getstate(), [np.asarray(part).tolist() for part in numpy_state]

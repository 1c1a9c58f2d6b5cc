"""Independent trials of one instance, and what they say about it."""

import math
from dataclasses import replace
from typing import Any, Self

import numpy as np
import scipy
from hypothesis.errors import UnsatisfiedAssumption

from ...._base.errors import InputError
from ....algorithms.running.meter import meter
from ...statements.batches import TOP, Batch
from ...statements.claims import Claim
from ...statements.comparison import Comparison
from ...statements.decision import FAR
from ...statements.hidden import Hidden
from ...statements.outcome import Entry, Links, Outcome
from ...statements.relation import relate
from ..instances.instance import Instance
from ..interfaces import Evaluator, Trial
from . import statistics
from .calls import generator

ENTRIES_A_STEP = 10  # On the meter, so many entries of a batch count as one simulated step.


class Sample:
    """Trial k runs with `rng=numpy.random.default_rng(seed + k)`. One call may hold a batch of `draws`."""

    def __init__(self, claim: Claim, evaluate: Evaluator, instance: Instance, seed: int):
        self.claim, self._evaluate, self.instance, self.seed = claim, evaluate, instance, seed
        self.trials = 0
        self.failures = 0  # Among the draws.
        self.batch = 1  # The most draws in one call.
        self.draws = 0  # The independent trials that met the hypotheses. All statements are given that.
        self._wealth = np.zeros((2, len(statistics.STAKES)))  # Of bets on a batched mean: above, and below.
        self.steps = 0  # On the meter, over all trials.
        self.random = False  # Whether a trial has drawn from `rng`.
        self.outcomes: list[Outcome] = []  # Of the trials that met the hypotheses.
        self._numbers: list[int] = []  # Of those trials.
        self.confirmed = ""  # How its violation was told from rounding.
        self.aside = False  # It raised, or floating point could not decide it, so it counts neither way.

    def extend(self, trials: int) -> Self:
        """Run until there are this many trials, or until another could change nothing."""
        while self.trials < trials and (
            not self.trials or (self.random and not (self.settled or self.aside))
        ):
            self._run()
        return self

    def set_aside(self) -> None:
        self.aside, self.failures, self.draws, self.outcomes, self._numbers = True, 0, 0, [], []

    def show(self, outcome: Outcome, entry: Entry) -> None:
        self.outcomes = [replace(each, shown=entry) if each is outcome else each for each in self.outcomes]

    def seed_of(self, outcome: Outcome | None = None) -> int:
        """Of the trial that had this outcome, or else of the last."""
        found = (k for k, each in zip(self._numbers, self.outcomes, strict=True) if each is outcome)
        return self.seed + next(found, self.trials - 1)

    def trial(self, outcome: Outcome | None = None, entry: Entry | None = None) -> Trial:
        return Trial(
            self.instance, self.seed_of(outcome), entry or (outcome.shown if outcome else None), self.cost
        )

    def _run(self) -> None:
        rng = generator(self.claim, self.seed + self.trials)
        untouched, start = _state(rng), meter.steps
        self.trials += 1
        try:
            outcome = self._evaluate(self.instance, rng)
            meter.steps += math.ceil(outcome.entries / ENTRIES_A_STEP) if outcome.batch else 0
        except UnsatisfiedAssumption:
            return
        finally:
            self.random |= _state(rng) != untouched
            self.steps += meter.steps - start
        if outcome.statistical and rng is None:
            raise TypeError("a claim about a probability or a mean needs a parameter `rng` to draw from")
        if outcome.between and self.outcomes and abs(outcome.bound - self.outcomes[0].bound) > outcome.slack:
            raise InputError(
                "in_expectation needs the same bound in every trial: move its random part over. A "
                "probability that is O(p) needs the same p, and a condition in every trial: holds(all(…))"
            )
        if outcome.between and not outcome.hides and np.isinf(outcome.between).any():
            raise InputError("between must be a finite range (low, high), unless the claim hides a constant")
        if outcome.hides and not self.claim.growing:
            raise InputError(
                "a hidden constant needs something that grows, as in @claim(growing={'n': (2, 4096)})"
            )
        if outcome.hides and outcome.shown.truth:
            raise InputError(
                "a truth value can hide a constant only in the probability that it fails, as in "
                "holds(…).with_probability(1 - p).up_to_constant()"
            )
        self.outcomes.append(self._without_values(outcome))
        self._numbers.append(self.trials - 1)
        self.failures += outcome.batch.failures if outcome.batch and outcome.broken else outcome.broken
        size = outcome.batch.trials if outcome.batch else 1
        self.batch, self.draws = max(self.batch, size), self.draws + size

    def _without_values(self, outcome: Outcome) -> Outcome:
        """Those of a batched mean are bet on at once, and need not be kept."""
        if not (outcome.batch and outcome.between) or (values := outcome.batch.values) is None:
            return outcome
        (low, high), bound, slack = outcome.between, outcome.bound, outcome.slack
        if not (outcome.nan or outcome.hides):
            symbol = outcome.symbol
            self._wealth[0] += symbol != "≥" and statistics.log_wealth(values, bound + slack, low)
            self._wealth[1] += symbol != "≤" and statistics.log_wealth(-values, slack - bound, -high)
        return replace(outcome, batch=replace(outcome.batch, values=None))

    @property
    def dropped(self) -> int:
        """The calls in which `assume` failed."""
        return self.trials - len(self.outcomes)

    @property
    def hides(self) -> Hidden | None:
        return next((outcome.hides for outcome in self.outcomes if outcome.hides), None)

    @property
    def statistical(self) -> bool:
        """Whether it takes a test, and not one broken trial, to refute this instance."""
        return self.random and bool(self.outcomes) and self.outcomes[0].statistical

    @property
    def settled(self) -> bool:
        return self.failures > 0 and not self.statistical

    @property
    def allowed(self) -> float:
        """p, the share of trials that may fail."""
        return 1 - min(outcome.probability for outcome in self.outcomes)

    @property
    def enough(self) -> int:
        """The fewest draws that can confirm p, or 0 where the claim states none."""
        return statistics.trials_to_confirm(self.allowed) if self.outcomes and self.allowed else 0

    @property
    def cost(self) -> float:
        """The steps of one trial."""
        return self.steps / max(self.trials, 1)

    @property
    def nan(self) -> Outcome | None:
        return next((outcome for outcome in self.outcomes if outcome.nan), None)

    @property
    def informative(self) -> bool:
        return any(outcome.informative for outcome in self.outcomes)

    @property
    def of_a_mean(self) -> bool:
        return self.statistical and self.outcomes[0].between is not None

    @property
    def shown(self) -> Outcome:
        """The mean, or else the worst trial."""
        first = self.outcomes[0]
        if not self.of_a_mean:
            return max(self.outcomes, key=lambda c: (c.broken, c.nan, c.tightness or 0, c.ratio))
        weights = [outcome.batch.trials for outcome in self.outcomes if outcome.batch] or None
        mean = np.average([outcome.value for outcome in self.outcomes], weights=weights)
        relation = relate(first.symbol, mean, first.bound, tolerance=first.slack, scale=1, label="the mean")
        return Comparison({0: relation}, hides=first.hides).outcome

    @property
    def worst_trial(self) -> Outcome:
        """Of a mean, the one that pulls it farthest the wrong way."""
        if not self.of_a_mean:
            return self.shown
        gap = self.shown.value - self.shown.bound
        return max(self.outcomes, key=lambda outcome: gap * outcome.value)

    @property
    def looks_broken(self) -> bool:
        if self.of_a_mean:
            return self.shown.broken
        return self.failures > (self.allowed * self.draws if self.statistical else 0)

    @property
    def p_value(self) -> float:
        """The most likely that trials this bad can be where the claim is true."""
        if not self.statistical or self.hides:
            return 0.0 if self.failures else 1.0
        first = self.outcomes[0]
        if first.between is None:
            return statistics.binomial_tail(self.failures, self.draws, self.allowed)
        values, (low, high) = np.array([c.value for c in self.outcomes if not c.nan]), first.between
        if first.batch or not values.size:
            above, below = map(statistics.tail_of, self._wealth)
        else:
            above = statistics.mean_tail(values, first.bound + first.slack, low)
            below = statistics.mean_tail(-values, first.slack - first.bound, -high)
        return {"≤": above, "≥": below, "=": 2 * min(above, below)}[first.symbol]

    @property
    def fails_within_tolerance(self) -> bool:
        """Whether, with no tolerance, a probability or a mean is missed by more than chance explains."""
        hidden = [outcome for outcome in self.outcomes if outcome.within_tolerance]
        if not hidden or self.hides:
            return False
        if not self.of_a_mean:
            failures = sum(each.batch.misses if each.batch else 1 for each in hidden)
            return statistics.binomial_tail(failures, self.draws, self.allowed) < statistics.FALSE_REFUTATION
        gaps = np.array([outcome.value - outcome.bound for outcome in self.outcomes])
        miss = {"≤": gaps.mean(), "≥": -gaps.mean(), "=": abs(gaps.mean())}[hidden[0].symbol]
        return len(gaps) >= 100 and bool(6 * (gaps / miss).std() < math.sqrt(len(gaps))) and miss > 0

    @property
    def tightness(self) -> float | None:
        """value/bound: of the mean, or its 1 − p quantile over the trials, or else its largest."""
        if not self.informative or self.hides:
            return None
        if self.of_a_mean:
            return self.shown.tightness
        if batches := [outcome.batch for outcome in self.outcomes if outcome.batch]:
            return _quantile(batches, self.allowed)
        found = sorted(c.tightness for c in self.outcomes if c.tightness is not None)
        return found[-1 - math.floor(self.allowed * len(found))] if found else None

    @property
    def links(self) -> Links:
        """The tightness of each link of a chain, in the same sense. A batch has its quantile already."""
        names, found = dict.fromkeys(name for each in self.outcomes for name in each.links), dict[str, Any]()
        for name in names:
            seen = sorted(x for each in self.outcomes if (x := each.links.get(name)) is not None)
            share = 0.5 if self.outcomes[0].batch else self.allowed
            found[name] = seen[-1 - math.floor(share * len(seen))] if seen else None
        return found

    @property
    def scores(self) -> tuple[float, float]:
        """What search climbs. A few trials cannot show a quantile, so a normal one stands in for it."""
        if not self.informative:
            return FAR, FAR
        if self.of_a_mean:
            mean = self.shown
            return mean.ratio, Comparison({0: relate(mean.symbol, mean.value, mean.bound)}).margin
        if not self.statistical:
            return max(c.ratio for c in self.outcomes), max(c.margin for c in self.outcomes)
        if climbed := [outcome.batch.score for outcome in self.outcomes if outcome.batch]:
            return (max(float(np.mean(climbed)), FAR),) * 2
        scores = np.array([(c.ratio, c.margin) for c in self.outcomes])
        ratio, margin = scores.mean(axis=0) + scipy.special.ndtri(1 - self.allowed) * scores.std(axis=0)
        return float(ratio), float(margin)

    def __str__(self) -> str:
        if not self.outcomes:
            return "the instance does not meet the claim's hypotheses"
        if not self.statistical:
            return str(self.shown)
        if self.of_a_mean or self.hides:
            return f"{self.shown}, over {self.draws:,} trials"
        return f"{self.failures:,} of {self.draws:,} trials failed, with p = {self.allowed:.4g}; {self.shown}"


def _quantile(batches: list[Batch], allowed: float) -> float | None:
    """The quotient that only this share of the draws exceed. Batches too small to show it are pooled."""
    if allowed * batches[0].trials >= TOP / 4:
        quotient = float(np.median([batch.quotient for batch in batches]))
    else:
        rank = math.floor(allowed * sum(batch.trials for batch in batches))
        quotient = float(np.sort(np.concatenate([batch.top for batch in batches]))[-1 - rank])
    return quotient if math.isfinite(quotient) else None


def _state(rng: np.random.Generator | None) -> Any:
    return rng and (rng.bit_generator.state, getattr(rng.bit_generator.seed_seq, "n_children_spawned", 0))

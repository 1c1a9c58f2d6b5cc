"""value/bound on one instance of a claim that hides a constant, and how far chance may have moved it."""

import math

import numpy as np

from ...._base.checks import Floats, Ints
from ...statements.decision import constants, terms
from ..interfaces import Doubt
from ..trials.sample import Sample
from ..trials.tester import Tester

RESAMPLES = 100
EVENTS = 5  # A value that is seldom other than 0 must have been so this often to give a ratio.


def ratio(sample: Sample) -> float:
    """That of the mean, or the 1 − p quantile over the trials, or the largest. It is −∞ if all is noise."""
    return (
        float(_estimates(sample, np.arange(len(sample.outcomes))[None])[0]) if sample.outcomes else -math.inf
    )


def first_steady(tester: Tester, samples: list[Sample]) -> Sample | None:
    """The first whose ratio rounding does not change. A simulation's stands: its ties may go either way."""
    for sample in samples:
        if not sample.outcomes or sample.steps or (_is_added(sample) and ratio(sample) <= 0):
            return sample
        outcome = max(sample.outcomes, key=lambda each: each.constant)
        value, bound = (outcome.miss,) * 2 if _is_added(sample) else (outcome.value, outcome.bound)
        if tester.judge.is_steady(sample.trial(outcome), (abs(value) / 4, abs(bound) / 4)):
            return sample
        tester.aside[sample.instance] = Doubt.ROUNDING, str(sample)
        if sample.random:  # The others have too few trials to stand in.
            break
    return None


def unseen(sample: Sample) -> float | None:
    """If the value is an event that was too rare to measure, the largest that the ratio may well be."""
    if not (sample.random and sample.outcomes) or sample.allowed or _is_added(sample):
        return None
    first = sample.outcomes[0]
    events = sum(each.batch.events if each.batch else each.value != 0 for each in sample.outcomes)
    if events >= min(EVENTS, sample.draws) or not first.bound > 0:
        return None
    size = max(*(abs(each.value) * sample.batch for each in sample.outcomes), 0) or 1
    return (events + EVENTS) * size / (sample.draws * first.bound) if first.symbol == "≤" else math.inf


def sees_p(sample: Sample) -> bool:
    """Whether it has the trials for its 1 − p quantile. If not, its ratio may be far too small."""
    return (sample.batch if sample.batch > 1 else sample.draws) >= sample.enough or not sample.random


def measured(sample: Sample) -> tuple[float, float]:
    """The ratio and its relative error. No term is needed for a miss that chance explains."""
    found, error = ratio(sample), relative_error(sample)
    return (
        (0.0, 0.0)
        if _is_added(sample) and found > -math.inf and (found < 0 or error > 1 / 3)
        else (found, error)
    )


def _is_added(sample: Sample) -> bool:
    return bool(sample.hides and sample.hides.added)


def relative_error(sample: Sample) -> float:
    """By the bootstrap."""
    if not sample.random or not 0 < (found := ratio(sample)) < math.inf:
        return 0.0
    picks = np.random.default_rng(0).integers(len(sample.outcomes), size=(RESAMPLES, len(sample.outcomes)))
    return float(np.clip(_estimates(sample, picks) / found, 0, 10).std())


def _estimates(sample: Sample, picks: Ints) -> Floats:
    """One for each row of `picks`, which index the outcomes."""
    first = sample.outcomes[0]
    if sample.of_a_mean:
        means = np.array([outcome.value for outcome in sample.outcomes])[picks].mean(axis=1)
        if _is_added(sample):
            gaps = means - first.bound
            return terms({"≤": gaps, "≥": -gaps, "=": np.abs(gaps)}[first.symbol], np.array(first.slack))
        return constants(
            first.symbol, means, np.full(len(means), first.bound), np.full(len(means), first.slack)
        )
    if first.batch:
        return np.asarray(
            np.array([c.batch.quotient for c in sample.outcomes if c.batch])[picks].mean(axis=1)
        )
    quotients = np.sort(np.array([outcome.constant for outcome in sample.outcomes])[picks], axis=1)
    exceeding = math.floor(sample.allowed * sample.draws) if sample.statistical else 0
    return quotients[:, max(picks.shape[1] - 1 - exceeding, 0)]

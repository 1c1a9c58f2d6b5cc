"""Tests whose error rates hold at every sample size."""

import math

import numpy as np
import scipy  # It loads scipy.special on first use.

from ...._base.checks import Floats

FALSE_REFUTATION = 1e-6  # The chance of refuting a true claim, over all its instances.
CONFIDENCE = 0.95
STAKES = np.concatenate([[0.99, 0.9, 0.7], 0.5 ** np.arange(1, 10)])


def level(test: int, looks: int) -> float:
    """The level of each look of a claim's test number 1, 2, …. They sum to less than FALSE_REFUTATION."""
    return FALSE_REFUTATION / (test * (test + 1) * looks)


def binomial_tail(failures: int, trials: int, rate: float) -> float:
    """The chance of this many failures or more."""
    return float(scipy.special.bdtrc(failures - 1, trials, rate)) if failures else 1.0


def upper_limit(failures: int, trials: int) -> float:
    """The Clopper–Pearson upper confidence limit on a rate."""
    return (
        float(scipy.special.betaincinv(failures + 1, trials - failures, CONFIDENCE))
        if failures < trials
        else 1.0
    )


def trials_to_confirm(rate: float) -> int:
    """The fewest trials, none of them failing, whose upper limit is below `rate`."""
    return math.floor(math.log(1 - CONFIDENCE) / math.log1p(-rate)) + 1 if rate < 1 else 1


def mean_tail(values: Floats, bound: float, low: float) -> float:
    """A p-value for "the mean is at most `bound`", for independent values of at least `low`.

    Betting a fixed share of one's wealth on each value is then no better than fair, so by Markov's
    inequality the wealth, averaged over the shares, reaches w with probability at most 1/w.
    """
    return tail_of(log_wealth(values, bound, low))


def log_wealth(values: Floats, bound: float, low: float) -> Floats:
    """For each of the stakes. That of more values is the sum."""
    if bound <= low:
        return np.full(len(STAKES), math.inf if values.max() > bound else 0.0)
    return np.asarray(
        np.log1p(np.outer(STAKES, np.maximum((values - bound) / (bound - low), -1))).sum(axis=1)
    )


def tail_of(wealth: Floats) -> float:
    return float(np.exp(-max(scipy.special.logsumexp(wealth) - np.log(len(STAKES)), 0)))

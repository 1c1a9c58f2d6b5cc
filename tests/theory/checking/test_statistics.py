import numpy as np
import pytest
from scipy.stats import binom, binomtest

from gammaregret.theory.checking.trials import statistics


@pytest.mark.parametrize(("failures", "trials"), [(0, 10), (1, 8), (8, 8), (100, 1000)])
def test_the_binomial_test_and_its_limit_are_exact(failures, trials):
    tail = binomtest(failures, trials, 0.05, alternative="greater").pvalue
    limit = binomtest(failures, trials, alternative="less").proportion_ci(0.95).high
    assert statistics.binomial_tail(failures, trials, 0.05) == pytest.approx(tail, rel=1e-9)
    assert statistics.upper_limit(failures, trials) == pytest.approx(limit, rel=1e-6)


def test_the_levels_of_all_tests_sum_to_less_than_one_in_a_million():
    assert sum(7 * statistics.level(test, looks=7) for test in range(1, 10_000)) < 1e-6


@pytest.mark.parametrize("mean", [0.02, 0.5, 0.9])
@pytest.mark.parametrize("level", [0.1, 1e-3, 1e-7])
def test_the_test_of_a_mean_keeps_its_level_on_coins(mean, level):
    n = 200
    rejected = [k for k in range(n + 1) if statistics.mean_tail(1.0 * (np.arange(n) < k), mean, 0) < level]
    assert 0 < binom.pmf(rejected, n, mean).sum() <= level

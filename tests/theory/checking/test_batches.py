import tracemalloc

import numpy as np
import pytest
from scipy.stats import norm

from gammaregret import Budget, all_of, at_least, at_most, check, claim, load_witness
from gammaregret.records import Record
from gammaregret.reports.tables import failure_rate
from gammaregret.theory.checking import replay


def checked(function, **budget):
    return check(claim(budget=Budget(**budget))(function), witnesses=None)


def tail(rate, size=100_000, p=1e-6):
    return lambda rng: at_most(rng.normal(size=size), norm.isf(rate)).with_probability(
        1 - p, independent=True
    )


def test_forty_times_a_millionth_is_refuted_and_replays(tmp_path):
    lemma = claim()(tail(40e-6))
    result = check(lemma, witnesses=tmp_path)
    assert result.verdict == replay(lemma, load_witness(result.witness.path)).verdict == "refuted"


def test_a_millionth_is_confirmed():
    result = checked(tail(1e-8))
    assert (result.verdict, result.too_few_trials) == ("survived", False)
    assert result.trials >= 10**7
    assert result.failure_limit < 1e-6
    assert result.tightness == pytest.approx(norm.isf(1e-6) / norm.isf(1e-8), abs=0.03)


@pytest.mark.parametrize("seed", range(3))
def test_a_rate_of_exactly_p_survives(seed):
    result = check(claim(budget=Budget(trials=200))(tail(0.05, 2000, 0.05)), seed, witnesses=None)
    assert (result.verdict, result.tightness) == ("survived", pytest.approx(1, abs=0.02))


def test_the_budget_counts_calls_and_the_table_says_what_they_cannot_see():
    result = checked(tail(1e-8, size=100), trials=100)
    assert 1000 <= result.trials <= 100 * 100
    assert failure_rate(Record(**result.to_json())) == "too few trials to see p = 1e-06"


@pytest.mark.parametrize(("p", "verdict"), [(0.15, "refuted"), (0.2, "survived")])
def test_a_trial_fails_if_any_of_its_entries_does(p, verdict):
    def columns(rng):
        return at_most(rng.random((1000, 2)), 0.9).with_probability(1 - p, independent=True)

    def parts(rng):
        one, other = rng.random((2, 1000))
        return all_of([at_most(one, 0.9), at_least(other, 0.1)]).with_probability(1 - p, independent=True)

    def masked(rng):
        values = np.ma.masked_array(rng.random((1000, 3)), np.broadcast_to([0, 1, 0], (1000, 3)))
        return at_most(values, 0.9).with_probability(1 - p, independent=True)

    assert [checked(each, trials=100).verdict for each in (columns, parts, masked)] == [verdict] * 3


@pytest.mark.parametrize(("bound", "verdict"), [(0.497, "refuted"), (0.5, "survived")])
@pytest.mark.parametrize("side", [1, -1])
def test_a_mean(bound, verdict, side):
    def mean(rng):
        compare = at_most if side > 0 else at_least
        return compare(side * rng.random(10_000), side * bound).in_expectation(
            sorted([0, side]), independent=True
        )

    assert checked(mean, trials=200).verdict == verdict


@pytest.mark.parametrize(
    ("comparison", "cause"),
    [
        (lambda x: at_most(x[0], 1), "first axis holds the trials"),
        (lambda x: all_of(at_most(x, 1), at_most(x[1:], 1)), "the same one"),
        (lambda x: all_of(at_most(x, bound) for bound in (1, 2)), "give all_of a list"),
    ],
)
def test_a_slip_is_named(comparison, cause):
    assert (
        cause in checked(lambda rng: comparison(rng.random(9)).with_probability(0.9, independent=True)).error
    )


def test_a_list_of_comparisons_does_not_keep_its_arrays():
    tracemalloc.start()
    kept = [at_most(np.zeros(500_000), 1) for _ in range(40)]
    size, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert size < 200e6 < 32 * sum(each.entries for each in kept)

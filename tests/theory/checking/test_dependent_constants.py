"""Constants that depend on the instance, that are added, and that stand in a probability."""

import json
import math
from dataclasses import replace

import pytest
from hypothesis import assume
from hypothesis import strategies as st

from gammaregret import Budget, all_of, at_least, at_most, check, claim, equal, holds, load_witness
from gammaregret.theory.checking import replay
from gammaregret.theory.strategies import arrays, magnitudes, policies, reals, tabular_mdps
from tests.faults.dependent_constants import PAIRS

N = {"n": (2, 4096)}
DELAYS = {"k": magnitudes(1, 1e7)}


def checked(function, growing=N, effort="quick", **options):
    return check(claim("it", growing=growing, **options)(function), effort=effort, witnesses=None)


@pytest.mark.parametrize("name", PAIRS)
@pytest.mark.deep
def test_the_wrong_one_of_a_pair_is_doubted_and_the_true_one_is_not(name):
    verdicts = [check(PAIRS[name](wrong), witnesses=None).verdict for wrong in (False, True)]
    assert verdicts == ["survived", "doubted"]


@pytest.mark.slow
def test_ucb_has_logarithmic_regret_for_each_gap_and_epsilon_greedy_has_not():
    claims = [replace(PAIRS["bandit_regret"](wrong), growing={"steps": (16, 20_000)}) for wrong in (0, 1)]
    assert [check(each, effort="quick", witnesses=None).verdict for each in claims] == ["survived", "doubted"]


def test_a_constant_that_depends_on_a_parameter_is_not_doubted_for_it():
    def lemma(*names):
        return lambda n, k: at_most(n * k / (n + k), 1).up_to_constant(depends_on=names)

    assert checked(lemma(), over=DELAYS).verdict == "doubted"
    result = checked(lemma("k"), over=DELAYS)
    assert (result.verdict, result.depends_on) == ("survived", ("k",))
    assert "It may depend on k, but not on n. 6 values of k were held fixed in turn." in result.note
    assert "taken for a late start" in result.note
    assert result.constant > 1000
    json.dumps(result.to_json(), allow_nan=False)


@pytest.mark.parametrize(
    "value",
    [
        lambda n, k: min(n, k),
        lambda n, k: max(n - k, 0) / n,
        lambda n, k: 5 + math.log(min(n, k)),
        lambda n, k: min(n, k) / math.log(n),
        lambda n, k: k * (1 - math.exp(-n / k)),
    ],
)
def test_a_value_that_starts_late_is_no_doubt(value):
    result = checked(lambda n, k: at_most(value(n, k), 1).up_to_constant(depends_on="k"), over=DELAYS)
    assert result.verdict == "survived"


@pytest.mark.parametrize(
    "value",
    [
        lambda n, k: min(n, k) * math.log(n),
        lambda n, k: min(n, k) + math.log(n),
        lambda n, k: math.sqrt(n) if k > 1e6 else 1,
    ],
)
def test_growth_at_a_fixed_value_is_doubted_and_the_value_is_named(value):
    result = checked(lambda n, k: at_most(value(n, k), 1).up_to_constant(depends_on="k"), over=DELAYS)
    assert result.verdict == "doubted"
    assert f"This is with k = {result.witness.arguments['k']}." in result.note


def test_the_other_parameters_are_still_chosen_anew_on_each_rung():
    def lemma(n, k, j):
        return at_most(n * j / (n + j) / k, 1).up_to_constant(depends_on=["k"])

    assert checked(lemma, over={"k": reals(1, 2), "j": DELAYS["k"]}).verdict == "doubted"


def test_a_growing_parameter_may_be_held_and_has_no_ladder_then():
    def lemma(n, d, x):
        return at_most(d * d + x.sum() / n, 1).up_to_constant(depends_on=["d", "x"])

    result = checked(lemma, N | {"d": (1, 16)}, over={"x": lambda d: arrays(d)})
    assert (result.verdict, list(result.ratios)) == ("survived", ["n"])


def test_hypotheses_regimes_and_one_strategy_of_dicts_go_with_it():
    def lemma(n, k):
        assume(n >= k)
        return at_most(k + 1 / n, 1).up_to_constant(depends_on=["k"])

    over, regimes = st.fixed_dictionaries({"k": st.integers(1, 5000)}), {"teens": lambda k: 10 < k < 100}
    assert checked(lemma, effort="standard", over=over, regimes=regimes).verdict == "survived"


def test_its_witness_replays_from_its_arguments(tmp_path):
    lemma = claim(growing=N, over={"k": reals(1, 2)}, budget=Budget(50))(
        lambda n, k: at_most(n * k, 1).up_to_constant(depends_on=["k"])
    )
    witness = load_witness(check(lemma, witnesses=tmp_path).witness.path)
    assert replay(lemma, witness).witness.summary == witness.summary


@pytest.mark.parametrize(
    ("names", "over", "cause"),
    [
        (["gapp"], {"gap": reals()}, "did you mean 'gap'"),
        (["n"], {}, "depends on all that grows"),
        ([1], {}, "names of parameters"),
        (["x"], {"x": lambda n: arrays(n)}, "its strategy takes 'n'"),
        (["policy"], {"mdp": tabular_mdps(), "policy": policies}, "name that too"),
    ],
)
def test_what_cannot_be_held_is_named(names, over, cause):
    assert cause in checked(lambda n, **_: at_most(1, 1).up_to_constant(depends_on=names), over=over).error


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda n: at_most(n, n).up_to_constant().plus_constant(), "hides one constant"),
        (lambda n: all_of(at_most(n, n).up_to_constant(), at_most(1, 2).plus_constant()), "hide the same"),
        (lambda n: at_most(n, n).plus_constant() if n > 9 else at_most(n, n).up_to_constant(), "another one"),
        (lambda n: holds(n > 0).up_to_constant(), "only in the probability"),
    ],
)
def test_a_slip_is_named(function, cause):
    assert cause in checked(function).error


def test_an_added_constant_is_stricter_than_a_factor():
    result = checked(lambda n: at_most(math.log(n) + 7 - 1 / n, math.log(n)).plus_constant())
    assert (result.verdict, result.constant_added) == ("survived", True)
    assert result.constant == pytest.approx(7 - 1 / 4096)
    assert "is added to the bound" in result.note
    assert checked(lambda n: at_most(1.1 * math.log(n), math.log(n)).plus_constant()).verdict == "doubted"
    assert checked(lambda n: at_least(math.log(n), 1.1 * math.log(n)).plus_constant()).verdict == "doubted"
    assert checked(lambda n: equal(n - math.sqrt(n), n).plus_constant()).verdict == "doubted"
    assert checked(lambda n: at_most(n - math.sqrt(n), n).plus_constant()).constant == 0


def test_every_part_counts_for_an_added_constant():
    def lemma(n):
        return all_of(at_most(*sides) for sides in [(5, 0.01), (n + n**0.5, n)]).plus_constant()

    assert checked(lemma).verdict == "doubted"


def test_neither_rounding_nor_noise_needs_an_added_constant():
    assert checked(lambda n: at_most((n**4 + 0.1) * 3 / 3, n**4 + 0.1).plus_constant()).constant == 0
    fair = checked(lambda n, rng: at_most(rng.binomial(n, 0.5), n / 2).in_expectation().plus_constant())
    assert fair.verdict == "survived"


@pytest.mark.parametrize(
    ("power", "top", "verdict"), [(1, 256, "survived"), (0.5, 256, "doubted"), (1, 10**9, "vacuous")]
)
def test_a_probability_that_is_of_the_order_of_delta(power, top, verdict):
    def lemma(n, rng):
        event = holds(rng.random(500) > 2 / n**power)
        return event.with_probability(1 - 1 / n, independent=True).up_to_constant()

    result = checked(lemma, {"n": (4, top)}, budget=Budget(trials=5000))
    assert result.verdict == verdict
    assert verdict != "survived" or result.constant == pytest.approx(2, rel=0.2)


def test_one_trial_a_call_will_do_and_the_order_of_the_two_is_free():
    def lemma(n, rng):
        return holds(rng.random(2) > 0.5).up_to_constant().with_probability(1 - 1 / n)

    assert checked(lemma, {"n": (2, 64)}, budget=Budget(trials=10_000)).verdict == "doubted"


def test_a_quantile_that_the_trials_cannot_see_is_said_to_be_so():
    def lemma(bound):
        return lambda n, rng: (
            at_most(rng.exponential(), bound(n)).with_probability(1 - 1 / n).up_to_constant()
        )

    true = checked(lemma(math.log), {"n": (4, 10**9)})
    assert (true.verdict, true.too_few_trials, "too few to see p" in true.note) == ("survived", True, True)


def test_a_ratio_that_grows_as_far_as_the_trials_can_see_does_not_survive():
    def lemma(n, rng):
        value = rng.exponential(size=2000)
        return at_most(value, 1).with_probability(1 - 1 / n, independent=True).up_to_constant()

    result = checked(lemma, {"n": (2, 10**5)}, budget=Budget(trials=5000))
    assert (result.verdict, "too few to see p" in result.note) == ("inconclusive", True)

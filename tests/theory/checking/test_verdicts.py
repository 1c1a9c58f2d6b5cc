"""The checker can fail, and does not fail what is true."""

import itertools
import math
import random
import subprocess
import sys
import time

import numpy as np
import pytest
from hypothesis import assume
from hypothesis import strategies as st

from gammaregret import Budget, at_least, at_most, check, claim, equal
from gammaregret.mdps import solve
from gammaregret.theory.strategies import tabular_mdps

UNIT = st.floats(0, 1)


def checked(function, effort="quick", **over):
    return check(claim(over=over)(function), effort=effort)


def test_a_false_claim_is_refuted_and_shrunk():
    result = checked(lambda mdp: at_most(solve(mdp).values, 1), mdp=tabular_mdps())
    mdp = result.witness.arguments["mdp"]
    assert result.verdict == "refuted"
    assert (mdp.n_states, mdp.n_actions, mdp.rewards[0, 0], mdp.gamma) == (1, 1, 1, 0.5)


@pytest.mark.parametrize("seed", range(5))
def test_shrinking_drops_states_and_actions(seed):
    """The list comes first, since its least length is a forced choice."""
    over = {"items": st.lists(UNIT, min_size=2), "mdp": tabular_mdps(6, 4)}
    leaves = claim(over=over)(lambda items, mdp: at_most(mdp.transitions[0, 0, 1:].sum(), 0.5))
    arguments = check(leaves, seed, witnesses=None).witness.arguments
    assert (arguments["items"], arguments["mdp"].rewards.shape) == ([0, 0], (2, 1))


def test_an_empty_claim_is_vacuous_and_fails_the_run():
    result = checked(lambda x: at_most(x, 2, trivial=1), x=UNIT)
    assert (result.verdict, result.informative, result.tightness) == ("vacuous", 0, None)
    with pytest.raises(AssertionError, match="vacuous"):
        result.require()


def test_nan_on_some_instances_is_inconclusive():
    result = checked(lambda x: at_most(math.nan if x >= 7 else 0, 1), x=st.integers(0, 9))
    assert (result.verdict, result.witness.arguments) == ("inconclusive", {"x": 7})


def test_a_claim_that_is_attained_exactly_is_not_refuted_by_rounding():
    def bellman(mdp):
        values = solve(mdp).values
        return at_most(mdp.backup(values).max(axis=1), values)

    result = checked(bellman, mdp=tabular_mdps())
    assert (result.verdict, result.tightness) == ("survived", 1)


def test_hypotheses_that_nothing_meets_are_inconclusive():
    assert checked(lambda x: assume(x > 2) and at_most(x, 1), x=UNIT).verdict == "inconclusive"
    assert checked(lambda x: at_most(x, 1), x=st.nothing()).verdict == "inconclusive"


def test_hypotheses_keep_a_claim_true():
    assert checked(lambda x: assume(x < 0.5) and at_most(x, 0.5), x=UNIT).verdict == "survived"


@pytest.mark.parametrize("seed", range(4))
def test_a_failure_rate_of_exactly_p_is_not_refuted(seed):
    @claim(over={"x": UNIT}, budget=Budget(instances=200, trials=6000))
    def on_the_edge(x, rng):
        return at_most(rng.random(), 0.95).with_probability(0.95)

    result = check(on_the_edge, seed)
    assert result.verdict == "survived"
    assert result.trials > 3000
    assert 0.04 < result.failure_limit < 0.08


def test_the_tightest_instance_need_not_be_the_one_that_fails_most():
    def two_kinds(coin, x, rng):
        value = 2 * (rng.random() < 0.3) if coin else 0.8 + rng.random() / 1000
        return at_most(value, 1).with_probability(0.5)

    result = checked(two_kinds, coin=st.booleans(), x=UNIT)
    assert result.tightness == pytest.approx(0.8, abs=0.01)


def test_a_failure_rate_of_twice_p_in_one_corner_is_refuted():
    def too_often(x, rng):
        return at_most(rng.random(), 0.95 - 0.05 * x**4).with_probability(0.95)

    result = checked(too_often, "standard", x=UNIT)
    assert (result.verdict, result.witness.arguments) == ("refuted", {"x": 1})


@pytest.mark.parametrize(
    ("compare", "bound", "verdict"),
    [
        (at_most, 0.5, "survived"),
        (at_most, 0.4, "refuted"),
        (at_least, 0.5, "survived"),
        (at_least, 0.6, "refuted"),
        (equal, 0.5, "survived"),
        (equal, 0.4, "refuted"),
        (equal, 0.6, "refuted"),
    ],
)
def test_a_mean(compare, bound, verdict):
    assert checked(lambda rng: compare(rng.random(), bound).in_expectation(between=(0, 1))).verdict == verdict


def test_a_claim_that_must_always_hold_falls_to_one_rare_trial():
    witness = checked(lambda rng: at_most(rng.random(), 0.995)).witness
    assert witness.trials == 1
    assert np.random.default_rng(witness.seed).random() > 0.995


def test_a_trial_that_leaves_rng_untouched_runs_once():
    result = checked(lambda x, rng: at_most(x, 1).with_probability(0.5), x=UNIT)
    assert (result.verdict, result.trials) == ("survived", 0)
    assert checked(lambda x, rng: at_most(x, 0.9).with_probability(0.5), x=UNIT).verdict == "refuted"


def test_a_violation_that_does_not_replay_is_inconclusive():
    calls = itertools.count()
    result = checked(lambda x: at_most(next(calls) == 100, 0.5), x=UNIT)
    assert result.verdict == "inconclusive"
    assert "two answers" in result.error


def test_an_exception_is_reported_with_its_shrunk_instance():
    result = checked(lambda x: at_most(1 / (x // 50 - 1), 9), x=st.integers(0, 99))
    assert (result.verdict, result.witness.arguments) == ("inconclusive", {"x": 50})
    assert "ZeroDivisionError" in result.error
    assert "test_verdicts.py, line" in result.error


def test_an_error_is_never_as_expected():
    assert not check(claim(expected="inconclusive")(lambda: 1 / 0)).as_expected


@pytest.mark.parametrize(
    ("function", "over", "advice"),
    [
        (lambda x: None, {"x": UNIT}, "return at_most"),
        (lambda x: x < 2, {"x": UNIT}, "return at_most"),
        (lambda x, y: at_most(x, 1), {"x": UNIT}, "'y' has no strategy"),
        (lambda x: at_most(x, 1), {"x": UNIT, "y": UNIT}, "no parameter"),
        (lambda x: at_most(x, 1), {"x": [0, 1]}, "st.sampled_from"),
        (lambda x, y: at_most(x, 1), {"x": lambda y: UNIT, "y": UNIT}, "earlier key"),
        (lambda rng: at_most(0, 1), {"rng": st.randoms()}, "checker supplies"),
        (lambda x: at_most(np.random.default_rng().random(), 1), {"x": UNIT}, "parameter `rng`"),
        (lambda: at_most(random.random() < 1e-9, 0.5), {}, "parameter `rng`"),
        (lambda x: at_most(x, 1).with_probability(0.9), {"x": UNIT}, "parameter `rng`"),
        (lambda rng: at_most(0, rng.random()).in_expectation(between=(0, 1)), {}, "same bound"),
    ],
)
def test_a_misused_claim_says_what_to_do(function, over, advice):
    result = checked(function, **over)
    assert result.verdict == "inconclusive"
    assert advice in result.error


def test_a_strategy_may_depend_on_earlier_parameters():
    result = checked(lambda x, y: at_most(y, x), x=UNIT, y=lambda x: st.floats(0, x))
    assert (result.verdict, result.tightness) == ("survived", 1)


def test_examples_are_always_tried_and_counted_apart():
    needle = claim(over={"x": UNIT}, examples=[{"x": 0.123456789}])(lambda x: at_most(x == 0.123456789, 0.5))
    assert check(needle, effort="quick").verdict == "refuted"
    assert check(needle, effort="quick", stored=False).verdict == "survived"
    result = check(claim(over={"x": st.integers(0, 2)}, examples=[{"x": 7}])(lambda x: at_most(x, 9)))
    assert (result.informative_stored, result.informative_generated) == (1, 3)


def test_a_claim_that_changes_its_arguments_keeps_its_witness():
    def careless(values):
        values.append(1)
        return at_most(len(values), 2)

    assert checked(careless, values=st.lists(st.integers())).witness.arguments == {"values": [0, 0]}


def test_a_slow_first_call_changes_nothing():
    pauses = iter([0.5])

    def slow(x):
        time.sleep(next(pauses, 0))
        return at_most(x, 1)

    assert checked(slow, x=UNIT).to_json() == checked(slow, x=UNIT).to_json()


def test_a_result_has_no_truth_value():
    with pytest.raises(TypeError, match=r"\.require\(\)"):
        assert checked(lambda: at_most(2, 1))


def test_a_seed_gives_the_same_instances_whatever_is_imported(tmp_path):
    (tmp_path / "constants.py").write_text(f"NUMBERS = {[k / 977 for k in range(300)]}")
    program = """
from hypothesis import strategies as st
from gammaregret import at_most, check, claim
seen = []
sums = claim(over={"xs": st.lists(st.floats(0, 1))})(lambda xs: seen.append(xs) or at_most(sum(xs), 9))
print(check(sums, seed=3, witnesses=None).verdict, seen)
"""
    plain, with_more = (
        subprocess.check_output([sys.executable, "-c", prefix + program])
        for prefix in ("", "import constants")
    )
    assert plain.startswith(b"refuted")
    assert plain == with_more


def test_a_strategy_that_fails_while_shrinking_loses_no_refutation():
    result = checked(lambda x: at_most(x, 0), x=st.integers(0, 10**9).map(lambda n: n if n > 2 else 1 / 0))
    assert (result.verdict, result.witness.arguments) == ("refuted", {"x": 3})

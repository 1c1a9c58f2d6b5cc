"""Strict comparisons, truth values, sets and chains, from the statement to the verdict."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume
from hypothesis import strategies as st

from gammaregret import Budget, InputError, all_of, at_least, at_most, chain, check, claim, equal, holds
from gammaregret.algorithms import Uniform, rollout
from gammaregret.mdps import solve
from gammaregret.theory.quantities import policy_values
from gammaregret.theory.strategies import arrays, policies, reals, tabular_mdps

MDPS = tabular_mdps(min_states=3, gammas=reals(0.3, 0.9))


def checked(function, instances=60, **over):
    return check(claim("it", over=over, budget=Budget(instances, 1000))(function), witnesses=None)


@pytest.mark.parametrize(
    ("comparison", "broken", "words"),
    [
        (at_most(1, 2, strict=True), False, "1 < 2"),
        (at_most(2, 2, strict=True), True, "2 ≥ 2"),
        (at_least(Fraction(1, 3), Fraction(1, 3), strict=True), True, "1/3 ≤ 1/3"),
        (at_least(1e-20, 0, strict=True), False, "1e-20 > 0"),
        (at_most([0.5, 0.1], 0.1 + 0.4, strict=True), True, "entry [0]: 0.5 ≥ 0.5"),
        (at_most(1.0, 1.0, strict=True, tolerance=0.1), False, "1 < 1"),
        (holds(True), False, "it holds"),
        (holds(np.arange(3) < 2, label="small"), True, "small, entry [2]: it does not hold"),
        (holds(np.ma.array([True, False], mask=[False, True])), False, "entry [0]: it holds"),
        (equal({1, 2}, frozenset({2, 1})), False, "it holds"),
        (equal({0.1 + 0.2}, {0.3}), False, "it holds"),
        (equal({10**20}, {10**20 + 1}), True, None),
        (
            equal({(0, 1), 2}, {2: "a", 3: "b"}.keys()),
            True,
            "it does not hold (only the first set has (0, 1); only the second set has 3)",
        ),
        (chain(1, "<", 2, "=", 2.0, "<=", 4), False, None),
        (chain(1, "≤", 3, "≤", 2, "≤", 0.01), True, "link 2 (≤): 3 > 2"),
        (chain(2, ">", 2, label="step"), True, "step, link 1 (>): 2 ≤ 2"),
    ],
)
def test_a_statement_says_how_it_stands(comparison, broken, words):
    assert comparison.broken is broken
    assert words in (None, str(comparison))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: holds(0.5), "True or False"),
        (lambda: holds(None), "True or False"),
        (lambda: holds(x > 0 for x in [1]), "not generator"),
        (lambda: holds(at_most(1, 2)), "needs no holds"),
        (lambda: equal({1}, [1]), "only with another set"),
        (lambda: equal({1}, {1}, tolerance=1), "no option"),
        (lambda: at_most({1}, {1, 2}), r"holds\(a <= b\)"),
        (lambda: chain(1, 2, 3), "one of ≤"),
        (lambda: chain(1, "≤"), "between each two"),
        (lambda: chain(1), "between each two"),
        (lambda: chain(1, "≠", 2), "one of ≤"),
    ],
)
def test_misuse_names_its_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_a_strict_bound_at_the_trivial_value_is_informative():
    assert at_most(0.5, 1, trivial=1, strict=True).informative
    assert not at_most(0.5, math.inf, strict=True).informative


def test_an_exact_tie_refutes_a_strict_comparison():
    whole = checked(lambda n: at_most(n * n, 2**n, strict=True), n=st.integers(4, 60))
    assert (whole.verdict, whole.witness.arguments) == ("refuted", {"n": 4})
    tangent = checked(lambda x: at_most(math.log(x), x - 1, strict=True), x=reals(1, 2))
    assert (tangent.verdict, tangent.witness.arguments) == ("refuted", {"x": 1})
    assert "the sides are equal" in tangent.witness.confirmed


def test_a_tie_that_rounding_hides_refutes_too():
    def lemma(x):
        return at_most(0.3, x + 0.2, strict=True)

    assert not lemma(0.1).broken
    assert checked(lemma, x=st.just(0.1)).verdict == "refuted"


@pytest.mark.parametrize(
    ("function", "x"),
    [
        (lambda x: at_most(math.log1p(x), x, strict=True), st.floats(0, 1, exclude_min=True)),
        (lambda x: at_most(math.sin(x), x, strict=True), st.floats(0, 1, exclude_min=True)),
        (lambda x: at_most(math.tanh(x), 1, strict=True), reals(0, 1000)),
        (lambda x: at_least(math.exp(-x), 0, strict=True), reals(0, 1000)),
        (lambda x: holds(1 - math.exp(-x) < 1), reals(0, 100)),
        (lambda x: holds(x / 3 * 3 == x + 0.1 - 0.1), reals()),
        (lambda x: equal({round(x * 10) > 3}, {math.floor(x * 10) > 3}), st.sampled_from([0.1, 0.7])),
    ],
)
def test_what_rounding_alone_breaks_survives(function, x):
    assert checked(function, 30, x=x).verdict == "survived"


def test_a_tie_of_floats_that_nothing_explains_neither_refutes_nor_survives():
    def lemma(mdp):
        return at_most(mdp.rewards.min(), mdp.rewards.max(), strict=True)

    result = checked(lemma, mdp=tabular_mdps())
    assert (result.verdict, "strict comparison ties" in result.note) == ("inconclusive", True)


def test_a_tie_of_counts_refutes_a_claim_about_a_run():
    def lemma(mdp, rng):
        actions = rollout(Uniform(), mdp, 3, rng, record=True).actions
        return at_most(np.count_nonzero(actions == 0), 3, strict=True)

    assert checked(lemma, mdp=tabular_mdps(1, 2, min_actions=2)).verdict == "refuted"


def test_a_condition_on_an_mdp_accuses_only_where_it_misses_by_more_than_rounding():
    def bellman(mdp):
        values = solve(mdp).values
        return holds((mdp.backup(values).max(axis=1) == values).all())

    def every_policy_is_optimal(mdp, policy):
        return holds((policy_values(mdp, policy) >= solve(mdp).values).all())

    result = checked(bellman, 30, mdp=MDPS)
    assert result.verdict == "survived"
    assert result.set_aside > 0
    assert checked(every_policy_is_optimal, mdp=MDPS, policy=policies).verdict == "refuted"


def test_a_claim_whose_case_never_comes_up_is_told_so():
    result = checked(lambda x: (holds(each > 0) for each in x if each > 1), x=arrays(2))
    assert (result.verdict, "anything to compare" in result.note) == ("vacuous", True)


def test_sets_that_differ_refute():
    def lemma(x):
        return equal({int(x.argmax())}, set(np.flatnonzero(x == x.max()).tolist()))

    result = checked(lemma, x=arrays(2))
    assert (result.verdict, result.witness.summary) == (
        "refuted",
        "it does not hold (only the second set has 1)",
    )


def test_a_condition_may_hold_with_a_probability():
    def lemma(p):
        return lambda rng: holds(rng.random(500) > 0.1).with_probability(1 - p, independent=True)

    assert [checked(lemma(p)).verdict for p in (0.11, 0.05)] == ["survived", "refuted"]


def test_each_link_of_a_chain_has_its_own_tightness():
    def lemma(x):
        return chain(x / 4, "≤", x / 2, "=", 0.5 * x, "<", 5 * x + 1e-6)

    result = checked(lemma, x=reals(1, 2))
    assert result.links == {"link 1 (≤)": 0.5, "link 2 (=)": None, "link 3 (<)": pytest.approx(0.1)}
    assert "link 3 (<): tightness 0.1" in str(result)


@pytest.mark.parametrize("size", [None, 200])
def test_the_links_of_a_probable_chain_are_taken_at_the_quantile(size):
    def lemma(rng):
        x = rng.random(size)
        return chain(x / 4, "≤", 0.5 + 0 * x, "≤", 2 + 0 * x).with_probability(0.5, independent=bool(size))

    assert list(checked(lemma).links.values()) == pytest.approx([0.25, 0.25], abs=0.05)


def test_a_refutation_names_the_first_link_that_breaks():
    result = checked(lambda x: chain(0, "≤", x + 1.1, "≤", x + 1, "≤", x / 100), x=reals())
    assert result.witness.summary.startswith("link 2 (≤)")


def test_a_claim_may_yield_its_one_probability():
    def one(p):
        def lemma(rng):
            assume(True)
            yield at_most(rng.random(), 0.8).with_probability(1 - p)

        return lemma

    def two(rng):
        yield at_most(rng.random(), 0.8).with_probability(0.5)
        yield at_most(0, 1)

    assert [checked(one(p)).verdict for p in (0.3, 0.05)] == ["survived", "refuted"]
    assert checked(lambda rng: [at_most(rng.random(), 0.6).in_expectation((0, 1))]).verdict == "survived"
    assert "one probability or one mean" in checked(two).error


def test_a_condition_or_a_chain_that_is_not_returned_is_named():
    def lemma(x):
        holds(x > 1)
        return all_of()

    assert "holds(…) on line" in checked(lemma, x=reals()).error

"""What a claim is about: real numbers, unless it says otherwise. The textbook facts are in tests/faults."""

import importlib
import math
import sys
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import sympy
from hypothesis import assume
from hypothesis import strategies as st

from gammaregret import Bound, at_least, at_most, check, claim, equal
from gammaregret.mdps import TabularMDP
from gammaregret.theory.ledger import LEDGER
from gammaregret.theory.strategies import tabular_mdps

REALS = st.floats(allow_nan=False, allow_infinity=False)
SHARE = 0.9


def deviations(xs):
    return equal(sum(x - np.mean(xs) for x in xs), 0)


def test_an_example_that_breaks_a_claim_by_rounding_is_set_aside():
    example = {"xs": [1.0, 33554431.005453434]}
    assert deviations(**example).broken
    result = check(claim(over={"xs": st.lists(st.floats(0, 1), min_size=1)}, examples=[example])(deviations))
    assert (result.verdict, result.set_aside) == ("survived", 1)
    assert "could not decide 1 instance." in result.note


@pytest.mark.parametrize(("arithmetic", "verdict"), [("real", "survived"), ("float", "refuted")])
def test_a_lemma_about_floating_point_counts_rounding(arithmetic, verdict):
    @claim(over=dict.fromkeys("abc", st.floats(0, 1)), arithmetic=arithmetic)
    def associative(a, b, c):
        return equal((a + b) + c, a + (b + c))

    assert check(associative, effort="quick").verdict == verdict


def test_a_true_lemma_about_floating_point_survives():
    @claim(over={"a": st.floats(1, 2), "b": st.floats(1, 2)}, arithmetic="float")
    def sterbenz(a, b):
        return equal(Fraction(a - b), Fraction(a) - Fraction(b))

    check(sterbenz, effort="quick").require()


def test_an_unknown_arithmetic_is_refused():
    with pytest.raises(ValueError, match="arithmetic"):
        claim(arithmetic="exact")(deviations)


def test_infinity_and_nan_are_no_real_numbers():
    result = check(claim(over={"x": st.floats()})(lambda x: equal(x - x, 0)), effort="quick")
    assert (result.verdict, result.set_aside > 0) == ("survived", True)


def test_a_claim_that_floating_point_can_hardly_ever_decide_is_no_success():
    result = check(claim(over={"x": st.floats(800, 900)})(lambda x: at_least(math.exp(x), 1)), effort="quick")
    assert result.verdict == "inconclusive"
    assert "Floating point could not decide" in result.note


@pytest.mark.parametrize(
    ("comparison", "text"),
    [
        (at_most(2**53 + 1, 2**53), "9007199254740993 > 9007199254740992"),
        (at_most(np.array([2**62 + 1]), np.array([2**62])), "4611686018427387905 > 4611686018427387904"),
        (at_least(np.uint64(2**64 - 2), 2**64 - 1), "18446744073709551614 < 18446744073709551615"),
        (equal(Fraction(1, 10**12), 0), "1/1000000000000 ≠ 0"),
        (at_most(10**400 + 1, 10**400), "by 1"),
        (at_most(Fraction(1, 10**400), 0), "by 1e-400"),
    ],
)
def test_integers_and_fractions_are_compared_exactly(comparison, text):
    assert comparison.broken
    assert text in str(comparison)


def test_equal_integers_beyond_every_double_hold():
    assert not any(compare(10**400, 10**400).broken for compare in (at_most, at_least, equal))


def test_a_tiny_bound_is_not_swallowed_in_silence():
    def tail(**options):
        return claim(over={"n": st.integers(40, 60)})(lambda n: at_most(0.5**n, 1e-20, **options))

    silent = check(tail())
    assert (silent.verdict, "`scale=bound`" in silent.note) == ("inconclusive", True)
    assert check(tail(scale=1e-20)).verdict == "refuted"
    with pytest.warns(UserWarning, match="tolerance hides a miss"):
        at_most(1e-12, 1e-20).require()


def test_a_tiny_bound_that_holds_survives():
    check(claim(over={"n": st.integers(70, 90)})(lambda n: at_most(0.5**n, 1e-20))).require()


def test_a_row_against_a_column_does_not_accuse():
    result = check(
        claim(over={"n": st.integers(1, 5)})(lambda n: at_most(np.arange(n), np.arange(n)[:, None]))
    )
    assert result.verdict == "inconclusive"
    assert "shapes [2] and [2, 1] compare each entry with every other" in result.error


def test_a_vector_against_a_square_is_flagged():
    q = np.array([[1, 1], [5, 5]])
    assert "matched along the last axis" in str(at_most(q, q.max(axis=1)))
    at_most(q, q.max(axis=1, keepdims=True)).require()


def test_a_mask_is_honoured():
    values = np.ma.masked_array([9.0, np.nan, 1.0, 3.0], [True, True, False, False])
    at_most(values, 3).require()
    assert str(at_most(values, 2)) == "entry [3]: 3 > 2"
    assert not at_most(values[:2], 0).informative


def test_trials_that_assume_drops_do_not_count_and_are_named():
    @claim(over={"n": st.integers(0, 99)})
    def holds_whenever_it_is_kept(n, rng):
        assume(rng.random() < 0.2)
        return at_most(0, 1).with_probability(0.5)

    result = check(holds_whenever_it_is_kept, effort="quick")
    assert result.verdict == "survived"
    assert "so the rate is that among the others" in result.note


def test_a_claim_that_yields_and_returns_loses_neither():
    @claim(over={"n": st.integers(0, 9)})
    def both(n):
        yield at_most(n, 9)
        return at_most(n, 5)

    assert check(both).witness.arguments == {"n": 6}


def test_one_rounding_that_survives_small_moves_is_no_hidden_miss():
    """The first entry is −6.8·10⁻¹⁹ against 0, whether all is rounded up or down."""
    arguments = {"mdp": TabularMDP([[[1.0], [1.0]]], [[0.0, 0.014907]], 0.000975), "script": [1], "steps": 1}
    identity = LEDGER["liu/regret-gaps"]
    assert identity(**arguments, rng=np.random.default_rng(0)).within_tolerance.gross
    over = {name: st.just(value) for name, value in arguments.items()}
    check(replace(identity, over=over, regimes={}), effort="quick").require()


def test_a_tiny_bound_is_not_swallowed_where_precise_numbers_cannot_go():
    @claim(over={"mdp": tabular_mdps(gammas=st.floats(0.5, 0.6))})
    def tail(mdp):
        return at_most(np.linalg.matrix_power(mdp.gamma * mdp.transitions[:, 0], 50).sum(), 1e-20)

    assert "`scale=bound`" in check(tail, effort="quick").note


def test_math_in_a_helper_module_is_seen_through(monkeypatch):
    Path("slopes.py").write_text("from math import exp\ndef slope(x): return (exp(x) - 1) / x\n")
    Path("uses_slopes.py").write_text(
        "import slopes\nfrom gammaregret import at_least\ndef lemma(x): return at_least(slopes.slope(x), 1)\n"
    )
    monkeypatch.syspath_prepend(Path.cwd())
    lemma = importlib.import_module("uses_slopes").lemma
    check(claim(over={"x": st.floats(1e-30, 1)})(lemma), effort="quick").require()
    assert sys.modules["slopes"].exp is sys.modules["math"].exp is math.exp


@pytest.mark.parametrize(("noise", "note"), [(2e6, "Rounding does not explain"), (2e8, "could not decide")])
def test_a_miss_that_wobbles_is_neither_confirmed_nor_passed(noise, note):
    def wobbly(x):
        x = np.float64(x)  # Wide numbers end here.
        return at_most(1e-8 + noise * (x + 1 - 1 - x), 0)

    result = check(claim(over={"x": st.just(0.1)})(wobbly), effort="quick")
    assert (result.verdict, note in result.note) == ("inconclusive", True)


def test_least_squares_on_an_ill_conditioned_matrix_does_not_accuse():
    """LAPACK leaves a residual of 7·10⁻⁹ here, in every rounding mode."""

    @claim(examples=[{"x": np.array([195.0, 1, 112, 112, 112, 112])}], over={"x": st.just(np.arange(6.0))})
    def a_constant_is_a_polynomial(x):
        powers, y = np.vander(x, 5), np.ones(6)
        return at_most(np.linalg.norm(powers @ np.linalg.lstsq(powers, y, rcond=None)[0] - y), 0)

    check(a_constant_is_a_polynomial).require()


def test_a_tiny_entry_of_an_identity_of_arrays_gets_no_warning(recwarn):
    equal([1.0, 0.0], [1.0, 1e-19]).require()
    assert not recwarn
    with pytest.warns(UserWarning, match="tolerance hides a miss"):
        at_least([1.0, 0.0], [1.0, 1e-19]).require()


def test_a_claim_that_calls_a_bound_is_confirmed_in_wide_numbers():
    n = sympy.Symbol("n")
    radius = Bound(sympy.Max(sympy.sqrt(sympy.log(20) / (2 * n)), 1 / n))
    for wrap in (float, np.asarray):
        result = check(
            claim(over={"n": st.integers(1, 99)})(lambda n, wrap=wrap: at_most(0.2, wrap(radius(n=n))))
        )
        assert (result.witness.arguments, "660 digits" in result.witness.confirmed) == ({"n": 38}, True)


def test_the_claims_code_is_as_before_after_a_check():
    def lemma(x):
        return at_most(np.sqrt(x * 0.1) * SHARE, math.sqrt(float(x)) / 10)

    before = lemma.__code__, dict(globals())
    assert check(claim(over={"x": st.floats(0, 1)})(lemma)).verdict == "refuted"
    assert lemma.__code__ is before[0]
    assert globals().keys() == before[1].keys()
    assert all(globals()[name] is value for name, value in before[1].items())

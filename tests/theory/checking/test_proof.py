import pytest
import sympy

from gammaregret import at_most, check, claim
from gammaregret.theory.checking.proof import Obligation, Range

x, y = sympy.symbols("x y")
OPEN, CLOSED = (Range(x, 0, 1, "()"),), (Range(x, 0, 1, "[]"),)


@pytest.mark.parametrize(
    ("obligation", "holds"),
    [
        (Obligation(x**2, "≤", x, CLOSED), True),
        (Obligation(x**2, "<", x, OPEN), True),
        (Obligation(x**2, "<", x, CLOSED), False),
        (Obligation(x**2, "≤", x, (Range(x, 0),)), False),
        (Obligation(x**2, "=", x, CLOSED), False),
        (Obligation(x / (1 + x) + 1 / (1 + x), "≤", 1, CLOSED), True),
        (Obligation((1 - x**2) / (1 - x), "=", 1 + x, OPEN), True),
        (Obligation((1 - x**2) / (1 - x), "=", 1 + x, CLOSED), False),
        (Obligation(x + y, "≤", 1, (*CLOSED, Range(y, 0, 1 - x, "[]"))), True),
        (Obligation(x + y, "≤", 1, (*CLOSED, Range(y, 0, 1, "[]"))), False),
        (Obligation(x, "≤", 1 - sympy.Rational(1, 10**30), OPEN), False),
    ],
    ids=str,
)
def test_only_what_holds_on_the_whole_range_is_established(obligation, holds):
    assert obligation.holds() is holds


@pytest.mark.parametrize(
    ("obligations", "verdict"),
    [
        ([Obligation(x**2, "≤", x, CLOSED)], "proved"),
        ([Obligation(x, "≤", x**2, CLOSED)], "survived"),
        ([], "survived"),
    ],
)
def test_a_claim_is_proved_only_if_sympy_did_the_work(obligations, verdict):
    result = check(claim(proof=lambda: obligations)(lambda: at_most(1, 2)))
    assert (result.verdict, result.as_expected) == (verdict, verdict == "proved")

import math
import operator
import random
from fractions import Fraction

import numpy as np
import pytest
import sympy
from sympy import Rational, exp, log, oo, sqrt

from gammaregret import at_most, check, claim
from gammaregret.theory.statements.obligations import Obligation, Range

x, y = sympy.symbols("x y")
OPEN, CLOSED = (Range(x, 0, 1, "()"),), (Range(x, 0, 1, "[]"),)
LINE, LEFT = (Range(x, -oo, oo, "()"),), (Range(x, -oo, 0, "(]"),)
p, n = sympy.Symbol("p", positive=True), sympy.Symbol("n", integer=True)
HARMONIC = sympy.Sum(1 / n, (n, 1, oo))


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


TRUE = {
    "from −∞": Obligation(x, "≤", 0, LEFT),
    "from −∞, open": Obligation(x, "<", 3, (Range(x, -oo, 3, "()"),)),
    "from −∞, as a float": Obligation(x**3, "≤", 0, (Range(x, -math.inf, 0, "(]"),)),
    "from −∞ to an earlier symbol": Obligation(y, "<", x, (*LINE, Range(y, -oo, x))),
    "a square on the line": Obligation(2 * x * y, "≤", x**2 + y**2, (*LINE, Range(y, -oo))),
    "no real root": Obligation(x, "<", x**2 + 1, LINE),
    "a divisor with no real root": Obligation(1 / (x**2 - x + 1), "≤", Rational(4, 3), LINE),
    "an absolute value": Obligation(x, "≤", abs(x), LINE),
    "closed infinite ends": Obligation(0, "<", exp(x), (Range(x, -oo, oo, "[]"),)),
    "one point": Obligation(x, "=", 1, (Range(x, 1, 1, "[]"),)),
    "empty at one end": Obligation(y / x, "<", 1, (*CLOSED, Range(y, 0, x, "()"))),
    "a fraction": Obligation(x, "≤", Fraction(1, 10), (Range(x, 0, Fraction(1, 10)),)),
    "within the assumptions": Obligation(1, "≤", p, (Range(p, 1),)),
    "integers": Obligation(n, "≤", n**2, (Range(n, 1, 9),)),
    "all integers": Obligation(n, "<", n**2 + 1, (Range(n, -oo),)),
    "assumptions and no range": Obligation(0, "<", p + 1 / p),
    "an identity with no range": Obligation((x + 1) ** 2, "=", x**2 + 2 * x + 1),
    "a root from 0": Obligation(0, "≤", sqrt(x), CLOSED),
    "a logarithm": Obligation(0, "≤", log(x), (Range(x, 1),)),
}

FALSE = {
    "from −∞": Obligation(x, "=", x / 2, (Range(x, -oo, 0, "()"),)),
    "from −∞, vanishing there": Obligation(exp(x), "=", 0, (Range(x, -oo),)),
    "from −∞, a reciprocal": Obligation(1 / (1 + x**2), "≤", 0, (Range(x, -oo),)),
    "0 on the line": Obligation(0, "<", x**2, LINE),
    "the left of the line": Obligation(abs(x), "≤", x, LINE),
    "the right of the line": Obligation(abs(x), "≤", -x, LINE),
    "from +∞": Obligation(exp(-x), "=", 0, (Range(x, oo),)),
    "to −∞": Obligation(x, "≤", 0, (Range(x, 0, -oo),)),
    "an end that is no number": Obligation(x, "≤", x, (Range(x, 0, math.nan),)),
    "an imaginary end": Obligation(x**2, "≤", 0, (Range(x, 0, sympy.I),)),
    "an end with a pole": Obligation(0, "≤", 1, (*CLOSED, Range(y, 0, 1 / x))),
    "reversed": Obligation(x, "≤", 1, (Range(x, 1, 0),)),
    "reversed in part": Obligation(y, "≤", 2, (Range(x, 0, 2), Range(y, x, 1))),
    "empty": Obligation(x, "=", 1, (Range(x, 1, 1),)),
    "beyond the assumptions": Obligation(abs(p), "=", p, (Range(p, -1, 1),)),
    "an end beyond the assumptions": Obligation(sympy.sign(p), "=", 1, (Range(p, 0, 1),)),
    "no integer": Obligation(sympy.floor(n), "=", n, (Range(n, 0, 1, "()"),)),
    "no range": Obligation(0, "≤", x),
    "an imaginary symbol": Obligation(sympy.Symbol("z", imaginary=True) ** 2, "≤", 0),
    "a pole inside": Obligation(0, "≤", 1 / x**2, LINE),
    "a pole at an irrational": Obligation(0, "<", 1 / (x**2 - 2) ** 2, LINE),
    "a pole by the exponent": Obligation(x**y, "=", x**y, (*CLOSED, Range(y, -2, -1))),
    "a pole of the tangent": Obligation(sympy.tan(x), "<", sympy.tan(x) + 1, LINE),
    "0·log 0": Obligation(x * log(x), "≤", 0, CLOSED),
    "a logarithm of 0": Obligation(log(x), "<", log(x) + 1, CLOSED),
    "a root of a negative": Obligation(sqrt(x), "<", sqrt(x) + 1, LEFT),
    "imaginary sides": Obligation(sympy.I, "<", sympy.I + 1),
    "an infinite side": Obligation(x, "<", oo, CLOSED),
    "a sum that diverges": Obligation(HARMONIC, "<", HARMONIC + 1),
}


@pytest.mark.parametrize("name", TRUE)
def test_a_true_obligation_is_established(name):
    assert TRUE[name].holds() is True


@pytest.mark.parametrize("name", FALSE)
def test_one_that_is_false_or_meaningless_somewhere_is_not(name):
    assert FALSE[name].holds() is False


@pytest.mark.parametrize(
    ("obligation", "flaw"),
    [
        (Obligation(x * (1 + 1e-20), "≤", x, CLOSED), "Rational"),
        (Obligation(x + Rational(1, 3), "=", x + 1 / 3, CLOSED), "Rational"),
        (Obligation(10**20 + 1, "≤", 1e20), "Rational"),
        (Obligation(np.float64(1) + 1e-20, "≤", 1), "Rational"),
        (Obligation(x, "≤", 1, (Range(x, 0, 1 + 1e-20),)), "Rational"),
        (Obligation(0, ">", 1), "relation"),
        (Obligation(0, "<", x, (Range(x, 0, 1, "closed"),)), "brackets"),
        (Obligation(0, "<", x, (Range(x, 0, 1, ""),)), "brackets"),
        (Obligation(0, "≤", x, (Range(x, -1, 0), Range(x, 0, 1))), "two ranges"),
        (Obligation(0, "<", p, (Range(sympy.Symbol("p"), -1, 1),)), "one name"),
        (Obligation(0, "<", x, (Range(x, p, p + 1), Range(p, 1))), "earlier"),
        (Obligation(0, "<", p, (Range(p, p),)), "earlier"),
        (Obligation(0, "≤", x**2, (Range(x**2, 0),)), "a symbol"),
        (Obligation(0, "≤", x, Range(x, 0)), "tuple"),
        (Obligation("x", "=", "x"), "expression"),
        (Obligation(x < 1, "=", True), "expression"),
        (Obligation(sympy.eye(2), "=", sympy.eye(2)), "expression"),
    ],
)
def test_one_that_is_badly_written_is_not_established_and_says_why(obligation, flaw):
    assert obligation.holds() is False
    assert flaw in str(obligation)


ENDS = [-oo, -2, -1, 0, Rational(1, 2), 1, 3, oo]
GRID = [-(10**9), *(Rational(k, 2) for k in range(-6, 8)), Rational(-1, 10**9), Rational(1, 10**9), 10**9]
RELATIONS = {"=": operator.eq, "≤": operator.le, "<": operator.lt}


def random_expression(rng, depth):
    if depth == 0:
        return sympy.S(rng.choice([x, x, x, y, -1, 1, 2, Rational(1, 2)]))
    a, b = (random_expression(rng, rng.randrange(depth)) for _ in range(2))
    return rng.choice([a + b, a - b, a * b, a / b, a**2, -a, abs(a), sqrt(a)])


def random_obligation(rng):
    first, second = sorted(rng.sample(ENDS, 2)), sorted(rng.sample(ENDS, 2))
    second[rng.randrange(2)] += rng.choice([0, x])
    ranges = [Range(s, *ends, rng.choice(["[]", "[)", "(]", "()"])) for s, ends in ((x, first), (y, second))]
    left = rng.choice([sympy.S.Zero, random_expression(rng, 2)])
    return Obligation(left, rng.choice("=≤≤<"), left + random_expression(rng, 3), tuple(ranges))


def grid_points(ranges, point):
    if not ranges:
        yield point
        return
    symbol, low, high, brackets = ranges[0]
    low, high = sympy.Tuple(low, high).subs(point)
    interval = sympy.Interval(low, high, brackets[0] == "(", brackets[1] == ")")
    for value in {*map(sympy.S, GRID), low, high}:
        if value.is_finite and interval.contains(value):
            yield from grid_points(ranges[1:], point | {symbol: value})


@pytest.mark.parametrize("count", [60, pytest.param(1000, marks=pytest.mark.deep)])
def test_what_is_established_is_true_in_exact_arithmetic(count):
    rng = random.Random(count)
    established = [o for o in (random_obligation(rng) for _ in range(count)) if o.holds()]
    assert len(established) > count / 20
    for obligation in established:
        for point in grid_points(obligation.ranges, {}):
            left, right = obligation.left.xreplace(point), obligation.right.xreplace(point)
            assert (left.is_real, right.is_real) == (True, True), (obligation, point)
            assert RELATIONS[obligation.relation](0, sympy.expand(right - left)), (obligation, point)


@pytest.mark.parametrize(
    ("obligations", "verdict"),
    [
        ([Obligation(x**2, "≤", x, CLOSED)], "proved"),
        ([Obligation(x, "≤", x**2, CLOSED)], "survived"),
        ([], "survived"),
    ],
)
def test_a_claim_is_proved_only_if_the_prover_did_the_work(obligations, verdict):
    result = check(claim(proof=lambda: obligations)(lambda: at_most(1, 2)))
    assert (result.verdict, result.as_expected) == (verdict, verdict == "proved")
    assert result.proof is None or "own obligations" in result.proof[0]

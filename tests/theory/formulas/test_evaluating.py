import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from flint import arb, ctx, fmpq

from gammaregret.mdps import Episodic, TabularMDP, solve
from gammaregret.theory.formulas.evaluating import reals
from gammaregret.theory.formulas.evaluating.evaluator import Evaluator
from gammaregret.theory.formulas.evaluating.exact import EXACT
from gammaregret.theory.formulas.evaluating.extents import extents
from gammaregret.theory.formulas.evaluating.floats import FLOATS
from gammaregret.theory.formulas.reading.reader import read_formula
from gammaregret.theory.quantities import occupancy, policy_values
from tests.theory.formulas.samples import DISCOUNTED, EPISODIC, MATRICES, SAMPLES

fractions = np.frompyfunc(reals.exact, 1, 1)
balls = np.frompyfunc(lambda x: arb(x) + arb(0, 1e-14), 1, 1)
rough = np.frompyfunc(reals.rough, 1, 1)


def drawn(formula, rng, count=4):
    """Dyadic numbers, which floats hold exactly."""
    point = {name: np.array([rng.integers(1, 3) if name in "saihk" else 3]) for name in formula.sizes}
    layout = extents(formula, point)
    for name, variable in formula.variables.items():
        values = rng.integers(1, 64, (count, *layout.shapes[name])) / 64
        if variable.kind == "symmetric":
            values = values @ values.swapaxes(-2, -1) + np.eye(values.shape[-1])
        if variable.kind == "distribution":
            values /= 4
            values[..., -1] += 1 - values.sum(axis=-1)
        point.setdefault(name, np.ceil(8 * values) if variable.kind == "whole" else values)
    return point, layout


def left_side(statement, facts="", numbers=EXACT, **values):
    formula = read_formula(statement + r" \le 0", facts)
    point = {name: np.array([values[name.lstrip("\\").removesuffix("_{#}")]]) for name in formula.variables}
    layout = extents(formula, {name: point[name] for name in formula.sizes})
    convert = fractions if numbers is EXACT else np.float64
    point = {name: each if name in formula.sizes else convert(each) for name, each in point.items()}
    with ctx.workprec(200), np.errstate(all="ignore"):
        return Evaluator(formula, numbers, point, layout.boxes, layout.spans).value(
            formula.conclusion[0].left
        )[0]


@pytest.mark.parametrize(("statement", "facts"), SAMPLES)
def test_floats_fractions_and_balls_agree(statement, facts):
    formula = read_formula(statement, facts)
    point, layout = drawn(formula, np.random.default_rng(0))

    def sides(numbers, convert):
        given = {name: each if name in formula.sizes else convert(each) for name, each in point.items()}
        evaluator = Evaluator(formula, numbers, given, layout.boxes, layout.spans)
        with ctx.workprec(200), np.errstate(all="ignore"):
            return np.concatenate(
                [side.ravel() for link in formula.conclusion for side in evaluator.sides(link)[1:3]]
            )

    floats, exact = sides(FLOATS, lambda each: each), sides(EXACT, fractions)
    assert np.isfinite(floats).any()
    np.testing.assert_allclose(rough(exact).astype(float), floats, rtol=1e-8, atol=1e-10)
    if not any(each.kind == "whole" for name, each in formula.variables.items() if name not in formula.sizes):
        pairs = zip(sides(EXACT, balls), exact, strict=True)
        assert all(
            one is reals.UNDEFINED or (other is not reals.UNDEFINED and arb(one).overlaps(arb(other)))
            for one, other in pairs
        )


@pytest.mark.parametrize("numbers", [EXACT, FLOATS])
@pytest.mark.parametrize(
    ("expression", "values", "wanted"),
    [
        (r"x \log x + x^x", {"x": 0}, 1),
        (r"x \log(1/x)", {"x": 0}, 0),
        (r"x / x", {"x": 0}, math.nan),
        (r"\sqrt{x}^2", {"x": -1}, math.nan),
        (r"0 \cdot \log x", {"x": -1}, math.nan),
        (r"\max\{1, \log x\}", {"x": 0}, math.nan),
        (r"x^{1/3}", {"x": -8}, math.nan),
        (r"\lceil \log_2 x \rceil", {"x": 8}, 3),
        (r"\sum_{i=2}^{n} i + \prod_{i=2}^{n} i", {"n": 1}, 1),
        (r"\max_{i=2}^{n} i", {"n": 1}, math.nan),
        (r"\sum_{i=1}^{n/2} i", {"n": 5}, 3),
        (r"\sum_{k=1}^n \sum_{j<k} a_j", {"n": 3, "a": [1, 10]}, 12),
        (r"\sum_{k=1}^n \sum_{j=1}^k a_{k-j+1} j", {"n": 2, "a": [1, 10]}, 13),
        (r"\sum_{1 \le i < j \le n} a_i a_j", {"n": 3, "a": [1, 2, 3]}, 11),
        (r"\sum_{i=1}^n \min_{j \ne i} a_j", {"n": 3, "a": [1, 2, 3]}, 4),
        (r"\binom{n}{k}", {"n": 3, "k": 5}, 0),
    ],
)
def test_the_conventions(expression, values, wanted, numbers):
    found = left_side(expression, numbers=numbers, **values)
    np.testing.assert_equal(reals.rough(found) if numbers is EXACT else found, wanted)
    assert numbers is FLOATS or (found is reals.UNDEFINED) == math.isnan(wanted)


def test_a_long_recursion_needs_no_stack_and_one_with_no_end_is_undefined():
    assert left_side("F_n", "F_0 := 0; F_1 := 1; F_{k+2} := F_{k+1} + F_k", n=1500).p % 10**6 == 898_000
    assert left_side("x_n", "x_9 := 0; x_{k+1} := x_k", n=3) is reals.UNDEFINED


def test_what_is_rational_stays_a_fraction():
    assert left_side(r"\sqrt{x} + x^{-3/2} + \log_{1/2} x + 0.1", x=4) == fmpq(9, 40)
    assert (
        left_side(
            r"\lambda_{\min}(A)", MATRICES.partition(";")[0].replace(", B", ""), d=2, A=[[2, 1], [1, 2]]
        )
        == 1
    )


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_a_ball_holds_the_true_eigenvalue_and_root(scale):
    rng, facts = np.random.default_rng(1), r"A \in \mathbb{R}^{d \times d}"
    matrix = (factor := rng.normal(size=(3, 3))) @ factor.T * scale
    with mpmath.workdps(90), ctx.workprec(400):
        true = mpmath.eigsy(mpmath.matrix(matrix), eigvals_only=True)
        for text, value in [(r"\lambda_{\min}(A)", min(true)), (r"\|A\|_2", max(true))]:
            ball = left_side(text, facts, d=3, A=matrix)
            assert ball.contains(arb(str(value)))
            assert ball.rel_accuracy_bits() > 60
        assert left_side(r"\mathrm{tr}(A^{1/2})", facts, d=3, A=matrix).contains(
            arb(str(sum(map(mpmath.sqrt, true))))
        )


def test_the_values_of_an_mdp_are_those_of_the_solver():
    rng = np.random.default_rng(2)
    for setting in (DISCOUNTED, EPISODIC):
        formula = read_formula(r"V^* \ge V^\pi; d^\pi_\mu \ge 0", setting)
        point, _ = drawn(formula, rng, count=1)
        tables = {name: each[0] for name, each in point.items()}
        mdp = TabularMDP(tables["P"], tables["r"], tables.get(r"\gamma", Episodic(3)))
        exact = {name: each if name in formula.sizes else fractions(each) for name, each in point.items()}
        (first, second), evaluator = formula.conclusion, Evaluator(formula, EXACT, exact)
        best, own, visits = (evaluator.value(tree)[0] for tree in (first.left, first.right, second.left))
        assert all(isinstance(each, fmpq) for each in best.flat)
        np.testing.assert_allclose(rough(best).astype(float)[:3], solve(mdp).values[:3])
        np.testing.assert_allclose(rough(own).astype(float)[:3], policy_values(mdp, tables[r"\pi"])[:3])
        if setting == DISCOUNTED:
            assert reals.fraction(visits.sum()) == Fraction(1)
            wanted = occupancy(mdp, tables[r"\pi"], tables[r"\mu"])
            np.testing.assert_allclose(rough(visits).astype(float), wanted.reshape(3, -1).sum(axis=1))

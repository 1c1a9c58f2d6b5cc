"""The witnesses of six false statements, as docs/errata.md gives them, in exact arithmetic."""

from fractions import Fraction

import pytest
import sympy
from sympy import Matrix, Rational, eye

from gammaregret import check
from gammaregret.theory.ledger import LIBRARY
from tests.theory.papers.test_field_can_fail import FALSE

HALF = Rational(1, 2)


@pytest.mark.usefixtures("unshrunk")
@pytest.mark.parametrize("id", FALSE)
def test_its_example_refutes_it(id):
    result = check(LIBRARY[id], effort="quick", witnesses=None)
    assert (result.verdict, result.informative_generated) == ("refuted", 0)


def test_the_trust_region_bound_is_short_by_the_factor_2_times_1_minus_gamma():
    gamma = sympy.Symbol("gamma", positive=True)
    rewards, old, new = Matrix([[0, 1], [1, 0]]), Matrix([[HALF] * 2] * 2), Matrix([[0, 1]] * 2)
    visits = (eye(2) - gamma * old).inv()  # Action a leads to state a, so a policy is its own chain.
    before = visits * Matrix([HALF, HALF])
    after = (eye(2) - gamma * new).inv() * rewards[:, 1]
    advantages = sympy.simplify(Matrix(2, 2, lambda s, a: rewards[s, a] + gamma * before[a] - before[s]))
    shortfall = before[0] + (visits * advantages[:, 1])[0] - after[0]
    bound = 2 * gamma / (1 - gamma) ** 2 * HALF**2 * max(map(abs, advantages))
    assert [each.subs(gamma, Rational(1, 4)) for each in (shortfall, bound)] == [
        Rational(1, 6),
        Rational(1, 9),
    ]
    assert sympy.simplify(shortfall / bound - 2 * (1 - gamma)) == 0


def test_the_usual_update_has_no_symmetric_jacobian():
    x, y = sympy.symbols("x y")  # The logits of action 1.
    leave, earn = (1 / (1 + sympy.exp(-each)) for each in (x, y))
    chain = Matrix([[1 - leave, leave], [0, 1]])
    visits, values = (eye(2) - chain / 2).inv()[0, :], (eye(2) - chain / 4).inv() * Matrix([0, earn])
    first = visits[0] * leave * (values[1] / 4 - values[0])
    second = visits[1] * earn * (1 + values[1] / 4 - values[1])
    slopes = [each.subs({x: 0, y: 0}) for each in (second.diff(x), first.diff(y))]
    assert slopes == [Rational(1, 18), Rational(1, 42)]


def test_off_policy_td_has_a_negative_matrix_past_five_sixths():
    phi, chain = Matrix([HALF, 1]), Matrix([[0, 1], [0, 1]])
    matrices = [
        (phi.T * (eye(2) - gamma * chain) * phi)[0] / 2 for gamma in (Rational(9, 10), Rational(5, 6))
    ]
    assert matrices == [Rational(-1, 20), 0]


def test_the_best_of_two_is_nearer_than_the_formula_says():
    divergence = sum(p * sympy.log(2 * p) for p in (HALF**2, 1 - HALF**2))
    assert [str(each.round(3)) for each in (divergence, sympy.log(2) - HALF)] == ["0.131", "0.193"]


def test_newtons_method_cycles_between_two_strict_saddles():
    sixths = [[(3, 6), (6, 2)], [(2, 6), (1, 6)]]  # The reward, and the chance of staying.
    cells = {(a, b): [Fraction(each, 6) for each in sixths[a][b]] for a in (0, 1) for b in (0, 1)}

    def matrix(value):
        return {at: reward + Fraction(3, 4) * stay * value for at, (reward, stay) in cells.items()}

    def step(value):
        game = matrix(value)
        ((reward, stay),) = (cells[a, b] for a, b in cells if game[1 - a, b] < game[a, b] < game[a, 1 - b])
        return reward / (1 - Fraction(3, 4) * stay)

    assert [step(0), step(2), step(Fraction(2, 3))] == [2, Fraction(2, 3), 2]
    game = matrix(Fraction(4, 3))
    assert min(game[0, 0], game[0, 1]) == max(game[0, 1], game[1, 1]) == Fraction(4, 3)


def test_the_worst_mean_in_a_ball_is_below_the_mean():
    moved = Fraction(1, 4)  # From the state that is worth 1, which is ½ in L1.
    p, v, m = (Fraction(1, 2) + moved, Fraction(1, 2) - moved), (0, 1), (0, 1)
    span = abs((v[0] - m[0]) - (v[1] - m[1]))
    assert p[0] * v[0] + p[1] * v[1] == Fraction(1, 4) < Fraction(1, 2) - Fraction(1, 4) * span

"""The toolbox's bounds and simulations, and the witnesses of four false lemmas, by other arithmetic."""

import math
from fractions import Fraction
from itertools import combinations_with_replacement

import numpy as np
import pytest
import sympy
from scipy.stats import binom, norm

from gammaregret import check
from gammaregret.theory.ledger import LIBRARY
from gammaregret.theory.papers.toolbox.martingales import peaks
from gammaregret.theory.papers.toolbox.noisy_sums import noisy_sums

LITERAL = ["agrawal17/lem-c.2-literal", "russac19/cor-3-literal"]


def test_the_radii_invert_the_published_tails():
    x = LIBRARY["toolbox/freedman"].bound(b=2, v=7, delta=0.01)
    assert math.exp(-(x**2) / (2 * 7 + 2 * 2 * x / 3)) == pytest.approx(0.01)
    epsilon = LIBRARY["toolbox/weissman"].bound(S=5, n=40, delta=0.01)
    assert (2**5 - 2) * math.exp(-40 * epsilon**2 / 2) == pytest.approx(0.01)


def test_the_l1_radius_is_finite_on_many_points():
    radius = LIBRARY["toolbox/weissman"].bound(S=2000, n=10**6, delta=0.5)
    assert radius == pytest.approx(math.sqrt(2 * 2001 * math.log(2) / 10**6))


def test_a_bound_fills_in_what_it_is_not_given():
    azuma, noise = LIBRARY["toolbox/azuma"].bound, LIBRARY["toolbox/self-normalised"].bound
    assert azuma(n=100, c=2) == pytest.approx(azuma(squares=400, delta=0.05))
    assert noise(R=1, n=6, d=2, L=1, ridge=1) == pytest.approx(noise(R=1, log_det=2 * math.log(4)))


def test_the_walk_obeys_the_reflection_principle():
    rng = np.random.default_rng(0)
    highest = np.concatenate([peaks(np.ones(20), np.ones((2, 2)), rng)[0] for _ in range(20)])
    assert np.mean(highest >= 5) == pytest.approx(2 * binom.sf(12, 20, 0.5), abs=0.015)


def test_the_walk_counts_only_while_its_variance_is_within_the_allowance():
    highest, luckiest = peaks(np.ones(20), np.ones((2, 2)), np.random.default_rng(0), allowance=3)
    assert highest.max() == luckiest == 3


@pytest.mark.parametrize("greedy", [False, True])
@pytest.mark.parametrize("gamma", [1.0, 0.7])
def test_the_noisy_sums_match_a_plain_loop(greedy, gamma):
    arms = np.random.default_rng(1).uniform(-0.5, 0.5, (4, 3))
    runs = noisy_sums(arms, greedy, True, 2.0, 0.3, 20, np.random.default_rng(0), gamma)
    etas = 2 * np.random.default_rng(0).standard_normal(runs.squares.T.shape)
    total, gram = np.zeros(3), np.zeros((3, 3))
    for t, eta in enumerate(etas[:, 5]):
        x = arms[(arms @ total).argmax() if greedy else t % 4]
        total, gram = gamma * total + eta * x, gamma**2 * gram + np.outer(x, x)
        assert runs.squares[5, t] == pytest.approx(total @ np.linalg.solve(gram + 0.3 * np.eye(3), total))
        assert runs.log_dets[5, t] == pytest.approx(np.linalg.slogdet(gram / 0.3 + np.eye(3))[1])


def test_every_sample_of_three_from_ten_points_breaks_the_bound_that_is_free_of_the_size():
    least = min(
        sum(abs(Fraction(sample.count(point), 3) - Fraction(1, 10)) for point in range(10)) / 2
        for sample in combinations_with_replacement(range(10), 3)
    )
    assert least == Fraction(7, 10) > math.sqrt(2 * math.log(2) / 3)
    assert 1 - Fraction(14, 41) > math.sqrt(2 * math.log(20) / 14)


def test_the_sum_of_gradients_fails_for_a_small_one_and_from_31_steps():
    g = Fraction(1, 4)
    assert g > 2 * g * g
    # With g_t = 1/√t, the left side is the harmonic sum, and the right is twice its root.
    harmonic = [sum(Fraction(1, t) for t in range(1, steps + 1)) for steps in (30, 31)]
    assert [total**2 > 4 * total for total in harmonic] == [False, True]


def test_41_percent_of_discounted_sums_leave_the_bound_by_step_1000():
    """It carries the density of the runs that are still inside from step to step, by Gauss's quadrature."""
    nodes, weights = np.polynomial.legendre.leggauss(60)
    points, masses = np.zeros(1), np.ones(1)
    for t in range(1, 1001):
        gram = 1 + (1 - 0.25**t) / 0.75
        edge = math.sqrt(gram * (2 * math.log(20) + math.log(gram)))
        points, masses = (
            edge * nodes,
            edge * weights * (norm.pdf(edge * nodes[:, None] - points / 2) @ masses),
        )
    assert round(1 - masses.sum(), 2) == 0.41


def test_one_early_point_is_stretched_although_no_eigenvalue_is_above_one():
    first, second = sympy.Matrix([1, 0]), sympy.Matrix([3, 4]) / 5
    matrix = (sympy.eye(2) / 10 + first * first.T + second * second.T).inv() * first * first.T
    assert max(matrix.eigenvals()) < 1
    assert (matrix * first).dot(matrix * first) == sympy.Rational(7780, 7225)


@pytest.mark.slow
@pytest.mark.parametrize("id", LITERAL)
def test_search_alone_refutes_a_false_lemma(id):
    assert check(LIBRARY[id], stored=False, witnesses=None).verdict == "refuted"

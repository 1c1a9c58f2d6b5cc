import itertools
from math import log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gammaregret.mdps import Gram, KernelMDP, TabularMDP, two_state
from gammaregret.mdps.families import deterministic
from gammaregret.mdps.rkhs import ROUNDING
from gammaregret.theory.strategies import kernel_mdps, ridges
from tests.reference.seeded import seeded

SWITCH = deterministic([[0, 1], [0, 1]], [[0.25, 0], [0, 1]], 0.5)
EPS = np.finfo(float).eps


def functions(mdp):
    """The reward, then Pv for every v in {−1, 0, 1}^S, as rows over the pairs."""
    grid = itertools.product((-1, 0, 1), repeat=mdp.n_states)
    return np.array([mdp.rewards.ravel(), *((mdp.transitions @ v).ravel() for v in grid)])


def spectrum(instance):
    """A basis of the range of K, its singular values, and how far rounding K itself can move either."""
    basis, values, _ = np.linalg.svd(instance.gram.matrix)
    rank = instance.d_lambda
    return basis[:, :rank], values[:rank], 10 * len(basis) * EPS * values[0] / values[rank - 1]


@seeded
@given(kernel_mdps())
def test_rho_is_the_largest_norm(instance):
    basis, values, rounding = spectrum(instance)
    squares = (functions(instance.mdp) @ basis) ** 2 @ (1 / values)
    assert instance.rho**2 == pytest.approx(max(*squares, (1 - instance.mdp.gamma) ** 2), rounding, rounding)


@seeded
@given(kernel_mdps())
def test_epsilon_is_the_largest_error_of_a_projection(instance):
    f, (basis, _, rounding) = functions(instance.mdp), spectrum(instance)
    assert instance.epsilon == pytest.approx(np.abs(f - f @ basis @ basis.T).max(), abs=rounding + ROUNDING)


@seeded
@given(kernel_mdps())
def test_sigma_is_0_only_without_chance(instance):
    rows = instance.mdp.transitions.reshape(-1, instance.mdp.n_states)
    assert instance.sigma == (1 if any(sum(row > 0) > 1 for row in rows) else 0)


@seeded
@given(kernel_mdps(), ridges(), st.data())
def test_d_lambda_is_the_rank_and_bounds_the_effective_dimension(instance, ridge, data):
    matrix = instance.gram.matrix
    visited = data.draw(st.lists(st.integers(0, len(matrix) - 1), min_size=1))
    gram = matrix[np.ix_(visited, visited)]
    surely, perhaps = (np.linalg.matrix_rank(matrix, rtol=len(matrix) * EPS * k) for k in (4, 1 / 4))
    assert surely <= instance.d_lambda <= perhaps
    assert np.trace(np.linalg.solve(gram + ridge * np.eye(len(gram)), gram)) <= instance.d_lambda


def test_constants_of_an_exact_instance():
    instance = KernelMDP(SWITCH, Gram(np.eye(4)))
    assert (instance.rho, instance.epsilon, instance.sigma, instance.d_lambda) == (2, 0, 0, 4)
    # At λ = 2 and T = 10, the radii of (5.3) are 1/200 and 1/13824.
    assert instance.c_lambda(2, 10) == pytest.approx(4 * log(1 + 400) + 16 * log(1 + 27648))


def test_constants_of_a_misspecified_instance():
    """Constants make up this RKHS, so each row of P projects to (½, ½)."""
    instance = KernelMDP(SWITCH, Gram(np.full((4, 4), 0.25)))
    assert (instance.rho, instance.epsilon, instance.d_lambda) == pytest.approx((2, 1, 1))


def test_a_linear_mdp_is_exact():
    features = np.array([[1, 0], [0.5, 0.5], [0.25, 0.75], [0, 1]])
    transitions, rewards = features @ [[0.9, 0.1], [0.3, 0.7]], features @ [0.2, 1]
    mdp = TabularMDP(transitions.reshape(2, 2, 2), rewards.reshape(2, 2), 0.5)
    instance = KernelMDP(mdp, Gram(features @ features.T))
    assert (instance.epsilon, instance.sigma, instance.d_lambda) == (0, 1, 2)
    assert instance.rho == pytest.approx(2**0.5)


@pytest.mark.parametrize(
    ("mdp", "diagonal", "message"),
    [
        (SWITCH, [1, 1, 1], r"shape \[3, 3\], but 2 states and 2 actions need 4 rows"),
        (SWITCH, [1, 0.2, 1, 1], r"Gram matrix\[1, 1\] is 0.2: .*\[1/4, 1\]"),
        (SWITCH, [1, 1, 2, 1], r"Gram matrix\[2, 2\] is 2: .*\[1/4, 1\]"),
        (deterministic([[0]], [[2]], 0.5), [1], r"rewards\[0, 0\] is 2: .*\[0, 1\]"),
        (TabularMDP([[[1]]], [[0.5]], 0.5, bernoulli=True), [1], "deterministic rewards"),
        (deterministic([[0]] * 17, [[0]] * 17, 0.5), [1] * 17, "at most 16 states, not 17"),
    ],
)
def test_an_instance_outside_the_assumptions_is_refused(mdp, diagonal, message):
    with pytest.raises(ValueError, match=message):
        KernelMDP(mdp, Gram(np.diag(diagonal)))


@pytest.mark.parametrize("ridge", [0, -1])
def test_c_lambda_needs_a_positive_ridge(ridge):
    with pytest.raises(ValueError, match=f"ridge must be positive and finite, not {ridge}"):
        KernelMDP(two_state(0.5, 0.1), Gram(np.eye(4))).c_lambda(ridge, 10)

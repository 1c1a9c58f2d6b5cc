import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose

from gammaregret.mdps import Gaussian, Gram, Linear
from gammaregret.mdps.kernels import embed, finite_gram
from gammaregret.theory.strategies import gram_matrices
from tests.reference import kernels
from tests.reference.seeded import seeded

either_kernel = pytest.mark.parametrize(
    ("kernel", "literal"),
    [(Linear(0.25, 0.5), kernels.linear(0.25, 0.5)), (Gaussian(0.3), kernels.gaussian(0.3))],
    ids=["linear", "gaussian"],
)


def on_pairs(literal, states, n_actions):
    s, a = np.divmod(np.arange(len(states) * n_actions), n_actions)
    return literal(states[s, None], a[:, None], states[s], a)


@either_kernel
def test_a_kernel_sees_the_state_and_a_one_hot_action(kernel, literal):
    states = np.random.default_rng(0).normal(size=(4, 2))
    assert_allclose(kernel(embed(states, 3), embed(states[:2], 3)), on_pairs(literal, states, 3)[:, :6])


@either_kernel
def test_a_finite_state_is_one_hot(kernel, literal):
    assert_allclose(finite_gram(kernel, 2, 3).matrix, on_pairs(literal, np.eye(2), 3))


@seeded
@given(gram_matrices())
def test_features_are_orthogonal_and_give_back_the_matrix(matrix):
    features = Gram(matrix).features
    assert_allclose(features @ features.T, matrix, rtol=0, atol=1e-12)
    assert_allclose(np.triu(features.T @ features, 1), 0, atol=1e-12)


@pytest.mark.parametrize("rank", range(5))
def test_there_are_as_many_features_as_the_rank(rank):
    points = np.random.default_rng(0).normal(size=(6, rank))
    assert Gram(points @ points.T).features.shape == (6, rank)


def test_a_singular_matrix_in_single_precision_is_accepted():
    points = np.random.default_rng(0).random((50, 3), dtype=np.float32)
    features = Gram(points @ points.T).features
    assert_allclose(features @ features.T, points @ points.T, rtol=0, atol=1e-5)


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[1, 2], [2, 1]], "not positive semi-definite: its smallest eigenvalue is -1$"),
        ([[1e-12, 2e-12], [2e-12, 1e-12]], "not positive semi-definite: its smallest eigenvalue is -1e-12"),
        ([[-1]], "not positive semi-definite"),
        ([[1, 0.5], [0, 1]], r"Gram matrix\[0, 1\] is 0.5: .*not symmetric"),
        ([[1, 0], [0, np.nan]], r"Gram matrix\[1, 1\] is NaN: .*finite"),
        ([[1, 0]], r"square, not of shape \[1, 2\]"),
        (np.empty((0, 0)), r"square, not of shape \[0, 0\]"),
    ],
)
def test_a_bad_gram_matrix_is_refused_with_its_cause(matrix, message):
    with pytest.raises(ValueError, match=message):
        Gram(matrix)


@pytest.mark.parametrize(
    ("kernel", "name", "value"),
    [(Linear, "scale", 0), (Linear, "offset", -1), (Gaussian, "eta", -1), (Gaussian, "eta", np.nan)],
)
def test_a_bad_parameter_is_named(kernel, name, value):
    with pytest.raises(ValueError, match=f"{name} must be .* not {value}"):
        kernel(**{name: value})

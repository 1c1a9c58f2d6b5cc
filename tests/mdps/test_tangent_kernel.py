import numpy as np
import pytest

from gammaregret.mdps import Gram, Matern, NeuralTangent

POINTS = np.array([[1.0, 0, 0], [0.6, 0.8, 0], [-0.5, 0.1, 0.3], [-1, 0, 0], [0, 0, 0]])


def gradient_products(depth, width, rng):
    """⟨∇f(x), ∇f(y)⟩ over all weights of a random ReLU network, by backpropagation."""
    inputs, weights, active = [POINTS], [], []
    for _ in range(depth):
        weights.append(rng.standard_normal((inputs[-1].shape[1], width), np.float32))
        active.append(np.sqrt(2 / width) * (inputs[-1] @ weights[-1] > 0))
        inputs.append(active[-1] * (inputs[-1] @ weights[-1]))
    products = inputs[-1] @ inputs[-1].T
    backward = rng.standard_normal(width)
    for layer in reversed(range(depth)):
        backward = backward * active[layer]
        products += (backward @ backward.T) * (inputs[layer] @ inputs[layer].T)
        backward = backward @ weights[layer].T
    return products


@pytest.mark.parametrize(("depth", "width", "networks"), [(1, 200_000, 5), (2, 1000, 40), (3, 1000, 40)])
def test_the_tangent_kernel_is_that_of_a_wide_network(depth, width, networks):
    rng = np.random.default_rng(0)
    draws = np.array([gradient_products(depth, width, rng) / (depth + 1) for _ in range(networks)])
    error = np.abs(draws.mean(axis=0) - NeuralTangent(depth)(POINTS, POINTS)).max()
    assert error < 10 / np.sqrt(width * networks)


def test_the_tangent_kernel_stays_accurate_between_near_points():
    near = np.array([0.6, 0.8]) + 1e-9 * np.random.default_rng(0).standard_normal((20, 2))
    gram = Gram(NeuralTangent(depth=3)(near, near)).matrix
    assert gram.diagonal() == pytest.approx((near**2).sum(axis=1), abs=1e-15)
    assert np.linalg.eigvalsh(gram).min() > -1e-13


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Matern(nu=1), "nu must be"),
        (lambda: Matern(length=0), "length"),
        (lambda: NeuralTangent(0), "depth"),
    ],
)
def test_bad_parameters_are_refused(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()

"""`derivative` against known derivatives, and in claims that it must not get refuted."""

import math

import numpy as np
import pytest

from gammaregret import Budget, InputError, check, claim, equal
from gammaregret.mdps import garnet
from gammaregret.theory.quantities import derivative, policy_gradient, policy_values, softmax
from gammaregret.theory.strategies import policies, tables, tabular_mdps


@pytest.mark.parametrize(
    ("f", "x", "slope"),
    [
        (np.exp, 30, math.exp(30)),
        (math.log, 1e-9, 1e9),
        (np.sqrt, 1e12, 5e-7),
        (lambda x: 1 / (1 - x), 0.999, 1 / (1 - 0.999) ** 2),
        (lambda x: np.sin(64 * np.pi * x), 0, 64 * np.pi),
        (lambda x: x * np.exp(-1e8 * x * x), 0, 1),
        (lambda x: np.exp(-1e6 * x * x), 1e-3, -2e3 / math.e),
        (lambda x: 1e-30 * np.sin(x), 1, 1e-30 * math.cos(1)),
        (abs, 1e-5, 1),
        (lambda x: 7, 3, 0),
    ],
)
def test_it_has_ten_digits_beside_poles_bumps_and_kinks(f, x, slope):
    assert derivative(f, x) == pytest.approx(slope, rel=1e-10, abs=0)


def test_a_jacobian_has_the_axes_of_x_first():
    x = np.arange(6.0).reshape(2, 3)
    found = derivative(lambda x: (x**2).sum(axis=0)[:2], x)
    np.testing.assert_allclose(found, 2 * x[..., None] * np.eye(3, 2), atol=1e-12)


def test_nested_it_gives_the_hessian():
    x = np.array([0.3, -2.0, 1.0])
    found = derivative(lambda y: derivative(lambda z: np.log(np.exp(z).sum()), y), x)
    np.testing.assert_allclose(found, np.diag(softmax(x)) - np.outer(softmax(x), softmax(x)), atol=1e-11)


@pytest.mark.parametrize("f", [abs, np.sign, np.sqrt, np.cbrt, lambda x: max(x, 0)])
def test_it_gives_no_number_where_there_is_no_derivative(f):
    with pytest.raises(InputError, match="no limit at x = 0"):
        derivative(f, 0)


def gradients(mdp, theta, policy):
    in_logits = derivative(lambda x: policy_values(mdp, softmax(x))[0], theta)
    yield equal(in_logits, policy_gradient(mdp, softmax(theta), logits=True))
    yield equal(derivative(lambda x: policy_values(mdp, x)[0], policy), policy_gradient(mdp, policy))


@pytest.mark.parametrize("instances", [40, pytest.param(600, marks=pytest.mark.deep)])
def test_its_error_refutes_no_true_claim(instances):
    over = {
        "mdp": tabular_mdps(2, 2, min_actions=2),
        "theta": lambda mdp: tables(mdp, -8, 8),
        "policy": lambda mdp: policies(mdp, stochastic=True),
    }
    check(claim(over=over, budget=Budget(instances))(gradients), witnesses=None).require()


def test_the_hessian_of_a_value_is_within_the_default_tolerance():
    mdp, theta = garnet(0.9, states=2, actions=2, branching=2), np.array([[0.5, -1], [2, 0]])
    nested = derivative(lambda y: derivative(lambda x: policy_values(mdp, softmax(x))[0], y), theta)
    equal(nested, derivative(lambda x: policy_gradient(mdp, softmax(x), logits=True), theta)).require()

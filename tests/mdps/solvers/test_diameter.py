import math

import numpy as np
import pytest
from hypothesis import given
from scipy import sparse

from gammaregret.mdps import AverageReward, Episodic, TabularMDP, chain, diameter
from gammaregret.theory.strategies import tabular_mdps
from tests.reference.rational import exact_diameter, rescaled
from tests.reference.seeded import seeded

pytestmark = pytest.mark.filterwarnings("error")


def exact(mdp):
    return pytest.approx(float(exact_diameter(rescaled(mdp.transitions))), rel=1e-12)


@seeded
@given(tabular_mdps())
def test_the_diameter_is_that_of_exact_arithmetic(mdp):
    assert diameter(mdp) == exact(mdp)


def test_sure_steps_rare_steps_and_missing_actions():
    finite = 0
    for rng in map(np.random.default_rng, range(60)):
        share = rng.choice([0, 0, 0.3, 1e-3], (4, 3, 1))
        one, other = np.eye(4)[rng.integers(4, size=(2, 4, 3))]
        matrix = sparse.csr_array((share * one + (1 - share) * other).reshape(-1, 4))
        mdp = TabularMDP(matrix, np.zeros((4, 3)), 0.5, available=rng.random((4, 3)) < 0.8)
        found = diameter(mdp)
        assert found == exact(mdp)
        finite += found < math.inf
    assert 20 < finite < 60


def test_a_diameter_too_long_to_certify_warns():
    mdp = TabularMDP([[[0, 1e-12, 1 - 1e-12]], [[0.7, 0, 0.3]], [[0.7, 0, 0.3]]], np.zeros((3, 1)), 0.5)
    with pytest.warns(RuntimeWarning, match="could certify no relative error"):
        assert diameter(mdp) == exact(mdp)


def test_a_large_sparse_mdp():
    assert diameter(chain(states=10_000, setting=AverageReward())) == 9999


def test_transitions_with_stages_are_refused():
    with pytest.raises(ValueError, match="stage to stage"):
        diameter(TabularMDP(np.ones((2, 1, 1, 1)), [[0]], setting=Episodic(2)))

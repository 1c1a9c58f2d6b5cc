from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gammaregret.theory.checking.instances.drawing import Drawer
from gammaregret.theory.checking.instances.engines import source_of
from gammaregret.theory.strategies import (
    gram_matrices,
    kernel_mdps,
    perturbed_mdps,
    point_sets,
    policies,
    tabular_mdps,
    value_vectors,
)

seeded = settings(derandomize=True, deadline=None, database=None)


def drawn(strategy):
    random, named = Random(0), st.fixed_dictionaries({"x": strategy})
    return [source_of(named).draw(Drawer(random, {}))[0].arguments["x"] for _ in range(400)]


@pytest.fixture(scope="module")
def mdps():
    return drawn(tabular_mdps())


@pytest.fixture(scope="module")
def worlds():
    return drawn(kernel_mdps())


TABULAR = {
    "dense": lambda m: m.n_states > 2 and (m.transitions > 0).all(),
    "sparse": lambda m: m.n_states > 2 and (m.transitions > 0).sum(axis=2).max() == 2,
    "deterministic": lambda m: m.n_states > 2 and m.deterministic,
    "absorbing": lambda m: not m.deterministic and m.n_actions > 2 and (m.transitions[0, :, 0] == 1).all(),
    "tied": lambda m: m.n_actions > 1 and 0 < m.rewards[0, 0] == m.rewards[0, 1] < 1,
    "myopic": lambda m: m.gamma == 0,
    "farsighted": lambda m: m.gamma > 0.99,
    "bernoulli": lambda m: m.bernoulli,
}
KERNEL = {
    "exact, of low rank": lambda w: w.epsilon == 0 and 1 < w.d_lambda < w.mdp.rewards.size,
    "exact, of low rank and random": lambda w: w.epsilon == 0 < w.sigma and w.d_lambda < w.mdp.rewards.size,
    "of full rank": lambda w: w.d_lambda == w.mdp.rewards.size > 3 and w.gram.matrix[0, 1] != 0,
    "nearly exact": lambda w: 0 < w.epsilon < 0.01,
    "misspecified": lambda w: w.epsilon > 0.1,
}


@pytest.mark.parametrize("kind", TABULAR)
def test_tabular_mdps_reach(kind, mdps):
    assert any(map(TABULAR[kind], mdps))


@pytest.mark.parametrize("kind", KERNEL)
def test_kernel_mdps_reach(kind, worlds):
    assert any(map(KERNEL[kind], worlds))


@seeded
@given(tabular_mdps(3, 2, min_states=2, deterministic=True))
def test_tabular_mdps_keep_to_their_options(mdp):
    assert mdp.deterministic
    assert 2 <= mdp.n_states <= 3
    assert mdp.n_actions <= 2


@seeded
@given(gram_matrices(), point_sets())
def test_points_and_their_kernels_are_in_the_unit_ball(gram, points):
    assert np.linalg.eigvalsh(gram).min() > -1e-12
    assert gram.diagonal().max() <= 1 + 1e-12
    assert np.linalg.norm(points, axis=1).max() <= 1 + 1e-12


@seeded
@given(tabular_mdps(), st.data())
def test_what_is_drawn_for_an_mdp_fits_it(mdp, data):
    other = data.draw(perturbed_mdps(mdp, rewards=0.2, transitions=0.3))
    assert np.abs(other.rewards - mdp.rewards).max() <= 0.2 + 1e-12
    assert np.abs(other.transitions - mdp.transitions).sum(axis=2).max() <= 0.3 + 1e-12
    assert data.draw(policies(mdp)).max() < mdp.n_actions
    assert data.draw(policies(mdp, stochastic=True)).sum(axis=1) == pytest.approx(np.ones(mdp.n_states))
    assert data.draw(value_vectors(mdp)).max() <= 1 / (1 - mdp.gamma)

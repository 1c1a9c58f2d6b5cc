"""What the strategies for policies, TD, adversaries and games promise."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gammaregret import InputError
from gammaregret.mdps import Discounted, Episodic
from gammaregret.theory import strategies as ours

quickly = settings(max_examples=40, derandomize=True, deadline=None, database=None)


@quickly
@given(ours.ergodic_mdps(settings=[Discounted, Episodic], staged=True), st.data())
def test_what_goes_with_an_mdp(mdp, data):
    policy = data.draw(ours.positive(ours.policies(mdp, stochastic=True), 0.05))
    table, features = data.draw(ours.tables(mdp, -2, 3)), data.draw(ours.state_features(mdp))
    assert mdp.transitions.min() > 0
    assert policy.min() >= 0.05
    np.testing.assert_allclose(policy.sum(axis=-1), 1)
    assert table.shape == policy.shape
    assert -2 <= table.min() <= table.max() <= 3
    assert np.linalg.svd(features, compute_uv=False)[features.shape[1] - 1] > 0.01
    assert len(features) == mdp.n_states
    assert np.linalg.norm(features, axis=1).max() <= 1 + 1e-15


@quickly
@given(ours.loss_sequences(40, 3), ours.markov_games(2))
def test_losses_and_games(losses, game):
    assert 1 <= len(losses) <= 40
    assert {losses.shape[1], *game.rewards.shape[1:]} <= {2, 3}
    assert game.n_states <= 2
    assert all(0 <= each.min() <= each.max() <= 1 for each in (losses, game.rewards))


@pytest.mark.parametrize(("drawn", "cause"), [([0, 1], "takes probabilities"), ([0.5, 0.5], "cannot all be")])
def test_what_cannot_be_made_positive_is_refused(drawn, cause):
    with pytest.raises(InputError, match=cause):
        quickly(given(ours.positive(st.just(np.array(drawn)), 0.6))(lambda _: None))()

import numpy as np
import pytest

from gammaregret.algorithms import OFUL, rollout
from gammaregret.mdps import AverageReward, TabularMDP, linear_mdp
from tests.reference.following import follow, random_mdp
from tests.reference.oful import LiteralOFUL

ARMS = random_mdp(AverageReward(), 1, 4, bernoulli=True)
LONG_ARMS = np.random.default_rng(0).normal(size=(4, 3)) * 2
MOVING = random_mdp(AverageReward())
CONTEXTS = TabularMDP(MOVING.transitions[:, [0, 0]], MOVING.rewards, AverageReward())
CASES = {
    "one-hot": (ARMS, None),
    "the MDP's features": (linear_mdp(setting=AverageReward(), states=1, actions=6, bernoulli=True), None),
    "arms longer than 1": (ARMS, LONG_ARMS),
    "more dimensions than arms": (ARMS, np.random.default_rng(1).normal(size=(4, 7)) / 4),
    "arms that change": (CONTEXTS, np.random.default_rng(2).normal(size=(3, 2, 4))),
}


@pytest.mark.parametrize("options", [{}, {"ridge": 0.3, "noise": 0.2, "norm": 0.4, "delta": 0.5}], ids=str)
@pytest.mark.parametrize("name", CASES)
def test_it_is_the_literal_form_at_every_step(name, options):
    mdp, features = CASES[name]
    follow(OFUL, LiteralOFUL, mdp, 400, features=features, **options)


def test_arms_that_do_not_change_need_one_state():
    with pytest.raises(ValueError, match=r"give features as \[S, A, d\]"):
        rollout(OFUL(LONG_ARMS), random_mdp(AverageReward(), 2, 4), 1)


def test_it_refuses_features_of_other_arms():
    with pytest.raises(ValueError, match="features"):
        rollout(OFUL(LONG_ARMS[:3]), ARMS, 1)

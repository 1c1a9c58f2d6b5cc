import numpy as np
import pytest

from gammaregret.algorithms import LSVIUCB, rollout
from gammaregret.mdps import Episodic, linear_mdp
from tests.reference.following import episodic_mdps, follow, random_mdp
from tests.reference.lsvi_ucb import LiteralLSVIUCB

TABLES = ["q", "estimates"]
MDPS = episodic_mdps(3) | {"linear": linear_mdp(setting=Episodic(3), states=4, bernoulli=True)}


@pytest.mark.parametrize("options", [{"c": 0.01}, {"c": 0.02, "ridge": 0.3, "delta": 0.5}], ids=str)
@pytest.mark.parametrize("name", MDPS)
def test_it_is_the_literal_form_at_every_step(name, options):
    literal = follow(LSVIUCB, LiteralLSVIUCB, MDPS[name], 301, TABLES, **options)
    assert literal.values[0, 0] < 2.9, "the first stage never left its cap"


def test_it_is_the_literal_form_with_the_default_bonus():
    mdp = linear_mdp(setting=Episodic(2), states=3, dimension=2)
    literal = follow(LSVIUCB, LiteralLSVIUCB, mdp, 2000, TABLES)
    assert literal.values[1].min() < 1.9, "no next value left its cap"


@pytest.mark.parametrize("dimension", [2, 9])
def test_it_is_the_literal_form_on_given_features(dimension):
    features = np.random.default_rng(0).normal(size=(3, 2, dimension))
    features /= np.linalg.norm(features, axis=2, keepdims=True)
    literal = follow(LSVIUCB, LiteralLSVIUCB, MDPS["noisy"], 300, TABLES, features=features, c=0.005)
    assert literal.q.min() < 0, "a floor would have made no difference"


def test_it_refuses_features_of_other_pairs():
    with pytest.raises(ValueError, match="features"):
        rollout(LSVIUCB(np.ones((2, 2, 1))), random_mdp(Episodic(2)), 1)

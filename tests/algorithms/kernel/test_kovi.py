import numpy as np
import pytest

from gammaregret.algorithms import KOVI, rollout
from gammaregret.mdps import Episodic, TabularMDP, linear_mdp
from gammaregret.mdps.kernels import Gaussian, Gram
from tests.reference.following import episodic_mdps, follow
from tests.reference.kovi import LiteralKOVI

TABLES = ["q", "estimates"]
MDPS = episodic_mdps(3) | {"linear": linear_mdp(setting=Episodic(3), states=4, bernoulli=True)}


@pytest.mark.parametrize(
    "options", [{"beta": 0.5}, {"beta": 0.3, "ridge": 0.2, "kernel": Gaussian(0.5)}], ids=str
)
@pytest.mark.parametrize("name", MDPS)
def test_it_is_the_literal_form_at_every_step(name, options):
    literal = follow(KOVI, LiteralKOVI, MDPS[name], 181, TABLES, **options)
    assert literal.values[0, 0] < 2.9, "the first stage never left its cap"


@pytest.mark.parametrize("options", [{}, {"norm": 0.5, "ridge": 2}], ids=str)
def test_it_is_the_literal_form_with_the_default_bonus(options):
    mdp = TabularMDP([[[0.95, 0.05]], [[0.5, 0.5]]], [[0], [0.5]], Episodic(1))
    literal = follow(KOVI, LiteralKOVI, mdp, 300, TABLES, **options)
    assert literal.values[0, 0] < 0.98, "no value left its cap"


def test_it_is_the_literal_form_on_a_singular_gram_matrix():
    angles = np.arange(6.0)
    kernel = Gram(np.cos(angles[:, None] - angles))
    literal = follow(KOVI, LiteralKOVI, MDPS["noisy"], 180, TABLES, kernel=kernel, beta=0.1)
    assert literal.q.min() == 0 > literal.estimates.min(), "the floor played no part"


def test_it_refuses_a_gram_matrix_of_other_pairs():
    with pytest.raises(ValueError, match="need 6 rows"):
        rollout(KOVI(Gram(np.eye(5))), MDPS["noisy"], 1)

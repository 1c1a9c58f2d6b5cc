import pytest

from gammaregret.algorithms import UCB1, rollout
from gammaregret.mdps import AverageReward, bandit
from tests.reference.following import follow, random_mdp
from tests.reference.ucb1 import LiteralUCB1

BANDITS = {
    "sure": random_mdp(AverageReward(), 1, 3),
    "bernoulli": random_mdp(AverageReward(), 1, 5, bernoulli=True),
    "one arm": random_mdp(AverageReward(), 1, 1, bernoulli=True),
}


@pytest.mark.parametrize("options", [{}, {"c": 0.3}, {"c": 0}], ids=str)
@pytest.mark.parametrize("name", BANDITS)
def test_it_is_the_literal_form_at_every_step(name, options):
    follow(UCB1, LiteralUCB1, BANDITS[name], 400, ["visits"], **options)


def test_it_first_plays_each_arm_in_order():
    run = rollout(UCB1(), bandit(setting=AverageReward(), actions=5), 5, record=True)
    assert run.actions.tolist() == [0, 1, 2, 3, 4]


def test_it_refuses_more_than_one_state():
    with pytest.raises(ValueError, match="UCB1 is for bandits"):
        rollout(UCB1(), random_mdp(AverageReward()), 1)

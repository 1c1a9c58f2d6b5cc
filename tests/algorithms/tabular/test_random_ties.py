from collections import Counter

import numpy as np
import pytest

from gammaregret import InputError
from gammaregret.algorithms import HasseltDoubleQ, QLearning, Task, evaluate, train
from gammaregret.algorithms.running.tournament import BEST, all_counted, all_tied, assign, recount, tied_best
from gammaregret.collection.agents import named_agent
from gammaregret.mdps import Environment
from gammaregret.theory.checking.witnesses.codec import decode, encode


@pytest.mark.parametrize("actions", [1, 2, 3, 7, 8, 13])
def test_the_ranks_give_each_best_action_once(actions):
    rng = np.random.default_rng(0)
    values, winners, ties = np.zeros(actions), all_tied(actions), all_counted(actions)
    for _ in range(200):
        drawn = [tied_best(values, winners, ties, rank) for rank in range(ties[BEST])]
        assert sorted(drawn) == np.flatnonzero(values == values.max()).tolist()
        assign(values, winners, action := rng.integers(actions), rng.integers(3) / 2)
        recount(values, winners, ties, action)


@pytest.mark.parametrize("kind", [QLearning, HasseltDoubleQ])
def test_equal_values_above_zero_are_played_equally_often(kind):
    task = Task(n_states=1, n_actions=5, gamma=0, steps=10, rng=np.random.default_rng(0))
    learner = kind(epsilon=0, alpha=0.5, random_ties=True)(task)
    for action, reward in enumerate([0.5, 1, 1, 0, 1]):
        learner.observe(0, action, reward, 0)
    counts = Counter(learner.act(0) for _ in range(3000))
    assert counts == pytest.approx({1: 1000, 2: 1000, 4: 1000}, abs=100)  # Four standard deviations.


def test_only_random_ties_reach_the_goal_of_a_lake_that_does_not_slip():
    gymnasium = pytest.importorskip("gymnasium")
    lake = Environment(lambda: gymnasium.make("FrozenLake-v1", is_slippery=False))

    def successes(agent):
        learners = (train(agent, lake, gamma=0.95, steps=20_000, seed=seed) for seed in range(5))
        return sum(evaluate(learner, lake, episodes=1, seed=0)[0] for learner in learners)

    assert successes(QLearning()) >= 4
    assert successes(QLearning(random_ties=False)) == 0


@pytest.mark.parametrize(("name", "kind"), [("q-learning", QLearning), ("hasselt", HasseltDoubleQ)])
def test_commands_and_programs_have_one_default(name, kind):
    assert named_agent(name) == kind() == kind(random_ties=True)
    assert named_agent(f"{name}:random_ties=false") == kind(0.1, 0.1, False)
    assert decode({"type": kind.__name__, "epsilon": 0.2, "alpha": 0.1}) == kind(0.2, 0.1, False)
    assert decode(encode(named_agent(name))).random_ties
    with pytest.raises(InputError, match="true or false"):
        kind(random_ties="no")

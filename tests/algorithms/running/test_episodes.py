import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Discrete

from gammaregret.algorithms import evaluate, train
from gammaregret.mdps import Environment


class FiveSteps(gymnasium.Env):
    """One state and one action that pays 1."""

    observation_space = action_space = Discrete(1)

    def __init__(self, ends):
        self.ends = ends

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return 0, {}

    def step(self, action):
        self.steps += 1
        return 0, 1.0, self.ends and self.steps == 5, self.steps == 5, {}


class Diary:
    """Acts at random, and writes down what it is told."""

    def __init__(self, task):
        self.task, self.steps, self.ends = task, [], []

    def act(self, state):
        return int(self.task.rng.integers(self.task.n_actions))

    def observe(self, *step):
        self.steps.append(step)

    def observe_end(self, *step):
        self.ends.append(step)


class Backup(Diary):
    value = 0.0

    def observe(self, state, action, reward, next_state):
        self.value = reward + self.task.gamma * self.value


class Pusher:
    def greedy(self, state):
        return 2 * int(state[1] > 0)


def test_a_time_limit_is_not_an_end():
    learner = train(Backup, Environment(lambda: FiveSteps(ends=False)), gamma=0.9, steps=300)
    assert (learner.value, learner.ends) == (pytest.approx(10), [])


def test_a_true_end_is_told_with_its_value_even_at_the_time_limit():
    learner = train(Diary, Environment(lambda: FiveSteps(ends=True), rewards=(-2, 2)), gamma=0.5, steps=11)
    assert (learner.steps, learner.ends) == ([(0, 0, 0.75, 0)] * 9, [(0, 0, 0.75, 1.0)] * 2)


def test_the_step_that_meets_a_time_limit_shows_its_own_next_state():
    learner = train(Diary, Environment("MountainCar-v0", rewards=(-1, 0)), gamma=0.9, steps=201)
    (state, *_, last), (restart, *_) = learner.steps[199:]
    assert (learner.task.state_dim, restart[1]) == (2, 0)
    assert (last[0] - state[0]) * 0.9 == pytest.approx(last[1] * 0.07, abs=1e-6) != 0


def lake(seed):
    learner = train(Diary, Environment("FrozenLake-v1"), gamma=0.9, steps=200, seed=seed)
    return str((learner.steps, learner.ends, evaluate(learner, Environment("FrozenLake-v1"), seed=seed)))


def test_one_seed_settles_a_run_in_any_process(pytestconfig):
    code = "from tests.algorithms.running.test_episodes import lake; print(lake(7), end='')"
    elsewhere = subprocess.check_output([sys.executable, "-c", code], cwd=pytestconfig.rootpath, text=True)
    assert elsewhere == lake(7) != lake(8)


def test_evaluation_sums_unscaled_rewards_whether_or_not_actions_are_batched():
    class Batched:
        def greedy_batch(self, states):
            return 2 * (states[:, 1] > 0)

    car = Environment("MountainCar-v0", rewards=(-1, 0))
    returns = evaluate(Pusher(), car, episodes=8, seed=3)
    assert np.all((returns > -200) & (returns < -80))
    assert len(set(returns)) > 1
    assert evaluate(Batched(), car, episodes=8, seed=3).tolist() == returns.tolist()
    assert evaluate(Pusher(), car, episodes=2, longest=7).tolist() == [-7, -7]


def test_an_action_out_of_range_is_refused():
    class Wild(Diary):
        def act(self, state):
            return -1

    with pytest.raises(ValueError, match="from 0 to 3, not -1"):
        train(Wild, Environment("FrozenLake-v1"), gamma=0.9, steps=1)
    with pytest.raises(ValueError, match="from 0 to 3, not -1"):
        evaluate(Wild(None), Environment("FrozenLake-v1"), episodes=1)

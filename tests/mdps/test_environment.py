import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete

from gammaregret.mdps import Environment


class Echo(gymnasium.Env):
    """Always shows `seen`, and pays its action."""

    def __init__(self, observation_space, seen, action_space=None):
        self.observation_space, self.seen = observation_space, seen
        self.action_space = action_space or Discrete(2)

    def reset(self, *, seed=None, options=None):
        return self.seen, {}

    def step(self, action):
        return self.seen, float(np.sum(action)), False, False, {}


def test_bounded_coordinates_are_scaled_and_the_others_left_alone():
    huge = np.finfo(np.float32).max
    space = Box(np.float32([[0, -np.inf], [-huge, 3]]), np.float32([[4, np.inf], [huge, 3]]))
    env = Environment(lambda: Echo(space, np.array([[3, 7], [-9, 3]]))).make()
    assert env.reset()[0].tolist() == env.step(0)[0].tolist() == [0.5, 7, -9, 3]


def test_states_and_actions_are_numbered_from_zero():
    env = Environment(lambda: Echo(Discrete(3, start=5), 6, Discrete(2, start=-1))).make()
    assert [env.step(action)[:2] for action in range(env.action_space.n)] == [(1, -1), (1, 0)]


def test_a_discretization_lists_the_actions():
    env = Environment(lambda: Echo(Discrete(1), 0, Box(-2, 2, (1,))), actions=[-2, 0, 2]).make()
    assert [env.step(action)[1] for action in range(env.action_space.n)] == [-2, 0, 2]


@pytest.mark.parametrize(("rewards", "half", "final"), [((-4, 0), -2, 10), ((0, 1), 0.5, 0), ((-1, 1), 0, 5)])
def test_an_end_is_worth_a_reward_of_zero_for_ever(rewards, half, final):
    environment = Environment("any", rewards)
    assert (environment.scaled(half), environment.final_value(0.9)) == pytest.approx((0.5, final))


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: Environment("Pendulum-v1").make(), "not discrete: give a discretization"),
        (lambda: Environment("Pendulum-v1", actions=[0, 3]).make(), "members of Box"),
        (lambda: Environment("Pendulum-v1", actions=[]).make(), "one or more"),
        (lambda: Environment("Blackjack-v1").make(), "only Box and Discrete"),
        (lambda: Environment("MountainCat-v0").make(), "cannot make MountainCat-v0"),
        (lambda: Environment(Echo(Discrete(1), 0)), "a function that makes"),
        (lambda: Environment("any", rewards=(1, 2)), "range that holds 0"),
        (lambda: Environment("any").scaled(-1), r"is -1, outside \[0, 1\]"),
        (lambda: Environment("any").scaled(np.nan), "reward is NaN"),
        (lambda: Environment(lambda: Echo(Box(0, 1, (2,)), [0, np.nan])).make().step(0), r"ion\[1\] is NaN"),
    ],
)
def test_bad_input_gets_one_line(attempt, words):
    with pytest.raises(ValueError, match=words) as refusal:
        attempt()
    assert "\n" not in str(refusal.value)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    with pytest.raises(ValueError, match="extra `gym`"):
        Environment("CartPole-v1").make()

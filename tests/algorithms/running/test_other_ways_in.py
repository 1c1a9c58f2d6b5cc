# ruff: noqa: NPY002
import copy
import gc
import random
import weakref

import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

from gammaregret import InputError
from gammaregret.algorithms import RegretEnv, evaluate, rollout, train, watch
from gammaregret.algorithms.tabular.fixed_policies import Constant
from gammaregret.mdps import AverageReward, Discounted, Environment, Episodic, chain, riverswim
from tests.reference.users_agents import LoopQ, PlainQ

RIVER = riverswim(0.9)


class Restless:
    def __init__(self, task):
        self.flip = np.random.randint(2)

    def act(self, state):
        return np.array(random.randrange(2) ^ np.random.randint(2) ^ self.flip)

    def observe(self, *step):
        pass


def actions(agent, seed, mdp=RIVER):
    return rollout(agent, mdp, 100, seed, record=True).actions.tolist()


def test_the_seed_settles_the_global_generators_and_leaves_the_callers_alone():
    random.seed(1), np.random.seed(1)
    expected = random.random(), np.random.random()
    random.seed(1), np.random.seed(1)
    first = actions(Restless, 7)
    assert (random.random(), np.random.random()) == expected
    assert first == actions(Restless, 7) != actions(Restless, 8)


def test_two_runs_from_one_generator_differ_on_a_sure_mdp():
    rng, mdp = np.random.default_rng(0), chain(0.9)
    assert mdp.deterministic
    assert actions(Restless, rng, mdp) != actions(Restless, rng, mdp)


def test_runs_that_take_turns_keep_their_own_streams():
    runs = zip(*(watch(Restless, RIVER, 9000, 0, tables=False) for _ in range(2)), strict=True)
    assert [np.array_equal(one.actions, other.actions) for one, other in runs] == [True, True]


def test_an_agent_with_its_own_loop_is_seen_after_every_update():
    run = next(watch(LoopQ, RIVER, 200))
    shadow = PlainQ(type("Task", (), {"n_states": 6, "n_actions": 2, "gamma": 0.9}))
    for *step, after in zip(
        run.states, run.actions, run.rewards, run.next_states, run.after["q"], strict=True
    ):
        shadow.observe(*step)
        assert np.array_equal(after, shadow.q)


class Diary:
    """It takes no task, and trains on a copy of the environment."""

    def __init__(self):
        self.pages = []

    def fit(self, env):
        env = copy.deepcopy(env)
        while True:
            self.pages.append(("reset", env.reset()[0]))
            while not any((outcome := env.step(np.array(1)))[2:4]):
                self.pages.append(outcome[0])
            self.pages.append(outcome[2:4])


def test_an_episode_terminates_at_its_horizon():
    diary = Diary()
    mdp = chain(setting=Episodic(2), states=4)
    assert rollout(lambda task: diary, mdp, 5).regret == rollout(Constant(1), mdp, 5).regret
    assert diary.pages == [("reset", 0), 1, (True, False)] * 2 + [("reset", 0)]
    assert actions(Diary, 0) == actions(Diary(), 0) == [1] * 100


def test_a_time_limit_truncates_and_an_endless_loop_is_freed():
    diary = Diary()
    learner = train(lambda task: diary, Environment("MountainCar-v0", rewards=(-1, 0)), gamma=0.9, steps=202)
    assert diary.pages[200] == (False, True)
    with pytest.raises(InputError, match="add a method greedy"):
        evaluate(learner, Environment("MountainCar-v0"), episodes=1)
    gone = weakref.ref(diary)
    del learner
    diary = None
    gc.collect()
    assert gone() is None


def test_the_seed_settles_the_evaluation_of_an_agent_with_its_own_loop():
    class Dithering(Diary):
        def greedy(self, state):
            return np.random.randint(2)

    pole = Environment("CartPole-v1")
    learner = train(Dithering, pole, gamma=0.9, steps=5)
    first, again = (evaluate(learner, pole, episodes=10).tolist() for _ in range(2))
    assert first == again


def test_a_loop_that_ends_early_is_told_so():
    brief = type("Brief", (), {"learn": lambda self, env: (env.reset(), env.step(0))})
    with pytest.raises(InputError, match="returned after 1 of 100 steps"):
        actions(brief, 0)


@pytest.mark.parametrize("setting", [Discounted(0.9), Episodic(3), AverageReward()])
def test_the_environment_is_gymnasiums_and_counts_regret_as_a_run_does(setting):
    check_env(RegretEnv(riverswim(setting=setting)), skip_render_check=True)
    env = RegretEnv(mdp := chain(setting=setting, states=3))
    env.reset()
    for _ in range(20):
        if env.step(0)[2]:
            env.reset()
    run = rollout(Constant(0), mdp, 20)
    assert run.regret > 0
    assert (env.steps, env.regret, env.pseudo_regret) == pytest.approx((20, run.regret, run.pseudo_regret))


def test_the_environment_refuses_bad_steps():
    env = RegretEnv(RIVER)
    with pytest.raises(ResetNeeded):
        env.step(0)
    env.reset()
    with pytest.raises(InputError, match="from 0 to 1"):
        env.step(2)


def test_an_environment_whose_copy_was_played_does_not_report_no_regret():
    played = copy.deepcopy(env := RegretEnv(riverswim(0.9)))
    played.reset()
    played.step(0)
    assert played.regret > 0
    with pytest.raises(InputError, match="library's copy"):
        assert env.regret

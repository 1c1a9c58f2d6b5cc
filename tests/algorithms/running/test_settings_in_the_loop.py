from dataclasses import replace

import numpy as np
import pytest

from gammaregret import InputError
from gammaregret.algorithms import UCBQ, Task, Uniform, rollout, watch
from gammaregret.algorithms.registry import SHIPPED
from gammaregret.algorithms.running.loop import STRETCH
from gammaregret.algorithms.tabular.fixed_policies import Constant
from gammaregret.mdps import AverageReward, Discounted, Episodic, TabularMDP, bandit, garnet, solve
from gammaregret.theory.agent_checks.protocol import by_its_methods

RNG = np.random.default_rng(0)
STAGED = TabularMDP(RNG.dirichlet(np.ones(4), (3, 4, 2)), RNG.random((3, 4, 2)), setting=Episodic(3), start=2)


def test_an_episode_is_its_horizon_and_the_next_begins_at_the_start():
    steps = 3 * STRETCH  # The stretches end in the middle of episodes.
    stretches = list(watch(Uniform(), STAGED, steps, tables=False))
    states, actions, rewards, seen = (
        np.concatenate([getattr(each, name) for each in stretches]).reshape(-1, 3)
        for name in ("states", "actions", "rewards", "next_states")
    )
    assert (states[:, 0] == 2).all()
    assert np.array_equal(seen[:, :2], states[:, 1:])
    assert np.array_equal(rewards, STAGED.rewards[np.arange(3), states, actions])
    for stage in range(3):
        expected = STAGED.transitions[stage, states[:, stage], actions[:, stage]].mean(axis=0)
        assert np.bincount(seen[:, stage]) / len(seen) == pytest.approx(expected, abs=0.02)
    best, run = solve(STAGED), rollout(Uniform(), STAGED, steps)
    assert run.regret == pytest.approx(len(states) * best.values[0, 2] - rewards.sum())
    gaps = best.values[np.arange(3), states] - best.q_values[np.arange(3), states, actions]
    assert run.pseudo_regret == pytest.approx(gaps.sum())


def test_part_of_an_episode_counts_what_it_has_lost_so_far():
    mdp = TabularMDP([[[1], [1]]], [[0.25, 1]], setting=Episodic(10))
    assert rollout(Constant(1), mdp, 13).regret == 0
    run = rollout(Constant(0), mdp, 13, checkpoints=[1, 13])
    assert run.regret_curve.tolist() == run.pseudo_regret_curve.tolist() == [0.75, 9.75]


def test_a_python_learner_has_the_same_episodes_as_a_compiled_one():
    compiled, python = (
        rollout(agent, STAGED, 500, record=True) for agent in (UCBQ(), by_its_methods(UCBQ()))
    )
    assert np.array_equal(compiled.states, python.states)
    assert (compiled.regret, compiled.pseudo_regret) == (python.regret, python.pseudo_regret)


@pytest.mark.parametrize("setting", [AverageReward(), Discounted(0.7)])
def test_the_regrets_of_a_run_that_is_never_reset(setting):
    best = solve(mdp := garnet(setting=setting))
    run = rollout(Uniform(), mdp, 10_000, record=True)
    due = 10_000 * best.gain[0] if setting.gamma is None else 0.3 * best.values[run.states].sum()
    assert run.regret == pytest.approx(due - run.rewards.sum())
    gaps = best.values[run.states] - best.q_values[run.states, run.actions]
    assert run.pseudo_regret == pytest.approx(gaps.sum())


def test_falling_into_a_poorer_class_loses_at_every_later_step():
    mdp = TabularMDP(
        np.eye(3)[[[1, 2], [1, 1], [2, 2]]], [[1, 0], [0.25] * 2, [0.75] * 2], setting=AverageReward()
    )
    assert rollout(Constant(0), mdp, 101).regret == pytest.approx(101 * 0.75 - 1 - 100 * 0.25)


@pytest.mark.parametrize("setting", [Discounted(0.5), Episodic(2), AverageReward()])
@pytest.mark.parametrize("name", sorted(set(SHIPPED) - {"uniform"}))
def test_an_agent_refuses_a_setting_that_it_was_not_made_for(name, setting):
    agent = SHIPPED[name]()
    if not isinstance(setting, agent.made_for):
        task = Task(n_states=1, n_actions=2, steps=5, setting=setting, rng=RNG)
        with pytest.raises(
            InputError, match=f"{agent.made_for.kind} setting, and was given the {setting.kind}"
        ):
            agent(task)


class Mine:
    def __init__(self, task):
        self.top = 1 / (1 - task.gamma)


def test_a_users_agent_is_told_of_the_setting_too():
    mdp = bandit(setting=Episodic(2))
    with pytest.raises(TypeError, match=r"task\.gamma is None in the episodic setting"):
        rollout(Mine, mdp, 1)
    with pytest.raises(InputError, match="Declared is made for the discounted setting"):
        rollout(type("Declared", (Mine,), {"made_for": Discounted}), mdp, 1)


def test_a_task_can_be_replaced_by_its_gamma_or_its_setting():
    task = Task(n_actions=2, gamma=0.9, steps=1)
    assert replace(task, steps=2).setting == Discounted(0.9)
    assert replace(task, gamma=0.5).setting == Discounted(0.5)
    assert replace(task, setting=Discounted(0.5)).gamma == 0.5
    assert replace(task, setting=Episodic(3)).gamma is None
    assert replace(replace(task, setting=Episodic(3)), gamma=0.9) == task
    with pytest.raises(InputError, match="together with horizon 3"):
        Task(n_actions=2, gamma=0.9, steps=1, setting=Episodic(3))

from dataclasses import astuple, replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax as probabilities
from scipy.stats import chisquare

from gammaregret.algorithms import (
    ActorCritic,
    HasseltDoubleQ,
    QLearning,
    Task,
    Uniform,
    rollout,
    watch,
)
from gammaregret.algorithms.registry import SHIPPED
from gammaregret.algorithms.running import softmax
from gammaregret.algorithms.tabular.fixed_policies import Constant
from gammaregret.mdps import bandit, chain, garnet, solve
from gammaregret.theory.strategies import tabular_mdps
from tests.reference.baselines import (
    LiteralActorCritic,
    LiteralHasselt,
    LiteralQLearning,
    LiteralUniform,
    splitmix64,
)
from tests.reference.seeded import seeded

LITERAL = {
    QLearning: LiteralQLearning,
    HasseltDoubleQ: LiteralHasselt,
    ActorCritic: LiteralActorCritic,
    Uniform: LiteralUniform,
}
LEARNERS = [QLearning, HasseltDoubleQ, ActorCritic]
SHARES = st.sampled_from([0.1, 0.5, 1])


def task(**changes):
    return Task(
        **{"n_states": 2, "n_actions": 3, "gamma": 0.5, "steps": 9, "rng": np.random.default_rng(0)} | changes
    )


def literal(agent):
    return lambda task: LITERAL[type(agent)](task, *astuple(agent)[:2])  # Ties go to the lowest action.


def with_lowest_ties(agent):
    return replace(agent, random_ties=False) if hasattr(agent, "random_ties") else agent


def through_methods(agent):
    return lambda task: SimpleNamespace(act=(learner := agent(task)).act, observe=learner.observe)


@pytest.mark.parametrize("kind", LEARNERS)
@settings(seeded, max_examples=30)
@given(tabular_mdps(max_actions=7), SHARES, SHARES, st.integers(0, 99))
def test_it_is_its_literal_version_at_every_step(kind, mdp, first, second, seed):
    agent = with_lowest_ties(kind(first, second))
    [ours], [theirs] = watch(agent, mdp, 150, seed), watch(literal(agent), mdp, 150, seed)
    assert_array_equal(ours.actions, theirs.actions)
    assert_allclose(ours.after["q"], theirs.after["q"], rtol=1e-12)


@pytest.mark.parametrize("kind", LITERAL)
@pytest.mark.parametrize(("actions", "steps"), [(1, 10), (3, 9000), (77, 500)])
def test_the_loop_the_methods_and_the_literal_version_agree(kind, actions, steps):
    mdp = garnet(0.8, states=3, actions=actions)
    agents = kind(), through_methods(kind()), with_lowest_ties(kind()), literal(kind())
    played = [rollout(agent, mdp, steps, 3, record=True).actions.tolist() for agent in agents]
    assert (played[0], played[2]) == (played[1], played[3])


def test_the_generator_is_splitmix64():
    assert next(splitmix64(0)) == 0xE220A8397B1DCDAF


def test_the_uniform_agent_draws_independent_even_actions():
    actions = rollout(Uniform(), bandit(0, actions=5), 50_000, record=True).actions
    assert chisquare(np.bincount(5 * actions[::2] + actions[1::2], minlength=25)).pvalue > 1e-6


@pytest.mark.parametrize("kind", [QLearning, HasseltDoubleQ])
def test_q_learning_finds_q_star(kind):
    mdp = chain(0.8, states=3)
    [run] = watch(kind(epsilon=1, alpha=1), mdp, 5000)
    assert_allclose(run.after["q"][-1], solve(mdp).q_values)


def test_the_actor_follows_the_gradient_in_expectation():
    def learner():
        made = ActorCritic(critic_rate=0.5, actor_rate=1)(task())
        for action, reward in [(0, 0.2), (1, 1), (2, 0.5)] * 3:
            made.observe(0, action, reward, 1)
        return made

    def logits_after(action):
        (moved := learner()).observe(0, action, 0, 1)
        return moved.memory["logits"][0]

    logits, q = learner().memory["logits"][0], learner().q_values(0)
    mean_step = probabilities(logits) @ [logits_after(action) - logits for action in range(3)]
    gradient = [(probabilities(logits + h) - probabilities(logits - h)) @ q / 2e-6 for h in 1e-6 * np.eye(3)]
    assert_allclose(mean_step, gradient, rtol=1e-6)
    assert learner().greedy(0) == 1


@pytest.mark.parametrize(("logits", "last"), [([0.1, 0.2, 0.3, 0.4, 0.5], 4), ([-1e6, 1e6, 0], 1)])
def test_a_softmax_draws_only_possible_actions(logits, last):
    [tree] = softmax.all_even(1, len(logits))
    for action, logit in enumerate(logits):
        softmax.assign(tree, action, float(logit), float(action))
    assert softmax.quantile(tree, 1.0) == last
    assert softmax.mean(tree) == pytest.approx(probabilities(logits) @ np.arange(len(logits)))


@pytest.mark.parametrize(
    ("agent", "value"), [(QLearning(alpha=1), 0.5), (HasseltDoubleQ(alpha=1), 0.25), (ActorCritic(1), 0.5)]
)
def test_an_end_is_worth_its_final_value_and_no_more(agent, value):
    learner = agent(task())
    for _ in range(9):
        learner.observe(1, 0, 1, 1)
    learner.observe_end(0, 2, 0.25, 0.5)
    assert learner.q_values(0).tolist() == [0, 0, value]


@pytest.mark.parametrize("name", ["double-q", "q-learning", "hasselt", "actor-critic", "uniform"])
def test_every_named_agent_but_double_q_draws_from_the_task_when_it_is_made(name):
    SHIPPED[name]()(used := task())
    assert (used.rng.random() == task().rng.random()) == (name == "double-q")


@pytest.mark.parametrize("kind", LITERAL)
def test_a_task_that_does_not_fit_is_refused(kind):
    with pytest.raises(ValueError, match=f"{kind.__name__} is random: give its task rng="):
        kind()(task(rng=None))
    with pytest.raises(ValueError, match=f"{kind.__name__} needs a finite MDP"):
        kind()(task(n_states=None, state_dim=2))


def test_a_constant_agent_plays_its_action_if_there_is_one():
    assert set(rollout(Constant(2), bandit(0, actions=4), 100, record=True).actions) == {2}
    with pytest.raises(ValueError, match="the action must be an integer from 0 to 2, not 3"):
        Constant(3)(task())


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        (QLearning, "epsilon", 1.5),
        (QLearning, "alpha", 0),
        (HasseltDoubleQ, "epsilon", "0.1"),
        (ActorCritic, "critic_rate", 2),
        (ActorCritic, "actor_rate", np.nan),
        (Constant, "action", -1),
    ],
)
def test_a_bad_parameter_is_named(kind, name, value):
    with pytest.raises(ValueError, match=f"^{name} must be"):
        kind(**{name: value})

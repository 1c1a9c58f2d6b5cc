"""The soft solver against its iteration, and the constrained one against mixtures of all policies."""

from itertools import product

import numpy as np
import pytest

from gammaregret import InputError
from gammaregret.mdps import (
    AverageReward,
    Discounted,
    Episodic,
    TabularMDP,
    solve,
    solve_constrained,
    solve_soft,
)
from gammaregret.theory.quantities import policy_values, soft_values


def drawn(setting, seed=0, states=2, actions=2):
    rng, stages = np.random.default_rng(seed), (*filter(None, [setting.horizon]), states, actions)
    return TabularMDP(rng.dirichlet([0.5] * states, stages), rng.random(stages), setting, start=1), rng


@pytest.mark.parametrize("setting", [Discounted(0), Discounted(0.9), Episodic(3)], ids=str)
@pytest.mark.parametrize("tau", [0.05, 3])
def test_the_soft_optimum_is_the_limit_of_the_soft_backup(setting, tau):
    mdp, rng = drawn(setting, states=3)
    reference, values = rng.random((3, 2)), np.zeros(3)
    for stage in reversed(range(setting.horizon or 400)):
        weights = reference * np.exp(mdp.backup(values, stage if setting.horizon else 0) / tau)
        values = tau * np.log(weights.sum(axis=1))
    best, first = solve_soft(mdp, tau, reference), 0 if setting.horizon else ...
    np.testing.assert_allclose(best.values[first], values, rtol=1e-12)
    np.testing.assert_allclose(best.policy[first], weights / weights.sum(axis=1, keepdims=True), rtol=1e-10)
    np.testing.assert_allclose(soft_values(mdp, best.policy, tau, reference), best.values, rtol=1e-12)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("tau", [1e-300, 1e-12])
def test_a_tiny_temperature_gives_the_plain_optimum(tau):
    mdp, _ = drawn(Discounted(0.999), states=5)
    np.testing.assert_allclose(solve_soft(mdp, tau).values, solve(mdp).values, rtol=1e-10)


def test_an_action_that_a_state_lacks_earns_no_entropy():
    mdp = TabularMDP(np.ones((1, 3, 1)), np.zeros((1, 3)), 0.5, available=[[False, True, True]])
    assert solve_soft(mdp, 1).values == pytest.approx([2 * np.log(2)])
    assert solve_soft(mdp, 1).policy[0] == pytest.approx([0, 0.5, 0.5])


@pytest.mark.parametrize("setting", [Discounted(0.9), Episodic(2)], ids=str)
@pytest.mark.parametrize("seed", range(4))
def test_the_constrained_optimum_is_the_best_mixture_of_two_policies(setting, seed):
    mdp, rng = drawn(setting, seed)
    second = mdp.with_rewards(rng.random(mdp.rewards.shape))

    def earned(policy):
        return [np.atleast_2d(policy_values(each, policy))[0, 1] for each in (mdp, second)]

    shape = mdp.rewards.shape[:-1]
    corners = [earned(np.reshape(each, shape)) for each in product([0, 1], repeat=int(np.prod(shape)))]
    threshold = 0.8 * max(u for _, u in corners) + 0.2 * min(u for _, u in corners)
    mixtures = [
        v if u >= threshold else v + (w - v) * (threshold - u) / (x - u)
        for (v, u), (w, x) in product(corners, corners)
        if x >= threshold
    ]
    best = solve_constrained(mdp, second.rewards, threshold)
    assert best.value == pytest.approx(max(mixtures), rel=1e-12)
    assert max(v + best.multiplier * (u - threshold) for v, u in corners) == pytest.approx(
        best.value, rel=1e-12
    )
    assert earned(best.policy)[0] == pytest.approx(best.value, rel=1e-12)
    assert earned(best.policy)[1] >= threshold - 1e-12


def test_other_rewards_keep_the_dynamics_and_are_paid_surely():
    mdp = TabularMDP(np.full((2, 1, 2), 0.5), [[0.5], [0]], 0.5, bernoulli=True, start=1)
    other = mdp.with_rewards([[-3], [4]])
    assert (other.transitions == mdp.transitions).all()
    assert (other.rewards.tolist(), other.gamma, other.start, other.bernoulli) == ([[-3], [4]], 0.5, 1, False)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda mdp: solve_soft(mdp, 0), "temperature must be positive"),
        (lambda mdp: solve_soft(mdp, 1, [1, -1]), "none may be negative"),
        (lambda mdp: solve_soft(mdp, 1, [1, 1, 1]), r"of shape \[2, 2\]"),
        (lambda mdp: solve_soft(mdp.with_setting(AverageReward()), 1), "not for average reward"),
        (lambda mdp: solve_constrained(mdp.with_setting(AverageReward()), mdp.rewards, 0), "not for average"),
        (lambda mdp: solve_constrained(mdp, np.ones((2, 2)), 3), "threshold 3: the most is 2"),
        (lambda mdp: mdp.with_rewards([1, 2]), r"shape \[2, 2\]"),
    ],
)
def test_bad_input_is_refused(call, cause):
    with pytest.raises(InputError, match=cause):
        call(drawn(Discounted(0.5))[0])

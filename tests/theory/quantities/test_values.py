import numpy as np
import pytest

from gammaregret import InputError
from gammaregret.mdps import AverageReward, Discounted, Episodic, TabularMDP, solve
from gammaregret.theory.quantities import (
    empirical_mdp,
    next_variance,
    occupancy,
    policy_q_values,
    policy_values,
    resolvent,
)

RNG = np.random.default_rng(0)
MDP = TabularMDP(RNG.dirichlet(np.ones(4), (4, 3)), RNG.random((4, 3)), 0.8, bernoulli=True, start=2)
POLICY = RNG.dirichlet(np.ones(3), 4)
SETTINGS = pytest.mark.parametrize("setting", [Discounted(0.8), Episodic(5), AverageReward()])


@SETTINGS
def test_the_best_policy_has_the_optimal_q_values(setting):
    best = solve(mdp := MDP.with_setting(setting))
    assert policy_q_values(mdp, best.policy) == pytest.approx(best.q_values)


@SETTINGS
def test_a_value_is_the_reward_that_the_occupancy_expects(setting):
    mdp = MDP.with_setting(setting)
    shares, values = occupancy(mdp, POLICY), np.atleast_2d(policy_values(mdp, POLICY))[0]
    assert shares.sum(axis=(-2, -1)) == pytest.approx(1)
    assert (shares * mdp.rewards).sum() == pytest.approx((1 - (mdp.gamma or 0)) * values[2])
    assert occupancy(mdp, POLICY, np.eye(4)[1]) == pytest.approx(occupancy(mdp, POLICY, 1))


SQUARE = TabularMDP(np.full((2, 2, 2), 0.5), [[0, 1], [0, 4]], Episodic(2))


@pytest.mark.parametrize(
    ("policy", "values"),
    [
        ([[1, 0], [0, 1]], [3, 2]),
        ([[1.0, 0.0], [0.0, 1.0]], [2, 6]),
        ([[0.5, 0.4999], [0.5, 0.4999]], [1.75, 3.25]),  # Rows that miss a sum of 1 are still no actions.
    ],
)
def test_with_as_many_stages_as_states_and_actions_the_type_decides(policy, values):
    assert policy_values(SQUARE, np.array(policy))[0] == pytest.approx(values, rel=1e-3)


@pytest.mark.parametrize("kind", [float, bool])
def test_there_actions_of_another_type_are_refused(kind):
    with pytest.raises(InputError, match="actions only as integers"):
        policy_values(SQUARE, np.array([[1, 1], [0, 1]], kind))


def test_an_action_is_never_rounded_down():
    assert policy_values(MDP, np.full(4, 2 - 1e-15)) == pytest.approx(policy_values(MDP, np.full(4, 2)))
    with pytest.raises(InputError, match=r"policy\[0\] is 0.25: an action is whole"):
        policy_values(MDP, np.full(4, 0.25))


def test_the_resolvent_is_the_geometric_series():
    chain = np.einsum("sa,sat->st", POLICY, MDP.transitions)
    assert resolvent(MDP, POLICY) == pytest.approx(
        sum(np.linalg.matrix_power(0.8 * chain, t) for t in range(200))
    )


def test_an_empirical_mdp_scatters_as_the_variance_says():
    values, rng = np.array([0.0, 1, 5, 2]), np.random.default_rng(1)
    models = [empirical_mdp(MDP, 10, rng) for _ in range(3000)]
    estimates = np.array([model.transitions @ values for model in models])
    assert estimates.mean(axis=0) == pytest.approx(MDP.transitions @ values, abs=0.05)
    assert 10 * estimates.var(axis=0) == pytest.approx(next_variance(MDP, values), rel=0.12)
    assert 10 * np.var([model.rewards for model in models], axis=0) == pytest.approx(
        MDP.rewards * (1 - MDP.rewards), abs=0.03
    )

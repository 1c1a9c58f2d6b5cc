"""The paths that only large MDPs take."""

import numpy as np
import pytest

from gammaregret.mdps import TabularMDP, solve
from gammaregret.mdps.solvers import corrections, discounted
from tests.reference import large


def policy_iteration(mdp):
    """The textbook's, with dense solves."""
    states, policy = np.arange(mdp.n_states), np.zeros(mdp.n_states, int)
    while True:
        values = np.linalg.solve(
            np.eye(len(states)) - mdp.gamma * mdp.transitions[states, policy], mdp.rewards[states, policy]
        )
        q = mdp.rewards + mdp.gamma * mdp.transitions @ values
        if (better := q.max(axis=1) > q[states, policy] + 1e-14 * np.abs(values).max()).any():
            policy = np.where(better, q.argmax(axis=1), policy)
        else:
            return values


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("layout", [lambda mdp: mdp, large.densified], ids=["sparse", "dense"])
@pytest.mark.parametrize("gamma", [0, 0.9, 0.9999])
@pytest.mark.parametrize("structure", large.STRUCTURES)
def test_the_values_are_within_the_certified_error(structure, gamma, layout):
    mdp = layout(large.STRUCTURES[structure](150, gamma, np.random.default_rng(0)))
    solution = solve(mdp)
    assert np.abs(solution.values - policy_iteration(mdp)).max() <= solution.error_bound
    assert solution.error_bound < 1e-12 / (1 - gamma) ** 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("structure", large.STRUCTURES)
def test_an_mdp_too_large_to_factor(structure):
    mdp = large.STRUCTURES[structure](20_000, 0.99, np.random.default_rng(0))
    solution = solve(mdp)
    backed_up = (mdp.rewards + 0.99 * (mdp.matrix @ solution.values).reshape(mdp.rewards.shape)).max(axis=1)
    assert 100 * np.abs(backed_up - solution.values).max() <= solution.error_bound < 1e-9


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("gamma", [0.99, 0.9999])
def test_states_that_are_slow_to_leave_do_not_stall_the_solver(monkeypatch, gamma):
    calls, backup = [], corrections.Corrections.backup
    monkeypatch.setattr(corrections.Corrections, "backup", lambda *given: calls.append(1) or backup(*given))
    assert (
        solve(large.random_ring(30_000, gamma, np.random.default_rng(0))).error_bound
        < 1e-14 / (1 - gamma) ** 2
    )
    assert len(calls) < discounted.PATIENCE + corrections.WARM_UP


@pytest.mark.parametrize(("make", "states", "most"), [(large.dense, 400, 1), (large.scattered, 5000, 8)])
def test_an_mdp_that_mixes_fast_takes_few_full_backups(monkeypatch, make, states, most):
    calls, backup = [], corrections.Corrections.backup
    monkeypatch.setattr(corrections.Corrections, "backup", lambda *given: calls.append(1) or backup(*given))
    assert solve(make(states, 0.99, np.random.default_rng(0))).error_bound < 1e-8
    assert 0 < len(calls) <= most


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("make", [large.dense, large.scattered])
def test_a_wrong_guess_of_the_rivals_costs_no_accuracy(monkeypatch, make):
    monkeypatch.setattr(corrections.Rivals, "within", lambda *given: None)
    solution = solve(mdp := make(150, 0.99, np.random.default_rng(0)))
    assert np.abs(solution.values - policy_iteration(mdp)).max() <= solution.error_bound < 1e-8


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scale", [1e-290, -1, 1e290])
@pytest.mark.parametrize("actions", [[0], [0, 1, 2, 3], [0, 0, 1, 1] * 5], ids=["one", "four", "many tied"])
def test_single_precision_inside_limits_neither_range_nor_accuracy(scale, actions):
    drawn = large.scattered(300, 0.99, np.random.default_rng(0))
    matrix = drawn.matrix[np.add.outer(4 * np.arange(300), actions).ravel()]
    solution = solve(mdp := TabularMDP(matrix, scale * drawn.rewards[:, actions], 0.99))
    assert np.abs(solution.values - policy_iteration(mdp)).max() <= solution.error_bound < 1e-10 * abs(scale)


def test_a_tolerance_is_met_and_saves_work():
    mdp = large.scattered(2000, 0.99, np.random.default_rng(0))
    rough, fine = solve(mdp, tolerance=0.01), solve(mdp)
    assert fine.error_bound < np.abs(rough.values - fine.values).max() <= rough.error_bound <= 0.01


def test_a_tolerance_below_rounding_warns():
    with pytest.warns(RuntimeWarning, match="could certify no error below"):
        assert solve(TabularMDP([[[1]]], [[1]], 0.9), tolerance=1e-20).values == pytest.approx([10])


def test_a_solver_that_stalls_says_so_and_its_bound_stays_true(monkeypatch):
    monkeypatch.setattr(corrections.Corrections, "improved", lambda self, values, *rest: values)
    with pytest.warns(RuntimeWarning, match="could certify no error below"):
        solution = solve(TabularMDP([[[1]]], [[1]], 0.9))
    assert abs(solution.values[0] - 10) <= solution.error_bound


def test_the_policy_takes_only_actions_that_a_state_has():
    mdp = TabularMDP(np.ones((1, 3, 1)), [[9, -1, -2]], 0.5, available=[[False, True, True]])
    assert (solve(mdp).policy.tolist(), solve(mdp).values.tolist()) == ([1], [-2])

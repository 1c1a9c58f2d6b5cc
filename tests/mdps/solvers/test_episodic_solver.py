import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from gammaregret.mdps import Episodic, TabularMDP, solve
from gammaregret.mdps.families import deterministic
from gammaregret.theory.strategies import tabular_mdps
from tests.reference import large
from tests.reference.rational import exact_stage_q_values, exactly, rescaled
from tests.reference.seeded import seeded

pytestmark = pytest.mark.filterwarnings("error")


def certified(mdp):
    solution = solve(mdp)
    for transitions in (exactly(mdp.transitions), rescaled(mdp.transitions)):
        q = exact_stage_q_values(transitions, exactly(mdp.rewards), mdp.setting.horizon)
        assert np.abs(exactly(solution.q_values) - q).max() <= solution.error_bound
        assert np.abs(exactly(solution.values[:-1]) - q.max(axis=2)).max() <= solution.error_bound
        assert abs(solution.span - np.ptp(q[0].max(axis=1))) <= 2 * solution.error_bound
    assert not solution.values[-1].any()
    return solution, q


@seeded
@given(tabular_mdps(), st.integers(1, 12), st.sampled_from([1, -1, 0, 1e-310, 1e200]))
def test_the_values_are_those_of_exact_arithmetic(mdp, horizon, scale):
    solution, _ = certified(TabularMDP(mdp.transitions, scale * mdp.rewards, setting=Episodic(horizon)))
    assert solution.error_bound <= 1e-12 * abs(scale) + 1e-300


@pytest.mark.parametrize(("dense", "moves", "pay"), list(itertools.product([True, False], *[[(), (5,)]] * 2)))
def test_stages_ties_and_missing_actions(dense, moves, pay):
    for rng in map(np.random.default_rng, range(10)):
        transitions = rng.multinomial(2, [1 / 3] * 3, (*moves, 3, 3)) / 2
        matrix = transitions if dense else sparse.csr_array(transitions.reshape(-1, 3))
        rewards, available = rng.integers(-1, 2, (*pay, 3, 3)), rng.random((3, 3)) < 0.6
        solution, q = certified(TabularMDP(matrix, rewards, setting=Episodic(5), available=available))
        best = (q == q.max(axis=2, keepdims=True)) & available
        assert solution.policy.tolist() == best.argmax(axis=2).tolist()


def test_a_large_sparse_mdp():
    size, horizon = 100_000, 20
    successors = (np.arange(size)[:, None, None] + np.array([[0], [-1]])) % size
    solution = solve(large.from_successors(successors, 1.0, np.eye(size, 1) * [1, 1], Episodic(horizon)))
    assert np.array_equal(solution.values[0], np.maximum(horizon - np.arange(size), 0))
    assert solution.error_bound < 1e-12


def test_a_tolerance_below_rounding_warns():
    with pytest.warns(RuntimeWarning, match="could certify no error below"):
        solve(deterministic([[0]], [[1]], Episodic(3)), tolerance=1e-20)


def test_values_that_overflow_are_refused():
    with pytest.raises(ValueError, match="overflow"):
        solve(deterministic([[0]], [[1e308]], Episodic(3)))

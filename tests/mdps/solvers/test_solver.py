from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from gammaregret.mdps import TabularMDP, solve, two_state
from gammaregret.mdps.families import deterministic
from gammaregret.theory.strategies import tabular_mdps
from tests.reference.rational import exact_q_values, exactly
from tests.reference.seeded import seeded


@pytest.mark.parametrize("layout", ["dense", "sparse"])
@seeded
@given(
    tabular_mdps(),
    st.sampled_from([None, 1 - 1e-6, 1 - 1e-12]),
    st.sampled_from([1, -1, 1e-310, 1e200]),
)
def test_error_bound_holds_in_exact_arithmetic(layout, mdp, gamma, scale):
    matrix = mdp.transitions if layout == "dense" else sparse.csr_array(mdp.matrix)
    mdp = TabularMDP(matrix, scale * mdp.rewards, gamma or mdp.gamma)
    solution, stored = solve(mdp), exactly(mdp.transitions)
    for transitions in (stored, stored / stored.sum(axis=2, keepdims=True)):
        q = exact_q_values(transitions, exactly(mdp.rewards), Fraction(mdp.gamma))
        assert np.abs(exactly(solution.q_values) - q).max() <= solution.error_bound
        assert np.abs(exactly(solution.values) - q.max(axis=1)).max() <= solution.error_bound
        assert (q.max(axis=1) - q[np.arange(mdp.n_states), solution.policy]).max() <= 2 * solution.error_bound


@seeded
@given(tabular_mdps())
def test_error_bound_is_of_the_order_of_rounding(mdp):
    assert solve(mdp).error_bound <= 100 * np.finfo(float).eps / (1 - mdp.gamma) ** 2


@pytest.mark.filterwarnings("ignore:solve could certify")
def test_error_bound_is_infinite_where_doubles_certify_nothing():
    assert solve(deterministic([[0]], [[1]], np.nextafter(1, 0))).error_bound == np.inf


def test_a_later_reward_can_outweigh_an_early_one():
    solution = solve(deterministic([[0, 1], [0, 1]], [[0.25, 0], [0, 1]], 0.5))
    assert solution.q_values.tolist() == [[0.75, 1], [0.5, 2]]
    assert (solution.values.tolist(), solution.policy.tolist()) == ([1, 2], [1, 1])


def test_ties_go_to_the_lowest_action():
    assert solve(two_state(0.9, 0.05, actions=3, best=2)).policy.tolist() == [2, 0]
    assert solve(deterministic([[1, 0], [1, 1]], [[0, 0.5], [1, 1]], 0.5)).policy.tolist() == [0, 0]


def test_a_large_sparse_mdp_is_solved_without_a_dense_copy():
    size = 100_000  # Dense, this cycle would take 80 GB.
    cycle = sparse.eye_array(size, k=1) + sparse.eye_array(size, k=1 - size)
    solution = solve(TabularMDP(cycle, np.ones((size, 1)), 0.75))
    assert np.abs(solution.values - 4).max() <= solution.error_bound < 1e-12


def test_values_that_overflow_are_refused():
    with pytest.raises(ValueError, match="overflow"):
        solve(deterministic([[0]], [[1e308]], 0.9))

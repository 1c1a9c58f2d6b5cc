import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from gammaregret.mdps import TabularMDP

TRANSITIONS = np.array([[[1, 0], [0.25, 0.75]], [[0.5, 0.5], [0, 1]]])
REWARDS = np.array([[0.25, 0], [0, 1]])


def as_sparse(transitions):
    return sparse.coo_array(transitions.reshape(-1, transitions.shape[-1]))


either_layout = pytest.mark.parametrize("layout", [np.array, as_sparse], ids=["dense", "sparse"])


@either_layout
def test_it_holds_what_it_was_given(layout):
    mdp = TabularMDP(layout(TRANSITIONS), REWARDS, 0.5)
    assert (mdp.n_states, mdp.n_actions, mdp.gamma, mdp.bernoulli) == (2, 2, 0.5, False)
    assert_array_equal(mdp.transitions, TRANSITIONS)
    assert_array_equal(mdp.backup(np.array([4.0, 8.0])), [[2.25, 3.5], [3, 5]])


def test_it_copies_its_input():
    transitions, rewards = TRANSITIONS.copy(), REWARDS.copy()
    matrix = as_sparse(TRANSITIONS).tocsr()
    mdps = [TabularMDP(transitions, rewards, 0.5), TabularMDP(matrix, rewards, 0.5)]
    transitions[:] = rewards[:] = matrix.data[:] = 7
    for mdp in mdps:
        assert_array_equal(mdp.transitions, TRANSITIONS)
        assert_array_equal(mdp.rewards, REWARDS)


@either_layout
def test_it_cannot_be_changed(layout):
    mdp = TabularMDP(layout(TRANSITIONS), REWARDS, 0.5)
    for array in (mdp.transitions, mdp.rewards, mdp.matrix):
        with pytest.raises(ValueError, match="read-only"):
            array[0, 0] = 0.5
    for name in ("gamma", "rewards", "transitions", "start", "staged"):
        with pytest.raises(AttributeError, match="never changes"):
            setattr(mdp, name, 0)


@either_layout
@pytest.mark.parametrize("n_states", [3, 1000])
def test_rows_normalized_in_single_precision_are_rescaled_once(layout, n_states):
    weights = np.random.default_rng(0).random((n_states, n_states), dtype=np.float32)
    rows = weights / weights.cumsum(axis=1)[:, -1:]
    mdp = TabularMDP(layout(rows[:, None]), np.zeros((n_states, 1)), 0.5)
    assert_allclose(mdp.transitions.sum(axis=2), 1, rtol=n_states * np.finfo(float).eps)
    assert_array_equal(TabularMDP(layout(mdp.transitions), mdp.rewards, 0.5).transitions, mdp.transitions)


def test_sparse_duplicates_add_up_and_stored_zeros_are_no_successors():
    matrix = sparse.coo_array(([0.5, 0.5, 0, 1], ([0, 0, 0, 1], [1, 1, 0, 0])))
    mdp = TabularMDP(matrix, [[0], [1]], 0.5)
    assert mdp.transitions.tolist() == [[[0, 1]], [[1, 0]]]
    assert mdp.deterministic


@pytest.mark.parametrize(
    ("row", "reward", "bernoulli", "expected"),
    [
        ([1, 0], 0.5, False, True),
        ([1, 0], 1, True, True),
        ([1, 0], 0.5, True, False),
        ([0.5, 0.5], 1, False, False),
    ],
)
def test_deterministic_covers_rewards_and_transitions(row, reward, bernoulli, expected):
    assert TabularMDP([[row], [[0, 1]]], [[reward], [0]], 0.5, bernoulli=bernoulli).deterministic is expected


def test_repr_rebuilds_a_small_mdp():
    mdp = eval(repr(TabularMDP(TRANSITIONS, REWARDS, 0.5, bernoulli=True)))
    assert (mdp.gamma, mdp.bernoulli) == (0.5, True)
    assert_array_equal(mdp.transitions, TRANSITIONS)
    assert_array_equal(mdp.rewards, REWARDS)


@either_layout
@pytest.mark.parametrize(
    ("row", "message"),
    [
        ([0.5, 0.4], r"transitions\[1, 0\].* sum to 0.9: they must sum to 1"),
        ([0.5, 0.50001], r"transitions\[1, 0\].* sum to 1.00001: they must sum to 1"),
        ([0, 0], r"transitions\[1, 0\].* sum to 0: they must sum to 1"),
        ([1.5, -0.5], r"transitions\[1, 0, 1\] is -0.5: .*negative"),
        ([np.nan, 1], r"transitions\[1, 0, 0\] is NaN: .*finite"),
        ([0, np.inf], r"transitions\[1, 0, 1\] is inf: .*finite"),
    ],
)
def test_a_bad_row_is_named(layout, row, message):
    transitions = TRANSITIONS.copy()
    transitions[1, 0] = row
    with pytest.raises(ValueError, match=message):
        TabularMDP(layout(transitions), REWARDS, 0.5)


@either_layout
def test_complex_transitions_are_refused(layout):
    with pytest.raises(ValueError, match=r"transitions .*complex"):
        TabularMDP(layout(TRANSITIONS + 1j), REWARDS, 0.5)


@pytest.mark.parametrize(
    ("reward", "bernoulli", "message"),
    [(np.nan, False, "NaN: .*finite"), (1.5, True, r"1.5: .*Bernoulli.*\[0, 1\]")],
)
def test_a_bad_reward_is_named(reward, bernoulli, message):
    with pytest.raises(ValueError, match=rf"rewards\[0, 1\] is {message}"):
        TabularMDP(TRANSITIONS, [[0, reward], [0, 0]], 0.5, bernoulli=bernoulli)


@pytest.mark.parametrize("gamma", [-0.1, 1, 1.5, np.nan, "0.5", None])
def test_gamma_outside_its_range_is_refused(gamma):
    with pytest.raises(ValueError, match=rf"gamma must be in \[0, 1\).* not {gamma!r}"):
        TabularMDP(TRANSITIONS, REWARDS, gamma)


@pytest.mark.parametrize(
    ("transitions", "rewards", "message"),
    [
        (TRANSITIONS[:, :1], REWARDS, "[S, A, S], which the rewards make [2, 2, 2], not [2, 1, 2]"),
        (TRANSITIONS.reshape(4, 2), REWARDS, "[S, A, S], which the rewards make [2, 2, 2], not [4, 2]"),
        (sparse.eye_array(2), REWARDS, "[S·A, S] when sparse, which the rewards make [4, 2], not [2, 2]"),
        ([[[1, 0], [1]]], REWARDS, "transitions must be a rectangular array"),
        (TRANSITIONS, [0, 1], "rewards must have shape [S, A] with S, A ≥ 1, not [2]"),
        (TRANSITIONS, [[]], "rewards must have shape [S, A] with S, A ≥ 1, not [1, 0]"),
    ],
)
def test_a_wrong_shape_is_named(transitions, rewards, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        TabularMDP(transitions, rewards, 0.5)

"""Gains, biases and spans, against every policy's in exact arithmetic."""

import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from gammaregret.mdps import AverageReward, TabularMDP, solve
from gammaregret.mdps.families import deterministic
from gammaregret.mdps.solvers import average_reward, markov_chain
from gammaregret.theory.strategies import tabular_mdps
from tests.reference import large
from tests.reference.rational import exact_gain_and_bias, exact_optimum, exactly, rescaled
from tests.reference.seeded import seeded

pytestmark = pytest.mark.filterwarnings("error")
AVERAGE = AverageReward()


def certified(mdp):
    """The solution, held to its error bound, and the exact gain and bias."""
    solution, transitions, rewards = solve(mdp), rescaled(mdp.transitions), exactly(mdp.rewards)
    gain, bias = exact_optimum(transitions, rewards)
    g, h, bound = exactly(solution.gain), exactly(solution.values), solution.error_bound
    q = rewards - g[:, None] + transitions @ h
    assert np.abs(g - gain).max() <= bound
    assert np.abs((transitions @ g).max(axis=1) - g).max() <= 2 * bound
    assert np.abs(exactly(solution.q_values).max(axis=1) - h).max() <= bound
    keeps = transitions @ gain == gain[:, None]
    assert np.abs(exactly(solution.q_values) - q)[keeps].max() <= bound
    assert (exactly(solution.q_values) - q).max() <= bound
    assert (gain - exact_gain_and_bias(transitions, rewards, solution.policy)[0]).max() <= 2 * bound
    return solution, gain, bias


def tangled(rng, chances):
    """Some states are absorbing, some actions are missing, and rewards often tie."""
    successors = rng.integers(4, size=(4, 2, 2))
    successors = np.where(rng.random((4, 1, 1)) < 0.25, np.arange(4)[:, None, None], successors)
    share, available = rng.choice(chances, (4, 2, 1)), rng.random((4, 2)) < 0.9
    transitions = share * np.eye(4)[successors[..., 0]] + (1 - share) * np.eye(4)[successors[..., 1]]
    return TabularMDP(transitions, rng.integers(-1, 2, (4, 2)), setting=AVERAGE, available=available)


@seeded
@given(tabular_mdps(max_actions=2), st.sampled_from([1, -1, 0, 1e-310, 1e200]), st.booleans())
def test_the_gain_and_the_span_are_those_of_exact_arithmetic(mdp, scale, dense):
    matrix = mdp.transitions if dense else sparse.csr_array(mdp.matrix)
    solution, gain, bias = certified(TabularMDP(matrix, scale * mdp.rewards, setting=AVERAGE))
    near = 1e-9 * (abs(scale) + solution.span) + 1e-320
    assert solution.error_bound <= near
    if not np.ptp(gain):
        assert abs(solution.span - np.ptp(bias)) <= near


def test_the_policy_takes_the_lowest_available_of_the_best_actions():
    for seed in range(60):
        mdp = tangled(np.random.default_rng(seed), [0, 0.25, 0.5])
        solution, gain, bias = certified(mdp)
        transitions = exactly(mdp.transitions)
        keeps = transitions @ gain == gain[:, None]
        best = keeps & (exactly(mdp.rewards) + transitions @ bias == (gain + bias)[:, None])
        assert solution.policy.tolist() == (best & mdp.available).argmax(axis=1).tolist()
        assert solution.error_bound < 1e-12


def test_the_bound_holds_with_tiny_probabilities():
    warnings.filterwarnings("ignore", "solve could certify")
    for seed in range(60):
        certified(tangled(np.random.default_rng(seed), [0, 0.3, 1e-6, 1e-9, 1e-12]))


def test_the_bound_holds_for_a_poor_policy(monkeypatch):
    warnings.filterwarnings("ignore", "solve could certify")

    def first_actions(mdp, moves, largest_bias=False):
        gain, bias = markov_chain.gain_and_bias(moves.under(np.zeros(4, int)), mdp.rewards[:, 0])
        return gain, bias, np.broadcast_to([True, False], (4, 2))

    monkeypatch.setattr(average_reward, "policy_iteration", first_actions)
    for seed in range(40):
        certified(tangled(np.random.default_rng(seed), [0, 1e-6, 0.5]))


def test_a_periodic_chain():
    solution = solve(deterministic([[1], [0]], [[1], [0]], AVERAGE))
    assert (solution.gain.tolist(), solution.values.tolist()) == ([0.5, 0.5], [0.25, -0.25])


def test_rounding_does_not_make_staying_put_look_like_a_rise_in_gain():
    transitions = [[[1, 0, 0]] * 2, [[0, 1, 0]] * 2, [[0.7, 0.3, 0], [0, 0, 1]]]
    for low in np.linspace(0.3, 0.7, 21):
        mdp = TabularMDP(transitions, [[0.819585] * 2, [low] * 2, [0, 0.6]], setting=AVERAGE)
        assert solve(mdp).gain[2] == pytest.approx(0.7 * 0.819585 + 0.3 * low, abs=1e-14)


def test_the_bound_allows_for_underflow():
    transitions = [[[1, 0, 0]], [[0, 1, 0]], [[0.5, 0.125, 0.375]]]
    certified(TabularMDP(transitions, [[8.54329e-311], [7.50765e-311], [1e-311]], setting=AVERAGE))


def test_of_the_many_solutions_of_the_equations_the_bias_is_the_best_policy_s():
    transitions = [[[1, 0, 0]] * 2, [[1, 0, 0], [0, 0.5, 0.5]], [[1, 0, 0], [0, 0.5, 0.5]]]
    solution = solve(TabularMDP(transitions, [[1, 1], [0.5, 1], [0.5, 1]], setting=AVERAGE))
    assert (solution.span, solution.policy.tolist()) == (0, [0, 1, 1])


def test_the_rounding_of_a_huge_bias_is_in_the_bound_but_is_no_cause_to_warn():
    transitions = [[[0, 0.3, 0.7]], [[0, 1, 0]], [[0, 1e-12, 1 - 1e-12]]]
    mdp = TabularMDP(transitions, [[0.1], [0.5], [0.9]], setting=AVERAGE)
    assert certified(mdp)[0].gain.tolist() == [0.5] * 3
    with pytest.warns(RuntimeWarning, match="could certify no error below"):
        solve(mdp, tolerance=1e-6)


def test_a_bias_that_overflows_is_refused():
    with pytest.raises(ValueError, match="overflow"):
        solve(deterministic([[1], [2], [2]], [[1e308], [1e308], [-1e308]], AVERAGE))


def counted(monkeypatch, owner, name, most):
    """Fail, where it would otherwise take very long."""
    function, calls = getattr(owner, name), iter(range(most))

    def limited(*arguments):
        assert next(calls, None) is not None
        return function(*arguments)

    monkeypatch.setattr(owner, name, limited)


def test_a_long_gamblers_ruin_takes_few_passes(monkeypatch):
    counted(monkeypatch, markov_chain.Moves, "components", 30)
    states = np.arange(10_000)
    successors = states[:, None, None] + np.array([[-1, 1], [0, 0]])
    successors[0], successors[-1] = 0, states[-1]
    solution = solve(large.from_successors(successors, 0.5, np.outer(states == states[-1], [1, 1]), AVERAGE))
    assert np.abs(solution.gain - states / states[-1]).max() <= solution.error_bound < 1e-6


def test_many_periodic_classes(monkeypatch):
    counted(monkeypatch, average_reward, "gain_and_bias", 30)
    states, rewards = np.arange(10_000)[:, None, None], np.random.default_rng(0).random((10_000, 2))
    successors = states // 100 * 100 + (states + np.array([[1], [3]])) % 100
    assert solve(large.from_successors(successors, 1.0, rewards, AVERAGE)).error_bound < 1e-12


def test_a_nearly_deterministic_mdp_too_large_to_factor():
    mdp = large.STRUCTURES["nearly deterministic"](20_000, AVERAGE, np.random.default_rng(0))
    solution = solve(mdp)
    rises = mdp.backup(solution.values).max(axis=1) - solution.values
    assert np.abs(rises - solution.gain).max() <= solution.error_bound < 1e-12


def lake(side):
    """A step can slip to either side. Long detours make it all but certain to miss the holes."""
    rng = np.random.default_rng(0)
    row, column = np.divmod(np.arange(side**2), side)
    ways = [(0, 1), (1, 0), (0, -1), (-1, 0)]
    moves = np.transpose(
        [(row + i).clip(0, side - 1) * side + (column + j).clip(0, side - 1) for i, j in ways]
    )
    successors, ends = moves[:, (np.arange(4)[:, None] + [-1, 0, 1]) % 4], rng.random(side**2) < 0.05
    rewards = np.zeros((side**2, 4))
    ends[-1], rewards[-1] = True, 1
    successors[ends] = np.flatnonzero(ends)[:, None, None]
    return large.from_successors(successors, 1 / 3, rewards, AVERAGE)


def test_a_gain_is_certified_though_a_policy_can_wander_for_very_long():
    assert solve(lake(100)).error_bound < 1e-4


def test_the_two_steps_do_not_undo_each_other_for_ever(monkeypatch):
    warnings.filterwarnings("ignore", "solve could certify")
    counted(monkeypatch, average_reward, "gain_and_bias", 40)
    mdp = lake(200)
    gain = solve(mdp).gain
    assert np.abs((mdp.matrix @ gain).reshape(-1, 4).max(axis=1) - gain).max() < 1e-12

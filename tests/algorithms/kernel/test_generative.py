import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as sk

from gammaregret.algorithms import GenerativeKernelQ, KernelQ, Task, rollout
from gammaregret.algorithms.kernel import max_variance
from gammaregret.mdps import Gaussian, Gram, Linear, Matern, NeuralTangent, Simulator, garnet, solve
from gammaregret.mdps.families import deterministic
from gammaregret.mdps.kernels import embed
from gammaregret.theory.strategies import kernel_mdps, magnitudes
from tests.reference import generative as literal
from tests.reference.seeded import seeded

KERNELS = [Linear(0.5), Gaussian(1.0), Matern(0.5), Matern(1.5), Matern(2.5), NeuralTangent(2, scale=0.5)]
CANDIDATES = np.random.default_rng(0).uniform(-1, 1, (40, 2))


def drift(**changes):
    """Action 1 moves right and action 0 left, and the right pays."""
    parts = {
        "sample": lambda state, action, rng: np.clip(state + np.array([action - 0.5, 0]), -1, 1),
        "reward": lambda state, action: (1 + state[0]) / 2,
        "candidates": CANDIDATES,
        "n_actions": 2,
        "gamma": 0.5,
    }
    return Simulator(**parts | changes)


def picks_of(fit):
    return np.repeat(np.arange(fit.counts.size), fit.counts.ravel())


@seeded
@given(kernel_mdps(deterministic=True), st.integers(1, 25), st.integers(1, 8), magnitudes(0.05, 10))
def test_a_finite_fit_is_the_literal_algorithm(world, points, rounds, noise):
    mdp, gram = world.mdp, world.gram.matrix
    fit = GenerativeKernelQ(world.gram, points, rounds, noise).fit(mdp)
    picks, successors = picks_of(fit), mdp.transitions.argmax(axis=2).ravel()
    expected = literal.q_values(gram, mdp.rewards, successors, mdp.gamma, picks, rounds, noise)
    gain = np.linalg.slogdet(np.eye(points) + gram[np.ix_(picks, picks)] / noise**2)[1] / 2
    assert fit.q_values == pytest.approx(expected, abs=1e-9)
    assert (fit.samples, fit.information_gain) == (points * rounds, pytest.approx(gain))


@pytest.mark.parametrize("kernel", KERNELS[1:], ids=repr)
@pytest.mark.parametrize("shortlist", [3, 16, 1024])
def test_both_ways_of_picking_are_greedy(kernel, shortlist, monkeypatch):
    monkeypatch.setattr(max_variance, "SHORTLIST", shortlist)
    points = CANDIDATES / 2
    gram = kernel(points, points)
    expected = np.bincount(literal.greedy_picks(gram, 60, 0.3), minlength=len(gram)).tolist()
    assert max_variance.pick_points(kernel, points, 0.3**2, 60).tolist() == expected
    assert max_variance.pick_pairs(Gram(gram).features, 0.3**2, 60).tolist() == expected


@pytest.mark.parametrize("pick", ["variance", "random"])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (Gaussian(2.0), sk.RBF(0.5)),
        (Linear(1.0, 0.25), sk.DotProduct(0.5)),
        *[(Matern(nu, 0.7), sk.Matern(0.7, nu=nu)) for nu in (0.5, 1.5, 2.5)],
    ],
    ids=repr,
)
def test_the_regressor_and_its_variance_are_scikit_learns(ours, theirs, pick):
    simulator, pairs = drift(), embed(CANDIDATES, 2)
    fit = GenerativeKernelQ(ours, points=100, rounds=1, noise=0.1, pick=pick).fit(simulator)
    picks = picks_of(fit)
    targets = [simulator.reward(simulator.sample(CANDIDATES[z // 2], z % 2, None), 0) for z in picks]
    process = GaussianProcessRegressor(theirs, alpha=0.1**2, optimizer=None).fit(pairs[picks], targets)
    means, deviations = process.predict(pairs, return_std=True)
    assert (fit.q_values - simulator.rewards(CANDIDATES)).ravel() / 0.5 == pytest.approx(means, abs=1e-8)
    assert fit.uncertainty.ravel() == pytest.approx(deviations, abs=1e-8)
    assert fit.q(CANDIDATES[7]) == pytest.approx(fit.q_values[7], abs=1e-12)


@pytest.mark.parametrize("kernel", KERNELS, ids=repr)
def test_every_kernel_works_with_both_agents(kernel):
    bandit = deterministic([[0, 0]], [[0.2, 0.8]], gamma=0.5)
    assert GenerativeKernelQ(kernel, 2000, 20, 0.1).fit(bandit).q_values[0] == pytest.approx(
        [1, 1.6], abs=1e-3
    )
    assert rollout(KernelQ(kernel, 0.01, 0.3), bandit, 300, record=True).actions[-50:].all()
    assert GenerativeKernelQ(kernel, 60, 10, 0.1).fit(drift()).greedy([0.0, 0.0]) == 1
    learner = KernelQ(kernel, 0.01, 0.1)(Task(n_actions=2, gamma=0, steps=80, state_dim=2))
    for z in range(80):
        learner.observe(CANDIDATES[z // 2], z % 2, z % 2, CANDIDATES[0])
    assert learner.greedy([0.0, 0.0]) == 1


def test_a_random_mdp_is_learned_and_a_seed_settles_the_fit():
    mdp = garnet(gamma=0.5, states=4, actions=2)
    agent = GenerativeKernelQ(Gram(np.eye(8)), points=400_000, rounds=20)
    assert agent.fit(mdp, seed=1).q_values == pytest.approx(solve(mdp).q_values, abs=0.01)
    assert np.array_equal(agent.fit(mdp, seed=1).q_values, agent.fit(mdp, seed=1).q_values)
    assert not np.array_equal(agent.fit(mdp, seed=1).q_values, agent.fit(mdp, seed=2).q_values)


@pytest.mark.parametrize("pick", ["variance", "random"])
def test_duplicates_low_rank_and_a_tiny_noise_give_least_squares(pick):
    candidates = np.repeat(CANDIDATES[:10], 3, axis=0)
    simulator, pairs = drift(candidates=candidates), embed(candidates, 2)
    fit = GenerativeKernelQ(Linear(), points=200, rounds=1, noise=1e-6, pick=pick).fit(simulator)
    picks = picks_of(fit)
    targets = [simulator.reward(simulator.sample(candidates[z // 2], z % 2, None), 0) for z in picks]
    expected = pairs @ np.linalg.lstsq(pairs[picks], targets)[0]
    assert (fit.q_values - simulator.rewards(candidates)).ravel() / 0.5 == pytest.approx(expected, abs=1e-9)
    assert fit.uncertainty.max() < 1e-6


def test_a_kernel_of_rank_one_with_a_tiny_noise_averages():
    mdp = deterministic([[0], [1]], [[0], [1]], gamma=0.5)
    fit = GenerativeKernelQ(Gram(np.ones((2, 2))), points=1000, rounds=1, noise=1e-6, pick="random").fit(mdp)
    assert fit.q_values.ravel() == pytest.approx(np.array([0, 1]) + 0.5 * fit.counts[1, 0] / 1000, abs=1e-12)
    assert fit.information_gain == pytest.approx(np.log1p(1000 / 1e-12) / 2)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"points": 0}, r"points \(J\)"),
        ({"points": 2.5}, r"points \(J\)"),
        ({"rounds": 0}, r"rounds \(L\)"),
        ({"noise": 0}, r"noise \(λ\) must be positive"),
        ({"noise": -1}, r"noise \(λ\) must be positive"),
        ({"pick": "best"}, "'variance' or 'random'"),
        ({"kernel": Gram(np.eye(2))}, "needs a finite MDP"),
        ({"points": 10**12}, "GB of memory"),
    ],
)
def test_bad_options_name_their_cause(options, cause):
    with pytest.raises(ValueError, match=cause):
        GenerativeKernelQ(**{"kernel": Gaussian(1.0), "points": 5, "rounds": 2} | options).fit(drift())


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"reward": lambda state, action: 2}, r"is 2.0: it must be in \[0, 1\]"),
        ({"sample": lambda state, action, rng: [np.nan, 0]}, r"sampled state\[0\] is NaN"),
        ({"sample": lambda state, action, rng: 0.0}, r"must have shape \[2\]"),
        ({"candidates": []}, "one state in each row"),
    ],
)
def test_a_bad_simulator_names_its_cause(changes, cause):
    with pytest.raises(ValueError, match=cause):
        GenerativeKernelQ(Gaussian(1.0), 5, 2).fit(drift(**changes))

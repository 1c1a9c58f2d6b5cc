"""A regression is within 1% of mpmath's, or says that the precision ran out and what ridge would do."""

import re
from functools import cache

import mpmath
import numpy as np
import pytest

from gammaregret._base.errors import InputError
from gammaregret.algorithms import (
    KOVI,
    LSVIUCB,
    OFUL,
    Fourier,
    GenerativeKernelQ,
    KernelPlanner,
    KernelQ,
    LowRank,
    Task,
    rollout,
)
from gammaregret.algorithms.regression.batch import BatchRegression
from gammaregret.algorithms.regression.gaussian import gaussian_row
from gammaregret.algorithms.regression.ridge import Regression
from gammaregret.mdps import AverageReward, Episodic, Gaussian, Gram, Linear, Matern, Simulator
from gammaregret.mdps.families import deterministic
from gammaregret.mdps.kernels import embed

N = 20
TARGETS = np.arange(N) % 2.0
POINTS = {  # Four states that are visited in turn, and one that is not.
    "repeated": (0.5, 0.5, 0.5, 0.5, -0.7),
    "near": (0.5, 0.5000001, 0.5000003, 0.4999998, -0.7),
    "spread": (0.5, -0.2, 0.9, 0.1, -0.7),
}
RIDGES = [1e-4, 1e-6, 1e-9, 1e-10, 1e-11, 1e-12, 1e-13, 1e-14, 1e-15, 1e-16, 1e-20, 1e-300]
SMOOTH, FLAT = [Gaussian(1.0), Gaussian(0.02)], [Linear(1.0), Linear(1e-8), Linear(1e4)]


@cache
def truth(kernel, points, ridge):
    """The means and variances at all five states."""

    def k(x, y):
        x, y = mpmath.mpf(x), mpmath.mpf(y)
        return kernel.scale * (x * y + 1) if kernel in FLAT else mpmath.exp(-kernel.eta * (x - y) ** 2)

    with mpmath.workdps(700):
        gram = mpmath.matrix([[k(x, y) for y in points] for x in points])
        solved = (gram[:4, :4] + mpmath.eye(4) * ridge * 4 / N) ** -1 * gram[:4, :]
        means = [mpmath.fdot(solved[:, j], TARGETS[:4]) for j in range(5)]
        variances = [gram[j, j] - mpmath.fdot(solved[:, j], gram[:4, j]) for j in range(5)]
        return np.array(means, float), np.array(variances, float)


def taught(learner, states, actions):
    for t in range(N):
        learner.observe(states[t % 4], actions[t % 4], TARGETS[t], states[(t + 1) % 4])
    return learner


def continuous(kernel, points, ridge, approximation=None):
    task = Task(state_dim=1, n_actions=1, gamma=0, steps=N)
    regressor = taught(KernelQ(kernel, ridge, 0, approximation)(task), points, [0] * 4)._regressor
    means, squares = np.transpose([np.ravel(regressor.predict(np.array([x]))) for x in points])
    return means, squares * ridge


def low_rank(kernel, points, ridge):
    return continuous(kernel, points, ridge, LowRank())


def pairs(points):
    return embed(np.array(points)[:, None], 1)


def on_arms(agent, ridge, **setting):
    learner = taught(agent(Task(n_states=1, n_actions=5, steps=N, **setting)), [0] * 4, range(4))
    return learner.memory["estimates"].ravel(), learner.memory["widths"].ravel() ** 2 * ridge


def finite(kernel, points, ridge):
    return on_arms(KernelQ(Gram(kernel(pairs(points), pairs(points))), ridge, 0), ridge, gamma=0)


def kovi(kernel, points, ridge):
    return on_arms(KOVI(Gram(kernel(pairs(points), pairs(points))), ridge), ridge, setting=Episodic(1))


def oful(kernel, points, ridge):
    return on_arms(OFUL(kernel.scale**0.5 * pairs(points), ridge), ridge, setting=AverageReward())


def lsvi(kernel, points, ridge):
    return on_arms(LSVIUCB(kernel.scale**0.5 * pairs(points), ridge=ridge), ridge, setting=Episodic(1))


def all_known(kernel, points, ridge):
    gram = kernel(pairs(points), pairs(points))
    regression, columns = Regression(gram[:4, :4], np.full(4, N / 4), ridge), gram[:, :4]
    return columns @ regression.weights(TARGETS[:4]), regression.variances(columns, gram.diagonal())


def attempt(form, *arguments):
    try:
        return form(*arguments)
    except InputError as error:
        return str(error)


@pytest.mark.parametrize("points", POINTS.values(), ids=POINTS)
@pytest.mark.parametrize(
    ("form", "kernel"),
    [(form, kernel) for form in (continuous, low_rank, finite, kovi, all_known) for kernel in SMOOTH + FLAT]
    + [(form, kernel) for form in (oful, lsvi) for kernel in FLAT],
    ids=lambda value: getattr(value, "__name__", repr(value)),
)
def test_right_or_refused_with_a_ridge_that_is_right(form, kernel, points):
    compared = slice(4 if form is low_rank else 5)  # A dictionary promises the kernel at visited states only.
    for ridge in RIDGES:
        found = attempt(form, kernel, points, ridge)
        assert ridge < 1e-6 or not isinstance(found, str)
        while isinstance(found, str):  # A later state may be larger, and so need more.
            advice = re.fullmatch(r"the precision ran out: .*; (\S+) (times the steps .*)?would do", found)
            enough = float(advice[1]) * (N * kernel(pairs(points), pairs(points)).max() if advice[2] else 1)
            assert enough > ridge
            ridge, found = enough, attempt(form, kernel, points, enough)
        means, variances = truth(kernel, points, ridge)
        assert found[0][compared] == pytest.approx(means[compared], rel=0.01, abs=0.01), ridge
        assert found[1][compared] == pytest.approx(variances[compared], rel=0.01, abs=0), ridge


@pytest.mark.parametrize("approximation", [None, LowRank(), Fourier(16)], ids=repr)
def test_twenty_samples_at_one_point(approximation):
    means, variances = continuous(Gaussian(1.0), (0.5,) * 4, 1e-6, approximation)
    assert (means[0], variances[0] / 1e-6) == pytest.approx((0.5, 1 / 20), rel=1e-6)
    for ridge in (1e-15, 1e-16):
        with pytest.raises(InputError, match=rf"precision ran out: ridge \(λ\) is {ridge}.* 1e-10 would do"):
            continuous(Gaussian(1.0), (0.5,) * 4, ridge, approximation)


def test_a_refused_step_leaves_the_learner_as_it_was():
    task = Task(state_dim=1, n_actions=2, gamma=0.5, steps=3)
    for kernel in (Linear(), lambda x, y: x @ y.T):
        refused, plain = (KernelQ(kernel, 0.1, 0.1)(task) for _ in range(2))
        for states in ((1e9, 0.2), (0.2, 1e9)):
            with pytest.raises(InputError, match="precision ran out"):
                refused.observe(states[0], 0, 1, states[1])
        for learner in (refused, plain):
            learner.observe(0.3, 1, 1, 0.4)
        assert refused.q_values(0.4).tolist() == plain.q_values(0.4).tolist()


def test_the_ridges_of_the_thesis_are_taken():
    task = Task(state_dim=2, n_actions=3, gamma=0.95, steps=50_000)
    for kernel, approximation in (
        (Gaussian(0.02), LowRank()),
        (Gaussian(1), Fourier(8)),
        (Linear(0.25, 0.5), None),
    ):
        KernelQ(kernel, 2e-6, 0.03, approximation)(task).observe([1, 1], 0, 1, [-1, 1])
    for gram in (np.eye(3), pairs([0, 0.5, 1]) @ pairs([0, 0.5, 1]).T / 2):
        learner = KernelQ(Gram(gram), 1e-8, 0)(Task(n_states=1, n_actions=3, gamma=0, steps=10**8))
        for action in [0, 1, 2] * 50:
            learner.observe(0, action, action / 2, 0)
        assert learner.q_values(0) == pytest.approx([0, 0.5, 1], abs=1e-6)


@pytest.mark.parametrize("form", [finite, kovi])
@pytest.mark.parametrize("near", [0.500002, 0.50000001])
def test_a_gram_matrix_whose_rank_is_in_doubt_needs_more(form, near):
    with pytest.raises(InputError, match="1e-10 would do"):
        form(Gaussian(1.0), (0.5, near, 0.9, 0.1, -0.7), 1e-12)


def test_a_poor_fit_at_a_tiny_ridge_stops_a_run():
    arms = np.array([[0.3, 0.1], [0.9, 0.3], [0.0, 0.1]])
    agent, mdp = KernelQ(Gram(arms @ arms.T), 1e-9, 0), deterministic([[1], [0], [2]], [[1], [0], [0]], 0)
    assert rollout(agent, mdp, 100_000).final_state == 0
    with pytest.raises(InputError, match="fits this MDP so poorly"):
        rollout(agent, mdp, 2_000_000)


@pytest.mark.parametrize("pick", ["variance", "random"])
@pytest.mark.parametrize("noise", [1e-2, 1e-5, 1e-8, 1e-11])
def test_the_generative_agent_keeps_a_tiny_variance(noise, pick):
    mdp = deterministic([[0], [1]], [[0], [1]], gamma=0.5)
    fit = GenerativeKernelQ(Gram(np.ones((2, 2))), N, 1, noise, pick).fit(mdp)
    assert fit.uncertainty.ravel() == pytest.approx(noise / N**0.5, rel=1e-3, abs=0)


@pytest.mark.parametrize(
    ("kernel", "points", "noise"),
    [(Matern(), "spread", 1e-8), (Linear(), "spread", 1e-150), (Linear(), "near", 1e-8)],
)
def test_the_generative_agent_refuses_a_noise_that_is_too_small(kernel, points, noise):
    simulator = Simulator(
        sample=lambda state, action, rng: state,
        reward=lambda state, action: 0.5,
        candidates=np.array(POINTS[points][:4]),
        n_actions=1,
        gamma=0.5,
    )
    with pytest.raises(InputError, match=r"precision ran out: noise \(λ\) squared is .* would do"):
        GenerativeKernelQ(kernel, N, 1, noise).fit(simulator)


def test_the_planner_refuses_before_its_first_step():
    task = Task(state_dim=1, n_actions=2, gamma=0.5, steps=500, rng=np.random.default_rng(0))
    with pytest.raises(InputError, match=r"precision ran out.* 1e-09 would do"):
        KernelPlanner(ridge=1e-16)(task)


@pytest.mark.parametrize("place", [0.5, 7.9, 1e8 + 0.3])
@pytest.mark.parametrize("ridge", [1e-4, 1e-9])
def test_the_planners_regression_is_right_wherever_the_points_are(place, ridge):
    points = np.full((N, 2), place)
    fit = BatchRegression(points, np.ones(2), ridge)
    columns = fit.columns(place + np.array([[0, 0], [0, 1]]))
    assert columns @ fit.weights(TARGETS) == pytest.approx([0.5, 0.5 / np.e], rel=1e-4)
    assert fit.deviations(columns)[0] ** 2 == pytest.approx(ridge / N, rel=0.01, abs=0)


def test_the_compiled_gaussian_kernel_is_right_to_the_last_digit():
    rows, found = np.append(np.linspace(0, 26.6, 5001), [27, 1e200])[:, None], np.empty(5003)
    gaussian_row(1.0, np.zeros(1), rows, found)
    assert found[:-2] == pytest.approx(np.exp(-(rows[:-2, 0] ** 2)), rel=5e-16, abs=0)
    assert (found[0], *found[-2:]) == (1, 0, 0)

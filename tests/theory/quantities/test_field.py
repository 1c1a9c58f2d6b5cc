"""The quantities of policies, TD, episodes, adversaries and robustness, each against a literal form."""

import math
from itertools import permutations, product

import numpy as np
import pytest
from scipy.optimize import linprog

from gammaregret import InputError
from gammaregret.mdps import AverageReward, Discounted, Episodic, TabularMDP, solve
from gammaregret.theory import quantities as q

SETTINGS = [Discounted(0.8), Episodic(3), AverageReward()]


def drawn(setting=SETTINGS[0], states=3, **options):
    rng, shape = np.random.default_rng(0), (*filter(None, [setting.horizon]), states, 2)
    mdp = TabularMDP(rng.dirichlet([0.7] * states, shape), rng.random(shape), setting, **options)
    return mdp, rng.dirichlet([1, 1], shape[:-1]), rng


def start_value(mdp, policy):
    return np.ravel(q.policy_values(mdp, policy))[0]


def test_softmax_and_greedy():
    assert q.softmax([[1000, 1000 + math.log(3)], [0, -np.inf]]) == pytest.approx(
        np.array([[0.25, 0.75], [1, 0]])
    )
    assert q.greedy([[1, 2, 2], [0, 0, 0]]).tolist() == [[0, 1, 0], [1, 0, 0]]


def test_divergences():
    p, other = [[0.5, 0.5, 0], [0, 0, 1]], [[0.25, 0.75, 0], [0.5, 0.5, 0]]
    assert q.kl(p, other) == pytest.approx([0.5 * math.log(4 / 3), math.inf])
    assert q.total_variation(p, other).tolist() == [0.25, 1]
    assert q.mismatch(p, other).tolist() == [2, math.inf]
    assert q.kl([1e-30, 1], [0.5, 0.5]) == pytest.approx(math.log(2))
    assert q.kl([0.5, 0.5], [1, 1]) == pytest.approx(-math.log(2))
    assert q.kl([0.3 + 1e-9, 0.7 - 1e-9], [0.3, 0.7]) == pytest.approx(1e-18 / 0.42, rel=1e-5, abs=0)


@pytest.mark.parametrize("setting", SETTINGS, ids=str)
def test_the_policy_gradient_is_the_derivative_of_the_value(setting):
    mdp, policy, _ = drawn(setting, states=2)
    slopes = q.derivative(lambda logits: start_value(mdp, q.softmax(logits)), np.log(policy))
    np.testing.assert_allclose(q.policy_gradient(mdp, policy, logits=True), slopes, atol=1e-10)
    np.testing.assert_allclose((policy * q.advantages(mdp, policy)).sum(axis=-1), 0, atol=1e-12)
    if setting != AverageReward():
        slopes = q.derivative(lambda free: start_value(mdp, free), policy)
        np.testing.assert_allclose(q.policy_gradient(mdp, policy), slopes, atol=1e-10)


def test_a_policy_that_all_stages_share_has_one_gradient():
    mdp, policy, _ = drawn(Episodic(3), states=2)
    slopes = q.derivative(lambda free: start_value(mdp, free), policy[0])
    np.testing.assert_allclose(q.policy_gradient(mdp, policy[0]), slopes, atol=1e-10)


def test_soft_values_sum_the_penalised_rewards():
    (mdp, policy, rng), values = drawn(), np.zeros(3)
    reference = rng.dirichlet([1, 1], 3)
    for _ in range(200):
        values = (policy * (mdp.backup(values) - 0.3 * np.log(policy / reference))).sum(axis=1)
    np.testing.assert_allclose(q.soft_values(mdp, policy, 0.3, reference), values)
    np.testing.assert_allclose(q.soft_values(mdp, [0, 1, 0], 0.3), q.policy_values(mdp, [0, 1, 0]))


@pytest.mark.parametrize("setting", SETTINGS[:2], ids=str)
@pytest.mark.parametrize("tau", [0, 0.5])
def test_mirror_ascent_follows_its_rule(setting, tau):
    (mdp, policy, _), steps = drawn(setting), [0.3, 2, 3]
    run = q.mirror_ascent(mdp, steps, policy, temperature=tau)
    for t, eta in enumerate([*steps, 0]):
        values = q.soft_values(mdp, policy, tau)
        q_values = (
            np.array([mdp.backup(values[h + 1], h) for h in range(3)])
            if setting.horizon
            else mdp.backup(values)
        )
        for found, wanted in zip(vars(run).values(), (np.log(policy), values, q_values), strict=True):
            np.testing.assert_allclose(found[t], wanted, rtol=1e-11)
        policy = policy ** (1 - eta * tau) * np.exp(eta * q_values)
        policy /= policy.sum(axis=-1, keepdims=True)


@pytest.mark.parametrize("setting", SETTINGS, ids=str)
def test_mirror_ascent_reaches_the_optimum_with_steps_that_would_underflow(setting):
    mdp, _, _ = drawn(setting)
    run, best = q.mirror_ascent(mdp, 1e3 ** np.arange(1, 9)), solve(mdp)
    assert np.isfinite(run.log_policies).all()
    np.testing.assert_allclose(run.values[-1], best.values if best.gain is None else best.gain)


@pytest.mark.parametrize("trace", [0, 0.6, 1])
def test_the_td_fixed_point_is_that_of_the_projected_backup(trace):
    mdp, policy, rng = drawn()
    features, chain = rng.uniform(-1, 1, (3, 2)), np.einsum("sa,sat->st", policy, mdp.transitions)
    td, weights = q.linear_td(mdp, policy, features, trace=trace), np.linalg.matrix_power(chain, 500)[0]
    gram = features.T @ np.diag(weights) @ features
    projection = features @ np.linalg.inv(gram) @ features.T @ np.diag(weights)
    fitted = features @ td.fixed_point
    errors = (policy * mdp.backup(fitted)).sum(axis=1) - fitted
    traced = sum(np.linalg.matrix_power(0.8 * trace * chain, k) @ errors for k in range(200))
    np.testing.assert_allclose(projection @ traced, 0, atol=1e-12)
    np.testing.assert_allclose(td.project(errors), projection @ errors, atol=1e-12)
    assert td.norm(errors) == pytest.approx(math.sqrt(weights @ errors**2))
    assert td.omega == pytest.approx(np.linalg.eigvalsh(gram)[0])


@pytest.mark.parametrize("bernoulli", [False, True])
def test_the_mean_squared_errors_are_those_of_all_runs(bernoulli):
    mdp, policy, rng = drawn(states=2, bernoulli=bernoulli)
    phi, weights, first = rng.uniform(-1, 1, (2, 2)), [0.3, 0.7], np.array([1.0, -2.0])
    td = q.linear_td(mdp, policy, phi, weights=weights)
    moves = [
        (weights[s] * policy[s, a] * mdp.transitions[s, a, t] * odds, s, paid, t)
        for s, a, t in np.ndindex(2, 2, 2)
        for paid, odds in (
            [(1, mdp.rewards[s, a]), (0, 1 - mdp.rewards[s, a])] if bernoulli else [(mdp.rewards[s, a], 1)]
        )
    ]

    def updates(theta):
        return [
            (chance, (paid + 0.8 * phi[t] @ theta - phi[s] @ theta) * phi[s]) for chance, s, paid, t in moves
        ]

    runs, squares = [(1, first)], []
    for step in (0.5, 0.2, 0):
        squares.append(sum(chance * ((theta - td.fixed_point) ** 2).sum() for chance, theta in runs))
        runs = [(chance * odds, theta + step * u) for chance, theta in runs for odds, u in updates(theta)]
    np.testing.assert_allclose(td.mean_squared_errors(first, [0.5, 0.2]), squares)
    np.testing.assert_allclose(sum(p * u for p, u in updates(first)), -td.matrix @ (first - td.fixed_point))
    assert td.noise == pytest.approx(sum(chance * u @ u for chance, u in updates(td.fixed_point)))


def flipping(chance):
    return TabularMDP([[[1 - chance, chance]], [[chance, 1 - chance]]], [[0], [1]], 0.5)


@pytest.mark.parametrize("chance", [0.5, 0.9, 0.1, 0.003, 1e-6])
@pytest.mark.parametrize("distance", [0.6, 0.25, 0.01])
def test_the_mixing_time_of_two_states(chance, distance):
    steps = math.log(2 * distance) / math.log(abs(1 - 2 * chance) or 1e-300)
    assert q.mixing_time(flipping(chance), [0, 0], distance) == max(math.ceil(steps), 0) * (distance < 0.5)


def test_trajectories_are_all_episodes_with_their_chances():
    mdp, policy, _ = drawn(Episodic(2), start=1)
    chances, (stages, states, actions) = q.trajectories(mdp, policy)
    wanted = {
        (1, s, a, b): policy[0, 1, a] * mdp.transitions[0, 1, a, s] * policy[1, s, b]
        for s, a, b in np.ndindex(3, 2, 2)
    }
    found = dict(zip(map(tuple, np.hstack([states, actions]).tolist()), chances, strict=True))
    assert found == pytest.approx(wanted)
    assert chances @ mdp.rewards[stages, states, actions].sum(axis=1) == pytest.approx(
        q.policy_values(mdp, policy)[0, 1]
    )


def test_backward_induction_adjusts_each_stage():
    mdp, _, rng = drawn(Episodic(3))
    bonuses = rng.random(mdp.rewards.shape)
    found = q.backward_induction(mdp, lambda h, backup: backup + bonuses[h])
    np.testing.assert_allclose(found, solve(mdp.with_rewards(mdp.rewards + bonuses)).q_values)


def test_hedge_multiplies_its_weights():
    losses, weights = np.random.default_rng(0).random((5, 3)), np.ones(3)
    for p, loss in zip(q.hedge(losses, 0.7), losses, strict=True):
        np.testing.assert_allclose(p, weights / weights.sum())
        weights *= np.exp(-0.7 * loss)


@pytest.mark.parametrize("implicit", [0, 0.2])
def test_exp3_plays_each_sequence_as_often_as_it_should(implicit):
    losses = np.array([[1, 0.2, 0.5], [0.1, 1, 0.6]])
    runs = q.exp3(losses, 1.5, np.random.default_rng(0), 40_000, implicit=implicit)
    played = runs.estimates.argmax(axis=2)
    for a, b in np.ndindex(3, 3):
        estimates = np.zeros((2, 3))
        estimates[0, a] = losses[0, a] / (1 / 3 + implicit)
        second = np.exp(-1.5 * estimates[0]) / np.exp(-1.5 * estimates[0]).sum()
        estimates[1, b] = losses[1, b] / (second[b] + implicit)
        these = (played == [a, b]).all(axis=1)
        assert these.mean() == pytest.approx(second[b] / 3, abs=0.008)
        assert np.allclose(runs.estimates[these], estimates)
        assert np.allclose(runs.regret[these], losses[0, a] + losses[1, b] - 1.1)


@pytest.mark.parametrize("radius", [0, 0.3, 1.2, 3])
def test_the_worst_case_solves_its_linear_program(radius):
    rng, eye = np.random.default_rng(0), np.eye(4)
    rows, values = rng.dirichlet([0.5] * 4, 3), rng.normal(size=4)
    for row, worst in zip(rows, q.worst_case(rows, values, radius), strict=True):
        within = np.block([[eye, -eye], [-eye, -eye], [np.zeros(4), np.ones(4)]]), [*row, *-row, radius]
        least = linprog([*values, 0, 0, 0, 0], *within, [[1] * 4 + [0] * 4], [1]).fun
        assert (worst @ values, worst.sum()) == pytest.approx((least, 1))
        assert worst.min() >= 0
        assert np.abs(worst - row).sum() <= radius + 1e-12


@pytest.mark.parametrize("setting", [Discounted(0.95), Episodic(2)], ids=str)
def test_robust_values_are_the_least_over_the_corners_of_the_balls(setting):
    mdp, policy, _ = drawn(setting)
    stages = np.reshape(mdp.transitions, (-1, 3, 2, 3))
    corners = product(
        *([q.worst_case(rows, each, 0.4) for each in permutations(range(3))] for rows in stages)
    )
    models = (TabularMDP(np.reshape(each, mdp.transitions.shape), mdp.rewards, setting) for each in corners)
    least = np.min([q.policy_values(model, policy) for model in models], axis=0)
    np.testing.assert_allclose(q.robust_values(mdp, policy, 0.4), least)


EPISODES, AVERAGE = (flipping(0.5).with_setting(each) for each in (Episodic(30), AverageReward()))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: q.mixing_time(flipping(1), [0, 0]), "periodic"),
        (lambda: q.mixing_time(flipping(0), [0, 0]), "several recurrent classes"),
        (lambda: q.policy_gradient(flipping(0).with_setting(AverageReward()), [0, 0]), "several recurrent"),
        (lambda: q.mixing_time(EPISODES, [0, 0]), "episodic MDP has no stationary"),
        (lambda: q.linear_td(EPISODES, [0, 0], np.eye(2)), "made for the discounted"),
        (lambda: q.linear_td(flipping(0.5), [0, 0], [1, 2]), r"shape \[S, d\]"),
        (lambda: q.linear_td(flipping(0.5), [0, 0], np.eye(2), trace=0.5).noise, r"those of TD\(0\)"),
        (lambda: q.trajectories(EPISODES, [0, 0]), "past the limit of 1,000,000"),
        (lambda: q.trajectories(AVERAGE, [0, 0]), "made for the episodic"),
        (lambda: q.backward_induction(AVERAGE, min), "made for the episodic"),
        (lambda: q.robust_values(AVERAGE, [0, 0], 1), "not for average reward"),
        (lambda: q.worst_case([1, 0], [1, 2], -1), "at least 0"),
        (lambda: q.worst_case([1, 0], [1, 2, 3], 1), "do not fit"),
        (lambda: q.mirror_ascent(AVERAGE, 0.1), "a number for each step"),
        (lambda: q.soft_values(drawn()[0], [0, 0, 0], 1, [0, 1]), "the reference never takes"),
        (lambda: q.hedge([1, 2], 1), r"shape \[T, A\]"),
    ],
)
def test_bad_input_is_refused(call, cause):
    with pytest.raises(InputError, match=cause):
        call()

"""Lemmas on discounted MDPs with rewards in [0, 1]. H is 1/(1 − γ), and ‖·‖ the largest entry in size."""

import math

import numpy as np
from hypothesis import strategies as st

from gammaregret import at_most, equal
from gammaregret.mdps import TabularMDP, solve
from gammaregret.theory.strategies import (
    arrays,
    discounts,
    perturbed_mdps,
    policies,
    reals,
    tabular_mdps,
    value_vectors,
)
from tests.faults.lemma_pairs import pair

MDPS = tabular_mdps(gammas=discounts(0.99))  # Values are rounded by about H²·10⁻¹⁶.


def q_tables(mdp):
    return arrays(mdp.n_states, mdp.n_actions, high=horizon(mdp))


def stochastic_policies(mdp):
    return policies(mdp, stochastic=True)


def horizon(mdp):
    return 1 / (1 - mdp.gamma)


def sup(array):
    return np.abs(array).max()


def bellman(mdp, values):
    return mdp.backup(values).max(axis=1)


def greedy(mdp, values):
    return mdp.backup(values).argmax(axis=1)


def chain(mdp, policy):
    """The transitions and rewards under a policy of either kind."""
    shares = np.eye(mdp.n_actions)[policy] if policy.ndim == 1 else policy
    return np.einsum("sa,sat->st", shares, mdp.transitions), (shares * mdp.rewards).sum(axis=1)


def discounted_sum(moves, gamma, payments):
    return np.linalg.solve(np.eye(len(moves)) - gamma * moves, payments)


def evaluate(mdp, policy):
    moves, rewards = chain(mdp, policy)
    return discounted_sum(moves, mdp.gamma, rewards)


def loss(mdp, policy):
    return sup(solve(mdp).values - evaluate(mdp, policy))


def occupancy(mdp, policy):
    """The discounted distribution of states, from state 0."""
    moves, _ = chain(mdp, policy)
    return (1 - mdp.gamma) * discounted_sum(moves.T, mdp.gamma, np.eye(mdp.n_states)[0])


def next_variance(moves, values):
    return (moves * (values - (moves @ values)[:, None]) ** 2).sum(axis=1)


def certain(successors, rewards, gamma):
    """A deterministic MDP."""
    return TabularMDP(np.eye(len(successors))[np.array(successors)], rewards, gamma)


STAY_OR_LEAVE = [[0, 1], [1, 1]]
STICKY = TabularMDP([[[0.99, 0.01]], [[0.01, 0.99]]], [[1], [0]], 0.99)


@pair(
    {"mdp": MDPS, "values": value_vectors},
    {"mdp": certain(STAY_OR_LEAVE, [[0.4, 0.5], [0.5, 0.5]], 0.9), "values": np.array([5.06, 4.94])},
)
def greedy_loss(mdp, values, wrong=False):
    """If ‖V − V*‖ = ε, the policy greedy for V loses at most 2γεH. Slip: half of it."""
    error = sup(values - solve(mdp).values)
    return at_most(loss(mdp, greedy(mdp, values)), (1 if wrong else 2) * mdp.gamma * error * horizon(mdp))


@pair(
    {"mdp": MDPS, "q_values": q_tables},
    {"mdp": certain([[0, 0]], [[1, 0]], 0.5), "q_values": np.array([[1.4, 1.6]])},
)
def greedy_loss_of_q(mdp, q_values, wrong=False):
    """If ‖Q − Q*‖ = ε, the policy greedy for Q loses at most 2εH. Slip: half of it."""
    error = sup(q_values - solve(mdp).q_values)
    return at_most(loss(mdp, q_values.argmax(axis=1)), (1 if wrong else 2) * error * horizon(mdp))


@pair(
    {"mdp": MDPS, "u": value_vectors, "v": value_vectors},
    {"mdp": certain([[0], [0]], [[0], [0]], 0.9), "u": np.array([1.0, 0.0]), "v": np.zeros(2)},
)
def contraction(mdp, u, v, wrong=False):
    """‖TU − TV‖ ≤ γ‖U − V‖. Slip: the Euclidean norm."""
    norm = np.linalg.norm if wrong else sup
    return at_most(norm(bellman(mdp, u) - bellman(mdp, v)), mdp.gamma * norm(u - v))


@pair(
    {"mdp": MDPS, "values": value_vectors},
    {"mdp": certain(STAY_OR_LEAVE, [[0, 0.5], [0.5, 0.5]], 0.5), "values": np.array([1.1, 0.0])},
)
def bellman_residual(mdp, values, wrong=False):
    """The policy greedy for V loses at most 2γH‖TV − V‖. Slip: γ² for γ."""
    factor = 2 * mdp.gamma ** (2 if wrong else 1) * horizon(mdp)
    return at_most(loss(mdp, greedy(mdp, values)), factor * sup(bellman(mdp, values) - values))


@pair(
    {"mdp": MDPS, "model": perturbed_mdps, "policy": policies},
    {
        "mdp": certain([[0], [1]], [[1], [0]], 0.9),
        "model": TabularMDP([[[0.96, 0.04]], [[0, 1]]], [[1], [0]], 0.9),
        "policy": np.array([0, 0]),
    },
)
def simulation(mdp, model, policy, wrong=False):
    """Rewards off by α and rows off by β in L1 move a policy's value by at most αH + γβH²/2.

    Slip: H for H².
    """
    alpha = sup(mdp.rewards - model.rewards)
    beta = np.abs(mdp.transitions - model.transitions).sum(axis=2).max()
    bound = alpha * horizon(mdp) + mdp.gamma * beta * horizon(mdp) ** (1 if wrong else 2) / 2
    return at_most(sup(evaluate(mdp, policy) - evaluate(model, policy)), bound)


@pair(
    {"mdp": MDPS, "model": lambda mdp: perturbed_mdps(mdp, transitions=0)},
    {"mdp": certain([[0, 0]], [[0.55, 0.45]], 0.5), "model": certain([[0, 0]], [[0.49, 0.51]], 0.5)},
)
def planning_with_wrong_rewards(mdp, model, wrong=False):
    """A policy that is optimal for rewards off by ε loses at most 2εH. Slip: half of it."""
    error = sup(mdp.rewards - model.rewards)
    return at_most(loss(mdp, solve(model).policy), (1 if wrong else 2) * error * horizon(mdp))


@pair(
    {"mdp": MDPS, "new": policies, "old": policies},
    {"mdp": certain(STAY_OR_LEAVE, [[0, 0], [1, 1]], 0.5), "new": np.array([1, 0]), "old": np.array([0, 0])},
)
def performance_difference(mdp, new, old, wrong=False):
    """V_new − V_old is H times the mean of A_old(s, new(s)) over the states that `new` visits.

    Slip: over those that `old` visits.
    """
    values = evaluate(mdp, old)
    advantages = mdp.backup(values)[np.arange(mdp.n_states), new] - values
    visits = occupancy(mdp, old if wrong else new)
    return equal(evaluate(mdp, new)[0] - values[0], horizon(mdp) * visits @ advantages)


@pair(
    {"mdp": MDPS, "one": stochastic_policies, "other": stochastic_policies},
    {
        "mdp": certain(STAY_OR_LEAVE, [[0, 0], [0, 0]], 0.5),
        "one": np.array([[1.0, 0.0], [1.0, 0.0]]),
        "other": np.array([[0.9, 0.1], [1.0, 0.0]]),
    },
)
def occupancy_shift(mdp, one, other, wrong=False):
    """Policies within α in total variation have occupancies within 2γαH in L1. Slip: half of it."""
    alpha = np.abs(one - other).sum(axis=1).max() / 2
    shift = np.abs(occupancy(mdp, one) - occupancy(mdp, other)).sum()
    return at_most(shift, (1 if wrong else 2) * mdp.gamma * alpha * horizon(mdp))


@pair(
    {"mdp": MDPS, "values": value_vectors, "sweeps": st.integers(1, 20)},
    {"mdp": certain([[0]], [[1]], 0.5), "values": np.zeros(1), "sweeps": 1},
)
def value_iteration_rate(mdp, values, sweeps, wrong=False):
    """From any V in [0, H], ‖TᵏV − V*‖ ≤ γᵏH. Slip: k + 1 for k."""
    for _ in range(sweeps):
        values = bellman(mdp, values)
    power = sweeps + 1 if wrong else sweeps
    return at_most(sup(values - solve(mdp).values), mdp.gamma**power * horizon(mdp))


@pair(
    {"mdp": MDPS, "policy": policies},
    {"mdp": certain(STAY_OR_LEAVE, [[0.1, 0], [0, 1]], 0.5), "policy": np.array([0, 0])},
)
def policy_iteration_rate(mdp, policy, wrong=False):
    """A step of policy iteration shrinks ‖V* − V_π‖ by γ. Slip: by γ²."""
    best, values = solve(mdp).values, evaluate(mdp, policy)
    improved = evaluate(mdp, greedy(mdp, values))
    return at_most(sup(best - improved), mdp.gamma ** (2 if wrong else 1) * sup(best - values))


@pair(
    {"mdp": MDPS, "policy": policies, "epsilon": reals(0.001, 1)},
    {"mdp": certain([[0]], [[1]], 0.9), "policy": np.array([0]), "epsilon": 0.1},
)
def truncation(mdp, policy, epsilon, wrong=False):
    """The rewards after H·ln(H/ε) steps are worth at most ε. Slip: after H·ln(1/ε) steps."""
    steps = math.ceil(horizon(mdp) * math.log((1 if wrong else horizon(mdp)) / epsilon))
    moves, _ = chain(mdp, policy)
    return at_most(np.linalg.matrix_power(mdp.gamma * moves, steps) @ evaluate(mdp, policy), epsilon)


@pair(
    {"mdp": MDPS, "u": value_vectors, "v": value_vectors},
    {"mdp": certain([[0, 1], [0, 1]], [[1, 0], [0, 1]], 0.5), "u": np.array([1.0, 0.0]), "v": np.zeros(2)},
)
def span_contraction(mdp, u, v, wrong=False):
    """span(TU − TV) ≤ γτ·span(U − V), where τ is the largest total variation between two rows.

    Slip: between two rows of the same action.
    """
    rows = mdp.transitions if wrong else mdp.matrix
    tau = np.abs(rows[:, None] - rows[None]).sum(axis=-1).max() / 2
    return at_most(np.ptp(bellman(mdp, u) - bellman(mdp, v)), mdp.gamma * tau * np.ptp(u - v))


@pair(
    {"mdp": MDPS},
    {"mdp": TabularMDP([[[0.5, 0.5, 0, 0]]] * 2 + [[[0, 0, 0.5, 0.5]]] * 2, [[1], [1], [0.5], [0.5]], 0.5)},
)
def span_of_values(mdp, wrong=False):
    """span(V*) ≤ span(r)/(1 − γτ), with the same τ.

    Slip: the largest difference in one entry, which is the total variation up to three states.
    """
    differences = np.abs(mdp.matrix[:, None] - mdp.matrix[None])
    tau = differences.max() if wrong else differences.sum(axis=-1).max() / 2
    return at_most(np.ptp(solve(mdp).values), np.ptp(mdp.rewards) / (1 - mdp.gamma * tau), horizon(mdp))


@pair({"mdp": MDPS, "policy": policies}, {"mdp": STICKY, "policy": np.array([0, 0])})
def variance_of_return(mdp, policy, wrong=False):
    """If steps pay their means, the variance of the return solves Σ = γ²Var_P(V) + γ²PΣ. Slip: γPΣ."""
    gamma, values = mdp.gamma, evaluate(mdp, policy)
    moves, rewards = chain(mdp, policy)
    second_moment = discounted_sum(moves, gamma**2, rewards**2 + 2 * gamma * rewards * (moves @ values))
    variance = discounted_sum(moves, gamma if wrong else gamma**2, gamma**2 * next_variance(moves, values))
    return equal(second_moment, values**2 + variance)


@pair({"mdp": MDPS, "policy": policies}, {"mdp": STICKY, "policy": np.array([0, 0])})
def total_deviation(mdp, policy, wrong=False):
    """‖(I − γP)⁻¹√Var_P(V)‖ ≤ √(2H³), for any policy. Slip: H² for H³."""
    moves, _ = chain(mdp, policy)
    deviations = np.sqrt(next_variance(moves, evaluate(mdp, policy)))
    bound = math.sqrt(2 * horizon(mdp) ** (2 if wrong else 3))
    return at_most(discounted_sum(moves, mdp.gamma, deviations), bound)

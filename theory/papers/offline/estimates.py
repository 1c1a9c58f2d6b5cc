"""Values that are estimated from the data of another policy."""

from collections.abc import Iterator

import numpy as np
from hypothesis import strategies as st
from sympy import Symbol, sqrt

from ...._base.checks import Floats
from ....mdps import Episodic, TabularMDP, solve
from ...quantities import greedy, policy_q_values, policy_values, trajectories
from ...statements import Bound, Budget, Comparison, at_most, claim, equal
from ...strategies import arrays, distributions, magnitudes, positive, tables, tabular_mdps
from ..instances import FAR_SIGHTED, GAMMAS, ROUNDING, counts, positive_policies, random_policies
from ..symbols import H, epsilon, gamma

C, K = Symbol("C", positive=True), Symbol("K", nonnegative=True)
PROPAGATION = Bound(
    2 * H**2 * ((1 - gamma**K) * sqrt(C) * epsilon + gamma**K),
    trivial=H,
    horizon=K,
    where={H: 1 / (1 - gamma)},
)


def variance(chances: Floats, values: Floats) -> Floats:
    deviations = values - (chances * values).sum(axis=-1, keepdims=True)
    return np.asarray((chances * deviations**2).sum(axis=-1))


@claim(
    "jiang16/thm-1",
    source="Jiang and Li (2016), Theorem 1, with its recursion unrolled",
    seen="read",
    over={
        "mdp": tabular_mdps(3, 2, min_actions=2, settings=Episodic, staged=True, bernoulli=False),
        "policy": random_policies,
        "behaviour": positive_policies,
        "guess": lambda mdp: tables(mdp, -1, 4),
    },
    regimes={"several states and stages": lambda mdp: mdp.n_states > 1 and mdp.setting.horizon > 1},
    budget=Budget(instances=300),
)
def doubly_robust(mdp: TabularMDP, policy: Floats, behaviour: Floats, guess: Floats) -> Iterator[Comparison]:
    """The doubly robust estimate is unbiased, and a good guess of Q^π removes the variance of the actions.

    Take sure rewards, one episode of a policy b > 0, w_h = π_h/b_h, any fixed Q̂, and V̂_h = Σ_a π_h Q̂_h.
    From X_{H+1} = 0, let X_h = V̂_h(s_h) + w_h(r_h + X_{h+1} − Q̂_h(s_h, a_h)). Then E X_1 = V^π_1, and Var
    X_1 is Σ_h E_b[(w_1⋯w_{h−1})²·Var_{a∼b} w_h(Q̂_h − Q^π_h)(s_h, a) + (w_1⋯w_h)²·Var_{s′} V^π_{h+1}(s′)].
    Q̂ = 0 gives per-step importance sampling.
    """
    chances, pairs = trajectories(mdp, behaviour)
    states, ratios, values = pairs[:2], policy / behaviour, policy_values(mdp, policy)
    after = ratios[pairs].cumprod(axis=1)
    before = np.column_stack([np.ones(len(after)), after[:, :-1]])
    estimates = (before * (policy * guess).sum(axis=-1)[states] + after * (mdp.rewards - guess)[pairs]).sum(
        axis=1
    )
    yield equal(
        chances @ estimates, values[0, mdp.start], scale=1 + chances @ abs(estimates), label="the mean"
    )
    of_actions = variance(behaviour, ratios * (guess - policy_q_values(mdp, policy)))
    of_moves = variance(mdp.transitions, values[1:, None, None, :])
    total = chances @ (before**2 * of_actions[states] + after**2 * of_moves[pairs]).sum(axis=1)
    yield equal(variance(chances, estimates), total, label="the variance")


def fitting_errors(mdp: TabularMDP) -> st.SearchStrategy[Floats]:
    """One or two tables, which the rounds take in turn."""
    shapes = st.one_of([arrays(count, *mdp.rewards.shape, low=-1.0) for count in (1, 2)])
    return st.builds(np.multiply, magnitudes(1e-4, 0.5), shapes)


@claim(
    "chen19/propagation",
    source="After Munos (2007), and Chen and Jiang (2019)",
    seen="recalled",
    over={
        "mdp": tabular_mdps(3, 2, min_actions=2, gammas=GAMMAS),
        "start": lambda mdp: distributions(mdp.n_states),
        "data": lambda mdp: positive(distributions(mdp.rewards.size)),
        "first": tables,
        "errors": fitting_errors,
        "rounds": counts(300),
    },
    regimes=FAR_SIGHTED,
    bound=PROPAGATION,
    budget=Budget(instances=500),
    note="It says something only if ε < 1/(2H√C), and after about H ln 2H rounds. Search finds few such "
    "instances with a loss, so a constant ten times too small may go unnoticed.",
)
def fitted_q_iteration(
    mdp: TabularMDP, start: Floats, data: Floats, first: Floats, errors: Floats, rounds: int
) -> Comparison:
    """The errors of fitted Q-iteration do not pile up, if the data cover every state and action.

    Take rewards in [0, 1], H = 1/(1 − γ), and a distribution ν over pairs. Let Q_0, …, Q_K lie in [0, H],
    with each Σν(Q_k − TQ_{k−1})² ≤ ε². Let μ(s′) and every P(s, a, s′) be at most Cν(s′, a′), for all a′.
    Then from μ, the greedy policy of Q_K loses at most 2H²((1 − γ^K)√C·ε + γ^K).
    """
    horizon, weights = 1 / (1 - mdp.gamma), data.reshape(first.shape)
    q_values, misses = horizon * first, []
    for k in range(rounds):
        target = mdp.backup(q_values.max(axis=1))
        q_values = np.minimum(np.maximum(target + errors[k % len(errors)], 0), horizon)
        misses.append(q_values - target)
    largest = np.sqrt((weights * np.square(misses)).sum(axis=(1, 2)).max())
    coverage = (np.maximum(start, mdp.transitions.max(axis=(0, 1)))[:, None] / weights).max()
    best, worst = solve(mdp).values, -solve(mdp.with_rewards(-mdp.rewards)).values
    loss = start @ (best - policy_values(mdp, greedy(q_values)))
    most = PROPAGATION(gamma=mdp.gamma, K=rounds, C=coverage, epsilon=largest)
    return at_most(loss, most, trivial=start @ (best - worst) - ROUNDING, scale=horizon)

"""How the values of a finite discounted MDP depend on its tables and on the policy."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from hypothesis import strategies as st
from sympy import sqrt, symbols

from ...._base.checks import Floats, Ints
from ....mdps import TabularMDP, solve
from ...quantities import next_variance, policy_q_values, policy_values, resolvent
from ...statements import Bound, Budget, Comparison, at_most, claim, equal
from ...strategies import arrays, discounts, magnitudes, perturbed_mdps, policies, tabular_mdps
from ..symbols import H, epsilon, gamma

epsilon_r, epsilon_p = symbols("epsilon_r epsilon_p", nonnegative=True)
DISCOUNTED = {H: 1 / (1 - gamma)}

SIMULATION = Bound(H * epsilon_r + gamma * H**2 * epsilon_p / 2, trivial=H, where=DISCOUNTED)
GREEDY_FOR_V = Bound(2 * gamma * H * epsilon, trivial=H, where=DISCOUNTED)
GREEDY_FOR_Q = Bound(2 * H * epsilon, trivial=H, where=DISCOUNTED)
DEVIATIONS = Bound(sqrt(2 * H**3), trivial=H**2 / 2, where=DISCOUNTED)

GAMMAS = discounts() | magnitudes(1e-3, 1).map(lambda rest: round(1 - rest, 6))
BUDGET = Budget(instances=400)
ROUNDING = 1e-9
mixed_policies = partial(policies, stochastic=True)

# In state 0, staying pays a little less than moving on for good.
TEMPTING = TabularMDP([[[1, 0], [0, 1], [1, 0]], [[0, 1]] * 3], [[0.75, 1, 0], [1.0, 1, 1]], gamma=0.5)


def several_states(mdp: TabularMDP) -> bool:
    return bool(mdp.n_states > 1 and mdp.gamma >= 0.5)


def leaking(share: float) -> TabularMDP:
    """A state that pays 1, and that falls with this chance into one that pays nothing for ever."""
    return TabularMDP([[[1 - share, share]], [[0, 1]]], [[1], [0]], gamma=0.9)


def models(mdp: TabularMDP) -> st.SearchStrategy[TabularMDP]:
    sizes = st.tuples(st.just(0.0) | magnitudes(1e-4, 1), magnitudes(1e-4, 2) | st.just(0.0))
    return sizes.flatmap(lambda most: perturbed_mdps(mdp, *most))


@claim(
    "toolbox/simulation",
    source="After Kearns and Singh (2002), Lemma 4",
    seen="recalled",
    over={"mdp": tabular_mdps(3, 2, gammas=GAMMAS), "model": models, "policy": mixed_policies},
    regimes={
        "only the transitions differ, γ ≥ ½": lambda mdp, model: (
            several_states(mdp) and (mdp.rewards == model.rewards).all()
        )
    },
    examples=[{"mdp": leaking(0), "model": leaking(0.001), "policy": np.ones((2, 1))}],
    bound=SIMULATION,
    budget=BUDGET,
    uses=["toolbox/change-of-mean"],
)
def simulation(mdp: TabularMDP, model: TabularMDP, policy: Floats) -> Comparison:
    """A policy has nearly the same value in a good model as in the true MDP.

    Take two MDPs with the same γ and rewards in [0, 1], and H = 1/(1 − γ). Let their rewards differ by at
    most ε_r, and each pair's distributions of the next state by at most ε_p in L1. Then for any stationary
    policy π, in every state, |V^π − V̂^π| ≤ Hε_r + γH²ε_p/2.
    """
    horizon = 1 / (1 - mdp.gamma)
    rewards = np.abs(mdp.rewards - model.rewards).max()
    rows = np.abs(mdp.transitions - model.transitions).sum(axis=-1).max()
    gaps = np.abs(policy_values(mdp, policy) - policy_values(model, policy))
    most = SIMULATION(gamma=mdp.gamma, epsilon_r=rewards, epsilon_p=rows)
    return at_most(gaps, most, trivial=horizon if most > ROUNDING else 0, scale=horizon)


@claim(
    "toolbox/performance-difference",
    source="Kakade and Langford (2002), Lemma 6.1",
    seen="recalled",
    over={"mdp": tabular_mdps(min_actions=2, gammas=GAMMAS), "new": mixed_policies, "old": mixed_policies},
    regimes={"several states, γ ≥ ½": several_states},
    examples=[{"mdp": TEMPTING, "new": np.eye(3)[[1, 0]], "old": np.eye(3)[[0, 0]]}],
    budget=BUDGET,
)
def performance_difference(mdp: TabularMDP, new: Floats, old: Floats) -> Comparison:
    """What a new policy gains is the sum of its advantages over the old one, along its own path.

    For stationary policies π and ν, V^π − V^ν = (I − γP^π)⁻¹g. Here P^π is the matrix of transitions under π,
    and g(s) = Q^ν(s, π(s)) − V^ν(s), averaged over the action if π is random.
    """
    before = policy_values(mdp, old)
    advantages = (new * policy_q_values(mdp, old)).sum(axis=1) - before
    gains, summed = policy_values(mdp, new) - before, resolvent(mdp, new) @ advantages
    free = np.where(np.abs(gains) > ROUNDING, 0, summed)
    return equal(gains, summed, trivial=free, scale=1 / (1 - mdp.gamma))


def estimation_errors(mdp: TabularMDP) -> st.SearchStrategy[Floats]:
    """Of V*, as [S], or of Q*, as [S, A]."""
    shapes = arrays(mdp.n_states, low=-1.0) | arrays(mdp.n_states, mdp.n_actions, low=-1.0)
    return st.builds(np.multiply, magnitudes(1e-3, 10), shapes)


@claim(
    "toolbox/greedy-loss",
    source="Singh and Yee (1994), Theorem 1 and Corollary 2",
    seen="recalled",
    over={"mdp": tabular_mdps(3, 3, min_actions=2, gammas=GAMMAS), "errors": estimation_errors},
    regimes={
        "from V, several states, γ ≥ ½": lambda mdp, errors: errors.ndim == 1 and several_states(mdp),
        "from Q, several states, γ ≥ ½": lambda mdp, errors: errors.ndim == 2 and several_states(mdp),
    },
    examples=[
        {"mdp": TEMPTING, "errors": np.array([0.251, -0.251])},
        {"mdp": TEMPTING, "errors": np.array([[0.126, -0.126, 0], [0, 0, 0]])},
    ],
    bound=GREEDY_FOR_V,
    budget=BUDGET,
)
def greedy_loss(mdp: TabularMDP, errors: Floats) -> Comparison:
    """Acting greedily on nearly optimal values is nearly optimal.

    Let H = 1/(1 − γ). If V is within ε of V* in every state, the policy that maximises r + γPV loses at most
    2γHε in every state, which is the bound. If Q is within ε of Q*, the policy that maximises Q loses at most
    2Hε.
    """
    best, horizon = solve(mdp), 1 / (1 - mdp.gamma)
    if errors.ndim == 1:
        q_values, bound = mdp.backup(best.values + errors), GREEDY_FOR_V
    else:
        q_values, bound = best.q_values + errors, GREEDY_FOR_Q
    losses = best.values - policy_values(mdp, q_values.argmax(axis=1))
    worst = horizon - solve(TabularMDP(mdp.transitions, 1 - mdp.rewards, mdp.gamma)).values
    most = bound(gamma=mdp.gamma, epsilon=np.abs(errors).max())
    return at_most(losses, most, trivial=best.values - worst - ROUNDING, scale=horizon)


# A coin decides between a state that pays for ever and one that never does.
ONE_TOSS = TabularMDP([[[0, 0.5, 0.5]], [[0.0, 1, 0]], [[0.0, 0, 1]]], [[0], [0], [1]], gamma=0.99)


@claim(
    "toolbox/total-variance",
    source="After Sobel (1982), Theorem 1, and Azar, Munos and Kappen (2013), Lemmas 7 and 8",
    seen="recalled",
    over={"mdp": tabular_mdps(4, 2, min_states=2, gammas=GAMMAS, bernoulli=False), "policy": policies},
    regimes={"noise, γ ≥ 0.9": lambda mdp: mdp.gamma >= 0.9 and mdp.transitions.max(axis=-1).min() < 1},
    examples=[
        {"mdp": leaking(0.1), "policy": np.zeros(2, dtype=int)},
        {"mdp": ONE_TOSS, "policy": np.zeros(3, dtype=int)},
    ],
    bound=DEVIATIONS,
    budget=BUDGET,
    uses=["toolbox/popoviciu"],
)
def total_variance(mdp: TabularMDP, policy: Ints) -> Iterator[Comparison]:
    """The variances of the single steps add up to that of the return, so they cannot all be large.

    Take rewards in [0, 1] that are not random, a deterministic policy π with the transitions P^π, and
    H = 1/(1 − γ). Let v(s) be the variance of V^π at the state after s. Then the return Σγ^t r_t has the
    variance γ²(I − γ²P^π)⁻¹v ≤ H²/4. Also, in every state, (I − γP^π)⁻¹√v ≤ √(2H³), which is the bound.
    """
    gamma, horizon, pairs = mdp.gamma, 1 / (1 - mdp.gamma), (np.arange(mdp.n_states), policy)
    values, rewards = policy_values(mdp, policy), mdp.rewards[pairs]
    local = next_variance(mdp, values)[pairs]
    squared = resolvent(TabularMDP(mdp.transitions, mdp.rewards, gamma**2), policy)
    second_moments = squared @ (rewards**2 + 2 * gamma * rewards * (mdp.transitions[pairs] @ values))
    summed, noisy = gamma**2 * squared @ local, local.max() > ROUNDING
    free = 0 if noisy else summed
    yield equal(second_moments - values**2, summed, trivial=free, scale=horizon**2, label="the identity")
    yield at_most(summed, horizon**2 / 4, trivial=horizon**2 / 4, label="the variance")  # As of any return.
    deviations = resolvent(mdp, policy) @ np.sqrt(local)
    yield at_most(deviations, DEVIATIONS(gamma=gamma), trivial=noisy * horizon**2 / 2, label="the deviations")

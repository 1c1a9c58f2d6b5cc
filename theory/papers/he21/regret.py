"""The regret of UCBVI-γ. It is measured in values, so it is about 1/(1 − γ) times the γ-regret."""

import math
from dataclasses import replace

import numpy as np
from sympy import Max, Rational, Symbol, log, sqrt

from ...._base.checks import Floats
from ....algorithms import DiscountedUCBVI, watch
from ....mdps import TabularMDP, solve
from ...statements import Bound, Budget, Comparison, at_most, claim
from ...strategies import discounts, reals, tabular_mdps
from ..symbols import A, H, P, S, T, delta, gamma

U = Symbol("U", positive=True)
REGRET = Bound(
    752 * S**2 * A ** Rational(3, 2) * (U * H) ** Rational(7, 2)
    + 60 * U * sqrt(S * A * T * H**3)
    + 4 * H**2 * sqrt(T * U),
    trivial=T * H,
    horizon=T,
    where={
        U: log(40 * S * A * T**3 * H**2 * log(Max(T, 2)) ** 2 / delta),
        H: 1 / (1 - gamma),
        delta: Rational(1, 20),
    },
)

AGENT = DiscountedUCBVI(delta=P)
NEGLIGIBLE = 1e-12


def shortfalls(mdp: TabularMDP, steps: int) -> Floats:
    """V*(s_t) less the return from each step t ≤ T, which is the discounted sum of the later gaps V* − Q*.

    The agent is told T, and then plays on until the discount leaves nothing.
    """
    best, more = solve(mdp), math.ceil(math.log(NEGLIGIBLE) / math.log(max(mdp.gamma, NEGLIGIBLE)))
    runs = watch(lambda task: AGENT(replace(task, steps=steps)), mdp, steps + more, tables=False)
    gaps = np.concatenate([best.values[run.states] - best.q_values[run.states, run.actions] for run in runs])
    return np.correlate(gaps, mdp.gamma ** np.arange(more + 1))


def worst_shortfall(mdp: TabularMDP) -> float:
    least = 1 / (1 - mdp.gamma) - solve(TabularMDP(mdp.transitions, 1 - mdp.rewards, mdp.gamma)).values
    return float((solve(mdp).values - least).max())


@claim(
    "he21/thm-4.3",
    source="He, Zhou and Gu (2021), Theorem 4.3",
    seen="recalled",
    expected="vacuous",
    over={
        "mdp": tabular_mdps(3, 3, min_actions=2, gammas=discounts(0.9), deterministic=True),
        "steps": reals(0.3, 5).map(lambda power: round(10**power)),
    },
    bound=REGRET,
    budget=Budget(instances=100, steps=3_000_000),
    uses=["he21/lem-5.1", "toolbox/azuma", "toolbox/total-variance", "toolbox/pigeonhole"],
    note="Out of reach: the bound falls below TH only at T = 1.2·10¹⁰ with S = 1, A = 2 and γ = 0, and at "
    "4.2·10¹³ with S = A = 2 and γ = 0.9. Only sure moves are tried, where one run gives each V_t.",
)
def discounted_regret(mdp: TabularMDP, steps: int, rng: np.random.Generator) -> Comparison:
    """With probability 1 − δ, UCBVI-γ's regret is at most 752S²A^1.5(UH)^3.5 + 60U√(SATH³) + 4H²√(TU).

    The regret is Σ_{t≤T} V*(s_t) − V_t, where V* is the best discounted return, and V_t is what the agent
    can expect from step t on, as it goes on learning. There are S states, A actions and T ≥ 2 steps, and
    rewards are sure and in [0, 1]. H = 1/(1 − γ) and U = ln(40SAT³H² ln²T/δ).
    """
    most = REGRET(S=mdp.n_states, A=mdp.n_actions, gamma=mdp.gamma, T=steps, delta=P)
    comparison = at_most(shortfalls(mdp, steps).sum(), most, trivial=steps * worst_shortfall(mdp))
    return comparison.with_probability(1 - P)

"""How fast exponential weights on the action values reach the optimum."""

import numpy as np
from sympy import log

from ...._base.checks import Floats
from ....mdps import TabularMDP, solve
from ...quantities import mirror_ascent, mismatch, occupancy
from ...statements import Bound, Budget, Comparison, at_most, claim
from ...strategies import distributions, magnitudes, positive, tabular_mdps
from ..instances import FAR_SIGHTED, GAMMAS, ROUNDING, counts, positive_policies
from ..symbols import A, H, T, eta, gamma

NATURAL = Bound(log(A) / (eta * T) + H**2 / T, trivial=H, horizon=T, where={H: 1 / (1 - gamma)})
MDPS = tabular_mdps(3, 3, min_actions=2, gammas=GAMMAS)


@claim(
    "agarwal21/thm-5.3",
    source="Agarwal, Kakade, Lee and Mahajan (2021), Theorem 5.3",
    seen="read at second hand",
    over={"mdp": MDPS, "eta": magnitudes(0.01, 100), "steps": counts(300)},
    regimes=FAR_SIGHTED,
    bound=NATURAL,
    uses=["toolbox/performance-difference"],
    budget=Budget(instances=200),
    note="It says nothing before T = H.",
)
def natural_gradient(mdp: TabularMDP, eta: float, steps: int) -> Comparison:
    """The natural policy gradient converges at the rate 1/T, whatever the number of states.

    Take rewards in [0, 1], H = 1/(1 − γ) and η > 0. From the uniform policy, let π_{t+1} ∝
    π_t·exp(ηH·A^{π_t}). Then for T ≥ 1, in every state, V* − V^{π_T} ≤ ln A/(ηT) + H²/T. Values never fall,
    so the gap of the uniform policy holds for free.
    """
    horizon, times = 1 / (1 - mdp.gamma), np.arange(1, steps + 1)
    gaps = solve(mdp).values - mirror_ascent(mdp, [eta * horizon] * steps).values
    most = NATURAL(A=mdp.n_actions, eta=eta, gamma=mdp.gamma, T=times[:, None])
    return at_most(gaps[1:], most, trivial=gaps[0], scale=horizon, steps=times)


@claim(
    "xiao22/thm-10",
    source="Xiao (2022), Theorem 10",
    seen="recalled",
    over={
        "mdp": MDPS,
        "rho": lambda mdp: positive(distributions(mdp.n_states)),
        "policy": positive_policies,
        "eta": magnitudes(0.01, 1000),
        "steps": counts(60),
    },
    regimes=FAR_SIGHTED,
    uses=["toolbox/performance-difference"],
    budget=Budget(instances=300),
)
def growing_steps(mdp: TabularMDP, rho: Floats, policy: Floats, eta: float, steps: int) -> Comparison:
    """With geometrically growing steps, policy mirror descent converges geometrically.

    Let γ, ρ, π_0 and η_0 be positive, H = 1/(1 − γ) and c = H·max d*_ρ/ρ. Take π_{k+1} ∝ π_k·exp(η_k Q^{π_k})
    and η_{k+1} = η_k·c/(c − 1). With D = Σ_s d*_ρ(s)·KL(π*(s), π_0(s)), the gap e_k = V*(ρ) − V^{π_k}(ρ) is
    at most (1 − 1/c)^k·(e_0 + D/(γη_0)).
    """
    horizon, best, k = 1 / (1 - mdp.gamma), solve(mdp), np.arange(steps + 1)
    visits = occupancy(mdp, best.policy, rho)
    rate, distance = 1 - 1 / (horizon * mismatch(visits.sum(axis=1), rho)), -(visits * np.log(policy)).sum()
    gaps = (best.values - mirror_ascent(mdp, eta / rate ** k[:-1], policy).values) @ rho
    most = rate**k * (gaps[0] + distance / (mdp.gamma * eta))
    return at_most(gaps, most, trivial=gaps[0] - ROUNDING, scale=horizon, steps=k)

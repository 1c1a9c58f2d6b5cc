"""MDPs in which each step also pays τ times the entropy of the policy."""

from collections.abc import Iterator

import numpy as np
from hypothesis import strategies as st

from ...._base.checks import Floats
from ....mdps import TabularMDP, solve_soft
from ...quantities import mirror_ascent
from ...statements import Budget, Comparison, at_most, claim, formula
from ...strategies import magnitudes, tabular_mdps
from ..instances import DISCOUNTED, FAR_SIGHTED, GAMMAS, ROUNDING, counts, positive_policies

BUDGET = Budget(instances=500)

soft_backup = formula(
    "geist19/thm-2",
    r"\|\mathcal{T}_\tau V - \mathcal{T}_\tau V'\|_\infty \le \gamma \|V - V'\|_\infty;"
    r"0 \le V^*_\tau - V^* \le H \tau \ln A; V^* - V^{\pi^*_\tau} \le H \tau \ln A",
    DISCOUNTED,
    says="""The soft backup contracts, and the entropy bonus costs little.

    The backup τ ln Σ_a exp((r + γPV)/τ) contracts by γ in the sup norm. With H = 1/(1 − γ), its fixed point
    lies between V* and V* + Hτ ln A. In the plain MDP, the best soft policy loses at most Hτ ln A.
    """,
    source="Geist, Scherrer and Pietquin (2019), Propositions 2 and 3 and Theorem 2",
    seen="recalled",
    budget=BUDGET,
)

soft_gap = formula(
    "mei20/lem-26",
    r"V^*_\tau(\mu) - V^\pi_\tau(\mu) = H \tau \langle d^\pi_\mu, \mathrm{KL}(\pi, \pi^*_\tau) \rangle",
    [DISCOUNTED, r"r \in \mathbb{R}^{S \times A}"],
    says="""What a policy loses in the soft MDP is its KL divergence from the best one.

    With H = 1/(1 − γ), every π has V*_τ(μ) − V^π_τ(μ) = Hτ·Σ_s d^π_μ(s)·KL(π(s), π*_τ(s)). The rewards may be
    any numbers. So it holds too for a KL penalty from a reference policy q > 0, which adds τ ln q to them.
    """,
    source="Mei, Xiao, Szepesvári and Schuurmans (2020), Lemma 26",
    seen="recalled",
    budget=BUDGET,
)


@claim(
    "cen22/thm-1",
    source="Cen, Cheng, Chen, Wei and Chi (2022), Theorem 1",
    seen="recalled",
    over={
        "mdp": tabular_mdps(3, 3, min_actions=2, gammas=GAMMAS),
        "policy": positive_policies,
        "tau": magnitudes(0.01, 10),
        "share": st.just(1.0) | magnitudes(0.01, 1),
        "steps": counts(40),
    },
    regimes=FAR_SIGHTED,
    uses=["geist19/thm-2"],
    budget=Budget(instances=300),
)
def soft_natural_gradient(
    mdp: TabularMDP, policy: Floats, tau: float, share: float, steps: int
) -> Iterator[Comparison]:
    """With an entropy bonus, the natural policy gradient converges geometrically.

    Let H = 1/(1 − γ), π_0 > 0 and η = share/(Hτ) with a share in (0, 1]. Take π_{t+1} ∝
    π_t^(1 − ητH)·exp(ηH·Q_τ), and C = ‖Q*_τ − Q^{π_0}_τ‖ + 2τ(1 − ητH)‖ln π*_τ − ln π_0‖, in the sup norm.
    Then π_{t+1} has ‖Q*_τ − Q_τ‖ ≤ γC(1 − ητ)^t and ‖ln π*_τ − ln π‖ ≤ (2C/τ)(1 − ητ)^t.
    """
    horizon, best = 1 / (1 - mdp.gamma), solve_soft(mdp, tau)
    run = mirror_ascent(mdp, [share / tau] * steps, policy, temperature=tau)
    errors = np.abs(best.q_values - run.q_values).max(axis=(1, 2))
    logs = np.abs(best.log_policy - run.log_policies).max(axis=(1, 2))
    most = (errors[0] + 2 * tau * (1 - share) * logs[0]) * (1 - share / horizon) ** np.arange(steps)
    size = horizon * (1 + tau)
    yield at_most(errors[1:], mdp.gamma * most, trivial=errors[0] - ROUNDING, scale=size, label="the values")
    yield at_most(
        logs[1:], 2 * most / tau, trivial=logs[0] - ROUNDING, scale=size / tau, label="the policies"
    )

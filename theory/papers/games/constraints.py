"""MDPs in which a second reward u in [0, 1] must have a value U^π of at least b.

V_c is the largest V^π among such policies, and L(λ) = max_π V^π + λ(U^π − b). Slater's condition holds: some
policy π̄ has U^π̄ = b + ξ with ξ > 0. Values are from the start.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ...._base.checks import Floats
from ....mdps import TabularMDP, solve, solve_constrained
from ...quantities import greedy, policy_values
from ...statements import Budget, Comparison, at_most, claim, equal
from ...strategies import magnitudes, tables, tabular_mdps
from ..instances import FAR_SIGHTED, GAMMAS, ROUNDING, random_policies


def safe_policies(mdp: TabularMDP, utilities: Floats) -> st.SearchStrategy[Floats]:
    return st.just(greedy(solve(mdp.with_rewards(utilities)).q_values)) | random_policies(mdp)


OVER: dict[str, Any] = {
    "mdp": tabular_mdps(3, 3, min_actions=2, gammas=GAMMAS),
    "utilities": tables,
    "safe": safe_policies,
    "slack": magnitudes(1e-3, 3),
}
BUDGET = Budget(instances=200)


def value(mdp: TabularMDP, rewards: Floats, policy: Floats) -> float:
    return float(policy_values(mdp.with_rewards(rewards), policy)[mdp.start])


@claim(
    "altman99/duality",
    source="Altman (1999), as in Ding, Zhang, Başar and Jovanović (2020), Lemma 1",
    seen="recalled",
    over=OVER,
    regimes=FAR_SIGHTED,
    budget=BUDGET,
)
def duality(mdp: TabularMDP, utilities: Floats, safe: Floats, slack: float) -> Iterator[Comparison]:
    """A constrained MDP has no duality gap, and a bounded multiplier.

    Some λ* ≥ 0 has L(λ*) = V_c, and λ* ≤ (V_c − V^π̄)/ξ. Here V_c and λ* come from the linear program over
    occupancies, and L from a plain MDP. An instance counts only if the constraint binds.
    """
    threshold = value(mdp, utilities, safe) - slack
    best = solve_constrained(mdp, utilities, threshold)
    price, binds = best.multiplier, best.multiplier > ROUNDING
    dual = solve(mdp.with_rewards(mdp.rewards + price * utilities)).values[mdp.start] - price * threshold
    size = (1 + price) / (1 - mdp.gamma)
    yield equal(dual, best.value, trivial=np.inf if binds else best.value, scale=size, label="the gap")
    most = (best.value - value(mdp, mdp.rewards, safe)) / slack
    yield at_most(price, most, trivial=np.inf if binds else -1, scale=size / slack, label="the multiplier")


@claim(
    "ding20/violation",
    source="Ding, Zhang, Başar and Jovanović (2020), Lemma 2",
    seen="recalled",
    over=OVER | {"policy": random_policies, "more": magnitudes(1e-4, 10)},
    regimes=FAR_SIGHTED,
    uses=["altman99/duality"],
    budget=BUDGET,
)
def violation(
    mdp: TabularMDP, utilities: Floats, safe: Floats, slack: float, policy: Floats, more: float
) -> Comparison:
    """A policy that does well under a large enough penalty nearly meets the constraint.

    Let π fall short of b by v ≥ 0, and take C > 2λ*. If V_c − V^π + Cv ≤ δ, then v ≤ 2δ/C.
    """
    threshold = value(mdp, utilities, safe) - slack
    best, shortfall = (
        solve_constrained(mdp, utilities, threshold),
        max(threshold - value(mdp, utilities, policy), 0),
    )
    penalty = 2 * best.multiplier + more
    delta = best.value - value(mdp, mdp.rewards, policy) + penalty * shortfall
    size = (1 + 1 / penalty) / (1 - mdp.gamma)
    return at_most(shortfall, 2 * delta / penalty, trivial=threshold if shortfall else -1, scale=size)

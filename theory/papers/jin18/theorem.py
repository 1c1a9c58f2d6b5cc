"""Theorem 1: the regret of Q-learning with a Hoeffding bonus."""

import numpy as np
from sympy import E, Rational, log, sqrt

from ....algorithms import UCBQ
from ....mdps import TabularMDP
from ...quantities import worst_regret
from ...statements import Bound, Budget, Comparison, at_most, claim
from ..symbols import A, H, S, T, c, delta
from . import episodes
from .episodes import HALF_RANDOM, MYOPIC, NOISE, RANDOM

IOTA = log(S * A * T / delta)
REGRET = Bound(
    E * (H**2 * S * A + 8 * c * sqrt(H**4 * S * A * T * IOTA) + H * sqrt(T * IOTA / 2)),
    trivial=T,
    horizon=T,
    where={c: sqrt(2), delta: Rational(1, 20)},
    hypotheses={"c ≥ √2": lambda mdp, agent: agent.c >= 2**0.5},
)


def most(mdp: TabularMDP, steps: int) -> float:
    return float(REGRET(**episodes.sizes(mdp), T=steps))


@claim(
    "jin18/thm-1",
    source="Jin et al. (2018), Theorem 1, with our constants",
    seen="read",
    over=episodes.runs_that_bite(most, episodes.costly_mdps(staged=True, bernoulli=True), 20_000_000),
    regimes=episodes.regimes(most, RANDOM, HALF_RANDOM, NOISE, MYOPIC),
    bound=REGRET,
    examples=[{"mdp": episodes.two_arms(), "steps": 200_000}],
    budget=Budget(instances=300, trials=300, steps=200_000_000),
    uses=[
        "jin18/lem-4.1",
        "jin18/lem-4.1-c",
        "jin18/lem-4.3",
        "toolbox/azuma",
        "toolbox/pigeonhole",
        "toolbox/compounding",
    ],
    note="The constants are ours, from the paper's proof. Out of reach: S = A = H = 4 needs T ≥ 9.4·10⁷.",
)
def regret(mdp: TabularMDP, steps: int, rng: np.random.Generator) -> Comparison:
    """With probability 1 − 2δ, `UCBQ` has Regret ≤ e(H²SA + 8c√(H⁴SATι) + H√(Tι/2)), with ι = ln(SAT/δ).

    The paper states this as O(√(H⁴SATι)). The run has T steps in episodes of H, rewards are in [0, 1], each
    stage may have its own tables, and c ≥ √2. Regret is Σ_k (V*_1 − V^{π_k}_1)(s_1), what the policies of the
    episodes lose in expectation, and is computed exactly. It is checked at δ = 0.05 and c = √2.
    """
    lost = episodes.regret(UCBQ(), mdp, steps, rng)
    return at_most(lost, most(mdp, steps), trivial=worst_regret(mdp, steps)).with_probability(0.9)

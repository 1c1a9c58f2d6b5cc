"""Theorem 1: the Bayesian regret of posterior sampling."""

import math

import numpy as np
from hypothesis import strategies as st
from sympy import log, sqrt

from ....algorithms import PSRL, rollout
from ...statements import Bound, Budget, Comparison, at_most, claim
from ...strategies import reals
from ..symbols import A, H, S, T
from .prior import drawn_mdp, losses

REGRET = Bound(
    H * S * sqrt(30 * A * T * log(S * A * T)),
    trivial=T,
    horizon=T,
    hypotheses={"an MDP that is drawn anew from the prior for each run": lambda mdp, agent: False},
)
LONGEST = 1_500_000
LENGTHS = np.geomspace(100, LONGEST, 500)


@st.composite
def long_enough(draw: st.DrawFn, S: int, A: int, H: int, prior: float) -> int:
    """Whole episodes, so many that random play or the worst policy would break the bound, or else one."""
    loss, margin = losses(S, A, H, prior), draw(reals(1.25, 2.5))
    for rate in draw(st.permutations([loss.random, loss.worst])):
        if (bites := margin * REGRET(S=S, A=A, H=H, T=LENGTHS) < rate * LENGTHS).any():
            return H * math.ceil(float(LENGTHS[bites.argmax()]) / H)
    return H


def random_play_fails(S: int, A: int, H: int, prior: float, steps: int) -> bool:
    return bool(losses(S, A, H, prior).random * steps >= 1.2 * REGRET(S=S, A=A, H=H, T=steps))


@claim(
    "osband13/thm-1",
    source="Osband et al. (2013), Theorem 1 (a mean over the prior)",
    seen="read at second hand",
    over={
        "S": st.integers(1, 3),
        "A": st.integers(2, 4),
        "H": st.integers(1, 3),
        "prior": st.sampled_from([1.0, 0.2]),
        "steps": long_enough,
    },
    regimes={
        "random play fails": random_play_fails,
        "several states, H ≥ 2": lambda S, H: S > 1 and H > 1,
    },
    bound=REGRET,
    examples=[
        {"S": 1, "A": 4, "H": 1, "prior": 1.0, "steps": 80_000},
        {"S": 2, "A": 2, "H": 2, "prior": 1.0, "steps": 200_000},
    ],
    budget=Budget(instances=60, trials=400, steps=16_000_000),
    uses=["osband13/lem-1", "toolbox/weissman", "toolbox/hoeffding", "toolbox/pigeonhole"],
    note="The transcription that we saw doubts the √30. The regret is far below it, so a pass cannot settle "
    "that. Out of reach: at S = A = H = 4, random play fails from about T = 6·10⁶.",
)
def bayesian_regret(S: int, A: int, H: int, prior: float, steps: int, rng: np.random.Generator) -> Comparison:
    """If the true MDP is drawn from the prior of `PSRL`, then E Regret ≤ HS√(30AT ln(SAT)).

    The theorem states this up to a constant, and √30 is that of its appendix. The run has T steps in episodes
    of H. The mean is over the MDP too, so nothing is promised for any one MDP. Regret is Σ_k (V*_1 −
    V^{π_k}_1)(s_1). The check takes the pseudo-regret, which has the same expectation.
    """
    lost = rollout(PSRL(prior), drawn_mdp(S, A, H, prior, rng), steps, rng).pseudo_regret
    comparison = at_most(lost, REGRET(S=S, A=A, H=H, T=steps), trivial=losses(S, A, H, prior).worst * steps)
    return comparison.in_expectation((0, steps * (H + 1) / 2))  # With j steps left, an action loses up to j.

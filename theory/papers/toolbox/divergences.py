"""Distributions with a small KL divergence are hard to tell apart."""

from itertools import product
from typing import Any

import numpy as np
from hypothesis import strategies as st
from sympy import Symbol, exp, sqrt

from ...._base.checks import Floats
from ...statements import Bound, Budget, Comparison, at_least, at_most, claim
from ...strategies import magnitudes
from .draws import chances

KL = Symbol("KL", nonnegative=True)

PINSKER = Bound(sqrt(2 * KL), trivial=2)
BRETAGNOLLE_HUBER = Bound(exp(-KL) / 2, trivial=0, lower=True)


def divergence(p: Floats, q: Floats) -> float:
    """KL(p, q), in a form that keeps its digits when p is close to q."""
    if (q[p > 0] == 0).any():
        return np.inf
    gaps, met = p - q, p > 0
    return max(float(p[met] @ np.log1p(gaps[met] / q[met]) - gaps.sum()), 0.0)


def rivals(p: Floats) -> st.SearchStrategy[Floats]:
    """Any distribution on the same points, or one that lies part of the way from p to it."""
    shares = st.just(1.0) | magnitudes(1e-3, 1)
    return st.builds(lambda share, other: (1 - share) * p + share * other, shares, chances(len(p)))


OVER: dict[str, Any] = {"p": st.integers(2, 5).flatmap(chances), "q": rivals}


@claim(
    "toolbox/pinsker",
    source="Pinsker (1964), with the constant of Csiszár (1967) and Kullback (1967)",
    seen="recalled",
    over=OVER,
    regimes={"KL ≥ ½": lambda p, q: divergence(p, q) >= 0.5},
    examples=[{"p": np.array([0.51, 0.49]), "q": np.array([0.5, 0.5])}],
    bound=PINSKER,
    budget=Budget(instances=600),
)
def pinsker(p: Floats, q: Floats) -> Comparison:
    """A small KL divergence forces a small L1 distance.

    For distributions p and q on the same points, ‖p − q‖₁ ≤ √(2 KL(p, q)), where KL(p, q) = Σ p ln(p/q).
    """
    return at_most(np.abs(p - q).sum(), PINSKER(KL=divergence(p, q)), trivial=2, scale=1)


@claim(
    "toolbox/bretagnolle-huber",
    source="Bretagnolle and Huber (1979), as in Lattimore and Szepesvári (2020), Theorem 14.2",
    seen="recalled",
    over=OVER,
    regimes={"KL ≥ 2, where Pinsker says nothing": lambda p, q: divergence(p, q) >= 2},
    examples=[{"p": np.array([1.0, 0.0]), "q": np.array([0.1, 0.9])}],
    bound=BRETAGNOLLE_HUBER,
    budget=Budget(instances=600),
)
def bretagnolle_huber(p: Floats, q: Floats) -> Comparison:
    """Any test between two distributions errs on one of them, unless their KL divergence is large.

    For distributions p and q on the same points and every event E, p(E) + q(not E) ≥ ½ exp(−KL(p, q)), where
    KL(p, q) = Σ p ln(p/q). The least value of the left side is Σ min(p, q).
    """
    events = np.array(list(product([0, 1], repeat=len(p))))
    least = BRETAGNOLLE_HUBER(KL=divergence(p, q))
    return at_least(events @ p + (1 - events) @ q, least, trivial=0, scale=least)

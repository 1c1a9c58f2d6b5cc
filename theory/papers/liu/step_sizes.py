"""Lemma 4.2.2: the weight α_t^i = α_i Π_{j=i+1}^t (1 − α_j) that the i-th of t targets has in Q."""

import math
from collections.abc import Iterator

import numpy as np
import sympy
from hypothesis import strategies as st

from ...._base.checks import Floats
from ...statements import Budget, Comparison, at_least, at_most, claim, equal
from ...statements.bounds import Expression
from ...statements.claims import Strategies
from ...statements.obligations import Obligation, Range
from ...strategies import discounts, reals
from .. import symbols

BUDGET = Budget(instances=500)
VISITS: Strategies = {"gamma": discounts(), "t": st.integers(1, 5000)}
BONUSES = VISITS | {"log_c": reals(1.0, 30.0)}  # C ≥ e


def alpha(t: Expression, gamma: Expression) -> Expression:
    return (2 - gamma) / (1 + t * (1 - gamma))


def weights(t: int, gamma: float) -> Floats:
    """α_t^1 … α_t^t."""
    alphas = alpha(np.arange(1, t + 1), gamma)
    return np.asarray(alphas * np.append(np.cumprod(1 - alphas[:0:-1])[::-1], 1))


def bonuses(t: int, log_c: float) -> Floats:
    """√(ln(Ci)/i) for i = 1 … t."""
    visits = np.arange(1, t + 1)
    return np.sqrt((log_c + np.log(visits)) / visits)


@claim("liu/lem-4.2.2-i", source="Liu (2022), Lemma 4.2.2 (i)", over=BONUSES, budget=BUDGET)
def weighted_bonus(gamma: float, t: int, log_c: float) -> Iterator[Comparison]:
    """For C ≥ e, √(ln(Ct)/t) ≤ Σ_i α_t^i √(ln(Ci)/i) ≤ 2√(ln(Ct)/t).

    The lower side is checked, but is no evidence: any mean of these terms is at least the last.
    """
    terms = bonuses(t, log_c)
    yield at_least(weights(t, gamma) @ terms, terms[-1], trivial=terms.min(), label="lower side")
    yield at_most(weights(t, gamma) @ terms, 2 * terms[-1], trivial=terms[0], label="upper side")


@claim("liu/lem-4.2.2-i-sharp", source="Liu (2022), Lemma 4.2.2 (i), sharpened", over=BONUSES, budget=BUDGET)
def sharp_weighted_bonus(gamma: float, t: int, log_c: float) -> Comparison:
    """For C ≥ e, Σ_i α_t^i √(ln(Ci)/i) ≤ 2(2 − γ)/(3 − γ) · √(ln(Ct)/t)."""
    terms = bonuses(t, log_c)
    total, most, free = (
        np.array([weights(t, gamma) @ terms, 2 * (2 - gamma) / (3 - gamma) * terms[-1], terms[0]]) - terms[-1]
    )
    return at_most(total, most, trivial=free, label="beyond the last term")


@claim(
    "liu/lem-4.2.2-i-literal",
    source="Liu (2022), Lemma 4.2.2 (i)",
    expected="refuted",
    over=BONUSES,
    examples=[{"gamma": 0.0, "t": 1, "log_c": 4.0}],
    budget=BUDGET,
)
def weighted_bonus_as_it_reads(gamma: float, t: int, log_c: float) -> Iterator[Comparison]:
    """For C ≥ e, ln(Ct)/√t ≤ Σ_i α_t^i √(ln(Ci)/i) ≤ 2 ln(Ct)/√t."""
    terms, side = bonuses(t, log_c), (log_c + math.log(t)) / math.sqrt(t)
    yield at_least(weights(t, gamma) @ terms, side, trivial=0, label="lower side")
    yield at_most(weights(t, gamma) @ terms, 2 * side, trivial=terms[0], label="upper side")


@claim("liu/lem-4.2.2-ii", source="Liu (2022), Lemma 4.2.2 (ii)", over=VISITS, budget=BUDGET)
def squared_weights(gamma: float, t: int) -> Comparison:
    """Σ_i (α_t^i)² ≤ 2H/t. Our copy has t as an exponent."""
    return at_most((weights(t, gamma) ** 2).sum(), 2 / ((1 - gamma) * t), trivial=1)


def remainder(n: Expression, weight: Expression, gamma: Expression) -> Expression:
    """What the series has left after its term α_n^i, which is `weight`."""
    return n * (1 - gamma) * weight


def series(gamma: Expression) -> Expression:
    return 2 - gamma


def induction() -> Iterator[Obligation]:
    gamma, n = symbols.gamma, sympy.Symbol("n")
    domain = (Range(gamma, 0, 1, "[)"), Range(n, 1))
    first, decay = alpha(n, gamma), 1 - alpha(n + 1, gamma)  # α_n^n, and α_{n+1}^i over α_n^i
    yield Obligation(first + remainder(n, first, gamma), "=", series(gamma), domain)
    yield Obligation(decay + remainder(n + 1, decay, gamma), "=", remainder(n, 1, gamma), domain)
    # The remainder is positive and (n + 1) times it never grows, so it vanishes.
    yield Obligation(0, "<", remainder(n, first * decay, gamma), domain)
    yield Obligation(0, "<", decay, domain)
    yield Obligation((n + 2) * remainder(n + 1, decay, gamma), "≤", (n + 1) * remainder(n, 1, gamma), domain)


@claim(
    "liu/lem-4.2.2-iii",
    source="Liu (2022), Lemma 4.2.2 (iii)",
    over={"gamma": discounts(), "i": st.integers(1, 1000), "n": lambda i: st.integers(i, i + 1000)},
    budget=BUDGET,
    proof=induction,
)
def total_weight(gamma: float, i: int, n: int) -> Comparison:
    """Σ_{t≥i} α_t^i = 2 − γ, since Σ_{t=i}^n α_t^i + n(1 − γ)α_n^i = 2 − γ and the last term vanishes."""
    terms = np.cumprod([alpha(i, gamma), *(1 - alpha(np.arange(i + 1, n + 1), gamma))])
    return equal(terms.sum() + remainder(n, terms[-1], gamma), series(gamma))

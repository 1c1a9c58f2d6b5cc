"""Lemma 4.2.2: the weight α_t^i = α_i Π_{j=i+1}^t (1 − α_j) that the i-th of t targets has in Q."""

from collections.abc import Iterator

import numpy as np
import sympy
from hypothesis import strategies as st

from ...statements import Budget, Comparison, claim, equal, formula
from ...statements.bounds import Expression
from ...statements.obligations import Obligation, Range
from ...strategies import discounts
from .. import symbols

BUDGET = Budget(instances=500)
WEIGHTS = [
    r"0 \le \gamma < 1",
    r"\alpha_t := \frac{2 - \gamma}{1 + t(1 - \gamma)}",
    r"w(i, t) := \alpha_i \prod_{j=i+1}^t (1 - \alpha_j)",
]
BONUSES = [*WEIGHTS, r"C \ge e", r"b_i := \sqrt{\ln(Ci)/i}"]

weighted_bonus = formula(
    "liu/lem-4.2.2-i",
    r"b_t \le \sum_{i=1}^t w(i, t) b_i \le 2 b_t",
    BONUSES,
    says="""For C ≥ e, √(ln(Ct)/t) ≤ Σ_i α_t^i √(ln(Ci)/i) ≤ 2√(ln(Ct)/t).

    The lower side is no evidence: any mean of these terms is at least the last.
    """,
    source="Liu (2022), Lemma 4.2.2 (i)",
    budget=BUDGET,
)

sharp_weighted_bonus = formula(
    "liu/lem-4.2.2-i-sharp",
    r"\sum_{i=1}^t w(i, t) b_i \le \frac{2(2 - \gamma)}{3 - \gamma} b_t",
    BONUSES,
    says="For C ≥ e, Σ_i α_t^i √(ln(Ci)/i) ≤ 2(2 − γ)/(3 − γ) · √(ln(Ct)/t).",
    source="Liu (2022), Lemma 4.2.2 (i), sharpened",
    budget=BUDGET,
)

weighted_bonus_as_it_reads = formula(
    "liu/lem-4.2.2-i-literal",
    r"\ln(Ct)/\sqrt{t} \le \sum_{i=1}^t w(i, t) b_i \le 2\ln(Ct)/\sqrt{t}",
    BONUSES,
    says="For C ≥ e, ln(Ct)/√t ≤ Σ_i α_t^i √(ln(Ci)/i) ≤ 2 ln(Ct)/√t.",
    source="Liu (2022), Lemma 4.2.2 (i)",
    expected="refuted",
    examples=[{"gamma": 0, "t": 1, "C": 55}],
    budget=BUDGET,
)

squared_weights = formula(
    "liu/lem-4.2.2-ii",
    r"\sum_{i=1}^t w(i, t)^2 \le \frac{2}{(1 - \gamma) t}",
    WEIGHTS,
    says="Σ_i (α_t^i)² ≤ 2H/t. Our copy has t as an exponent.",
    source="Liu (2022), Lemma 4.2.2 (ii)",
    budget=BUDGET,
)


def alpha(t: Expression, gamma: Expression) -> Expression:
    return (2 - gamma) / (1 + t * (1 - gamma))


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

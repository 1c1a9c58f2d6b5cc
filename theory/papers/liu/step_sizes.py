"""Lemma 4.2.2: the weight α_t^i = α_i Π_{j=i+1}^t (1 − α_j) that the i-th of t targets has in Q."""

from ...statements import Budget, formula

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
    expected="proved",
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
    expected="proved",
    budget=BUDGET,
)


total_weight = formula(
    "liu/lem-4.2.2-iii",
    r"\sum_{t=i}^n w(i, t) + R = 2 - \gamma; 0 \le R \le \frac{2(i + 1)}{n + 1}",
    [*WEIGHTS, r"i \le n", r"R := n(1 - \gamma) w(i, n)"],
    says="Σ_{t≥i} α_t^i = 2 − γ, since Σ_{t=i}^n α_t^i + n(1 − γ)α_n^i = 2 − γ and the last term vanishes.",
    source="Liu (2022), Lemma 4.2.2 (iii)",
    expected="proved",
    budget=BUDGET,
)

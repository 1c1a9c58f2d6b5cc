"""Lemma 4.1: the share α_t^i that the i-th of t targets keeps in Q, for the step α_t = (H + 1)/(H + t)."""

from ...statements import Bound, Budget, formula
from ..symbols import H, n

WEIGHT = Bound(2 * H / n, trivial=1, horizon=n)
TOTAL = Bound(1 + 1 / H)
WEIGHTS = [
    r"H \ge 1",
    r"\alpha_t := \frac{H + 1}{H + t}",
    r"w(i, n) := \alpha_i \prod_{j=i+1}^n (1 - \alpha_j)",
]

weights = formula(
    "jin18/lem-4.1",
    r"1/\sqrt{n} \le \sum_{i=1}^n w(i, n)/\sqrt{i} \le 2/\sqrt{n};"
    r"\max_{i \in [n]} w(i, n) \le 2H/n; \sum_{i=1}^n w(i, n)^2 \le 2H/n",
    WEIGHTS,
    says="""
    After n visits, 1/√n ≤ Σ_i α_n^i/√i ≤ 2/√n, and both max_i α_n^i and Σ_i (α_n^i)² are at most 2H/n.

    Q-learning with the step size α_t = (H + 1)/(H + t), where H ≥ 1, averages its targets. The i-th has the
    weight α_n^i = α_i Π_{j=i+1}^n (1 − α_j). So no target weighs much, yet the early ones are soon forgotten.
    The first inequality holds for any weights that sum to 1, so it is checked but is no evidence.
    """,
    source="Jin et al. (2018), Lemma 4.1 (a) and (b)",
    seen="read",
    bound=WEIGHT,
    budget=Budget(instances=500),
)


total_weight = formula(
    "jin18/lem-4.1-c",
    r"\sum_{t=i}^n w(i, t) + R = 1 + 1/H; 0 \le R \le \frac{2(i + 1)}{n + 1}",
    [*WEIGHTS, r"i \le n", "R := n w(i, n)/H"],
    says="""Over all later visits, the weights of the i-th target add up to Σ_{t≥i} α_t^i = 1 + 1/H.

    So an error grows by that factor from one stage to the one before, and by less than e over H stages. By
    induction on n, Σ_{t=i}^n α_t^i + nα_n^i/H = 1 + 1/H, and the last term tends to 0.
    """,
    source="Jin et al. (2018), Lemma 4.1 (c)",
    seen="read at second hand",
    expected="proved",
    bound=TOTAL,
    budget=Budget(instances=500),
)

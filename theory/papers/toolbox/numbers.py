"""Inequalities between a few numbers, which proofs use without a word."""

from functools import partial

from ...statements import Budget, formula

lemma = partial(formula, source="Folklore", seen="recalled", expected="proved", budget=Budget(instances=500))

self_bounding = lemma(
    "toolbox/self-bounding",
    r"\sqrt{x} \le a + \sqrt{b}; x \le a^2 + 2b",
    [r"x, a, b \ge 0", r"x \le a\sqrt{x} + b"],
    says="""If x ≤ a√x + b for x, a, b ≥ 0, then √x ≤ a + √b and x ≤ a² + 2b.

    This solves for a regret that a bound on the variances has put on both sides.
    """,
)

logarithm = lemma(
    "toolbox/logarithm",
    r"\frac{x}{1 + x} \le \ln(1 + x) \le x",
    "x > -1",
    says="""For x > −1, x/(1 + x) ≤ ln(1 + x) ≤ x.

    At each eigenvalue of K/λ, it compares the effective dimension with the logarithm of the determinant.
    """,
)

capped_by_logarithm = lemma(
    "toolbox/capped-by-logarithm",
    r"\min(c, x) \le \frac{c}{\ln(1 + c)} \ln(1 + x)",
    [r"x \ge 0", "c > 0"],
    says="""For x ≥ 0 and c > 0, min(c, x) ≤ c ln(1 + x)/ln(1 + c).

    It turns a sum of squared widths into the logarithm of a determinant. At c = 1 the factor is below 2.
    """,
)

compounding = lemma(
    "toolbox/compounding",
    r"(1 + 1/H)^h \le e",
    ["H > 0", r"0 \le h \le H"],
    says="An error that grows by the factor 1 + 1/H at each of h ≤ H stages grows by at most e in all.",
)

effective_horizon = lemma(
    "toolbox/effective-horizon",
    r"\gamma^k \le \epsilon",
    [r"0 < \gamma < 1", r"0 < \epsilon \le 1", r"k \ge \frac{\ln(1/\epsilon)}{1 - \gamma}"],
    says="For γ in (0, 1) and ε in (0, 1], the discount γ^k is at most ε once k ≥ ln(1/ε)/(1 − γ).",
)

two_point_moments = lemma(
    "toolbox/hoeffding-lemma",
    r"\ln(1 - p + p e^u) - pu \le u^2/8",
    r"0 \le p \le 1",
    says="""If X is 1 with probability p and otherwise 0, then ln E exp(u(X − p)) ≤ u²/8 for every u.

    By convexity, the same then holds for every X in [0, 1] with the mean p.
    """,
    source="Hoeffding (1963), in the proof of Theorem 2",
)

bennett_to_bernstein = lemma(
    "toolbox/bennett-to-bernstein",
    r"(1 + u) \ln(1 + u) - u \ge \frac{u^2}{2 + 2u/3}",
    r"u \ge 0",
    says="For u ≥ 0, Bennett's exponent (1 + u) ln(1 + u) − u is at least Bernstein's, u²/(2 + 2u/3).",
    source="Bennett (1962)",
)

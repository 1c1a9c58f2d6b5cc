"""Distributions with a small KL divergence are hard to tell apart."""

from sympy import Symbol, exp, sqrt

from ...statements import Bound, Budget, formula

KL = Symbol("KL", nonnegative=True)

pinsker = formula(
    "toolbox/pinsker",
    r"\|p - q\|_1 \le \sqrt{2 \mathrm{KL}(p \Vert q)}",
    r"p, q \in \Delta_n",
    says="""A small KL divergence forces a small L1 distance.

    For distributions p and q on the same points, ‖p − q‖₁ ≤ √(2 KL(p, q)), where KL(p, q) = Σ p ln(p/q).
    """,
    source="Pinsker (1964), with the constant of Csiszár (1967) and Kullback (1967)",
    seen="recalled",
    bound=Bound(sqrt(2 * KL), trivial=2),
    budget=Budget(instances=500),
)

bretagnolle_huber = formula(
    "toolbox/bretagnolle-huber",
    r"\sum_{i=1}^n \min(p_i, q_i) \ge \frac{1}{2} \exp(-\mathrm{KL}(p \Vert q))",
    r"p, q \in \Delta_n",
    says="""Any test between two distributions errs on one of them, unless their KL divergence is large.

    For distributions p and q on the same points and every event E, p(E) + q(not E) ≥ ½ exp(−KL(p, q)), where
    KL(p, q) = Σ p ln(p/q). The least value of the left side is Σ min(p, q).
    """,
    source="Bretagnolle and Huber (1979), as in Lattimore and Szepesvári (2020), Theorem 14.2",
    seen="recalled",
    bound=Bound(exp(-KL) / 2, trivial=0, lower=True),
    budget=Budget(instances=500),
)

"""How much the early points of a least-squares fit can weigh in it."""

from sympy import Symbol, sqrt

from ...statements import Bound, Budget, formula
from ..symbols import L, d, ridge
from ..toolbox.least_squares import DESIGN, SHORT

m = Symbol("m", positive=True)

at_most_one = formula(
    "zhao20/lem-3-literal",
    r"\|V_n^{-1} \sum_{s=1}^m x_s x_s^\top\|_2 \le 1",
    [*DESIGN, r"m \le n"],
    says="""The first points never weigh more than all the points.

    Let V = λI + Σ_{s≤n} x_s x_sᵀ with λ > 0. For m ≤ n, the matrix V⁻¹ Σ_{s≤m} x_s x_sᵀ stretches no vector:
    its spectral norm is at most 1.

    This reading fails. The eigenvalues are at most 1, but the matrix is not symmetric, so its norm can be
    larger. With λ = 0.1, x_1 = (1, 0), x_2 = (0.6, 0.8) and m = 1, it is 1.0377. Zhao and Zhang (2021),
    arXiv:2103.05324, report a flaw in this line of work.
    """,
    source="Zhao, Zhang, Jiang and Zhou (2020), Lemma 3, after Cheung, Simchi-Levi and Zhu (2019)",
    seen="recalled",
    expected="refuted",
    examples=[{"n": 2, "m": 1, "x": [[1, 0], [0.6, 0.8]], "lambda": 0.1}],
)

at_most_a_root = formula(
    "zhao20/lem-3",
    r"\|V_n^{-1} \sum_{s=1}^m x_s x_s^\top\|_2 \le L \sqrt{dm/\lambda}",
    [*DESIGN, SHORT, r"m \le n"],
    says="""The weight of the first m points grows at most like √m.

    Take x_1, …, x_n of norm at most L in dimension d, and V = λI + Σ_{s≤n} x_s x_sᵀ with λ > 0. For m ≤ n,
    the spectral norm of V⁻¹ Σ_{s≤m} x_s x_sᵀ is at most L√(dm/λ).
    """,
    source="After Zhao, Zhang, Jiang and Zhou (2020), Lemma 3, as in Zhao and Zhang (2021)",
    seen="recalled",
    bound=Bound(L * sqrt(d * m / ridge), trivial=m * L**2 / ridge, horizon=m),
    budget=Budget(instances=500),
)

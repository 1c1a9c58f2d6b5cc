"""How much the early points of a least-squares fit can weigh in it."""

from typing import Any

import numpy as np
from hypothesis import strategies as st
from sympy import Symbol, sqrt

from ...._base.checks import Floats
from ...statements import Bound, Budget, Comparison, at_most, claim
from ...strategies import point_sets, ridges
from ..symbols import L, d, ridge
from ..toolbox.draws import radius, sequences

m = Symbol("m", positive=True)

WEIGHT = Bound(L * sqrt(d * m / ridge), trivial=m * L**2 / ridge, horizon=m)

OVER: dict[str, Any] = {
    "points": point_sets(8, 4),
    "m": lambda points: st.integers(1, len(points)),
    "ridge": ridges(),
}
WITNESS = {"points": np.array([[1, 0], [0.6, 0.8]]), "m": 1, "ridge": 0.1}


def weight(points: Floats, m: int, ridge: float) -> float:
    gram = ridge * np.eye(points.shape[1]) + points.T @ points
    return float(np.linalg.norm(np.linalg.solve(gram, points[:m].T @ points[:m]), 2))


def for_free(points: Floats, m: int, ridge: float) -> Floats:
    return WEIGHT.evaluate(WEIGHT.trivial, m=m, L=radius(points), ridge=ridge)


@claim(
    "zhao20/lem-3-literal",
    source="Zhao, Zhang, Jiang and Zhou (2020), Lemma 3, after Cheung, Simchi-Levi and Zhu (2019)",
    seen="recalled",
    expected="refuted",
    over=OVER,
    examples=[WITNESS],
)
def at_most_one(points: Floats, m: int, ridge: float) -> Comparison:
    """The first points never weigh more than all the points.

    Let V = λI + Σ_{s≤n} x_s x_sᵀ with λ > 0. For m ≤ n, the matrix V⁻¹ Σ_{s≤m} x_s x_sᵀ stretches no vector:
    its spectral norm is at most 1.

    This reading fails. The eigenvalues are at most 1, but the matrix is not symmetric, so its norm can be
    larger. With λ = 0.1, x_1 = (1, 0), x_2 = (0.6, 0.8) and m = 1, it is 1.0377. Zhao and Zhang (2021),
    arXiv:2103.05324, report a flaw in this line of work.
    """
    return at_most(weight(points, m, ridge), 1, trivial=for_free(points, m, ridge))


@claim(
    "zhao20/lem-3",
    source="After Zhao, Zhang, Jiang and Zhou (2020), Lemma 3, as in Zhao and Zhang (2021)",
    seen="recalled",
    over=OVER | {"points": OVER["points"] | sequences()},
    regimes={"the norm is above 1": lambda points, m, ridge: weight(points, m, ridge) > 1.001},
    examples=[{"points": np.ones((1, 1)), "m": 1, "ridge": 0.99}, WITNESS],
    bound=WEIGHT,
    budget=Budget(instances=600),
)
def at_most_a_root(points: Floats, m: int, ridge: float) -> Comparison:
    """The weight of the first m points grows at most like √m.

    Take x_1, …, x_n of norm at most L in dimension d, and V = λI + Σ_{s≤n} x_s x_sᵀ with λ > 0. For m ≤ n,
    the spectral norm of V⁻¹ Σ_{s≤m} x_s x_sᵀ is at most L√(dm/λ).
    """
    most = WEIGHT(L=radius(points), d=points.shape[1], m=m, ridge=ridge)
    return at_most(weight(points, m, ridge), most, trivial=for_free(points, m, ridge))

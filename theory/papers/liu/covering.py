"""§5.4.2 and Appendix A: covering numbers of the unit ball of an RKHS, and of its operators.

No computation gives a covering number, so each claim holds a computed lower bound below the stated upper
one. An operator T has ⟨TK_x, K_x⟩ = ⟨T, K_x ⊗ K_x⟩, so operators are the functions of the kernel K².
"""

import itertools
import math
from collections.abc import Iterator

import numpy as np
from hypothesis import strategies as st
from scipy.special import factorial, gammainc

from ...._base.checks import Floats
from ....mdps import Gaussian
from ...quantities import log_covering_at_least
from ...statements import Budget, Comparison, at_most, claim, equal
from ...statements.bounds import Expression, evaluate
from ...statements.claims import Strategies
from ...strategies import magnitudes, point_sets, reals
from .kernel_q_constants import GAUSSIAN_FUNCTIONS, GAUSSIAN_OPERATORS, LINEAR_FUNCTIONS, LINEAR_OPERATORS

BUDGET = Budget(instances=400)
BALLS: Strategies = {"points": point_sets(max_points=12), "epsilon": magnitudes(1e-6, 1)}
GAUSSIAN_BALLS = BALLS | {"eta": magnitudes(1e-3, 10)}


def covers(gram: Floats, stated: Expression, label: str = "", **values: float) -> Comparison:
    """A lower bound of 0 holds for free, and so says nothing."""
    least = log_covering_at_least(gram, values["epsilon"])
    return at_most(least, evaluate(stated, **values), trivial=math.inf if least > 0 else 0, label=label)


@claim("liu/lem-5.4.14", source="Liu (2022), Lemma 5.4.14", over=BALLS, budget=BUDGET)
def linear_covering_numbers(points: Floats, epsilon: float) -> Iterator[Comparison]:
    """For the linear kernel on the unit ball of R^d, ln N ≤ d ln(1 + 2/ε). For operators, d² replaces d."""
    gram, d = points @ points.T, points.shape[1]
    yield covers(gram, LINEAR_FUNCTIONS, "functions", n=d, epsilon=epsilon)
    yield covers(gram**2, LINEAR_OPERATORS, "operators", n=d, epsilon=epsilon)


@claim("liu/lem-5.4.15", source="Liu (2022), Lemma 5.4.15", over=GAUSSIAN_BALLS, budget=BUDGET)
def gaussian_functions(points: Floats, epsilon: float, eta: float) -> Comparison:
    """For the Gaussian kernel on the unit ball of R^d, ln N ≤ ⌈2(ln(2/ε) + e²η)⌉^d ln(1 + 4/ε)."""
    gram = Gaussian(eta)(points, points)
    return covers(gram, GAUSSIAN_FUNCTIONS, n=points.shape[1], eta=eta, epsilon=epsilon)


@claim(
    "liu/lem-5.4.16",
    source="Liu (2022), Lemma 5.4.16 and Appendix A.2",
    over=GAUSSIAN_BALLS | {"degree": st.integers(1, 60)},
    budget=BUDGET,
    uses=["liu/fact-a.2"],
)
def gaussian_operators(points: Floats, epsilon: float, eta: float, degree: int) -> Iterator[Comparison]:
    """For the operators of the Gaussian kernel, ln N ≤ ⌈2(ln(2√2/ε) + e²η)⌉^(2d) ln(1 + 4/ε).

    And the part of K_x ⊗ K_x beyond the basis functions of degree below N has a squared norm of at most
    2(2eη/N)^N.
    """
    gram = Gaussian(eta)(points, points)
    yield covers(gram**2, GAUSSIAN_OPERATORS, n=points.shape[1], eta=eta, epsilon=epsilon)
    # What lies beyond, of K_x alone, is the tail of a Poisson distribution.
    beyond = gammainc(degree, 2 * eta * (points**2).sum(axis=1))
    tail = 2 * (2 * math.e * eta / degree) ** degree
    yield at_most(beyond * (2 - beyond), tail, trivial=1, scale=tail, label="the tail")


@claim(
    "liu/fact-a.2",
    source="Liu (2022), Facts A.2.1 and A.2.2",
    over={
        "points": point_sets(max_points=1),
        "eta": magnitudes(1e-2, 10),
        "n": st.integers(0, 10),
        "t": reals(0.0, 30.0),
    },
    budget=BUDGET,
)
def series_expansions(points: Floats, eta: float, n: int, t: float) -> Iterator[Comparison]:
    """Σ_{|ν|=n} Π_j (2ηx_j²)^ν_j/ν_j! = (2η‖x‖²)^n/n!, and for t ≥ 0, Σ_{k≥n} t^k/k! ≤ e^t t^n/n!."""
    parts = 2 * eta * points[0] ** 2
    powers = np.array([nu for nu in itertools.product(range(n + 1), repeat=len(parts)) if sum(nu) == n])
    whole = parts.sum() ** n / math.factorial(n)
    expansion = (parts**powers / factorial(powers)).prod(axis=1).sum()
    yield equal(expansion, whole, trivial=0, scale=whole, label="A.2.1")
    first = t**n / math.factorial(n)
    tail = np.cumprod([first, *(t / np.arange(n + 1, n + 200))]).sum()  # Later terms are below rounding.
    most, free = first * math.expm1(t), math.exp(t) - first if n else 0  # At n = 0 it is an identity.
    yield at_most(tail - first, most, trivial=free, scale=tail, label="A.2.2, beyond its first term")

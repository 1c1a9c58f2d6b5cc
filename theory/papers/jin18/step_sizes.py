"""Lemma 4.1: the share α_t^i that the i-th of t targets keeps in Q, for the step α_t = (H + 1)/(H + t)."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import sympy
from hypothesis import strategies as st

from ...statements import Bound, Budget, Comparison, claim, equal, formula
from ...statements.obligations import Obligation, Range
from ..symbols import H, n

WEIGHT = Bound(2 * H / n, trivial=1, horizon=n)
TOTAL = Bound(1 + 1 / H)
HORIZONS = st.integers(1, 5) | st.integers(1, 1000)


def alpha(t: Any, horizon: Any) -> Any:
    return (horizon + 1) / (horizon + t)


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


def tail(t: Any, weight: Any, horizon: Any) -> Any:
    """The sum of the terms that follow α_t^i, which is `weight`."""
    return t * weight / horizon


def induction() -> Iterator[Obligation]:
    t = sympy.Symbol("t")
    ranges = (Range(H, 1), Range(t, 1))
    kept = 1 - alpha(t + 1, H)  # α_{t+1}^i over α_t^i
    yield Obligation(alpha(t, H) + tail(t, alpha(t, H), H), "=", TOTAL.expression, ranges)
    yield Obligation(kept + tail(t + 1, kept, H), "=", tail(t, 1, H), ranges)
    # The tail stays positive, and t + 1 times it does not grow. So it tends to 0.
    yield Obligation(0, "<", tail(t, alpha(t, H), H), ranges)
    yield Obligation(0, "<", kept, ranges)
    yield Obligation((t + 2) * tail(t + 1, kept, H), "≤", (t + 1) * tail(t, 1, H), ranges)


@claim(
    "jin18/lem-4.1-c",
    source="Jin et al. (2018), Lemma 4.1 (c)",
    seen="read at second hand",
    expected="proved",
    over={"H": HORIZONS, "i": st.integers(1, 1000), "n": lambda i: st.integers(i, i + 1000)},
    bound=TOTAL,
    proof=induction,
    budget=Budget(instances=500),
)
def total_weight(H: int, i: int, n: int) -> Comparison:
    """Over all later visits, the weights of the i-th target add up to Σ_{t≥i} α_t^i = 1 + 1/H.

    So an error grows by that factor from one stage to the one before, and by less than e over H stages. By
    induction on n, Σ_{t=i}^n α_t^i + nα_n^i/H = 1 + 1/H, and the last term tends to 0.
    """
    terms = alpha(i, H) * np.cumprod(np.append(1, 1 - alpha(np.arange(i + 1, n + 1), H)))
    return equal(terms.sum() + tail(n, terms[-1], H), TOTAL(H=H))

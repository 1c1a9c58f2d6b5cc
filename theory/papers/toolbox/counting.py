"""Sums over the visits to a few cells, such as the pairs of an MDP."""

from collections.abc import Iterator

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st
from sympy import Symbol, log, sqrt

from ...statements import Bound, Budget, Comparison, at_most, claim
from ..symbols import T
from .draws import counts

m = Symbol("m", positive=True)

ROOTS = Bound(2 * sqrt(m * T), trivial=T, horizon=T)
RECIPROCALS = Bound(m * (1 + log(T / m)), trivial=T, horizon=T)


@claim(
    "toolbox/pigeonhole",
    source="Folklore",
    seen="recalled",
    over={"visits": st.lists(counts(1, 10_000) | st.just(0), min_size=1, max_size=10)},
    regimes={"several cells, T ≥ 1,000": lambda visits: len(visits) > 1 and sum(visits) >= 1000},
    examples=[{"visits": [10_000] * 3}],
    bound=ROOTS,
    budget=Budget(instances=1000),
)
def pigeonhole(visits: list[int]) -> Iterator[Comparison]:
    """Most visits go to cells that have often been visited before.

    Make T ≥ m visits to m cells, in any order. Let n_t count the visits to the cell of visit t, up to and
    including that one. Then Σ_t 1/√n_t ≤ 2√(mT), which is the bound, and Σ_t 1/n_t ≤ m(1 + ln(T/m)).
    """
    cells, total = len(visits), sum(visits)
    assume(total >= cells)
    shares = 1 / np.concatenate([np.arange(1, count + 1) for count in visits])
    yield at_most(np.sqrt(shares).sum(), ROOTS(m=cells, T=total), trivial=total, label="Σ 1/√n")
    yield at_most(shares.sum(), RECIPROCALS(m=cells, T=total), trivial=total, label="Σ 1/n")

"""Sums over the visits to a few cells, such as the pairs of an MDP."""

from sympy import Symbol, sqrt

from ...statements import Bound, Budget, formula
from ..symbols import T

m = Symbol("m", positive=True)

pigeonhole = formula(
    "toolbox/pigeonhole",
    r"\sum_{i=1}^m \sum_{n=1}^{N_i} 1/\sqrt{n} \le 2\sqrt{mT};"
    r"\sum_{i=1}^m \sum_{n=1}^{N_i} 1/n \le m(1 + \ln(T/m))",
    [r"N_i \in \mathbb{Z}", r"N_i \ge 0", r"T := \sum_{i=1}^m N_i", r"T \ge m"],
    says="""Most visits go to cells that have often been visited before.

    Make T ≥ m visits to m cells, in any order, of which N_i go to cell i. Let n_t count the visits to the
    cell of visit t, up to and including that one. Then Σ_t 1/√n_t ≤ 2√(mT), which is the bound, and
    Σ_t 1/n_t ≤ m(1 + ln(T/m)).
    """,
    source="Folklore",
    seen="recalled",
    examples=[{"m": 3, "N": [10_000] * 3}],
    bound=Bound(2 * sqrt(m * T), trivial=T, horizon=T),
    budget=Budget(instances=500),
    uses=["toolbox/inverse-roots", "toolbox/cauchy-schwarz", "toolbox/harmonic", "toolbox/am-gm"],
)

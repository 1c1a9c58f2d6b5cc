"""A sum over the gradients of one coordinate, from the analysis of Adam."""

import numpy as np
from hypothesis import strategies as st
from sympy import Symbol, log, sqrt

from ...._base.checks import Floats
from ...statements import Bound, Budget, Comparison, at_most, claim
from ...strategies import magnitudes, reals
from ..symbols import T
from ..toolbox.draws import counts

G, norm = Symbol("G", positive=True), Symbol("norm", nonnegative=True)

AS_IT_READS = Bound(2 * G * norm)
CORRECTED = Bound(sqrt(1 + log(T)) * norm)


def gradients(limit: float) -> st.SearchStrategy[Floats]:
    """In [−limit, limit]: any short sequence, or a long one that falls as a power of t."""
    short = st.lists(reals(-1, 1), min_size=1, max_size=20).map(np.array)
    long = st.builds(lambda steps, power: np.arange(1.0, steps + 1) ** -power, counts(1, 10_000), reals(0, 2))
    return (short | long).map(lambda shares: limit * shares)


def weighted_sum(g: Floats) -> float:
    return float(np.sqrt(g**2 / np.arange(1, len(g) + 1)).sum())


@claim(
    "kingma15/lem-10.3-literal",
    source="Kingma and Ba (2015), Lemma 10.3",
    seen="read",
    expected="refuted",
    over={"limit": magnitudes(0.01, 100), "g": gradients},
    examples=[{"limit": 0.25, "g": np.array([0.25])}, {"limit": 1.0, "g": np.arange(1.0, 32) ** -0.5}],
    bound=AS_IT_READS,
)
def as_it_reads(limit: float, g: Floats) -> Comparison:
    """For numbers g_1, …, g_T in [−G, G], Σ_t √(g_t²/t) ≤ 2G‖g‖₂.

    Halving G and every g_t halves the left side but quarters the right, so small gradients break it. At T = 1
    and g_1 = G = ¼ it says ¼ ≤ ⅛. No constant can stand for 2G either: with G = 1, g_t = 1/√t breaks it from
    T = 31, and the ratio of the sides grows like √(ln T). As we recall, Martínez Rubio (2017) reported this.
    """
    most = AS_IT_READS(G=limit, norm=np.linalg.norm(g))
    return at_most(weighted_sum(g), most, trivial=weighted_sum(np.full(len(g), limit)))


@claim(
    "kingma15/lem-10.3",
    source="After Kingma and Ba (2015), Lemma 10.3, as in Reddi, Kale and Kumar (2018)",
    seen="recalled",
    over={"g": magnitudes(0.01, 100).flatmap(gradients)},
    regimes={"T ≥ 100": lambda g: len(g) >= 100},
    examples=[{"g": np.arange(1.0, 101) ** -0.5}],
    bound=CORRECTED,
    budget=Budget(instances=500),
)
def corrected(g: Floats) -> Comparison:
    """For any numbers g_1, …, g_T, Σ_t √(g_t²/t) ≤ √(1 + ln T)·‖g‖₂.

    This is the Cauchy–Schwarz inequality, with Σ_t 1/t ≤ 1 + ln T. The bound takes ‖g‖₂ as `norm`.
    """
    most = CORRECTED(T=len(g), norm=np.linalg.norm(g))
    return at_most(weighted_sum(g), most, trivial=weighted_sum(np.full(len(g), np.abs(g).max())))

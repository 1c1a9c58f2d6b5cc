"""A sum over the gradients of one coordinate, from the analysis of Adam."""

from sympy import Symbol, log, sqrt

from ...statements import Bound, formula
from ..symbols import T

G, norm = Symbol("G", positive=True), Symbol("norm", nonnegative=True)

as_it_reads = formula(
    "kingma15/lem-10.3-literal",
    r"\sum_{t=1}^T \sqrt{g_t^2/t} \le 2G \sqrt{\sum_{t=1}^T g_t^2}",
    r"-G \le g_t \le G",
    says="""For numbers g_1, …, g_T in [−G, G], Σ_t √(g_t²/t) ≤ 2G‖g‖₂.

    Halving G and every g_t halves the left side but quarters the right, so small gradients break it. At T = 1
    and g_1 = G = ¼ it says ¼ ≤ ⅛. No constant can stand for 2G either: with G = 1, g_t = 1/√t breaks it from
    T = 31, and the ratio of the sides grows like √(ln T). As we recall, Martínez Rubio (2017) reported this.
    """,
    source="Kingma and Ba (2015), Lemma 10.3",
    seen="read",
    expected="refuted",
    examples=[{"T": 1, "G": 0.25, "g": [0.25]}, {"T": 31, "G": 1, "g": [t**-0.5 for t in range(1, 32)]}],
    bound=Bound(2 * G * norm),
)

corrected = formula(
    "kingma15/lem-10.3",
    r"\sum_{t=1}^T \sqrt{g_t^2/t} \le \sqrt{1 + \ln T} \sqrt{\sum_{t=1}^T g_t^2}",
    says="""For any numbers g_1, …, g_T, Σ_t √(g_t²/t) ≤ √(1 + ln T)·‖g‖₂.

    This is the Cauchy–Schwarz inequality, with Σ_t 1/t ≤ 1 + ln T. The bound takes ‖g‖₂ as `norm`.
    """,
    source="After Kingma and Ba (2015), Lemma 10.3, as in Reddi, Kale and Kumar (2018)",
    seen="recalled",
    examples=[{"T": 100, "g": [t**-0.5 for t in range(1, 101)]}],
    bound=Bound(sqrt(1 + log(T)) * norm),
    uses=["toolbox/cauchy-schwarz", "toolbox/harmonic"],
)

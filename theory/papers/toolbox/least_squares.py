"""The lemmas behind linear bandits. V_t = λI + Σ_{s≤t} x_s x_sᵀ, and ‖x‖²_M = xᵀMx."""

import numpy as np
from sympy import Symbol, log

from ...._base.checks import Floats
from ...statements import Bound, Budget, Comparison, at_most, claim, formula
from ..symbols import L, d, delta, n, ridge
from .means import LEVEL
from .noisy_sums import ON_A_LINE, adaptive, experiments, noisy_sums

R, log_det = Symbol("R", positive=True), Symbol("log_det", nonnegative=True)
LARGEST_LOG_DET = d * log(1 + n * L**2 / (d * ridge))

SELF_NORMALISED = Bound(R**2 * (log_det + 2 * log(1 / delta)), where=LEVEL | {log_det: LARGEST_LOG_DET})
POTENTIAL = Bound(2 * LARGEST_LOG_DET, trivial=n, horizon=n)
COUNT = Bound(3 * d / log(2) * log(1 + L**2 / (ridge * log(2))), trivial=n, horizon=n)

DESIGN = [r"x_t \in \mathbb{R}^d", r"\lambda > 0", r"V_t := \lambda I + \sum_{s=1}^t x_s x_s^\top"]
SHORT = r"\|x_t\|_2 \le L"
DOUBLING = [[min(0.0101 * 1.42**t, 1)] for t in range(100)]  # Each point just doubles V, at first.


@claim(
    "toolbox/self-normalised",
    source="Abbasi-Yadkori, Pál and Szepesvári (2011), Theorem 1",
    seen="read at second hand",
    over=experiments(longest=300),
    regimes={"d ≥ 2, points depend on the noise": adaptive, "n ≥ 100": lambda n: n >= 100},
    examples=[ON_A_LINE | {"ridge": 0.001, "n": 100, "delta": 0.05}],
    bound=SELF_NORMALISED,
    budget=Budget(instances=250, trials=300),
    note="Runs have at most 300 steps, and δ is at least 0.005.",
)
def self_normalised(
    arms: Floats,
    greedy: bool,
    normal: bool,
    noise: float,
    ridge: float,
    n: int,
    delta: float,
    rng: np.random.Generator,
) -> Comparison:
    """The noise in a least-squares fit stays small at all times, however the points are chosen.

    Let each x_t be chosen from the past. Given the past, let η_t be R-sub-Gaussian, which means that
    E exp(uη_t) ≤ exp(u²R²/2) for all u. Let V_t = λI + Σ_{s≤t} x_s x_sᵀ and S_t = Σ_{s≤t} η_s x_s. With
    probability at least 1 − δ, for all t, S_tᵀV_t⁻¹S_t ≤ R²(ln det(V_t/λ) + 2 ln(1/δ)).
    The bound takes `log_det`, or else its largest value for n points of norm at most L in dimension d.
    """
    runs = noisy_sums(arms, greedy, normal, noise, ridge, n, rng)
    most = SELF_NORMALISED(R=noise, log_det=runs.log_dets, delta=delta)
    return at_most(runs.squares, most, trivial=runs.largest).with_probability(1 - delta, independent=True)


elliptical_potential = formula(
    "toolbox/elliptical-potential",
    r"\sum_{t=1}^n \min(1, x_t^\top V_{t-1}^{-1} x_t) \le 2 \ln\det(V_n/\lambda)"
    r"\le 2d \ln(1 + \frac{nL^2}{d\lambda})",
    [*DESIGN, SHORT],
    says="""New points cannot keep on being surprising.

    Take x_1, …, x_n of norm at most L in dimension d, and V_t = λI + Σ_{s≤t} x_s x_sᵀ with λ > 0. Then
    Σ_t min(1, x_tᵀV_{t−1}⁻¹x_t) ≤ 2 ln det(V_n/λ) ≤ 2d ln(1 + nL²/(dλ)).
    """,
    source="Abbasi-Yadkori, Pál and Szepesvári (2011), Lemma 11",
    seen="read at second hand",
    examples=[{"n": 14, "x": DOUBLING[:14], "L": 1, "lambda": 1e-4}],
    bound=POTENTIAL,
    budget=Budget(instances=500),
    uses=["toolbox/capped-by-logarithm", "toolbox/am-gm"],
)

elliptical_count = formula(
    "toolbox/elliptical-count",
    r"\sum_{t=1}^n \mathbb{1}\{x_t^\top V_{t-1}^{-1} x_t \ge 1\}"
    r"\le \frac{3d}{\ln 2} \ln(1 + \frac{L^2}{\lambda \ln 2})",
    [*DESIGN, SHORT],
    says="""However long the sequence is, only a few of its points are very surprising.

    Take points of norm at most L in dimension d, and V_t = λI + Σ_{s≤t} x_s x_sᵀ with λ > 0. Then
    x_tᵀV_{t−1}⁻¹x_t ≥ 1 for at most (3d/ln 2) ln(1 + L²/(λ ln 2)) values of t.
    """,
    source="Lattimore and Szepesvári (2020), Exercise 19.3",
    seen="recalled",
    examples=[{"n": 100, "x": DOUBLING, "L": 1, "lambda": 1e-4}],
    bound=COUNT,
    uses=["toolbox/elliptical-potential"],
    budget=Budget(instances=500),
)

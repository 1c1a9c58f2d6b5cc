"""The self-normalised bound, for least squares that forgets old points."""

import numpy as np
from hypothesis import strategies as st
from sympy import log

from ...._base.checks import Floats
from ...statements import Bound, Budget, Comparison, at_most, claim
from ...strategies import reals
from ..symbols import L, d, delta, gamma, n, ridge
from ..toolbox.draws import radius
from ..toolbox.least_squares import R
from ..toolbox.means import LEVEL
from ..toolbox.noisy_sums import ON_A_LINE, adaptive, experiments, noisy_sums

MEMORY = (1 - gamma ** (2 * n)) / (1 - gamma**2)
SQUARE = Bound(R**2 * (2 * log(1 / delta) + d * log(1 + L**2 * MEMORY / (ridge * d))), where=LEVEL)

OVER = experiments(longest=1000) | {"gamma": reals(0.001, 0.999)}
BUDGET = Budget(instances=200, trials=250)
FORGETFUL = ON_A_LINE | {"ridge": 1.0, "n": 1000, "delta": 0.05, "gamma": 0.5}


def at_each_step(arms: Floats, noise: float, ridge: float, n: int, delta: float, gamma: float) -> Floats:
    steps = np.arange(1, n + 1)
    return SQUARE(R=noise, d=arms.shape[1], L=radius(arms), ridge=ridge, n=steps, delta=delta, gamma=gamma)


@claim(
    "russac19/cor-3-literal",
    source="Russac, Vernade and Cappé (2019), Corollary 3",
    seen="read at second hand",
    expected="refuted",
    over=OVER,
    examples=[FORGETFUL],
    bound=SQUARE,
    budget=BUDGET,
)
def for_all_time(
    arms: Floats,
    greedy: bool,
    normal: bool,
    noise: float,
    ridge: float,
    n: int,
    delta: float,
    gamma: float,
    rng: np.random.Generator,
) -> Comparison:
    """The noise in a fit that forgets old points stays small at all times.

    Let each x_t be chosen from the past, with norm at most L in dimension d, and let η_t be R-sub-Gaussian
    given the past. For 0 < γ < 1, let S_t = Σ_{s≤t} γ^{t−s}η_s x_s and W_t = λI + Σ_{s≤t} γ^{2(t−s)}x_s x_sᵀ.
    With probability at least 1 − δ, for all t,
    S_tᵀW_t⁻¹S_t ≤ R²(2 ln(1/δ) + d ln(1 + L²(1 − γ^{2t})/(λd(1 − γ²)))).

    This reading fails, because the right side stays bounded while S_t forgets, and so gets ever more chances.
    With d = x = λ = R = 1, γ = ½, δ = 0.05 and normal noise, 41% of runs break it by t = 1,000. The argument
    is from Y.-S. Wu, "Time-Uniform Self-Normalized Concentration for Discounted Least Squares: Limits and
    Corrections".
    """
    runs = noisy_sums(arms, greedy, normal, noise, ridge, n, rng, gamma)
    within = at_most(runs.squares, at_each_step(arms, noise, ridge, n, delta, gamma), trivial=runs.largest)
    return within.with_probability(1 - delta, independent=True)


@claim(
    "russac19/cor-3",
    source="After Russac, Vernade and Cappé (2019), Corollary 3, as corrected by Wu",
    seen="read at second hand",
    over=OVER | {"throughout": st.booleans()},
    regimes={
        "at one step, d ≥ 2, points depend on the noise": lambda throughout, arms, greedy, n: (
            not throughout and adaptive(arms, greedy, n)
        ),
        "at all of 100 steps or more": lambda throughout, n: throughout and n >= 100,
    },
    examples=[FORGETFUL | {"throughout": True}, FORGETFUL | {"n": 20, "delta": 0.01, "throughout": False}],
    bound=SQUARE,
    uses=["toolbox/self-normalised", "toolbox/elliptical-potential"],
    budget=BUDGET,
    note="Runs have at most 1,000 steps, and δ is at least 0.005.",
)
def for_a_fixed_time(
    arms: Floats,
    greedy: bool,
    normal: bool,
    noise: float,
    ridge: float,
    n: int,
    delta: float,
    gamma: float,
    throughout: bool,
    rng: np.random.Generator,
) -> Comparison:
    """The noise in a fit that forgets old points is small at any one time that is fixed in advance.

    Let each x_t be chosen from the past, with norm at most L in dimension d, and let η_t be R-sub-Gaussian
    given the past. For 0 < γ < 1, let S_t = Σ_{s≤t} γ^{t−s}η_s x_s and W_t = λI + Σ_{s≤t} γ^{2(t−s)}x_s x_sᵀ.
    For each fixed n, with probability at least 1 − δ,
    S_nᵀW_n⁻¹S_n ≤ R²(2 ln(1/δ) + d ln(1 + L²(1 − γ^{2n})/(λd(1 − γ²)))).
    So with δ/n in place of δ on the right, it holds at all of the first n steps at once.
    """
    runs = noisy_sums(arms, greedy, normal, noise, ridge, n, rng, gamma)
    first, level = (0, delta / n) if throughout else (n - 1, delta)
    most = at_each_step(arms, noise, ridge, n, level, gamma)
    within = at_most(runs.squares[:, first:], most[first:], trivial=runs.largest[first:])
    return within.with_probability(1 - delta, independent=True)

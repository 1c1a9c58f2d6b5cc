"""How far the mean of independent samples, or their frequencies, can stray from the truth."""

from typing import Any

import numpy as np
from hypothesis import strategies as st
from sympy import Symbol, log, sqrt

from ...._base.checks import Floats
from ...statements import Bound, Budget, Comparison, at_most, claim
from ...strategies import arrays
from ..symbols import S, delta, n, sigma
from .draws import TRIALS, chances, counts, deltas, dice, small_delta

v = Symbol("v", nonnegative=True)
LEVEL = {delta: 0.05}

HOEFFDING = Bound(sqrt(log(1 / delta) / (2 * n)), trivial=1, horizon=n, where=LEVEL)
BERNSTEIN = Bound(
    sqrt(2 * sigma**2 * log(1 / delta) / n) + log(1 / delta) / (3 * n), trivial=1, horizon=n, where=LEVEL
)
EMPIRICAL = Bound(sqrt(2 * v * log(2 / delta) / n) + 7 * log(2 / delta) / (3 * (n - 1)), where=LEVEL)
LOG_EVENTS = S * log(2) + log(1 - 2 ** (1 - S))  # ln(2^S − 2), in a form that cannot overflow.
WEISSMAN = Bound(sqrt(2 * (LOG_EVENTS + log(1 / delta)) / n), trivial=2, horizon=n, where=LEVEL)

COIN, FAIR = np.array([0.0, 1.0]), np.array([0.5, 0.5])
NOTE = "δ is at least 0.001, since a smaller one takes too many trials to test."


def samples(least: int = 1) -> dict[str, Any]:
    """What `claim` needs to try n draws from a distribution on a few `values` in [0, 1]."""
    return {
        "over": {
            "values": st.just(COIN) | st.integers(2, 4).flatmap(arrays),
            "p": lambda values: chances(len(values)),
            "n": counts(least, 10**6),
            "delta": deltas(),
        },
        "regimes": {
            "n ≥ 1,000, δ ≤ 0.01": lambda n, delta: n >= 1000 and small_delta(delta),
            "a rare value": lambda p: 0 < p.min() <= 0.01,
        },
        "examples": [
            {"values": COIN, "p": FAIR, "n": 1000, "delta": 0.01},
            {"values": COIN, "p": np.array([0.9999, 0.0001]), "n": 100, "delta": 0.005},  # Seldom a single 1.
            {"values": COIN, "p": np.array([0.95, 0.05]), "n": 100, "delta": 0.002},  # Seldom no 1 at all.
        ],
        "budget": Budget(instances=800, trials=1500),
        "note": NOTE,
        "seen": "recalled",
    }


@claim(
    "toolbox/hoeffding",
    source="Hoeffding (1963), Theorem 1",
    bound=HOEFFDING,
    uses=["toolbox/hoeffding-lemma"],
    **samples(),
)
def hoeffding(values: Floats, p: Floats, n: int, delta: float, rng: np.random.Generator) -> Comparison:
    """A sample mean is seldom far above the true mean.

    Let x̄ be the mean of n independent draws from a distribution on [0, 1] whose mean is μ. With probability
    at least 1 − δ, x̄ − μ ≤ √(ln(1/δ)/(2n)).
    """
    errors = values - p @ values
    strays = rng.multinomial(n, p, TRIALS) @ errors / n
    within = at_most(strays, HOEFFDING(n=n, delta=delta), trivial=errors[p > 0].max())
    return within.with_probability(1 - delta, independent=True)


@claim(
    "toolbox/bernstein",
    source="Bennett (1962), as in Maurer and Pontil (2009), Theorem 3",
    bound=BERNSTEIN,
    **samples(),
    uses=["toolbox/bennett-to-bernstein"],
)
def bernstein(values: Floats, p: Floats, n: int, delta: float, rng: np.random.Generator) -> Comparison:
    """A sample mean strays less if the variance is small.

    Let x̄ be the mean of n independent draws from a distribution on [0, 1] with mean μ and variance σ². With
    probability at least 1 − δ, x̄ − μ ≤ √(2σ² ln(1/δ)/n) + ln(1/δ)/(3n).
    """
    errors = values - p @ values
    strays = rng.multinomial(n, p, TRIALS) @ errors / n
    most = BERNSTEIN(n=n, delta=delta, sigma=np.sqrt(p @ errors**2))
    return at_most(strays, most, trivial=errors[p > 0].max()).with_probability(1 - delta, independent=True)


@claim(
    "toolbox/empirical-bernstein",
    source="Maurer and Pontil (2009), Theorem 4",
    bound=EMPIRICAL,
    uses=["toolbox/bernstein"],
    **samples(least=2),
)
def empirical_bernstein(
    values: Floats, p: Floats, n: int, delta: float, rng: np.random.Generator
) -> Comparison:
    """The sample's own variance can stand in for the true one.

    Take n ≥ 2 independent draws from a distribution on [0, 1] whose mean is μ. Let x̄ be their mean, and
    v = Σ(x_i − x̄)²/(n − 1). With probability at least 1 − δ, μ − x̄ ≤ √(2v ln(2/δ)/n) + 7 ln(2/δ)/(3(n − 1)).
    """
    tallies, truth = rng.multinomial(n, p, TRIALS), p @ values
    means = tallies @ values / n
    variances = (tallies * (values - means[:, None]) ** 2).sum(axis=1) / (n - 1)
    most = EMPIRICAL(n=n, delta=delta, v=variances)
    within = at_most(truth - means, most, trivial=truth - values[p > 0].min())
    return within.with_probability(1 - delta, independent=True)


def l1_errors(p: Floats, n: int, rng: np.random.Generator) -> tuple[Floats, float]:
    """‖p̂ − p‖₁ in each trial, and the most that it can be."""
    errors = np.abs(rng.multinomial(n, p, TRIALS) / n - p).sum(axis=1)
    return errors, 2 * (1 - p[p > 0].min())


def rolls() -> dict[str, Any]:
    """What `claim` needs to try n draws from a distribution p on S ≥ 2 points."""
    return {
        "over": {"p": dice(), "n": counts(1, 10**6), "delta": deltas()},
        "regimes": {"S ≥ 10": lambda p: len(p) >= 10, "δ ≤ 0.01": small_delta},
        "budget": Budget(instances=400, trials=800),
    }


@claim(
    "toolbox/weissman",
    source="Weissman, Ordentlich, Seroussi, Verdú and Weinberger (2003), Theorem 2.1",
    seen="read at second hand",
    bound=WEISSMAN,
    uses=["toolbox/hoeffding"],
    examples=[{"p": FAIR, "n": 1000, "delta": 0.01}],
    note=NOTE,
    **rolls(),
)
def weissman(p: Floats, n: int, delta: float, rng: np.random.Generator) -> Comparison:
    """Observed frequencies are close to the true probabilities.

    Let p̂ be the frequencies in n independent draws from a distribution p on S ≥ 2 points, with n fixed in
    advance. For ε > 0, P(‖p̂ − p‖₁ ≥ ε) ≤ (2^S − 2) exp(−nε²/2). That is, with probability at least 1 − δ,
    ‖p̂ − p‖₁ ≤ √(2 ln((2^S − 2)/δ)/n).
    """
    errors, largest = l1_errors(p, n, rng)
    within = at_most(errors, WEISSMAN(S=len(p), n=n, delta=delta), trivial=largest)
    return within.with_probability(1 - delta, independent=True)

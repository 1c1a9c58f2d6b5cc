"""Runs of Σ η_t x_t, in which the choice of x_t may depend on the noise so far."""

from typing import Any, NamedTuple

import numpy as np
from hypothesis import strategies as st

from ...._base.checks import Floats
from ...strategies import magnitudes, point_sets, ridges
from .draws import counts, deltas

ENTRIES = 20_000  # Steps times trials, in one call of a claim.
ON_A_LINE = {"arms": np.ones((1, 1)), "greedy": False, "normal": True, "noise": 1.0}  # For examples.


class Runs(NamedTuple):
    """After each step of each trial, as [trials, n]. V = λI + Σxxᵀ."""

    squares: Floats  # ‖Σηx‖² in the norm of V⁻¹.
    log_dets: Floats  # ln det(V/λ).
    largest: Floats  # What no square can pass, as [n].


def experiments(longest: int) -> dict[str, Any]:
    """Strategies for the parameters of `noisy_sums`, and for δ."""
    return {
        "arms": point_sets(4, 3),
        "greedy": st.booleans(),
        "normal": st.booleans(),
        "noise": magnitudes(0.1, 10),
        "ridge": ridges(1e-3, 100),
        "n": counts(1, longest),
        "delta": deltas(0.005),
    }


def adaptive(arms: Floats, greedy: bool, n: int) -> bool:
    return greedy and n >= 10 and min(arms.shape) >= 2


def noisy_sums(
    arms: Floats,
    greedy: bool,
    normal: bool,
    noise: float,
    ridge: float,
    n: int,
    rng: np.random.Generator,
    gamma: float = 1.0,
) -> Runs:
    """The arms are played in turn or, if `greedy`, the one that points furthest along the sum so far.

    η is normal with the standard deviation `noise`, or else ±`noise`. In every step the sum is first
    multiplied by γ, and Σxxᵀ by γ².
    """
    trials, d = min(ENTRIES // n, 1000), arms.shape[1]
    etas = noise * (rng.standard_normal((n, trials)) if normal else rng.choice([-1.0, 1.0], (n, trials)))
    sums, grams = np.zeros((n + 1, d, trials)), np.zeros((n + 1, d, d, trials))
    for t, eta in enumerate(etas):
        x = arms.T[:, (arms @ sums[t]).argmax(axis=0) if greedy else [t % len(arms)]]
        sums[t + 1] = gamma * sums[t] + eta * x
        grams[t + 1] = gamma**2 * grams[t] + x * x[:, None]
    squares, log_dets = _eliminate(sums[1:], grams[1:] + ridge * np.eye(d)[..., None], ridge)
    return Runs(squares.T, log_dets.T, np.full(n, np.inf if normal else noise**2).cumsum())


def _eliminate(sums: Floats, grams: Floats, ridge: float) -> tuple[Floats, Floats]:
    """sᵀV⁻¹s and ln det(V/λ) by Gaussian elimination, which on many tiny matrices is faster than LAPACK."""
    squares, log_dets = np.zeros((2, *sums[:, 0].shape))
    while sums.shape[1]:
        pivots = grams[:, 0, 0]
        squares += sums[:, 0] ** 2 / pivots
        log_dets += np.log(pivots / ridge)
        factors = grams[:, 1:, 0] / pivots[:, None]
        sums = sums[:, 1:] - factors * sums[:, :1]
        grams = grams[:, 1:, 1:] - factors[:, :, None] * grams[:, :1, 1:]
    return squares, log_dets

"""Linear bandits with payoffs of either sign, which no MDP of ours can pay, and ridge regression on them.

`arms` is [S, A, d]: S sets of A arms, which are on offer in turn. Arm x pays xᵀθ plus noise.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st
from sympy import Symbol, log, sqrt

from ...._base.checks import Floats, Ints
from ...statements import Bound
from ...strategies import arrays, reals
from ..symbols import USUAL, L, d, delta, n, ridge

B, R, log_det = (Symbol(name, nonnegative=True) for name in ("B", "R", "log_det"))
RADIUS = Bound(
    R * sqrt(log_det + 2 * log(1 / delta)) + B * sqrt(ridge),
    where={log_det: d * log(1 + n * L**2 / (ridge * d)), **USUAL},
)

DELTAS = st.sampled_from([0.05, 0.5, 0.2, 0.01])
TIE = 1e-13  # Scores this close are equal but for rounding, and the lowest such arm is played.


def sizes(low: float, high: float) -> st.SearchStrategy[float]:
    """From 10^low to 10^high."""
    return reals(low, high).map(lambda power: float(f"{10**power:.3g}"))


@st.composite
def arm_sets(draw: st.DrawFn) -> Floats:
    shape = draw(st.sampled_from([1, 1, 2, 3])), draw(st.integers(2, 4)), draw(st.integers(1, 3))
    return draw(sizes(-1, 1)) * draw(arrays(*shape, low=-1.0))


def parameters(arms: Floats) -> st.SearchStrategy[Floats]:
    return arrays(arms.shape[-1], low=-1.0)


def longest(arms: Floats) -> float:
    return float(np.linalg.norm(arms, axis=-1).max())


class Fit(NamedTuple):
    """The regression so far. The first axis holds independent runs."""

    gram: Floats  # V
    estimate: Floats  # θ̂
    log_det: Floats  # ln det(V/λ)


Score = Callable[[Floats, Floats, Fit], Floats]  # Of each arm on offer, from those arms and their widths.


def play(
    arms: Floats, theta: Floats, ridge: float, noises: Floats, score: Score
) -> Iterator[tuple[Ints, Fit]]:
    """For each step of `noises`, [steps, runs]: the arms with the best score, and the fit after them."""
    runs, size = noises.shape[1], len(theta)
    gram, moments = np.tile(ridge * np.eye(size), (runs, 1, 1)), np.zeros((runs, size, 1))
    inverse, fit = np.linalg.inv(gram), Fit(gram, moments[..., 0], np.zeros(runs))
    for step, noise in enumerate(noises):
        offer = arms[step % len(arms)]
        squares = ((offer @ inverse) * offer).sum(axis=-1)
        scores = score(offer, np.sqrt(squares), fit)
        best = scores.max(axis=1, keepdims=True)
        chosen = (scores >= best - TIE * np.abs(best)).argmax(axis=1)
        x = offer[chosen]
        gram = gram + x[:, :, None] * x[:, None, :]
        moments = moments + (x * (x @ theta + noise)[:, None])[..., None]
        inverse = np.linalg.inv(gram)
        growth = np.log1p(squares[np.arange(runs), chosen])  # det(V + xxᵀ) = det(V)(1 + ‖x‖²)
        fit = Fit(gram, (inverse @ moments)[..., 0], fit.log_det + growth)
        yield chosen, fit


def optimism(**constants: float) -> Score:
    """OFUL's score, xᵀθ̂ + β‖x‖, from R, B, the ridge and δ."""

    def score(offer: Floats, widths: Floats, fit: Fit) -> Floats:
        return fit.estimate @ offer.T + RADIUS(log_det=fit.log_det, **constants)[:, None] * widths

    return score

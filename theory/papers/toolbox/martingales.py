"""Sums whose terms may depend on the past, but have mean 0 whatever it was."""

import numpy as np
from hypothesis import strategies as st
from sympy import log, sqrt, symbols

from ...._base.checks import Floats
from ...statements import Bound, Budget, Comparison, at_most, claim
from ...strategies import magnitudes, reals
from ..symbols import c, delta, n
from .draws import TRIALS, counts, deltas, small_delta
from .means import LEVEL, NOTE

b, v, squares = symbols("b v squares", positive=True)

AZUMA = Bound(sqrt(2 * squares * log(1 / delta)), where=LEVEL | {squares: n * c**2})
SKEW = b * log(1 / delta) / 3
FREEDMAN = Bound(SKEW + sqrt(SKEW**2 + 2 * v * log(1 / delta)), where=LEVEL)

BUDGET = Budget(instances=300, trials=500)
REGIMES = {
    "50 steps or more, δ ≤ 0.01": lambda sizes, delta: len(sizes) >= 50 and small_delta(delta),
    "steps depend on the past": lambda sizes, moves: len(sizes) > 1 and (moves[0] != moves[1]).any(),
}


def step_sizes() -> st.SearchStrategy[Floats]:
    """Up to 200, which stay the same, shrink or grow as a power of t."""
    return st.builds(
        lambda first, steps, power: first * np.arange(1.0, steps + 1) ** power,
        magnitudes(0.1, 10),
        counts(1, 200),
        st.just(0.0) | reals(-1, 1),
    )


def rises_and_falls(deepest: float) -> st.SearchStrategy[Floats]:
    """A rise and a fall for when the sum is at most 0, and another two for when it is above."""
    move = st.tuples(magnitudes(0.01, 1), magnitudes(0.001, deepest))
    return (move.map(lambda same: (same, same)) | st.tuples(move, move)).map(np.array)


def peaks(
    sizes: Floats, moves: Floats, rng: np.random.Generator, allowance: float = np.inf
) -> tuple[Floats, float]:
    """The highest sum while the conditional variances sum to at most `allowance`.

    Step t rises or falls by a multiple of sizes[t], at odds that make it fair. The result has one peak for
    each trial, and then the peak of a walk that always rises.
    """
    rises, falls = moves.T
    odds, variances = falls / (rises + falls), rises * falls
    coins = rng.random((len(sizes), TRIALS + 1))
    coins[:, -1] = 0
    sums, spent, highest = np.zeros((3, TRIALS + 1))
    for size, coin in zip(sizes, coins, strict=True):
        side = (sums > 0).astype(np.intp)
        sums += size * np.where(coin < odds[side], rises[side], -falls[side])
        spent += size**2 * variances[side]
        np.maximum(highest, sums * (spent <= allowance), out=highest)
    return highest[:-1], float(highest[-1])


@claim(
    "toolbox/azuma",
    source="Azuma (1967), in the maximal form of Hoeffding (1963), (2.17)",
    seen="recalled",
    over={"sizes": step_sizes(), "moves": rises_and_falls(deepest=1), "delta": deltas()},
    regimes=REGIMES,
    examples=[{"sizes": np.ones(100), "moves": np.ones((2, 2)), "delta": 0.01}],
    bound=AZUMA,
    budget=BUDGET,
    note=NOTE,
    uses=["toolbox/hoeffding-lemma"],
)
def azuma(sizes: Floats, moves: Floats, delta: float, rng: np.random.Generator) -> Comparison:
    """A fair game with bounded stakes is seldom far ahead.

    Let each X_t have mean 0 given the past, and lie in [−c_t, c_t] for a c_t fixed in advance. With
    probability at least 1 − δ, no sum X_1 + … + X_t with t ≤ n exceeds √(2 ln(1/δ) Σ_{t≤n} c_t²).
    The bound takes that last sum as `squares`, or else n and one c for all steps.
    """
    highest, luckiest = peaks(sizes, moves, rng)
    within = at_most(highest, AZUMA(squares=sizes @ sizes, delta=delta), trivial=luckiest)
    return within.with_probability(1 - delta, independent=True)


def allowances(sizes: Floats, moves: Floats) -> st.SearchStrategy[float]:
    """From a hundredth of the most that the variances can sum to, up to a little more than all of it."""
    most = float(sizes @ sizes * moves.prod(axis=1).max())
    return magnitudes(0.01, 1.01).map(lambda share: share * most)


@claim(
    "toolbox/freedman",
    source="Freedman (1975), Theorem 1.6",
    seen="recalled",
    over={"sizes": step_sizes(), "moves": rises_and_falls(deepest=10), "v": allowances, "delta": deltas()},
    regimes=REGIMES,
    examples=[
        {"sizes": np.ones(steps), "moves": np.ones((2, 2)), "v": float(steps), "delta": 1 / steps}
        for steps in (100, 200)
    ],
    bound=FREEDMAN,
    budget=BUDGET,
    note=NOTE,
    uses=["toolbox/bennett-to-bernstein"],
)
def freedman(sizes: Floats, moves: Floats, v: float, delta: float, rng: np.random.Generator) -> Comparison:
    """A fair game is seldom far ahead before it has built up much variance.

    Let each X_t be at most b and have mean 0 given the past, and let W_t sum the variances of X_1, …, X_t,
    each given its past. Fix x, v > 0. The chance that at some time X_1 + … + X_t ≥ x and W_t ≤ v is at most
    exp(−x²/(2v + 2bx/3)). The bound is the x at which that is δ: x = k + √(k² + 2v ln(1/δ)), where
    k = b ln(1/δ)/3.
    """
    highest, luckiest = peaks(sizes, moves, rng, allowance=v)
    most = FREEDMAN(b=sizes.max() * moves[:, 0].max(), v=v, delta=delta)
    return at_most(highest, most, trivial=luckiest).with_probability(1 - delta, independent=True)

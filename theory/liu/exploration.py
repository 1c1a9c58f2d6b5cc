"""§4.2.2: γ-regret against the sample complexity of exploration."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import sympy

from ...mdps import TabularMDP
from ..checking import Budget, Comparison, at_least, at_most, claim
from ..checking.proof import Obligation, Range
from ..strategies import magnitudes, reals
from .regret import BUDGET, RUNS, play, shortfalls


@claim(
    "liu/sec-4.2.2",
    source="Liu (2022), §4.2.2",
    over=RUNS | {"epsilon": lambda mdp: reals(0.0, 1 / (1 - mdp.gamma))},
    budget=BUDGET,
    uses=["liu/lem-2.3.1"],
)
def regret_by_bad_steps(
    mdp: TabularMDP, script: list[int], steps: int, epsilon: float, rng: np.random.Generator
) -> Iterator[Comparison]:
    """For any agent, Regret(T) ≤ #{t ≤ T: Δ_t > ε} + (1 − γ)εT + H."""
    run, horizon = play(mdp, script, steps, rng), 1 / (1 - mdp.gamma)
    for _, deltas in shortfalls(mdp, run):
        bad_steps = np.count_nonzero(deltas > epsilon)
        yield at_most(run.regret[-1], bad_steps + epsilon * steps / horizon + horizon, trivial=steps)


def sides(pairs: Any, horizon: Any, steps: Any) -> tuple[Any, Any, Any, Any]:
    """The rate that exploration gives, the T at which the cases of (4.5) part, and its two right sides."""
    third, half = sympy.Rational(1, 3), sympy.Rational(1, 2)
    rate = (steps**2 * pairs * horizon**4) ** third
    return rate, pairs * horizon**4, steps, (pairs * steps) ** half * horizon**2


def both_cases() -> Iterator[Obligation]:
    """All sides are positive, so their sixth powers are in the same order."""
    pairs, horizon, steps = sympy.symbols("SA H T", positive=True)
    rate, threshold, short, long = sides(pairs, horizon, steps)
    sizes = (Range(pairs, 1), Range(horizon, 1))
    yield Obligation(short**6, "≤", rate**6, (*sizes, Range(steps, 0, threshold, "()")))
    yield Obligation(long**6, "≤", rate**6, (*sizes, Range(steps, threshold)))


@claim(
    "liu/eq-4.5",
    source="Liu (2022), (4.5)",
    over={"pairs": magnitudes(1, 1e4), "horizon": magnitudes(1, 1e3), "steps": magnitudes(1, 1e18)},
    budget=Budget(instances=200),
    proof=both_cases,
)
def exploration_gives_no_better_rate(pairs: float, horizon: float, steps: float) -> Comparison:
    """T^(2/3) (SA)^(1/3) H^(4/3) is at least T if T < SAH⁴, and otherwise at least √(SAT)·H²."""
    rate, threshold, short, long = map(float, sides(pairs, horizon, steps))
    return at_least(rate, short if steps < threshold else long)

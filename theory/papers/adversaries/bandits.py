"""Exponential weights, when a round shows only the loss of the action that was drawn."""

import math

import numpy as np
from sympy import log, sqrt

from ...._base.checks import Floats
from ...quantities import exp3
from ...statements import Bound, Budget, Comparison, all_of, at_most, claim
from ...strategies import loss_sequences, magnitudes
from ..symbols import USUAL, A, T, delta, eta

RUNS = 200  # In one call of a claim.
IN_THE_MEAN = Bound(
    log(A) / eta + eta * T * A / 2, trivial=T, horizon=T, where={eta: sqrt(2 * log(A) / (A * T))}
)
IMPLICIT = Bound(
    2 * sqrt(2 * A * T * log(A)) + (sqrt(2 * A * T / log(A)) + 1) * log(2 / delta),
    trivial=T,
    horizon=T,
    where=USUAL,
)


@claim(
    "toolbox/exp3",
    source="Auer et al. (2002), as in Lattimore and Szepesvári (2020), Theorem 11.2",
    seen="recalled",
    over={"losses": loss_sequences(60), "eta": magnitudes(0.02, 1)},
    bound=IN_THE_MEAN,
    uses=["toolbox/hedge"],
    budget=Budget(instances=120, trials=400),
)
def in_the_mean(losses: Floats, eta: float, rng: np.random.Generator) -> Comparison:
    """EXP3 pays a factor of about √A for seeing only the loss that it meets.

    It draws from Hedge on estimates that are ℓ_t(a_t)/p_t(a_t) at a_t and 0 elsewhere. For losses in [0, 1],
    its expected regret is at most ln A/η + ηTA/2, which at the best η is √(2TA ln A).
    """
    (steps, actions), regret = losses.shape, exp3(losses, eta, rng, RUNS).regret
    most = IN_THE_MEAN(A=actions, T=steps, eta=eta)
    return at_most(regret, most, trivial=steps).in_expectation((-steps, steps), independent=True)


@claim(
    "neu15/thm-1",
    source="Neu (2015), Corollary 1 and Theorem 1",
    seen="recalled",
    over={"losses": loss_sequences(250, 3), "delta": magnitudes(0.02, 0.4)},
    regimes={"a bound on the regret below T": lambda losses, delta: most_regret(losses, delta) < len(losses)},
    bound=IMPLICIT,
    budget=Budget(instances=50, trials=130),
)
def implicit_exploration(losses: Floats, delta: float, rng: np.random.Generator) -> Comparison:
    """With a slightly larger divisor in its estimates, EXP3 has its regret with high probability too.

    Take losses in [0, 1], η = √(2 ln A/(AT)) and the divisor p_t(a_t) + η/2. With probability 1 − δ, every
    action has Σ_t (ℓ̂_t − ℓ_t) ≤ ln(A/δ)/η. With that probability too, the regret is at most 2√(2AT ln
    A) + (√(2AT/ln A) + 1)·ln(2/δ), which is the bound. The two are tested together, at 1 − 2δ.
    """
    steps, actions = losses.shape
    eta = math.sqrt(2 * math.log(actions) / (actions * steps))
    runs = exp3(losses, eta, rng, RUNS, implicit=eta / 2)
    excess, free = runs.estimates.sum(axis=1) - losses.sum(axis=0), losses.sum(axis=0) * (2 / eta - 1)
    estimates = at_most(excess, math.log(actions / delta) / eta, trivial=free, label="the estimates")
    regret = at_most(runs.regret, most_regret(losses, delta), trivial=steps, label="the regret")
    return all_of([estimates, regret]).with_probability(1 - 2 * delta, independent=True)


def most_regret(losses: Floats, delta: float) -> float:
    return float(IMPLICIT(T=len(losses), A=losses.shape[1], delta=delta))

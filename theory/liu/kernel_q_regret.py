"""§5.4.3 and §5.4.4: the regret of Algorithm 3, on runs long enough that the bound is below T."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

from ...algorithms import Agent, KernelQ, rollout
from ...mdps import Gaussian, Gram, KernelMDP, TabularMDP
from ...mdps._inputs import Floats
from ...mdps.families import deterministic
from ..checking import Budget, Comparison, at_most, claim
from ..checking.bounds import Bound
from ..strategies import discounts, kernel_mdps, lengths, magnitudes, point_sets, reals, ridges, tabular_mdps
from ..symbols import Lambda, P
from .kernel_q_constants import GAUSSIAN, REGRET, beta, constants

MOST_WORK = 30_000_000  # Steps times pairs² of one run, which keeps it under a second.


def regret_within(
    bound: Bound,
    values: dict[str, float],
    world: KernelMDP,
    rng: np.random.Generator,
    agent: Callable[..., Agent] = KernelQ,
) -> Comparison:
    """Run with the β that the theorem states. It depends on T, so only the last step is compared."""
    weight = beta(bound, 2, **values, p=P / 2)
    run = rollout(agent(world.gram, values["ridge"], weight), world.mdp, int(values["T"]), rng)
    return at_most(run.regret, bound(**values), trivial=values["T"]).with_probability(1 - P)


@st.composite
def informative_lengths(
    draw: st.DrawFn, bound: Bound, world: KernelMDP, values: dict[str, float]
) -> dict[str, Any]:
    """A ridge, and a length past the bound's horizon. Errors and noise call for a larger ridge than 1/T."""
    exact = world.epsilon == world.sigma == 0
    ridge = {"ridge": draw(ridges(1e-3 if exact else 1, 30))} if not exact or draw(st.booleans()) else {}
    horizon = bound.informative_from(**values, **ridge) or math.inf
    assume(horizon * world.mdp.rewards.size**2 <= MOST_WORK)
    steps = math.ceil(horizon * draw(reals(1.0, 2.0)))
    return {"ridge": 1 / steps, "steps": steps} | ridge


@st.composite
def informative_runs(draw: st.DrawFn) -> dict[str, Any]:
    worlds = partial(kernel_mdps, min_actions=2)
    world = draw(
        worlds(1, 6, gammas=discounts(0.6))
        | worlds(2, 2, min_states=2, gammas=reals(0.01, 0.6), deterministic=True)
        | worlds(3, 3, min_states=2, gammas=reals(0.01, 0.4), deterministic=True)
        | worlds(2, 2, min_states=2, gammas=discounts(0.3))
    )
    return {"world": world} | draw(informative_lengths(REGRET, world, constants(world)))


@claim(
    "liu/thm-5.4.17",
    source="Liu (2022), Theorem 5.4.17",
    over=informative_runs(),
    examples=[
        {
            "world": KernelMDP(deterministic([[0] * 4], [[0.9, 0.9, 0.9, 1]], gamma=0), Gram(np.eye(4))),
            "ridge": 1.0,
            "steps": 8374,
        }
    ],
    budget=Budget(instances=300, trials=100, steps=60_000_000),
    bound=REGRET,
    uses=[
        "liu/lem-2.3.1",
        "liu/lem-5.4.11",
        "liu/lem-5.4.12-ii",
        "liu/lem-5.4.24",
        "liu/lem-5.4.22-lower",
        "liu/lem-5.4.22-lower-literal",
        "liu/lem-5.4.22-upper-as-used",
    ],
)
def kernel_q_regret(
    world: KernelMDP,
    ridge: float,
    steps: int,
    rng: np.random.Generator,
    agent: Callable[..., Agent] = KernelQ,
) -> Comparison:
    """With probability 1 − p, the regret of Algorithm 3 is at most the last explicit line of the proof.

    That proof leans on a refuted step, so the bound is open. No violation is known.
    """
    return regret_within(REGRET, constants(world) | {"ridge": ridge, "T": steps}, world, rng, agent)


@st.composite
def linear_runs(draw: st.DrawFn) -> dict[str, Any]:
    """Features of any rank, often fewer than the pairs, in a space that may be larger than they need."""
    drawn = draw(kernel_mdps(3, 3, min_actions=2, gammas=discounts(0.5)))
    mdp, features = drawn.mdp, np.pad(drawn.gram.features, [(0, 0), (0, draw(st.integers(0, 2)))])
    world, values = linear_setting(mdp, features)
    return {"mdp": mdp, "features": features} | draw(informative_lengths(REGRET, world, values))


def linear_setting(mdp: TabularMDP, features: Floats) -> tuple[KernelMDP, dict[str, float]]:
    world = KernelMDP(mdp, Gram(features @ features.T))
    return world, constants(world) | {"d": features.shape[1]}


@claim(
    "liu/cor-5.4.25",
    source="Liu (2022), Corollary 5.4.25",
    over=linear_runs(),
    budget=Budget(instances=150, trials=50, steps=30_000_000),
    bound=REGRET,
    uses=["liu/thm-5.4.17", "liu/lem-5.4.6", "liu/lem-5.4.14"],
)
def linear_regret(
    mdp: TabularMDP, features: Floats, ridge: float, steps: int, rng: np.random.Generator
) -> Comparison:
    """For the linear kernel on features in the unit ball of R^d, Theorem 5.4.17's bound holds.

    d_λ is d, and c_λ comes from Lemma 5.4.14.
    """
    world, values = linear_setting(mdp, features)
    return regret_within(REGRET, values | {"ridge": ridge, "T": steps}, world, rng)


@st.composite
def gaussian_runs(draw: st.DrawFn) -> dict[str, Any]:
    """Only a deterministic MDP, with features in R¹ or R², has a horizon within reach."""
    mdp = draw(tabular_mdps(2, 2, min_actions=2, gammas=discounts(0.3), deterministic=True))
    features, eta = (
        draw(point_sets(mdp.rewards.size, 2, min_points=mdp.rewards.size)),
        draw(magnitudes(0.1, 10)),
    )
    world, values = gaussian_setting(mdp, features, eta)
    return {"mdp": mdp, "features": features, "eta": eta} | draw(informative_lengths(GAUSSIAN, world, values))


def gaussian_setting(mdp: TabularMDP, features: Floats, eta: float) -> tuple[KernelMDP, dict[str, float]]:
    world = KernelMDP(mdp, Gram(Gaussian(eta)(features, features)))
    values = {name: value for name, value in constants(world).items() if name != "d"}
    return world, values | {"n": features.shape[1], "eta": eta}


@claim(
    "liu/cor-5.4.27",
    source="Liu (2022), Corollary 5.4.27",
    over=gaussian_runs(),
    budget=Budget(instances=150, steps=100_000_000),
    bound=GAUSSIAN,
    uses=["liu/thm-5.4.17", "liu/lem-5.4.7", "liu/lem-5.4.15", "liu/lem-5.4.16"],
)
def gaussian_regret(
    mdp: TabularMDP, features: Floats, eta: float, ridge: float, steps: int, rng: np.random.Generator
) -> Comparison:
    """For the Gaussian kernel on features in the unit ball of R^n, Theorem 5.4.17's bound holds.

    d_λ comes from Lemma 5.4.7, and c_λ from Lemmas 5.4.15 and 5.4.16.
    """
    world, values = gaussian_setting(mdp, features, eta)
    return regret_within(GAUSSIAN, values | {"ridge": ridge, "T": steps}, world, rng)


@claim(
    "liu/rem-5.4.26-5.4.28",
    source="Liu (2022), Remarks 5.4.26 and 5.4.28",
    over={"steps": lengths(10**15)},
    budget=Budget(instances=300),
)
def logarithms_cancel(steps: int) -> Comparison:
    """At λ = 1/T, Λ/ln(1 + 1/λ) ≤ 2.45, so the bound loses its logarithm."""
    return at_most(REGRET.evaluate(Lambda, T=steps) / math.log1p(steps), 2.45)

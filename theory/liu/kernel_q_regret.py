"""§5.4.3 and §5.4.4: the regret of Algorithm 3, on runs long enough that the bound is below T."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

from ...algorithms import Agent, KernelQ, rollout
from ...mdps import Gram, KernelMDP
from ...mdps.families import deterministic
from ..checking import Budget, Comparison, at_most, claim
from ..checking.bounds import Bound
from ..strategies import discounts, kernel_mdps, reals, ridges
from ..symbols import P
from .kernel_q_constants import REGRET, cap, confidence, constants

MOST_WORK = 30_000_000  # Steps times pairs² of one run, which keeps it under a second.


def regret_within(
    bound: Bound,
    values: dict[str, float],
    world: KernelMDP,
    rng: np.random.Generator,
    agent: Callable[..., Agent] = KernelQ,
) -> Comparison:
    """Run with the β that the theorem states. It depends on T, so only the last step is compared."""
    beta = min(cap(2, **values), confidence(**values, p=P / 2))
    run = rollout(agent(world.gram, values["ridge"], beta), world.mdp, int(values["T"]), rng)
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
        "liu/lem-5.4.22-lower",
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

"""Runs of Algorithm 3 that are so long that a poor policy would break a bound on its regret."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from hypothesis import assume
from hypothesis import strategies as st

from ....algorithms import Agent, KernelQ
from ....mdps import KernelMDP
from ...statements.bounds import Bound
from ...statements.claims import Arguments, Regimes
from ...strategies import discounts, embeddings, kernel_mdps, regret_horizons, regret_mdps, ridges
from ...strategies.horizons import Rival, needs
from ...strategies.planning import clear_cut_mdps, plain_clear_cut_mdps, plain_planning_mdps
from ...strategies.regimes import MOVING, Stakes, regimes_of
from ..symbols import P
from .kernel_q_constants import REGRET, beta, constants

MOST_WORK = 1_600_000_000  # Steps times pairs times rank of one run, which is some ten seconds.
LONGEST = 100_000_000

MISSPECIFIED = "misspecified, several states, random play fails"


class Problem(NamedTuple):
    """An MDP in an RKHS, a bound, and the values that the MDP gives to the bound's symbols."""

    world: KernelMDP
    bound: Bound
    values: dict[str, float]

    def at(self, steps: int, **ridge: float) -> float:
        """λ is 1/T unless given."""
        return float(self.bound(**self.values, **ridge, T=steps))

    def agent(self, maker: Callable[..., Agent], ridge: float, steps: int) -> Agent:
        """With the β that Theorem 5.4.17 states."""
        return maker(
            self.world.gram, ridge, beta(self.bound, 2, **self.values, ridge=ridge, T=steps, p=P / 2)
        )

    def needs(self, rival: Rival, **ridge: float) -> str:
        return needs(lambda _, steps: self.at(steps, **ridge), self.world.mdp, rival)


def general(world: KernelMDP, bound: Bound = REGRET) -> Problem:
    return Problem(world, bound, constants(world))


@cache
def worlds(deterministic: bool = False) -> st.SearchStrategy[KernelMDP]:
    """Noise and size make the bound so large that it bites only at a low rank, so such MDPs are common."""
    drawn = partial(kernel_mdps, min_actions=2, gammas=discounts(0.6), deterministic=deterministic)
    built = (
        regret_mdps(3, 3, deterministic=deterministic, bernoulli=False),
        clear_cut_mdps(3, 3, discounts(0.3), deterministic, bernoulli=False, least=2),
        plain_planning_mdps(),
        plain_clear_cut_mdps(),
    )
    return st.one_of(*(mdps.flatmap(embeddings) for mdps in built), drawn(1, 6), drawn(3, 3))


@st.composite
def lengths_that_bite(draw: st.DrawFn, problem: Problem) -> Arguments:
    """A ridge and a length. Errors and noise call for a larger ridge than 1/T."""
    world, exact = problem.world, problem.world.epsilon == problem.world.sigma == 0
    fixed = not exact or draw(st.sampled_from([False, False, True]))
    ridge = {"ridge": draw(ridges(1e-3 if exact else 1, 10))} if fixed else {}
    longest = min(MOST_WORK // world.gram.features.size, LONGEST)
    steps = draw(regret_horizons(world.mdp, lambda _, steps: problem.at(steps, **ridge), longest))
    assume(steps > 1)
    return {"ridge": 1 / steps, "steps": steps} | ridge


def regimes(problem: Callable[..., Problem], *names: str) -> Regimes:
    """`problem` takes the claim's parameters, but for the ridge and the length."""

    def stakes(ridge: float, steps: int, agent: object = KernelQ, **rest: object) -> Stakes:
        made = problem(**rest)
        return Stakes(made.world.mdp, steps, made.at(steps, ridge=ridge))

    def misspecified(ridge: float, steps: int, agent: object = KernelQ, **rest: object) -> bool:
        return problem(**rest).world.epsilon > 0 and MOVING.holds(stakes, ridge=ridge, steps=steps, **rest)

    every = regimes_of(stakes) | {MISSPECIFIED: misspecified}
    return {name: every[name] for name in names or every}

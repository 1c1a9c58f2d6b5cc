"""The theorems about an agent, and whether they apply to it on a given MDP.

A `Bound` lists its `hypotheses`. If it has none, they are read from its claim, and the theorem applies where
that claim is tested: on an MDP with no trait that all the drawn ones lack, which the claim does not `assume`
away, and with no option of the agent that is not a symbol of the bound.
"""

import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from .._base.checks import Floats, Ints, spell
from .._base.errors import InputError
from ..algorithms import Agent
from ..algorithms.running import traits
from ..algorithms.running.meter import TooLong, meter
from ..collection.agents import as_the_users, bounding, options_of
from ..mdps import TabularMDP
from ..theory.quantities.losses import MOST_STATES, worst_regret
from ..theory.statements.horizon import first_horizon
from ..theory.statements.measuring import values_on
from .cache import cached

if TYPE_CHECKING:
    from ..theory.statements import Claim

DRAWS = 200
TRAITS: dict[str, Callable[[TabularMDP], bool]] = {
    "one state": lambda mdp: mdp.n_states > 1,
    "rewards that are not random": traits.has_random_rewards,
    "transitions that are not random": traits.has_random_moves,
    "the same transitions and rewards at every stage": traits.varies_by_stage,
}


@dataclass(frozen=True, eq=False)
class Curve:
    """A theorem's bound at each checkpoint, or NaN where it has no value, as √(T ln ln T) at first."""

    claim: str
    source: str
    agent: str
    p: float | None
    values: Floats
    informative_from: int | None


@dataclass(frozen=True)
class Withheld:
    claim: str
    source: str
    agent: str
    unmet: list[str]


def bounds_of(spec: str, agent: Agent, mdp: TabularMDP, times: Ints) -> list[Curve | Withheld]:
    return cached(_bounds, spec, agent, mdp, times) if cached(_has_theorem, spec) else []


def _has_theorem(spec: str) -> bool:
    return bool(bounding(spec))


def _bounds(spec: str, agent: Agent, mdp: TabularMDP, times: Ints) -> list[Curve | Withheld]:
    return [_bound(theorem, spec, agent, mdp, times) for theorem in bounding(spec)]


@np.errstate(all="ignore")
def _bound(theorem: "Claim", spec: str, agent: Agent, mdp: TabularMDP, times: Ints) -> Curve | Withheld:
    assert theorem.bound is not None
    names = theorem.id, theorem.source or theorem.id, spec
    if unmet := unmet_hypotheses(theorem, spec, agent, mdp, int(times[-1])):
        return Withheld(*names, unmet)
    bound = partial(theorem.bound.at, mdp=mdp, agent=agent)
    if not np.isfinite((values := bound(times))[-1]):
        raise InputError(f"the bound of {theorem.id} is {spell(values[-1])} for {spec} at T = {times[-1]:,}")
    first = _informative_from(bound, mdp, int(times[-1]))
    return Curve(*names, values_on(theorem.bound, mdp, agent).get("p"), values, first)


def _informative_from(bound: Callable[[float], Floats], mdp: TabularMDP, steps: int) -> int | None:
    """The first T at which the worst policy would break it. A large MDP is solved for `steps` alone."""

    def worst(horizon: int) -> float:
        exact = mdp.n_states <= MOST_STATES
        return worst_regret(mdp, horizon) if exact else worst_regret(mdp, steps) / steps * horizon

    return first_horizon(lambda t: bool((most := bound(float(t))) < t and most < worst(t)), farthest=2**62)


def unmet_hypotheses(claim: "Claim", spec: str, agent: Agent, mdp: TabularMDP, steps: int) -> list[str]:
    assert claim.bound is not None
    with as_the_users(spec):
        if (hypotheses := claim.bound.hypotheses) is not None:
            return [words for words, hold in hypotheses.items() if not hold(mdp, agent)]
        unmet = [f"the default {name}" for name in options_of(spec) if name not in claim.bound.names]
        given = {"mdp": mdp, "steps": steps, claim.bound.horizon.name: steps}
        return [*unmet, *_untested(claim, mdp)] or ["what its claim passes to assume"] * _rejects(
            claim, given
        )


def _untested(claim: "Claim", mdp: TabularMDP) -> list[str]:
    from ..theory.checking.instances.engines import pilot

    instances = [*claim.examples, *pilot(claim.strategy(), DRAWS)]
    if not (tested := [each for values in instances for each in values.values() if type(each) is TabularMDP]):
        return []
    if mdp.setting.kind not in {each.setting.kind for each in tested}:
        return [f"the {tested[0].setting.kind} setting"]
    return [words for words, has in TRAITS.items() if has(mdp) and not any(map(has, tested))]


def _rejects(claim: "Claim", given: dict[str, Any]) -> bool:
    """The claim is called, and stopped where it would start a run."""
    from hypothesis.errors import UnsatisfiedAssumption

    rng = {"rng": np.random.default_rng(0)} if claim.takes_rng else {}
    with suppress(TooLong, Exception), meter.at_most(0), warnings.catch_warnings(action="ignore"):
        try:
            if isinstance(made := claim(**{name: given[name] for name in claim.required}, **rng), Iterator):
                next(made)
        except UnsatisfiedAssumption:
            return True
    return False

"""Whether an agent keeps a regret bound of the user's, in the regimes that its runs can afford."""

import contextlib
import inspect
import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

from ..._base.errors import InputError
from ...algorithms import Agent, rollout
from ...algorithms.running.learners import learner_for, seeding
from ...algorithms.running.loop import step_cost
from ...algorithms.running.protocol import cannot_learn, task_for
from ...mdps import TabularMDP
from ...mdps.families import deterministic
from ..checking.instances.engines import pilot
from ..quantities.losses import worst_policy, worst_regret
from ..statements import Bound, Budget, Claim, Comparison, at_most
from ..statements.claims import Arguments
from ..statements.measuring import steps_across
from ..strategies import regret_horizons, regret_mdps, regret_regimes
from ..strategies.horizons import RegretBound, horizon, rate
from ..strategies.planning import any_of
from ..strategies.regimes import Regime, regimes_in
from ..strategies.settings import Settings, drawn_settings
from .protocol import claim_about, takes

# A function of S, A, then γ or H or D, and T, or one of the MDP and T.
GivenBound = Callable[[int, int, float, int], float] | RegretBound | Bound

BUDGET = Budget(instances=600, trials=1200, steps=500_000_000)
PILOT = 300  # Instances that are drawn, and not run, to see which regimes are within reach.
FOUND = 3  # A regime is within reach if so many of them are in it.

# No MDP has a nearer horizon than two arms that pay 0 and 1.
ARMS = st.just(deterministic([[0, 0]], [[0, 1]], gamma=0))
ANY_MDP = any_of(ARMS, *[regret_mdps()] * 7)


def any_mdp(setting: Settings | None) -> st.SearchStrategy[TabularMDP]:
    return (
        ANY_MDP if setting is None else st.builds(TabularMDP.with_setting, ANY_MDP, drawn_settings(setting))
    )


def on_mdps(bound: GivenBound, agent: Agent) -> RegretBound:
    """The user's bound as a function of the MDP and T."""
    if isinstance(bound, Bound) and bound.horizon is not None:
        return lambda mdp, steps: float(bound.at(steps, mdp, agent))
    given: Callable[..., Any] = bound
    if takes(given, 4) and not (takes(given, 2) and "mdp" in inspect.signature(given).parameters):
        return lambda mdp, steps: given(mdp.n_states, mdp.n_actions, _difficulty(mdp)[1], steps)
    if takes(given, 2):
        return given
    raise InputError(
        "regret_at_most must be a function of (S, A, gamma, T) or of (mdp, T), or a Bound with a horizon"
    )


def regret_claim(agent: Agent, most: RegretBound, p: float) -> Claim:
    @claim_about(agent, "regret", budget=BUDGET)
    def regret(mdp: TabularMDP, steps: int, rng: np.random.Generator) -> Comparison:
        """With probability 1 − p, Regret(T) is at most the bound."""
        assume(not cannot_learn(agent, mdp))
        lost = rollout(agent, mdp, steps, rng).regret
        comparison = at_most(lost, most(mdp, steps), worst_regret(mdp, steps), label="regret")
        return comparison.with_probability(1 - p)

    return regret


def keeps_its_bound(
    agent: Agent, most: RegretBound, mdps: st.SearchStrategy[TabularMDP], p: float, effort: str
) -> Claim:
    def long_run(mdp: TabularMDP, steps: int) -> bool:
        """Where an agent that keeps erring now and then shows."""
        return steps >= longest / 4 and most(mdp, steps) < worst_regret(mdp, steps)

    longest = BUDGET.at(effort).steps // (10 * _step_cost(agent, mdps))
    regret = replace(
        regret_claim(agent, most, p),
        over={"mdp": mdps, "steps": partial(regret_horizons, bound=most, longest=longest)},
    )
    with contextlib.suppress(Exception):  # The check meets the same error, and reports it.
        drawn = list(pilot(regret.strategy(), PILOT))
        setting = drawn[0]["mdp"].setting
        regimes = regret_regimes(most, setting) | {f"T ≥ {math.ceil(longest / 4):,}": long_run}
        regimes = {name: test for name, test in regimes.items() if sum(test(**run) for run in drawn) >= FOUND}
        untried = {name: regime for name, regime in regimes_in(setting).items() if name not in regimes}
        if all(run["steps"] == (run["mdp"].setting.horizon or 1) for run in drawn):
            untried = {"any MDP": Regime(lambda mdp: True, worst_policy)}
        lines = [f"- {name}: {_needs(most, regime, drawn)}" for name, regime in untried.items()]
        head = f"At {effort} effort runs stop at {longest:,} steps, and these regimes went untried:"
        regret = replace(regret, regimes=regimes, note="\n".join([head, *lines]) if lines else "")
    return regret


def _difficulty(mdp: TabularMDP) -> tuple[str, float]:
    """The symbol and the value of the third argument of a user's bound."""
    if mdp.gamma is not None:
        return "γ", mdp.gamma
    return ("H", mdp.setting.horizon) if mdp.setting.horizon else ("D", steps_across(mdp))


def _step_cost(agent: Agent, mdps: st.SearchStrategy[TabularMDP]) -> int:
    for run in pilot(st.fixed_dictionaries({"mdp": mdps}), 20):
        with seeding(agent, rng := np.random.default_rng(0))():
            return step_cost(learner_for(agent, task_for(run["mdp"], 1, rng)))
    return 1


def _needs(bound: RegretBound, regime: Regime, drawn: list[Arguments]) -> str:
    """The nearest horizon among the MDPs that were drawn."""
    mdps = [mdp for mdp in dict.fromkeys(run["mdp"] for run in drawn) if regime.fits(mdp)]
    horizons = {mdp: steps for mdp in mdps if (steps := horizon(bound, mdp, rate(regime.rival, mdp)))}
    if not horizons:
        return (
            "the bound is informative at no T that a run could reach." if mdps else "no such MDP was drawn."
        )
    mdp = min(horizons, key=horizons.__getitem__)
    sizes = f"S = {mdp.n_states}, A = {mdp.n_actions} and " + "{} = {:g}".format(*_difficulty(mdp))
    return f"the nearest MDP, with {sizes}, needs the horizon {horizons[mdp]:,}."

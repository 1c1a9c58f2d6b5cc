"""Whether an agent is optimistic, and whether it keeps a regret bound of the user's."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

from ...algorithms import Agent, Task, rollout, watch
from ...algorithms.compiled import CompiledLearner
from ...algorithms.loop import PYTHON_STEP
from ...mdps import TabularMDP, solve
from ..checking import Budget, Claim, Comparison, all_of, at_least, at_most, claim
from ..checking.horizon import first_horizon
from ..strategies import lengths, reals
from .protocol import by_its_methods, claim_id

RegretBound = Callable[[int, int, float, int], float]

REGRET_BUDGET = Budget(instances=400, trials=800, steps=200_000_000)


def stays_optimistic(
    agent: Agent, mdps: st.SearchStrategy[TabularMDP], p: float, tolerance: float, longest: int
) -> Claim:
    @claim(
        claim_id(agent, "optimistic"),
        over={"mdp": mdps, "steps": lengths(300) | lengths(longest)},
        budget=Budget(instances=400, trials=2000, steps=60_000_000),
    )
    def optimism(mdp: TabularMDP, steps: int, rng: np.random.Generator) -> Comparison:
        """With probability 1 − p, the agent's `q_values` are at least Q* at every step, state and action."""
        optimal, label = solve(mdp).q_values, "q_values[state, action] before acting, against Q*"
        return all_of(
            at_least(run.before["q"], optimal, trivial=0, tolerance=tolerance, steps=run.steps, label=label)
            for run in watch(by_its_methods(agent), mdp, steps, rng)
        ).with_probability(1 - p)

    return optimism


def keeps_its_bound(
    agent: Agent, bound: RegretBound, mdps: st.SearchStrategy[TabularMDP], p: float, effort: str
) -> tuple[Claim, Callable[[], str]]:
    """The claim, and a function that says afterwards which horizons were out of reach."""
    too_far: dict[tuple[int, int, float], float] = {}
    limits = []

    def informative_lengths(mdp: TabularMDP) -> st.SearchStrategy[int]:
        assume(mdp.n_actions > 1)  # With one action, every agent is the same.
        sizes = mdp.n_states, mdp.n_actions, mdp.gamma
        task = Task(
            n_states=sizes[0], n_actions=sizes[1], gamma=sizes[2], steps=1, rng=np.random.default_rng(0)
        )
        longest = REGRET_BUDGET.at(effort).steps // (
            10 if isinstance(agent(task), CompiledLearner) else 10 * PYTHON_STEP
        )
        horizon = first_horizon(lambda steps: not bound(*sizes, steps) >= steps, farthest=2**62) or math.inf
        if horizon > longest:
            too_far[sizes] = horizon
            limits.append(longest)
            return st.just(1)
        shares = reals(0.0, 0.2) | reals()  # Most runs stay near the horizon, where they are cheap.
        return shares.map(lambda share: round(horizon * (longest / horizon) ** share))

    @claim(claim_id(agent, "regret"), over={"mdp": mdps, "steps": informative_lengths}, budget=REGRET_BUDGET)
    def regret(mdp: TabularMDP, steps: int, rng: np.random.Generator) -> Comparison:
        """With probability 1 − p, Regret(T) is at most the bound."""
        most: Any = bound(mdp.n_states, mdp.n_actions, mdp.gamma, steps)
        return at_most(rollout(agent, mdp, steps, rng).regret, most, steps, label="regret").with_probability(
            1 - p
        )

    def reach() -> str:
        if not too_far:
            return ""
        (states, actions, gamma), horizon = min(too_far.items(), key=lambda item: item[1])
        needs = "any T that a run could reach" if horizon == math.inf else f"T before the horizon {horizon:,}"
        return (
            f"At {effort} effort runs stop at {limits[0]:,} steps, so {len(too_far):,} sizes went untried. "
            f"For the nearest, S = {states}, A = {actions}, γ = {gamma:g}, the bound is not below {needs}."
        )

    return regret, reach

"""Whether an agent is optimistic."""

import numpy as np
from hypothesis import strategies as st

from ..._base.checks import Floats
from ..._base.errors import InputError
from ...algorithms import Agent, watch
from ...mdps import AverageReward, TabularMDP, solve
from ..statements import Budget, Claim, Comparison, all_of, at_least
from ..strategies import lengths
from .protocol import by_its_methods, claim_about


def stays_optimistic(
    agent: Agent, mdps: st.SearchStrategy[TabularMDP], p: float, tolerance: float, longest: int
) -> Claim:
    @claim_about(
        agent,
        "optimistic",
        over={"mdp": mdps, "steps": lengths(300) | lengths(longest)},
        budget=Budget(instances=400, trials=2000, steps=60_000_000),
    )
    def optimism(
        mdp: TabularMDP, steps: int, rng: np.random.Generator, planned: int | None = None
    ) -> Comparison:
        """With probability 1 − p, the agent's `q_values` are at least Q* at every step, state and action."""
        optimal, label = _optimal(mdp), "q_values[state, action] before acting, against Q*"
        return all_of(
            at_least(
                run.before["q"],
                optimal[(run.steps - 1) % len(optimal)],
                trivial=0,
                tolerance=tolerance,
                steps=run.steps,
                label=label,
            )
            for run in watch(by_its_methods(agent, planned), mdp, steps, rng)
        ).with_probability(1 - p)

    return optimism


def _optimal(mdp: TabularMDP) -> Floats:
    """Q* for each stage. For a bandit it is the mean of each arm."""
    if not isinstance(mdp.setting, AverageReward):
        return solve(mdp).q_values.reshape(-1, *mdp.available.shape)
    if mdp.n_states > 1:
        raise InputError(
            "for average reward Q* is settled only up to a constant, so optimistic= takes only bandits: "
            "give mdps=tabular_mdps(max_states=1, settings=AverageReward())"
        )
    return mdp.rewards[None]

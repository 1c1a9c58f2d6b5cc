"""Whether an agent is optimistic."""

import numpy as np
from hypothesis import strategies as st

from ...algorithms import Agent, watch
from ...mdps import TabularMDP, solve
from ..statements import Budget, Claim, Comparison, all_of, at_least, claim
from ..strategies import lengths
from .protocol import by_its_methods, claim_id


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

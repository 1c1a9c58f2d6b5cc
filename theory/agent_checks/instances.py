"""The MDPs on which an agent is checked: those of its setting, and of the sizes that it can take."""

from functools import partial

import numpy as np
from hypothesis import strategies as st

from ...algorithms import KOVI, LSVIUCB, OFUL, UCB1, UCBVI, Agent, DiscountedUCBVI, KernelQ
from ...mdps import Discounted, Gram, TabularMDP
from ..strategies import tabular_mdps
from ..strategies.settings import Settings

MOST = 4  # States, and actions.


def fixed_sizes(*agents: Agent | None) -> list[tuple[int, int]]:
    """The only (S, A) that these agents can take, or none if they take any."""
    return next(filter(None, map(_sizes, reversed(agents))), [])


def _sizes(agent: Agent | None) -> list[tuple[int, int]]:
    pairs = 0
    if isinstance(agent, KernelQ | KOVI) and isinstance(agent.kernel, Gram):
        pairs = len(agent.kernel.matrix)
    elif isinstance(agent, LSVIUCB | OFUL) and agent.features is not None:
        if len(shape := np.shape(agent.features)) == 3 or isinstance(agent, OFUL):
            return [(shape[0] if len(shape) == 3 else 1, shape[-2])]
        pairs = shape[0]
    elif isinstance(agent, UCB1 | OFUL):
        return [(1, actions) for actions in range(1, MOST + 1)]
    return [(states, pairs // states) for states in range(1, pairs + 1) if pairs % states == 0]


def takes_random_rewards(*agents: Agent | None) -> bool:
    """These two papers assume sure rewards, so a faithful copy may treat others as it likes."""
    return not any(isinstance(agent, UCBVI | DiscountedUCBVI) for agent in agents)


def suitable_mdps(
    sizes: list[tuple[int, int]], setting: Settings | None, random_rewards: bool = True
) -> st.SearchStrategy[TabularMDP]:
    """With no `setting` they are discounted."""
    draw = partial(tabular_mdps, settings=setting, bernoulli=random_rewards)
    mdps = (
        st.one_of([draw(s, a, min_states=s, min_actions=a) for s, a in sizes]) if sizes else draw(MOST, MOST)
    )
    return st.tuples(mdps, st.booleans()).map(
        lambda drawn: _easy_to_explore(drawn[0], keep_gamma=setting is not None) if drawn[1] else drawn[0]
    )


def _easy_to_explore(mdp: TabularMDP, keep_gamma: bool) -> TabularMDP:
    """An optimist tries every pair early only where rewards and γ are small, and all states are reached."""
    transitions = (mdp.transitions + 1 / mdp.n_states) / 2
    setting = mdp.setting if keep_gamma else Discounted(round(mdp.gamma / 4, 6))
    return TabularMDP(transitions, mdp.rewards / 10, setting, bernoulli=mdp.bernoulli)

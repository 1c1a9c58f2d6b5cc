"""What a sample of an MDP's transitions gives, and how much it varies."""

import numpy as np

from ..._base.checks import Floats, whole
from ...mdps import TabularMDP


def next_variance(mdp: TabularMDP, values: Floats) -> Floats:
    """The variance of V(s′) for s′ ~ P(s, a), as [S, A]. It has the stages of the transitions, if they do."""
    deviations = values - (mdp.transitions @ values)[..., None]
    return np.asarray((mdp.transitions * deviations**2).sum(axis=-1))


def empirical_mdp(mdp: TabularMDP, n: int, rng: np.random.Generator) -> TabularMDP:
    """The MDP of the frequencies in n samples from each pair. Bernoulli rewards are sampled too."""
    transitions = rng.multinomial(whole("n", n), mdp.transitions) / n
    rewards = rng.binomial(n, mdp.rewards) / n if mdp.bernoulli else mdp.rewards
    return TabularMDP(transitions, rewards, mdp.setting, bernoulli=mdp.bernoulli, start=mdp.start)

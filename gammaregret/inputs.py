"""MDPs and agents, as the command line and a sweep's plan name them."""

import math
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .algorithms import AGENTS, Agent, KernelQ, Learner, Task
from .mdps import Gram, TabularMDP, read_mdp
from .mdps._inputs import non_negative, positive, require_memory
from .mdps._specs import build


def load(source: str, gamma: float, outcome: str | None = None) -> TabularMDP:
    """Commands print the MDP's notes, so they need not be warnings too."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return read_mdp(source, gamma=gamma, outcome=outcome)


def for_agents(mdp: TabularMDP, gamma: float | None = None) -> TabularMDP:
    """With rewards in [0, 1], and a note if they had to be scaled. That changes no optimal policy."""
    low, high = float(mdp.rewards.min()), float(mdp.rewards.max())
    rewards, notes = mdp.rewards, mdp.notes
    if low < 0 or high > 1:
        # Halves cannot overflow.
        rewards = ((mdp.rewards / 2 - low / 2) / (high / 2 - low / 2 or 1)).clip(0, 1)
        notes += (
            f"Rewards were scaled to [0, 1] from [{low:.10g}, {high:.10g}]. "
            "Regrets, errors and bounds are in the scaled units.",
        )
    transitions = mdp.transitions if isinstance(mdp.matrix, np.ndarray) else mdp.matrix
    gamma = mdp.gamma if gamma is None else gamma
    return TabularMDP(transitions, rewards, gamma, bernoulli=mdp.bernoulli, start=mdp.start, notes=notes)


def named_agent(spec: str) -> Agent:
    makers: dict[str, Callable[..., Any]] = AGENTS | {"kernel-q": _kernel_q}
    agent: Agent = build("agent", spec, makers)
    return agent


def _kernel_q(ridge: float | None = None, beta: float | None = None) -> Agent:
    """Algorithm 3 with Gram = I. Unless they are given, λ and β are those of Liu (2022), §5.5."""
    ridge = None if ridge is None else positive("ridge", ridge)
    return partial(_on_pairs, ridge, None if beta is None else non_negative("beta", beta))


def _on_pairs(ridge: float | None, beta: float | None, task: Task) -> Learner:
    pairs = (task.n_states or 0) * task.n_actions
    require_memory(8 * pairs**2, f"kernel-q on {pairs:,} pairs")
    ridge = ridge or 1 / (10 * task.steps)
    return KernelQ(Gram(np.eye(pairs)), ridge, math.sqrt(ridge) / (1 - task.gamma) if beta is None else beta)(
        task
    )

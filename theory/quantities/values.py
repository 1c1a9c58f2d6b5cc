"""Returns, values, and the luck of a run."""

from typing import TYPE_CHECKING

import numpy as np

from ..._base.checks import Floats, Ints
from ...mdps import Solution, TabularMDP

if TYPE_CHECKING:
    from ...algorithms import Stretch


def discounted_sums(terms: Floats, gamma: float, start: Floats | float = 0.0) -> Floats:
    """y_t = x_t + γ·y_{t−1} along the first axis, from y_0 = `start`."""
    from scipy.signal import lfilter  # It is slow to import, and users' lemmas do without it.

    initial = np.full((1, *terms.shape[1:]), gamma * start)
    return np.asarray(lfilter([1.0], [1.0, -gamma], terms, axis=0, zi=initial)[0])


def returns(rewards: Floats, gamma: float, tail: float) -> Floats:
    """G_t = Σ_k γ^k r_{t+k} for t = 1 … T, where G_{T+1} is `tail`."""
    return discounted_sums(rewards[::-1], gamma, tail)[::-1]


def policy_values(mdp: TabularMDP, policy: Ints | Floats) -> Floats:
    """V^π, for an action in each state or a distribution over the actions."""
    shares = np.eye(mdp.n_actions)[np.asarray(policy, np.int64)] if np.ndim(policy) == 1 else policy
    system = np.eye(mdp.n_states) - mdp.gamma * np.einsum("sa,sat->st", shares, mdp.transitions)
    return np.asarray(np.linalg.solve(system, (shares * mdp.rewards).sum(axis=1)), dtype=np.float64)


def bad_luck(mdp: TabularMDP, optimal: Solution, run: "Stretch") -> Floats:
    """r̄_t − r_t + γ(PV*(s_t, a_t) − V*(s_{t+1})), whose mean is 0 whatever came before."""
    return (
        optimal.q_values[run.states, run.actions] - run.rewards - mdp.gamma * optimal.values[run.next_states]
    )

"""Returns, values, and the luck of a run."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from ..._base.checks import Floats, Ints
from ...mdps import Solution, TabularMDP, solve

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
    """V^π, for an action in each state or a distribution over the actions. For average reward it is the gain.

    In an episodic MDP it is [H + 1, S], the policy may have a first axis of stages, and integers are actions.
    """
    horizon, table = mdp.setting.horizon, np.asarray(policy)
    acts = table.ndim == 1 or (horizon and table.ndim == 2 and table.dtype.kind in "iu")
    shares = np.eye(mdp.n_actions)[table.astype(np.int64)] if acts else table
    if horizon:
        staged = np.broadcast_to(shares, (horizon, *mdp.available.shape))
        return backward(mdp, mdp.rewards, lambda stage, q: (staged[stage] * q).sum(axis=1), horizon)
    chain, paid = np.einsum("sa,sat->st", shares, mdp.transitions), (shares * mdp.rewards).sum(axis=1)
    if mdp.gamma is None:
        return np.asarray(solve(TabularMDP(chain[:, None], paid[:, None], mdp.setting)).gain)
    return np.asarray(np.linalg.solve(np.eye(mdp.n_states) - mdp.gamma * chain, paid), dtype=np.float64)


def backward(mdp: TabularMDP, table: Floats, choose: Callable[[int, Floats], Floats], stages: int) -> Floats:
    """V_h = choose(h, table_h + P_h V_{h+1}) over an episode's first `stages`, from zeros."""
    tables = np.broadcast_to(table, (mdp.setting.horizon or 1, *mdp.available.shape))
    values = np.zeros((stages + 1, mdp.n_states))
    for stage in reversed(range(stages)):
        futures = mdp.at_stage(stage)[0] @ values[stage + 1]
        values[stage] = choose(stage, tables[stage] + futures.reshape(mdp.available.shape))
    return values


def bad_luck(mdp: TabularMDP, optimal: Solution, run: "Stretch") -> Floats:
    """r̄_t − r_t + γ(PV*(s_t, a_t) − V*(s_{t+1})), whose mean is 0 whatever came before."""
    return (
        optimal.q_values[run.states, run.actions] - run.rewards - mdp.gamma * optimal.values[run.next_states]
    )

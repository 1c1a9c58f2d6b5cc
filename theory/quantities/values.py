"""Returns, values, and the luck of a run."""

from collections.abc import Callable
from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np
import scipy

from ..._base.checks import Floats, Ints, refuse_entries
from ..._base.errors import InputError
from ...mdps import AverageReward, Discounted, Solution, TabularMDP, solve
from ...mdps.settings import require_setting

if TYPE_CHECKING:
    from ...algorithms import Stretch


def discounted_sums(terms: Floats, gamma: float, start: Floats | float = 0.0) -> Floats:
    """y_t = x_t + γ·y_{t−1} along the first axis, from y_0 = `start`."""
    initial = np.full((1, *terms.shape[1:]), gamma * start)
    return np.asarray(scipy.signal.lfilter([1.0], [1.0, -gamma], terms, axis=0, zi=initial)[0])


def returns(rewards: Floats, gamma: float, tail: float) -> Floats:
    """G_t = Σ_k γ^k r_{t+k} for t = 1 … T, where G_{T+1} is `tail`."""
    return discounted_sums(rewards[::-1], gamma, tail)[::-1]


def policy_values(mdp: TabularMDP, policy: Ints | Floats) -> Floats:
    """V^π, for an action in each state or a distribution over the actions. For average reward it is the gain.

    In an episodic MDP it is [H + 1, S], and the policy may have a first axis of stages.
    """
    shares = as_probabilities(mdp, policy)
    if horizon := mdp.setting.horizon:
        return backward(mdp, mdp.rewards, lambda stage, q: (shares[stage] * q).sum(axis=1), horizon)
    if mdp.gamma is None:
        return np.asarray(_as_a_chain(mdp, shares).gain)
    system = np.eye(mdp.n_states) - mdp.gamma * policy_matrix(mdp, shares)
    return np.asarray(np.linalg.solve(system, (shares * mdp.rewards).sum(axis=1)), dtype=np.float64)


def policy_q_values(mdp: TabularMDP, policy: Ints | Floats) -> Floats:
    """Q^π, [S, A], or [H, S, A] in an episodic MDP. For average reward it is r − gain + P·bias."""
    if isinstance(mdp.setting, AverageReward):
        chain = _as_a_chain(mdp, as_probabilities(mdp, policy))
        return mdp.backup(chain.values) - np.reshape(np.asarray(chain.gain), (-1, 1))
    values = policy_values(mdp, policy)
    if mdp.setting.horizon:
        return np.array([mdp.backup(later, stage) for stage, later in enumerate(values[1:])])
    return mdp.backup(values)


def resolvent(mdp: TabularMDP, policy: Ints | Floats) -> Floats:
    """(I − γP^π)⁻¹, [S, S]. Row s holds the discounted visits to each state, starting from s."""
    require_setting("resolvent", Discounted, mdp.setting)
    return np.asarray(
        np.linalg.inv(np.eye(mdp.n_states) - mdp.gamma * policy_matrix(mdp, policy)), np.float64
    )


def occupancy(mdp: TabularMDP, policy: Ints | Floats, start: int | Floats | None = None) -> Floats:
    """d^π(s, a), which sums to 1, from a state or a distribution over them. That is `mdp.start` unless given.

    Discounted, it is (1 − γ) Σ γ^t P(s_t = s, a_t = a). In an episodic MDP it is [H, S, A], and each stage
    sums to 1. For average reward it is the long-run share of the steps.
    """
    shares, start = as_probabilities(mdp, policy), mdp.start if start is None else start
    states = np.eye(mdp.n_states)[start] if isinstance(start, Integral) else np.asarray(start, np.float64)
    if mdp.setting.horizon:
        stages = []
        for stage, rule in enumerate(shares):
            stages.append(states[:, None] * rule)
            states = stages[-1].ravel() @ mdp.at_stage(stage)[0]
        return np.array(stages)
    if mdp.gamma is not None:
        return np.asarray(((1 - mdp.gamma) * states @ resolvent(mdp, shares))[:, None] * shares)
    chain = policy_matrix(mdp, shares)[:, None]
    limits = [solve(TabularMDP(chain, paid[:, None], mdp.setting)).gain for paid in np.eye(mdp.n_states)]
    return np.asarray((np.array(limits) @ states)[:, None] * shares)


def as_probabilities(mdp: TabularMDP, policy: Ints | Floats) -> Floats:
    """[S, A], or [H, S, A] in an episodic MDP. If H = S = A, only the type of the entries can tell which."""
    horizon, table = mdp.setting.horizon, np.asarray(policy)
    acts = table.ndim == 1 or table.shape == (horizon, mdp.n_states)
    if acts and table.dtype.kind not in "iu":
        table = table.astype(np.float64)
        if table.shape == mdp.available.shape:
            if (table % 1 == 0).all() and (table.sum(axis=1) != 1).any():
                raise InputError("with H = S = A, a policy holds actions only as integers: use .astype(int)")
            acts = False
        else:  # The checker may have moved a float a little, to see what rounding does.
            refuse_entries("policy", table, ~np.isclose(table, table.round(), 1e-3), "an action is whole")
            table = table.round()
    shares = np.asarray(np.eye(mdp.n_actions)[table.astype(np.int64)] if acts else table, np.float64)
    return np.broadcast_to(shares, (horizon, *mdp.available.shape)) if horizon else shares


def policy_matrix(mdp: TabularMDP, policy: Ints | Floats) -> Floats:
    """P^π, [S, S], or [H, S, S] in an episodic MDP."""
    return np.asarray(np.einsum("...sa,...sat->...st", as_probabilities(mdp, policy), mdp.transitions))


def _as_a_chain(mdp: TabularMDP, shares: Floats) -> Solution:
    paid = (shares * mdp.rewards).sum(axis=1, keepdims=True)
    return solve(TabularMDP(policy_matrix(mdp, shares)[:, None], paid, mdp.setting))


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

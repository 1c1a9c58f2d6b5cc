"""The expected regret of fixed policies, computed and not simulated. A policy is a table of shares, [S, A].

A step at the pair (s, a) adds (1 − γ)V*(s) − r(s, a) to the γ-regret, so the regret is a total of costs. So
it is in the other settings. In an episodic one, policies and costs may have a first axis of stages.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from ..._base.checks import Floats, whole
from ...mdps import TabularMDP, solve
from .values import backward

LONG = 10**7  # Steps over which a rate of loss is measured, and the farthest that the worst policy plans.
ENDGAME = 32  # For so many last steps, the worst policy may depend on the time that is left.
MOST_STATES = 300  # Of a chain that is squared. A larger one is followed for twice
HALF = 1200  # so many steps.

remembered = lru_cache(maxsize=64)  # Each trial of an instance, and each regime, asks the same again.


def worst_regret(mdp: TabularMDP, steps: int) -> float:
    """The expected regret of the worst policy. A bound that is no smaller says nothing of an agent.

    It is exact up to 32 steps. Past that it is what the worst stationary policy loses, with the worst play in
    the last 32, so it does not overstate. With more than 300 states, a long run's total is extrapolated.
    For an episodic MDP it is always exact.
    """
    whole("steps", steps, least=0)
    if mdp.setting.horizon:
        return _over_episodes(mdp, steps, costs(mdp), lambda stage, q: q.max(axis=1))
    most = steps * float(np.ptp(mdp.rewards))  # Rounding could pass it.
    return min(_worst_regret(mdp, steps), most)


@remembered
def _worst_regret(mdp: TabularMDP, steps: int) -> float:
    last = np.zeros(mdp.n_states)
    for _ in range(min(steps, ENDGAME)):
        last = (costs(mdp) + (mdp.matrix @ last).reshape(mdp.rewards.shape)).max(axis=1)
    if steps <= ENDGAME:
        return float(last[mdp.start])
    return expected_total(mdp, worst_policy(mdp, min(steps, LONG)), costs(mdp), steps - ENDGAME, last)


def loss_rate(mdp: TabularMDP, policy: Floats) -> float:
    """What the policy loses a step, in the long run."""
    return min(expected_total(mdp, policy, costs(mdp), LONG) / LONG, 1.0)


@remembered
def costs(mdp: TabularMDP) -> Floats:
    best = solve(mdp)
    if mdp.setting.horizon:
        return best.values[:-1, :, None] - best.q_values
    due = (1 - mdp.gamma) * best.values[:, None] if best.gain is None else best.gain[mdp.start]
    return np.asarray(due - mdp.rewards)


def expected_total(
    mdp: TabularMDP, policy: Floats, table: Floats, steps: int, final: Floats | float = 0.0
) -> float:
    """E[Σ_{t≤T} table(s_t, a_t) + final(s_{T+1})], by squaring a chain whose extra state gathers the sum."""
    if horizon := mdp.setting.horizon:
        shares = np.broadcast_to(policy, (horizon, *mdp.available.shape))
        return _over_episodes(mdp, steps, table, lambda stage, q: (shares[stage] * q).sum(axis=1))
    if (n := mdp.n_states) > MOST_STATES:
        return _extrapolated_total(mdp, policy, table, steps, final)
    chain = np.eye(n + 1)
    chain[:n, :n] = np.einsum("sa,sat->st", policy, mdp.transitions)
    chain[:n, n] = (policy * table).sum(axis=1)
    row = np.linalg.matrix_power(chain, steps)[mdp.start]
    return float((row[:n] * final).sum() + row[n])


def _over_episodes(
    mdp: TabularMDP, steps: int, table: Floats, choose: Callable[[int, Floats], Floats]
) -> float:
    horizon = mdp.setting.horizon or 1
    episodes, rest = divmod(steps, horizon)
    whole_one, part = (backward(mdp, table, choose, stages)[0, mdp.start] for stages in (horizon, rest))
    return float(episodes * whole_one + part)


def _extrapolated_total(
    mdp: TabularMDP, policy: Floats, table: Floats, steps: int, final: Floats | float
) -> float:
    """Exact for the first steps, and from there on at the pace of their second half."""
    values = np.zeros(mdp.n_states) + final
    totals = [values[mdp.start]]
    for _ in range(min(steps, 2 * HALF)):
        values = (policy * (table + (mdp.matrix @ values).reshape(table.shape))).sum(axis=1)
        totals.append(values[mdp.start])
    pace = (totals[-1] - totals[HALF]) / HALF if steps > 2 * HALF else 0
    return float(totals[-1] + pace * (steps - 2 * HALF))


@remembered
def worst_policy(mdp: TabularMDP, steps: int = LONG) -> Floats:
    return _best_policy(mdp, costs(mdp), 1.0 if mdp.setting.horizon else 1 - 1 / steps)


def random_policy(mdp: TabularMDP) -> Floats:
    return np.full(mdp.available.shape, 1 / mdp.n_actions)


@remembered
def short_sighted_policy(mdp: TabularMDP, sight: float) -> Floats:
    """The best policy for the discount sight · γ. A sight of 0 is myopic, and a sight of 1 is optimal."""
    return _best_policy(mdp, mdp.rewards, sight * _discount(mdp))


def half_random_policy(mdp: TabularMDP) -> Floats:
    """Optimal on half of its steps."""
    return (random_policy(mdp) + short_sighted_policy(mdp, 1.0)) / 2


def capped_policy(mdp: TabularMDP) -> Floats:
    """The best policy for a discount of at most ½."""
    return short_sighted_policy(mdp, 0.5 / max(_discount(mdp), 0.5))


def _discount(mdp: TabularMDP) -> float:
    """γ, or what stands for it in the other settings."""
    return 1.0 if mdp.setting.horizon else 1 - 1 / LONG if mdp.gamma is None else mdp.gamma


def _best_policy(mdp: TabularMDP, rewards: Floats, gamma: float) -> Floats:
    if not (horizon := mdp.setting.horizon):
        return np.asarray(np.eye(mdp.n_actions)[solve(TabularMDP(mdp.as_given, rewards, gamma)).policy])
    actions = np.zeros((horizon, mdp.n_states), np.int64)

    def choose(stage: int, q: Floats) -> Floats:
        actions[stage] = q.argmax(axis=1)
        return np.asarray(gamma * q.max(axis=1))

    backward(mdp, rewards, choose, horizon)
    return np.asarray(np.eye(mdp.n_actions)[actions])

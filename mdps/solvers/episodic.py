"""The optimal values of an episodic MDP, by backward induction: Q*_h = r_h + P_h V*_{h+1}, from V*_{H+1} = 0.

A backup passes an error on without making it larger, so the error is at most the sum of the stages' rounding.
"""

import math

import numpy as np

from ..._base.checks import require_memory
from ..._base.errors import InputError
from ..tabular import TabularMDP
from .solution import Solution, rounding_share, warn_of


@np.errstate(over="ignore", invalid="ignore")
def solve(mdp: TabularMDP, tolerance: float | None = None) -> Solution:
    horizon, n_states, n_actions = mdp.setting.horizon or 0, mdp.n_states, mdp.n_actions
    require_memory(horizon * n_states * (n_actions + 2), f"a table of values for each of {horizon:,} stages")
    values, q_values = np.zeros((horizon + 1, n_states)), np.empty((horizon, n_states, n_actions))
    policy = np.empty((horizon, n_states), np.int64)
    share, largest_reward, error = rounding_share(mdp), float(np.abs(mdp.rewards).max()), 0.0
    for stage in reversed(range(horizon)):
        q_values[stage] = mdp.backup(values[stage + 1], stage)
        values[stage] = q_values[stage].max(axis=1)
        rounding = share * (largest_reward + float(np.abs(values[stage + 1]).max())) + np.finfo(float).tiny
        error = (error + rounding) * (1 + share)
        policy[stage] = ((q_values[stage] >= values[stage, :, None] - rounding) & mdp.available).argmax(
            axis=1
        )
    if not np.isfinite(q_values).all():
        raise InputError("the values overflow a double: scale the rewards down")
    if error > (tolerance or math.inf):
        warn_of(error)
    return Solution(values, q_values, policy, float(error))

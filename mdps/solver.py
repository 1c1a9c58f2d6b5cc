"""Optimal values with a certified error.

The Bellman operator TV = max_a (r + γPV) contracts by γ, so any V has ‖V − V*‖ ≤ ‖TV − V‖/(1 − γ).
Policy iteration finds V. The bound then adds the most that rounding can hide in the computed TV.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from ._inputs import Floats, Ints
from .tabular import TabularMDP, successor_counts

EPS = float(np.finfo(float).eps)


@dataclass(frozen=True, eq=False)
class Solution:
    """V*, Q* and a greedy policy. No entry of `values` or `q_values` is off by more than `error_bound`."""

    values: Floats
    q_values: Floats
    policy: Ints
    error_bound: float


def solve(mdp: TabularMDP) -> Solution:
    """Solve `mdp`. Among actions that tie to within rounding, the policy takes the lowest."""
    states = np.arange(mdp.n_states)
    policy = mdp.rewards.argmax(axis=1)
    seen = set()
    while (key := hash(policy.tobytes())) not in seen:  # Rounding can make tied policies take turns.
        seen.add(key)
        values = _evaluate(mdp, policy)
        q_values = mdp.backup(values)
        best = q_values.max(axis=1)
        noise = 4 * EPS * np.abs(best).max()
        policy = np.where(best > q_values[states, policy] + noise, q_values.argmax(axis=1), policy)
    lowest_best = (q_values >= best[:, None] - noise).argmax(axis=1)
    return Solution(values, q_values, lowest_best, _error_bound(mdp, values, best))


def _evaluate(mdp: TabularMDP, policy: Ints) -> Floats:
    """The solution of V = r_π + γP_πV."""
    rows = np.arange(mdp.n_states) * mdp.n_actions + policy
    chain, rewards = mdp.matrix[rows], mdp.rewards.ravel()[rows]
    if isinstance(chain, np.ndarray):
        values = np.linalg.solve(np.eye(mdp.n_states) - mdp.gamma * chain, rewards)
    else:
        values = spsolve(sparse.csc_array(sparse.eye_array(mdp.n_states) - mdp.gamma * chain), rewards)
    if not np.isfinite(values).all():
        raise ValueError("the values overflow a double: scale the rewards down")
    return np.asarray(values, dtype=np.float64)


def _error_bound(mdp: TabularMDP, values: Floats, backed_up: Floats) -> float:
    # A sum of n products is off by at most n·EPS/2 of its size, and a stored row misses 1 by less than
    # 2n·EPS. Allowing for both makes the bound hold for the rows as stored and as exactly rescaled.
    relative = 3 * (int(successor_counts(mdp.matrix).max()) + 2) * EPS
    rounding = relative * (np.abs(mdp.rewards).max() + np.abs(values).max()) + np.finfo(float).tiny
    gap = 1 - mdp.gamma - relative
    return float((np.abs(backed_up - values).max() + rounding) / gap * (1 + relative)) if gap > 0 else np.inf

"""The best policy when each step also pays −τ ln(π/q): an entropy bonus if q = 1, and else a KL penalty.

The soft backup is TV = τ ln Σ_a q·exp((r + γPV)/τ). It contracts by γ, so ‖V − V*‖ ≤ ‖TV − V‖/(1 − γ).
Soft policy iteration, which is Newton's method for TV = V, finds V.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..._base.checks import Floats, finite_array, positive, refuse_entries, require_memory
from ..._base.errors import InputError
from ..settings import AverageReward
from ..tabular import TabularMDP
from .solution import rounding_share, warn_of

MOST_ROUNDS = 200


@dataclass(frozen=True, eq=False)
class SoftSolution:
    """V*_τ, Q*_τ = r + γPV*_τ and π*_τ ∝ q·exp(Q*_τ/τ). The shapes are those of a `Solution`."""

    values: Floats
    q_values: Floats
    log_policy: Floats

    @property
    def policy(self) -> Floats:
        return np.exp(self.log_policy)


def reference_table(mdp: TabularMDP, reference: ArrayLike) -> Floats:
    """q, as [S, A] or [H, S, A]. It is 0 for an action that a state lacks, which is only a copy."""
    shape = (*filter(None, [mdp.setting.horizon]), mdp.n_states, mdp.n_actions)
    given = finite_array("reference", reference)
    if given.shape != shape[len(shape) - given.ndim :]:
        raise InputError(f"reference must be a number or of shape {list(shape)}, not {list(given.shape)}")
    counted = mdp.available | (~mdp.available.any(axis=1, keepdims=True) & (np.arange(mdp.n_actions) == 0))
    table = np.broadcast_to(given, shape) * counted
    bad = (table < 0) | (table.sum(axis=-1, keepdims=True) == 0)
    refuse_entries("reference", table, bad, "each state needs a positive weight, and none may be negative")
    return np.asarray(table)


def solve_soft(mdp: TabularMDP, temperature: float, reference: ArrayLike = 1) -> SoftSolution:
    """For a discounted or an episodic MDP, as closely as rounding allows. If it falls short, it warns."""
    tau = positive("temperature", temperature)
    if isinstance(mdp.setting, AverageReward):
        raise InputError("solve_soft is made for discounted and episodic MDPs, and not for average reward")
    with np.errstate(divide="ignore"):
        logs = np.log(reference_table(mdp, reference))
    values: Floats
    if horizon := mdp.setting.horizon:
        values, q_values = np.zeros((horizon + 1, mdp.n_states)), np.empty(logs.shape)
        for stage in reversed(range(horizon)):
            q_values[stage] = mdp.backup(values[stage + 1], stage)
            values[stage], logs[stage] = _soft_maximum(q_values[stage], tau, logs[stage])
        return SoftSolution(values, q_values, logs)
    require_memory(mdp.n_states**2 * (mdp.n_actions + 3), "solve_soft, which works with dense tables,")
    values, share = np.zeros(mdp.n_states), rounding_share(mdp)
    size = np.abs(mdp.rewards).max() + tau * (mdp.n_actions + np.abs(logs[logs > -np.inf]).max())
    for _ in range(MOST_ROUNDS):
        backed_up, log_policy = _soft_maximum(mdp.backup(values), tau, logs)
        residual = float(np.abs(backed_up - values).max())
        chain = np.einsum("sa,sat->st", np.exp(log_policy), mdp.transitions)
        values = values + np.linalg.solve(np.eye(mdp.n_states) - mdp.gamma * chain, backed_up - values)
        if residual <= share * (size + np.abs(values).max()):
            break
    else:
        warn_of(2 * residual / (1 - mdp.gamma))
    q_values = mdp.backup(values)
    return SoftSolution(values, q_values, _soft_maximum(q_values, tau, logs)[1])


def _soft_maximum(q_values: Floats, tau: float, logs: Floats) -> tuple[Floats, Floats]:
    """τ ln Σ q·exp(Q/τ), and the logarithms of the policy that attains it."""
    best = np.where(logs > -np.inf, q_values, -np.inf).max(axis=1, keepdims=True)
    logits = logs + (q_values - best) / tau
    total = np.logaddexp.reduce(logits, axis=1, keepdims=True)
    return (best + tau * total)[:, 0], logits - total

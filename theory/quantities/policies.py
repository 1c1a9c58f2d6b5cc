"""Policies as tables of probabilities: their advantages, their gradients, and how they are improved."""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ..._base.checks import Floats, Ints, finite_array, non_negative
from ..._base.errors import InputError
from ...mdps import AverageReward, TabularMDP
from ...mdps.solvers.soft import reference_table
from .chains import stationary
from .values import as_probabilities, occupancy, policy_matrix, policy_q_values, policy_values


def softmax(logits: ArrayLike) -> Floats:
    """π ∝ exp(logits), along the last axis."""
    weights = np.exp(np.subtract(logits, np.max(logits, axis=-1, keepdims=True)))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def greedy(q_values: ArrayLike) -> Floats:
    """The policy that surely takes the best action, along the last axis. A tie goes to the lowest."""
    return np.asarray(np.eye(np.shape(q_values)[-1])[np.argmax(q_values, axis=-1)])


def advantages(mdp: TabularMDP, policy: Ints | Floats) -> Floats:
    """Q^π − V^π, [S, A], or [H, S, A] in an episodic MDP."""
    q_values = policy_q_values(mdp, policy)
    return np.asarray(q_values - (as_probabilities(mdp, policy) * q_values).sum(axis=-1, keepdims=True))


def policy_gradient(
    mdp: TabularMDP, policy: Ints | Floats, start: int | Floats | None = None, *, logits: bool = False
) -> Floats:
    """The gradient of V^π(start) in the entries of π as free variables, or in the `logits` of its softmax.

    It is the expected visits to s times Q^π(s, a), or those to (s, a) times the advantage: Sutton,
    McAllester, Singh and Mansour (2000). For average reward it is that of the gain, and π must have one
    recurrent class.
    """
    if isinstance(mdp.setting, AverageReward):
        stationary(policy_matrix(mdp, policy))
    visits = occupancy(mdp, policy, start) / (1 - (mdp.gamma or 0))
    if logits:
        gradient = visits * advantages(mdp, policy)
    else:
        gradient = visits.sum(axis=-1, keepdims=True) * policy_q_values(mdp, policy)
    by_stage = np.ndim(policy) == 3 or (np.ndim(policy) == 2 and np.asarray(policy).dtype.kind in "iu")
    return np.asarray(gradient if by_stage or gradient.ndim == 2 else gradient.sum(axis=0))


def soft_values(
    mdp: TabularMDP, policy: Ints | Floats, temperature: float, reference: ArrayLike = 1
) -> Floats:
    """V^π_τ, the value of π under the reward r − τ ln(π/q). With q = 1 that is the entropy bonus."""
    shares = as_probabilities(mdp, policy)
    bonuses = _bonuses(shares, temperature, reference_table(mdp, reference))
    return policy_values(mdp.with_rewards(mdp.rewards + bonuses), shares)


def _bonuses(shares: Floats, temperature: float, reference: Floats) -> Floats:
    penalties = scipy.special.rel_entr(shares, reference).sum(axis=-1, keepdims=True)
    if np.isinf(penalties).any():
        raise InputError("the policy takes an action that the reference never takes, or that the state lacks")
    return np.asarray(-non_negative("temperature", temperature) * penalties)


@dataclass(frozen=True, eq=False)
class Iterates:
    """Each has a first axis of iterates, from the policy before the first step to that after the last."""

    log_policies: Floats
    values: Floats
    q_values: Floats


def mirror_ascent(
    mdp: TabularMDP, step_sizes: ArrayLike, policy: Floats | None = None, *, temperature: float = 0
) -> Iterates:
    """π ← π^(1 − ητ)·exp(ηQ^π_τ), normalised, for each η in turn. It starts from the uniform policy.

    That is policy mirror descent, and with η/(1 − γ) for η the natural gradient of a softmax policy.
    """
    steps, reference = finite_array("step_sizes", step_sizes), reference_table(mdp, 1)
    if steps.ndim != 1:
        raise InputError("step_sizes has a number for each step, as in [0.1] * 20")
    with np.errstate(divide="ignore"):
        logits = np.log(reference if policy is None else as_probabilities(mdp, policy))
    iterates = []
    for step in [*steps.tolist(), 0]:
        logits = logits - logits.max(axis=-1, keepdims=True)
        logs = logits - np.log(np.exp(logits).sum(axis=-1, keepdims=True))
        shares = np.exp(logs)
        bonuses = _bonuses(shares, temperature, reference) if temperature else 0
        soft = mdp.with_rewards(mdp.rewards + bonuses) if temperature else mdp
        values = policy_values(soft, shares)
        q_values = mdp.backup(values) if mdp.gamma is not None else policy_q_values(soft, shares) - bonuses
        iterates.append((logs, values, q_values))
        kept = 1 - step * temperature
        logits = step * (q_values - q_values.max(axis=-1, keepdims=True))
        logits += kept * logs if kept > 0 else np.where(reference > 0, kept and kept * logs, -np.inf)
    return Iterates(*map(np.array, zip(*iterates, strict=True)))

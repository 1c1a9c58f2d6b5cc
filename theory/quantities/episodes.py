"""All the episodes of a policy, and dynamic programming with a change at each stage."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..._base.checks import Floats, Ints
from ..._base.errors import InputError
from ...mdps import Episodic, TabularMDP
from ...mdps.settings import require_setting
from .values import as_probabilities, backward

MOST_EPISODES = 10**6


class Trajectories(NamedTuple):
    """`table[index]` is [N, H]: the entry of a table [H, S, A] at each step of each of the N episodes."""

    probabilities: Floats
    index: tuple[Ints, Ints, Ints]  # type: ignore[assignment]


def trajectories(mdp: TabularMDP, policy: Ints | Floats) -> Trajectories:
    """Each episode from `mdp.start` that has a chance. The index is (stages, states, actions)."""
    require_setting("trajectories", Episodic, mdp.setting)
    shares, pairs = as_probabilities(mdp, policy), mdp.n_states * mdp.n_actions
    if len(shares) * math.log10(pairs) > math.log10(MOST_EPISODES):
        raise InputError(f"(SA)^H = {pairs}^{len(shares)} episodes are past the limit of {MOST_EPISODES:,}")
    moves = np.broadcast_to(mdp.transitions, (*shares.shape, mdp.n_states)).reshape(len(shares), pairs, -1)
    onward, paths = np.eye(mdp.n_states)[[mdp.start]], np.zeros((1, 0), np.int64)
    for rule, rows in zip(shares, moves, strict=True):
        chances = (onward[:, :, None] * rule).reshape(len(paths), pairs)
        earlier, last = chances.nonzero()
        probabilities, paths = chances[earlier, last], np.column_stack([paths[earlier], last])
        onward = probabilities[:, None] * rows[last]
    states, actions = np.divmod(paths, mdp.n_actions)
    return Trajectories(
        probabilities, (np.broadcast_to(np.arange(len(shares)), paths.shape), states, actions)
    )


def backward_induction(mdp: TabularMDP, adjust: Callable[[int, Floats], Floats]) -> Floats:
    """Q_h = adjust(h, r_h + P_h max_a Q_{h+1}), as [H, S, A]. The first stage is h = 0."""
    require_setting("backward_induction", Episodic, mdp.setting)
    q_values = np.empty((mdp.setting.horizon or 0, mdp.n_states, mdp.n_actions))

    def best(stage: int, backup: Floats) -> Floats:
        q_values[stage] = adjust(stage, backup)
        return np.asarray(q_values[stage].max(axis=1))

    backward(mdp, mdp.rewards, best, len(q_values))
    return q_values

"""The traits of an MDP on which it depends whether an agent can learn it, and whether a theorem applies."""

from functools import lru_cache
from typing import Any

import numpy as np

from ...mdps import TabularMDP
from ...mdps.solvers.markov_chain import Moves
from ...mdps.transitions import Mask

ROUNDING = 1e-12


def has_random_rewards(mdp: TabularMDP) -> bool:
    return mdp.bernoulli and bool(((mdp.rewards > 0) & (mdp.rewards < 1)).any())


def has_random_moves(mdp: TabularMDP) -> bool:
    return bool((mdp.matrix > 0).sum() > mdp.matrix.shape[0])


def varies_by_stage(mdp: TabularMDP) -> bool:
    stages = range(1, mdp.setting.horizon or 1) if mdp.staged else ()
    return any(any(map(_differ, mdp.at_stage(0), mdp.at_stage(stage))) for stage in stages)


def actions_steer(mdp: TabularMDP) -> bool:
    """Whether an action ever bears on the next state."""
    rows = [mdp.matrix[action :: mdp.n_actions] for action in range(mdp.n_actions)]
    return any(_differ(rows[0], others) for others in rows[1:])


def _differ(one: Any, other: Any) -> bool:
    return bool(abs(one - other).max() > ROUNDING)


def communicating(mdp: TabularMDP) -> bool:
    return bool(np.ptp(Moves.of(mdp).components()[0]) == 0)


@lru_cache(maxsize=16)
def absorbing_states(mdp: TabularMDP) -> Mask:
    """Those of a communicating class that no action leaves, unless it is the start's. Episodes have none."""
    if mdp.setting.horizon or mdp.n_states == 1:
        return np.zeros(mdp.n_states, bool)
    classes, leads_out = Moves.of(mdp).components()
    return np.isin(classes, [*classes[leads_out.any(axis=1)], classes[mdp.start]], invert=True)

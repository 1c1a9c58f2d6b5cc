"""The traits of an MDP on which it depends whether an agent can learn it, and whether a theorem applies."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...mdps import TabularMDP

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
    return mdp.n_states == 1 or bool(np.ptp(_classes(mdp)[0]) == 0)


def absorbing_states(mdp: TabularMDP) -> NDArray[np.bool_]:
    """Those of a communicating class that no action leaves, unless it is the start's. Episodes have none."""
    if mdp.setting.horizon or mdp.n_states == 1:
        return np.zeros(mdp.n_states, bool)
    classes, left = _classes(mdp)
    return ~np.isin(classes, [*left, classes[mdp.start]])


@lru_cache(maxsize=16)
def _classes(mdp: TabularMDP) -> tuple[Any, Any]:
    """The communicating class of each state, and the classes that some action can leave."""
    from scipy.sparse import csgraph, csr_array

    pairs, successors = mdp.matrix.nonzero()
    states = pairs // mdp.n_actions
    moves = csr_array((np.ones(len(states)), (states, successors)), shape=(mdp.n_states,) * 2)
    classes = csgraph.connected_components(moves, connection="strong")[1]
    return classes, np.unique(classes[states][classes[states] != classes[successors]])

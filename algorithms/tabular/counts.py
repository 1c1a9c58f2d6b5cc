"""What a model-based agent has seen, from which it estimates r̂ and P̂."""

from typing import NamedTuple

import numpy as np

from ..._base.checks import Floats, require_memory
from ...mdps import TabularMDP
from ..running.compiled import END, jit
from ..running.traits import varies_by_stage


class Counts(NamedTuple):
    visits: Floats  # N(s, a)
    earned: Floats  # Σ r, [S, A]
    arrivals: Floats  # N(s, a, s′)


def require_room_for_a_model(agent: object, n_states: int, n_actions: int) -> None:
    require_memory(2 * n_states**2 * n_actions, f"{type(agent).__name__}'s model of {n_states:,} states")


def pooling_fails(mdp: TabularMDP) -> str:
    why = "its stages differ, and the agent pools its counts over them. ucbq and lsvi-ucb do not"
    return why if varies_by_stage(mdp) else ""


def no_counts(visits: Floats) -> Counts:
    """`visits` is the agent's own table of zeros, [S, A], which a watcher sees."""
    return Counts(visits, np.zeros(visits.shape), np.zeros((*visits.shape, len(visits))))


@jit
def record(counts: Counts, state: int, action: int, reward: float, next_state: int) -> None:
    counts.visits[state, action] += 1
    counts.earned[state, action] += reward
    if next_state != END:
        counts.arrivals[state, action, next_state] += 1


@jit
def dot(row: Floats, values: Floats) -> float:
    total = 0.0
    for state in range(len(values)):
        total += row[state] * values[state]
    return total

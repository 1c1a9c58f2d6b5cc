"""An MDP from a list of edges, in which every reader of text or of an environment ends."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from ..._base.checks import Floats, Ints, spell
from ..._base.errors import InputError
from ..settings import Setting
from ..tabular import Id, TabularMDP
from ..transitions import ROUNDING, rescaling_notes
from .limits import require_size
from .text import quoted

NEAR_MISS = 1e-4  # A sum that misses 1 by less is rescaled.
UNDERLYING = "this is a POMDP: its underlying MDP was read, in which the agent sees the state"


def mdp_of_edges(
    shape: tuple[int, int],
    edges: tuple[Ints, Ints, Floats, Floats],
    setting: Setting,
    place: Callable[[int], str],
    notes: list[str],
    **labels: Any,
) -> TabularMDP:
    """Each edge has a row s·A + a, a next state, a probability and a reward. `shape` is (S, A).

    A state lacks the actions that have no edge. `place` names the probabilities of a row, for an error.
    """
    rows, successors, probabilities, rewards = edges
    require_size(*shape)
    sizes = np.bincount(rows, minlength=(pairs := shape[0] * shape[1])).reshape(shape)
    available = sizes > 0
    copies = (~available).sum(axis=1) @ sizes[np.arange(shape[0]), available.argmax(axis=1)]
    require_size(*shape, edges=len(rows) + int(copies))
    sums = np.where(available.ravel(), np.bincount(rows, probabilities, pairs), 1)
    probabilities = probabilities / divisors(sums, place)[rows]
    means = np.zeros(pairs)
    means[rows] = rewards  # A reward that is the same on all the edges of a row stays as it is, bit for bit.
    varies = np.bincount(rows, rewards != means[rows], pairs) > 0
    means = np.where(varies, np.bincount(rows, probabilities * rewards, pairs), means).reshape(shape)
    matrix = sparse.coo_array((probabilities, (rows, successors)), (pairs, shape[0]))
    notes = notes + rescaling_notes(sums)
    return TabularMDP(matrix, means, setting, available=available, notes=notes, **labels)


def divisors(sums: Floats, place: Callable[[int], str]) -> Floats:
    """What rescales each row of probabilities. A row that misses 1 by too much is refused."""
    if (wrong := np.abs(sums - 1) >= NEAR_MISS - ROUNDING).any():
        row = int(wrong.argmax())
        raise InputError(f"{place(row)} sum to {spell(sums[row])}: they must sum to 1")
    return np.where(np.abs(sums - 1) > ROUNDING, sums, 1)


def start_notes(starts: int, first: Id) -> list[str]:
    return [f"it may start in any of {starts:,} states: runs start in {quoted(first)}"] if starts > 1 else []

"""An MDP as model checkers keep it: each state has numbered choices, each a distribution over states."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import numpy as np

from ...._base.checks import Floats, Ints
from ...._base.errors import InputError
from ...settings import Setting
from ...tabular import TabularMDP
from ..edges import mdp_of_edges, start_notes
from ..limits import require_at_most, require_size
from ..text import listed, quoted


@dataclass(frozen=True)
class Edges:
    """What a file has listed so far. `labels` has the action of each (state, choice) that has one."""

    places: "array[int]" = field(default_factory=lambda: array("q"))
    values: "array[float]" = field(default_factory=lambda: array("d"))
    labels: dict[tuple[int, int], str] = field(default_factory=dict)

    def add(self, state: int, choice: int, successor: int, value: float, line: int) -> None:
        self.places.extend((state, choice, successor, line))
        self.values.append(value)

    @property
    def columns(self) -> Ints:
        """The states, the choices, the successors and the lines."""
        return np.asarray(self.places, np.int64).reshape(-1, 4).T


def model_type(name: str) -> str:
    if (kind := name.strip().lower()) not in ("dtmc", "mdp", "pomdp"):
        raise InputError(
            f"the model's type is {quoted(name.strip())}. An MDP, a POMDP or a DTMC is read, "
            "and not a CTMC, a Markov automaton, a game or an interval model"
        )
    return kind


def require_promised(what: str, promised: int, found: int, line: int) -> None:
    if promised != found:
        hint = ": it may be cut short" * (found < promised)
        raise InputError(f"line {line}: the header promises {promised:,} {what}, and {found:,} follow{hint}")


def shape_of(edges: Edges, n_states: int) -> tuple[int, int]:
    require_size(n_states, n_choices := int(edges.columns[1].max(initial=0)) + 1)
    return n_states, n_choices


def mdp_of(
    edges: Edges,
    edge_rewards: Floats,
    state_rewards: Floats,
    starts: Sequence[int],
    setting: Setting,
    notes: list[str],
) -> TabularMDP:
    """A step pays the reward of the state that it leaves plus that of its edge."""
    n_states, n_choices = shape = shape_of(edges, len(state_rewards))
    states, choices, successors, lines = edges.columns
    # PRISM and Storm give a deadlock a loop, on which it goes on earning its state reward.
    stuck = np.flatnonzero(np.bincount(states, minlength=n_states) == 0)
    require_at_most(len(stuck), "states with no transitions")  # They cost the file nothing.
    rows = np.append(states * n_choices + choices, stuck * n_choices)
    with np.errstate(over="ignore"):  # The MDP refuses what is not finite.
        rewards = np.pad(edge_rewards, (0, len(stuck))) + state_rewards[rows // n_choices]
    looped = rows, np.append(successors, stuck), np.append(edges.values, np.ones(len(stuck))), rewards

    def place(row: int) -> str:
        state, choice = divmod(row, n_choices)
        which = f", choice {choice}" if n_choices > 1 else ""
        return f"line {lines[(rows == row).argmax()]}: the probabilities of state {state}{which}"

    if len(stuck):
        notes = [*notes, f"states with no transitions were given a loop: {listed(stuck.tolist())}"]
    notes = notes + start_notes(len(set(starts)), start := min(starts, default=0))
    action_ids = _action_ids(edges.labels, np.unique(rows).tolist(), shape) if edges.labels else None
    return mdp_of_edges(shape, looped, setting, place, notes, action_ids=action_ids, start=start)


def _action_ids(labels: dict[tuple[int, int], str], rows: list[int], shape: tuple[int, int]) -> Any:
    """A choice's label, or else its number. A state that has one twice gets both, as in `send#1`."""
    table = np.zeros(shape, object)
    for state, pairs in groupby((divmod(row, shape[1]) for row in rows), key=lambda pair: pair[0]):
        ids = {choice: labels.get((state, choice), choice) for _, choice in pairs}
        distinct = len(set(map(str, ids.values()))) == len(ids)
        for choice, label in ids.items():
            table[state, choice] = label if distinct else f"{label}#{choice}"
    return table

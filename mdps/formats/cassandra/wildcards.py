"""A table that is written entry by entry, where a wildcard stands for every index and the last entry wins.

Entries are kept as written, and only the cells that are not 0 are ever listed. So the work grows with
the file and with the result, however often a wildcard is repeated.
"""

import math
from array import array
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...._base.checks import Floats, Ints
from ..limits import require_at_most

# In the last place of a key, the other two also cover a row: as the identity matrix, or the start, does.
ALL, IDENTITY, RESET = -1, -2, -3
WRITTEN_OUT = "entries that wildcards stand for"


class Table:
    """Entry 0 sets every cell to 0. All entries are added before the first is looked up."""

    def __init__(self, *shape: int):
        require_at_most(math.prod(shape), "combinations of action, states and observation")
        self.shape = shape
        self._keys, self._values, self._lines = (
            array("q", [ALL] * len(shape)),
            array("d", [0]),
            array("q", [0]),
        )

    def add(self, key: Sequence[int], value: float, line: int) -> None:
        self._keys.extend(key)
        self._values.append(value)
        self._lines.append(line)

    def add_block(self, key: Sequence[int], values: Floats, line: int) -> None:
        """A row or a matrix, which fills the places that `key` leaves out."""
        self.add([*key, *[ALL] * values.ndim], 0, line)
        # An axis of length 1 becomes a wildcard, since an MDP names no observation.
        places = np.where(np.array(values.shape) > 1, np.argwhere(values), ALL)
        keys = np.hstack([np.broadcast_to(key, (len(places), len(key))), places])
        self._keys.frombytes(keys.astype(np.int64).tobytes())
        self._values.frombytes(values[values != 0].tobytes())
        self._lines.extend([line] * len(places))

    @property
    def keys(self) -> Ints:
        return np.asarray(self._keys, np.int64).reshape(-1, len(self.shape))

    @property
    def values(self) -> Floats:
        return np.asarray(self._values)

    @property
    def lines(self) -> Ints:
        return np.asarray(self._lines, np.int64)

    @property
    def named(self) -> Ints:
        """The indices that some entry names in its last place."""
        return np.unique(self.keys[self.keys[:, -1] >= 0, -1])

    def latest(self, *cells: Ints) -> Ints:
        """The last entry that covers each cell. With too few places, it must cover all of the others."""
        found = np.zeros(len(cells[0]), np.int64)
        for fixed, codes, entries in self._layers:
            if all(axis < len(cells) for axis in fixed):
                wanted = self._codes(fixed, cells)
                places = np.searchsorted(codes, wanted).clip(max=len(codes) - 1)
                np.maximum(found, np.where(codes[places] == wanted, entries[places], 0), out=found)
        return found

    def nonzero(self, columns: Ints, start: Floats) -> tuple[Ints, Ints, Floats]:
        """Of a table [A, S, ·], the rows s·A + a, the columns and the values of the cells that are not 0.

        An entry that covers a whole row with one value is listed only in `columns`.
        """
        n_actions, n_states, width = self.shape
        require_at_most(n_actions * n_states - len(self.values), WRITTEN_OUT)  # No row may stay empty.
        keys, values, covers = self.keys, self.values, self.covers
        kinds = keys[covers, -1]
        diagonal = np.flatnonzero(kinds == IDENTITY)
        spreads = [
            (np.flatnonzero((kinds == ALL) & (values[covers] != 0)), columns),
            (np.flatnonzero(kinds == RESET), np.flatnonzero(start)),
        ]
        singles = [(fixed, keys[found[values[found] != 0]]) for fixed, _, found in self._layers if 2 in fixed]
        size = len(diagonal) + sum(len(rows) * len(ends) for rows, ends in spreads)
        for fixed, some in singles:
            size += len(some) * (math.prod(self.shape[axis] for axis in (0, 1) if axis not in fixed) - 1)
        require_at_most(size, WRITTEN_OUT)

        parts = [diagonal * width + diagonal // n_actions]
        parts += [(rows[:, None] * width + ends).ravel() for rows, ends in spreads]
        for fixed, some in singles:
            actions = some[:, 0, None, None] if 0 in fixed else np.arange(n_actions)
            states = some[:, 1, None, None] if 1 in fixed else np.arange(n_states)[:, None]
            if len(some):
                parts.append(((states * n_actions + actions) * width + some[:, 2, None, None]).ravel())
        cells = np.sort(np.concatenate(parts))
        rows, ends = np.divmod(cells[np.diff(cells, prepend=-1) > 0], width)
        winners = self.latest(rows % n_actions, rows // n_actions, ends)
        found, kinds = values[winners], keys[winners, -1]
        found[(kinds == IDENTITY) & (rows // n_actions != ends)] = 0
        found[kinds == RESET] = start[ends[kinds == RESET]]
        return rows[found != 0], ends[found != 0], found[found != 0]

    @cached_property
    def covers(self) -> Ints:
        """For each row s·A + a, the last entry that covers all of it."""
        states, actions = np.divmod(np.arange(self.shape[0] * self.shape[1]), self.shape[0])
        return self.latest(actions, states)

    def last_line(self, action: int, state: int) -> int:
        """Where this row was last written to, or 0."""
        near = (self.keys[:, :2] == ALL) | (self.keys[:, :2] == (action, state))
        return int(self.lines[near.all(axis=1)].max())

    @cached_property
    def _layers(self) -> list[tuple[list[int], Ints, Ints]]:
        """For each set of fixed places: the distinct keys as sorted codes, and their last entries."""
        patterns = (self.keys >= 0) @ (1 << np.arange(len(self.shape)))
        layers = []
        for pattern in np.flatnonzero(np.bincount(patterns)):
            fixed = [axis for axis in range(len(self.shape)) if pattern >> axis & 1]
            entries = np.flatnonzero(patterns == pattern)[::-1]
            codes, firsts = np.unique(self._codes(fixed, list(self.keys[entries].T)), return_index=True)
            layers.append((fixed, codes, entries[firsts]))
        return layers

    def _codes(self, fixed: list[int], cells: Sequence[Ints]) -> Ints:
        codes = np.zeros(len(cells[0]), np.int64)
        for axis in fixed:
            codes = codes * self.shape[axis] + cells[axis]
        return codes

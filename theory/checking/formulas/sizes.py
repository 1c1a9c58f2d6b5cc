"""The sizes at which a formula is tried: the smallest that meet the facts, and ever larger ones."""

import math
from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np

from ...formulas.evaluating.arithmetic import Array, TooLarge
from ...formulas.evaluating.extents import Extents, extents
from ...formulas.formula import Formula
from ...formulas.tree import free_names, walk
from .building import Space, built
from .plans import plan_of_sizes
from .positions import FROM_HIGH, FROM_LOW, FROM_ZERO, Positions
from .scores import shortfall

DRAWS = 1500
LARGEST = 2 * 10**6
LARGEST_SIDE = 16  # Of a matrix or an MDP.
WIDEST = 3 * 10**5  # Entries of all variables.

Row = tuple[float, ...]  # A value for each size.


class Sizes:
    def __init__(self, formula: Formula, rng: np.random.Generator):
        self.formula, self.rng, self.names = formula, rng, formula.sizes
        self.plan = plan_of_sizes(formula)
        self._blank = Space(formula, {}, Extents({}, {}, dict.fromkeys(self.names, ()), 0, 0))
        self._spaces: dict[Row, Space | None] = {}
        shapes = [size for variable in formula.variables.values() for size in variable.shape]
        self.dimensions = set(formula.variables_in(free_names(*shapes)))

    def space(self, row: Row) -> Space | None:
        """None if it is too large."""
        if row not in self._spaces:
            self._spaces[row] = self._space(row)
        return self._spaces[row]

    def _space(self, row: Row) -> Space | None:
        if any(
            self.is_whole(name) and abs(each) > LARGEST for name, each in zip(self.names, row, strict=True)
        ):
            return None
        sizes = {
            name: np.array([int(each) if self.is_whole(name) else each])
            for name, each in zip(self.names, row, strict=True)
        }
        try:
            space = Space(self.formula, sizes, extents(self.formula, sizes))
        except TooLarge:
            return None
        return space if space.width <= WIDEST else None

    def is_whole(self, name: str) -> bool:
        return self.formula.variables[name].kind == "whole"

    def row_of(self, sizes: Mapping[str, Array]) -> Row:
        return tuple(float(sizes[name][0]) for name in self.names)

    def allowed(self, rows: Array) -> list[Row]:
        """Those that meet the facts, each once, from the smallest."""
        rows = np.unique(rows, axis=0) if rows.size else rows
        point = dict(zip(self.names, rows.T, strict=True))
        outside = shortfall(self._blank.evaluator(point), self.plan.facts, self.plan.facts, len(rows))
        kept = dict.fromkeys(map(tuple, rows[(outside == 0) & np.isfinite(rows).all(axis=1)].tolist()))
        return sorted(kept, key=self.bulk)

    def bulk(self, row: Row) -> tuple[float, ...]:
        """A real number that sets a length counts by its digits and its scale."""
        parts = [
            abs(each)
            if self.is_whole(name)
            else len(f"{each:.12g}".strip("0.")) + abs(math.log10(abs(each) or 1))
            for name, each in zip(self.names, row, strict=True)
        ]
        return sum(parts), max(parts, default=0), *row

    def _built(self, anchors: Array, offsets: Array) -> list[Row]:
        positions = Positions(self._blank.shapes, anchors, offsets, np.ones(len(offsets)))
        point = built(self._blank, self.plan, positions)
        return self.allowed(np.array([point[name] for name in self.names]).reshape(-1, len(offsets)).T)

    def _anchors(self, count: int) -> Array:
        return self.rng.choice([FROM_ZERO, FROM_LOW, FROM_HIGH], (count, len(self.names)), p=[0.8, 0.1, 0.1])

    @cached_property
    def small(self) -> list[Row]:
        if not self.names:
            return self.allowed(np.zeros((1, 0)))
        shape, rng = (DRAWS, len(self.names)), self.rng
        whole = rng.geometric(rng.choice([0.5, 0.3, 0.05], (DRAWS, 1)), shape) - (rng.random(shape) < 0.1)
        rounded = rng.integers(1, 10, shape) * 10.0 ** np.round(rng.normal(0, 2.5, shape))
        real = np.where(rng.random(shape) < 0.5, whole / rng.choice([1, 1, 2, 4], shape), rounded)
        offsets = np.where(list(map(self.is_whole, self.names)), whole, real)
        return self._built(self._anchors(DRAWS), offsets * np.where(rng.random(shape) < 0.05, -1, 1))

    @cached_property
    def proper_mdps(self) -> list[Row]:
        """Those with several states, actions and stages. With one of any, many false statements hold."""
        at = [self.names.index(name) for name in ("S", "A", "H") if name in self.dimensions]
        return (
            [row for row in self.small if all(row[each] > 1 for each in at)] if self.formula.setting else []
        )

    def around(self, row: Row, name: str, value: float, carry: bool) -> Row | None:
        """With this size changed. If the facts ask for it, or with `carry`, others change too."""
        at = self.names.index(name)
        rows = np.tile(np.array(row), (64, 1))
        others = np.array([each not in self.dimensions and self.is_whole(each) for each in self.names])
        scaled = np.round(
            rows
            * self.rng.choice([1, 1, value / max(row[at], 1), (value / max(row[at], 1)) ** 0.5], rows.shape)
        )
        rows[1:] = np.where(others, scaled, rows)[1:]
        rows[:, at] = value
        found = self.allowed(rows) or [
            each for each in self._built(self._anchors(64) * 0, rows) if each[at] == value
        ]
        unchanged = (*row[:at], value, *row[at + 1 :])
        return None if not found else found[-1] if carry else unchanged if unchanged in found else found[0]

    def ladder(self, row: Row, name: str) -> Iterator[Row]:
        """From this row, with one size ever larger."""
        value = max(row[self.names.index(name)], 2)
        shapes = [node.shape for tree in self.formula.trees for node in walk(tree)]
        axes = max(
            (len(each) for each in shapes if name in self.formula.reached(free_names(*each))), default=0
        )
        factor, most = (1.5, LARGEST_SIDE) if axes > 1 else (3.2, LARGEST // 2)
        while value < most:
            value = min(round(value * factor * self.rng.uniform(1, 1.2)), most)
            if (found := self.around(row, name, value, carry=self.rng.random() < 0.3)) is not None:
                yield found

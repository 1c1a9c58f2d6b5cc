"""Where a point lies within its ranges, apart from what the ranges are. Search draws and mutates these.

Each entry has an anchor and an offset. From an end of its range, the offset is a share of the range's width,
or of the end's size if there is no other end. From zero it is the value itself. So an entry that is at an
end stays there when another variable moves that end.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...formulas.evaluating.arithmetic import Array

FROM_ZERO, FROM_LOW, FROM_HIGH = 0, 1, 2
SIMPLE = np.array(
    [0, 0, 0, 1, 1, 1, 1, 1 / 2, 1 / 2, 2, 2, 3, 4, 1 / 4, 3 / 4, 1 / 3, 2 / 3, 5, 10, 1 / 10, 3 / 2]
)
POOL = 1 << 14  # So many numbers are drawn for each kind of scale, and then dealt out.

Shapes = Mapping[str, tuple[int, ...]]


@dataclass(frozen=True)
class Positions:
    """The entries of all variables side by side, with a row for each point."""

    shapes: Shapes
    anchors: Array
    offsets: Array
    branches: Array  # 1 or −1, for each point.

    def __len__(self) -> int:
        return len(self.branches)

    def __getitem__(self, rows: Array | slice | list[int]) -> "Positions":
        return Positions(self.shapes, self.anchors[rows], self.offsets[rows], self.branches[rows])

    def of(self, name: str) -> tuple[Array, Array]:
        columns, shape = _columns(self.shapes)[name], (len(self), *self.shapes[name])
        return self.anchors[:, columns].reshape(shape), self.offsets[:, columns].reshape(shape)

    def replaced(self, rows: Array, by: "Positions") -> "Positions":
        pairs = (self.anchors, by.anchors), (self.offsets, by.offsets)
        anchors, offsets = (np.where(rows[:, None], new, old) for old, new in pairs)
        return Positions(self.shapes, anchors, offsets, np.where(rows, by.branches, self.branches))

    def resized(self, shapes: Shapes, stretch: bool) -> "Positions":
        """A longer variable is stretched, or goes on as it ends. A shorter one is squeezed, or cut."""
        chosen = []
        for name, old in self.shapes.items():
            columns = np.arange(self.offsets.shape[1])[_columns(self.shapes)[name]].reshape(old)
            for axis, (was, now) in enumerate(zip(old, shapes[name], strict=True)):
                picks = np.arange(now) * was // max(now, 1) if stretch else np.arange(now).clip(max=was - 1)
                columns = columns.take(picks, axis) if was else np.zeros(shapes[name], int)
            chosen.append(columns.ravel())
        columns = np.concatenate([np.zeros(0, int), *chosen])
        anchors, offsets = (
            np.pad(each, ((0, 0), (0, 1)))[:, columns] for each in (self.anchors, self.offsets)
        )
        return Positions({name: shapes[name] for name in self.shapes}, anchors, offsets, self.branches)


def joined(parts: Sequence[Positions]) -> Positions:
    arrays = (
        np.concatenate([getattr(each, name) for each in parts]) for name in ("anchors", "offsets", "branches")
    )
    return Positions(parts[0].shapes, *arrays)


def _columns(shapes: Shapes) -> dict[str, slice]:
    found, start = {}, 0
    for name, shape in shapes.items():
        found[name] = slice(start, start := start + math.prod(shape))
    return found


class Drawer:
    def __init__(self, rng: np.random.Generator):
        self.rng = rng
        self._pools: dict[float, tuple[Array, Array]] = {}
        self._normals = rng.standard_normal(POOL)
        self._uniforms = rng.random(POOL)

    def _dealt(self, *shape: int) -> Array:
        return self.rng.integers(0, POOL, shape, dtype=np.uint16).astype(np.intp)

    def _pool(self, decades: float) -> tuple[Array, Array]:
        """Simple fractions, uniform numbers, and sizes over so many powers of ten. With 0, only the first."""
        if decades not in self._pools:
            rng = self.rng
            simple, kinds = rng.choice(SIMPLE, POOL), rng.random(POOL) * bool(decades)
            spread = 10 ** (decades * rng.uniform(-1, 1, POOL))
            bases = rng.choice([2.0, 10.0], POOL, p=[0.7, 0.3])  # At whose powers floors and logarithms jump.
            spread = np.where(kinds > 0.93, bases ** np.round(np.log(spread) / np.log(bases)), spread)
            sizes = np.where(kinds < 0.2, simple, np.where(kinds < 0.45, rng.random(POOL), spread))
            anchors = rng.choice([FROM_ZERO, FROM_LOW, FROM_HIGH], POOL, p=[0.4, 0.3, 0.3]).astype(np.int8)
            self._pools[decades] = anchors, sizes * np.where(rng.random(POOL) < 0.35, -1, 1)
        return self._pools[decades]

    def draw(self, shapes: Shapes, count: int, decades: float) -> Positions:
        """Some rows get ties between variables, one scale for all, or a pattern within a variable."""
        columns, rng = _columns(shapes), self.rng
        width = max((each.stop for each in columns.values()), default=0)
        picks = self._dealt(count, width)
        for name, own in columns.items():
            if own.stop - own.start > 1:
                picks[:, own] = self._patterned(picks[:, own], shapes[name])
        anchors, offsets = (each[picks] for each in self._pool(decades))
        for name, own in columns.items():
            if own.stop - own.start > 1 and decades:
                self._with_trends(anchors[:, own], offsets[:, own], shapes[name])
        for one, other in self._twins(shapes):
            rows = np.flatnonzero(rng.random(count) < 0.3 / max(len(shapes) - 2, 1) ** 0.5)
            anchors[rows, columns[one]] = anchors[rows, columns[other]]
            tied = offsets[rows, columns[other]]
            blur = self._steps(len(rows)) * (rng.random((len(rows), 1)) < 0.6) * bool(decades)
            offsets[rows, columns[one]] = tied * (1 + blur * self._normals[self._dealt(*tied.shape)])
        if decades:
            rows = np.flatnonzero(rng.random(count) < 0.1)
            offsets[rows] *= 10 ** rng.uniform(-decades, decades, (len(rows), 1))
        return Positions(shapes, anchors, offsets, np.where(rng.random(count) < 0.75, 1.0, -1.0))

    def _twins(self, shapes: Shapes) -> list[tuple[str, str]]:
        names, pairs = list(shapes), []
        for one in (names[at] for at in self.rng.permutation(len(names))):
            alike = [other for other in names if other != one and shapes[other] == shapes[one]]
            pairs += [(one, alike[self.rng.integers(len(alike))])] if alike else []
        return pairs

    def _patterned(self, picks: Array, shape: tuple[int, ...]) -> Array:
        """Independent entries; one value; two, mixed, in two runs or with one odd entry; or equal rows."""
        count, width = picks.shape
        kind, at = self.rng.integers(0, 8, (count, 1)), np.arange(width)
        cut = self.rng.integers(0, width, (count, 1))
        odd = np.where(kind == 1, picks % 2 == 0, np.where(kind == 2, at < cut, (kind == 3) & (at == cut)))
        rows = picks[:, at % (width // shape[0])] if len(shape) > 1 else picks
        return np.where(
            kind < 4, np.where(odd, picks[:, :1], picks[:, -1:]), np.where(kind == 4, rows, picks)
        )

    def _with_trends(self, anchors: Array, offsets: Array, shape: tuple[int, ...]) -> None:
        """Some rows become nearly constant, geometric, or a power of the index."""
        rows = np.flatnonzero(self.rng.random(len(offsets)) < 0.25)
        time = np.arange(offsets.shape[1]) // (offsets.shape[1] // shape[0]) + 1.0
        kind, rate = self.rng.integers(0, 3, (len(rows), 1)), self.rng.normal(size=(len(rows), 1))
        blur = 1 + self._steps(len(rows)) * self._normals[self._dealt(len(rows), len(time))]
        growth = np.exp(rate * np.where(kind == 1, time * min(1, 30 / shape[0]), np.log(time)))
        anchors[rows], offsets[rows] = (
            anchors[rows, :1],
            offsets[rows, :1] * np.where(kind == 0, blur, growth),
        )

    def _steps(self, count: int) -> Array:
        return 10 ** (0.5 - 5 * self._uniforms[self._dealt(count, 1)] ** 2)

    def mutated(self, parents: Positions, decades: float) -> Positions:
        """Some entries of each are scaled, shifted, drawn again, or moved as two other points differ."""
        (count, width), rng, old = parents.offsets.shape, self.rng, parents.offsets
        share = float(max(width, 1)) ** (-1.2 * self._uniforms[self._dealt(count, 1)])
        chosen = self._uniforms[picks := self._dealt(count, width)] < share
        noise = self._steps(count) * self._normals[picks]
        cuts = [0, *(int(count * each) for each in (0.4, 0.5, 0.55, 0.75)), count]
        order = rng.permutation(count)
        scaled, shifted, together, drawn, crossed = (order[a:b] for a, b in pairwise(cuts))
        anchors, new = parents.anchors.copy(), old.copy()
        new[scaled] = old[scaled] * np.exp(noise[scaled])
        new[shifted] += noise[shifted] * np.abs(old[shifted]).clip(0.1, None)
        new[together], chosen[together] = old[together] * np.exp(noise[together, :1]), True
        fresh = self._dealt(len(drawn), width)
        anchors[drawn], new[drawn] = (
            each[fresh] for each in self._pool(decades if rng.random() < 0.5 else 0)
        )
        one, other = (old[rng.integers(0, count, len(crossed))] for _ in range(2))
        new[crossed] += (one - other) * rng.random((len(crossed), 1))
        chosen[crossed] = True
        if (twins := self._twins(parents.shapes)) and len(scaled):  # Close variables stay close.
            columns, rows = _columns(parents.shapes), scaled[: len(scaled) // 3]
            mine, theirs = (columns[name] for name in twins[0])
            new[rows, mine], chosen[rows, mine] = (
                old[rows, mine] * np.exp(noise[rows, theirs]),
                chosen[rows, theirs],
            )
        anchors, new = np.where(chosen, anchors, parents.anchors), np.where(chosen, new, old)
        return Positions(parents.shapes, anchors, new, parents.branches)

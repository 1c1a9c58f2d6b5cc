"""Where the boxes and arrows of a graph of proofs go. Points are complex numbers, in pixels, with y down.

A box lies above all that it uses, and near it. Parts of the graph that share nothing are drawn one after
another.
"""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from ...theory.proof_graph import ProofGraph

COLUMNS = 5
WIDTH, HEIGHT = 148, 38  # Of a box.
ACROSS, DOWN, MARGIN = 162, 74, 12


class Layout(NamedTuple):
    centres: dict[int, complex]  # From the top down.
    size: complex
    box: complex = complex(WIDTH, HEIGHT)

    def arrow(self, user: int, used: int) -> list[complex]:
        """A cubic Bézier curve. A long one swerves, so as not to hide behind the boxes that it passes."""
        start, end = self.centres[user], self.centres[used]
        down = 1j if end.imag > start.imag else -1j
        slant = max(min((end.real - start.real) / 6, WIDTH / 3), -WIDTH / 3)
        swerve = 0.0
        if end.imag - start.imag != DOWN and abs(end.real - start.real) < ACROSS:
            side = 1 if (start.real < self.size.real / 2 + 1) == (down == 1j) else -1
            slant, swerve = side * WIDTH / 3, side * ACROSS / 3
        start += slant + down * HEIGHT / 2
        end += (slant if swerve else -slant) - down * HEIGHT / 2
        pull = down * (DOWN - HEIGHT) / 2
        return [start, start + pull + swerve, end - pull + swerve, end]


def layout(graph: ProofGraph[int], shown: Sequence[int]) -> Layout:
    """It holds the nodes that have an arrow, and then the others of `shown`."""
    parts = [sorted(part) for part in graph.components() if len(part) > 1]
    linked = {node for part in parts for node in part}
    rows = [row for part in parts for row in _rows(part, graph)]
    rows += _wrapped([node for node in shown if node not in linked])
    width = ACROSS * max(map(len, rows), default=0) + 2 * MARGIN
    centres = {
        node: complex(width / 2 + ACROSS * _offset(column, row), MARGIN + HEIGHT / 2 + DOWN * number)
        for number, row in enumerate(rows)
        for column, node in enumerate(row)
    }
    return Layout(centres, complex(width, DOWN * (len(rows) - 1) + HEIGHT + 2 * MARGIN))


def _rows(part: list[int], graph: ProofGraph[int]) -> list[list[int]]:
    """From the bottom up. Only the latest rows take more, so that a lemma lies near what follows it."""
    rows: list[list[int]] = []
    heights: dict[int, int] = {}
    for node in graph.lemmas_first(part):
        height = max([len(rows) - 3, 0, *(heights[used] + 1 for used in graph[node].uses if used in heights)])
        while height < len(rows) and len(rows[height]) == COLUMNS:
            height += 1
        if height == len(rows):
            rows.append([])
        rows[height].append(node)
        heights[node] = height
    offsets: dict[int, float] = {}
    for row in rows:
        row.sort(
            key=lambda node: fmean([offsets[used] for used in graph[node].uses if used in offsets] or [0])
        )
        offsets |= {node: _offset(column, row) for column, node in enumerate(row)}
    return rows[::-1]


def _offset(column: int, row: list[int]) -> float:
    return column - (len(row) - 1) / 2


def _wrapped(nodes: list[int]) -> list[list[int]]:
    return [nodes[start : start + COLUMNS] for start in range(0, len(nodes), COLUMNS)]

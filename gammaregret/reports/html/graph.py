"""Where the states, arrows and labels of a small MDP go. Points are complex numbers, in pixels, with y down.

The states lie on a circle. All the actions that lead from one state to another share an arrow, whose label
has a line for each. Opposite arrows bend apart, and loops point away from the centre.
"""

import cmath
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, groupby
from typing import NamedTuple

import numpy as np

from ..._base.files import Json
from ...mdps import TabularMDP

MOST_STATES, MOST_LINES = 5, 24
RADIUS, LOOP = 17, 78  # Of a state, and how far a loop's control points lie from its centre.
LETTER, LINE = 7.3, 14  # Of a label's monospaced font.


class Box(NamedTuple):
    centre: complex
    width: float
    height: float

    @property
    def corner(self) -> complex:
        return self.centre - complex(self.width, self.height) / 2

    def overlap(self, other: "Box") -> float:
        apart = self.centre - other.centre
        across = (self.width + other.width) / 2 - abs(apart.real)
        return max(across, 0) * max((self.height + other.height) / 2 - abs(apart.imag), 0)


class Arrow(NamedTuple):
    points: Sequence[complex]  # Of a cubic Bézier curve.
    lines: list[str]
    label: Box


class Graph(NamedTuple):
    mdp: TabularMDP
    states: dict[str, complex]
    key: dict[str, str]  # The names that are too long for their circles, by the number that stands in.
    arrows: list[Arrow]
    frame: Box


def graph(mdp: TabularMDP) -> Graph | None:
    """None if the MDP is too large to read as a picture, or has tables for each stage."""
    if mdp.n_states > MOST_STATES or mdp.staged:
        return None
    labels = _labels(mdp)
    if sum(map(len, labels.values())) > MOST_LINES:
        return None
    for scale in (1, 1.15, 1.3, 1.5, 2):
        places = [scale * place for place in _places(mdp.n_states)]
        arrows = _arrows(places, labels)
        if not any(one.label.overlap(other.label) for one, other in combinations(arrows, 2)):
            break
    else:
        return None
    ids, numbers = [str(id) for id in mdp.state_ids], [str(state) for state in range(mdp.n_states)]
    key = dict(zip(numbers, ids, strict=True)) if max(map(len, ids)) > 3 else {}
    boxes = [box for arrow in arrows for box in (arrow.label, _box(arrow.points, 0.5))]
    frame = _around([*boxes, *map(_room, places)])
    return Graph(mdp, dict(zip(key or ids, places, strict=True)), key, arrows, frame)


def _arrows(places: list[complex], labels: dict[tuple[int, int], list[str]]) -> list[Arrow]:
    bend = 1.4 * abs(places[0]) if len(places) == 2 else 42
    curves = {(s, t): _loop(places[s]) if s == t else _arc(places[s], places[t], bend) for s, t in labels}
    dots = {pair: [_box(curve, t) for t in np.linspace(0, 1, 30)] for pair, curve in curves.items()}
    taken, arrows = [_room(place) for place in places], []
    for pair, lines in labels.items():
        others = [dot for other in dots if other != pair for dot in dots[other]]
        label = _label(curves[pair], lines, pair[0] == pair[1], taken, others)
        arrows.append(Arrow(curves[pair], lines, label))
        taken.append(label)
    return arrows


def _room(place: complex) -> Box:
    """For a state and its arrowheads."""
    return Box(place, 3.5 * RADIUS, 3.5 * RADIUS)


def _labels(mdp: TabularMDP) -> dict[tuple[int, int], list[str]]:
    """For each arrow, lines of `action: reward (probability)`. Neighbours that agree share a line."""
    moves = defaultdict(list)
    for state, action, successor in np.argwhere(mdp.transitions * mdp.available[..., None]).tolist():
        chance = mdp.transitions[state, action, successor]
        effect = f"{mdp.rewards[state, action]:.3g}" + f" ({chance:.2g})".replace("(1)", "(≈1)") * bool(
            chance < 1
        )
        moves[state, successor].append((action, effect))
    labels = defaultdict(list)
    for pair, effects in moves.items():
        for (_, effect), run in groupby(enumerate(effects), lambda item: (item[1][0] - item[0], item[1][1])):
            names = [_short(mdp.action_id(pair[0], action)) for _, (action, _) in run]
            span = ",".join(names) if len(names) < 3 else f"{names[0]}…{names[-1]}"
            labels[pair].append(f"{span}: {effect}")
    return labels


def _short(id: int | str | None) -> str:
    name = id if isinstance(id, str) else f"a{id}"
    return name if len(name) <= 10 else name[:9] + "…"


def _places(count: int) -> list[complex]:
    radius = (0, 75, 165, 190, 220)[count - 1]
    first = -math.pi / 2 - (math.pi / 4 if count == 4 else 0)
    return [cmath.rect(radius, first + 2 * math.pi * state / count) for state in range(count)]


def _loop(place: complex) -> list[complex]:
    outward = 1j if place.imag > 0 else -1j
    out, back = outward * cmath.rect(1, -0.55), outward * cmath.rect(1, 0.55)
    return [place + RADIUS * out, place + LOOP * out, place + LOOP * back, place + RADIUS * back]


def _arc(start: complex, end: complex, bend: float) -> list[complex]:
    aside = -1j * bend * (end - start) / abs(end - start)
    one, other = (2 * start + end) / 3 + aside, (start + 2 * end) / 3 + aside
    return [_rim(start, one), one, other, _rim(end, other)]


def _rim(place: complex, towards: complex) -> complex:
    return place + RADIUS * (towards - place) / abs(towards - place)


def _box(curve: Sequence[complex], t: float, width: float = 6, height: float = 6) -> Box:
    weights = [(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3]
    return Box(complex(np.dot(weights, curve)), width, height)


def _label(curve: Sequence[complex], lines: list[str], loop: bool, taken: list[Box], dots: list[Box]) -> Box:
    """Beyond the tip of a loop. On any other arrow, clear of `taken`, and hiding least of other arrows."""
    width, height = LETTER * max(map(len, lines)) + 8, LINE * len(lines) + 4
    if loop:
        tip = _box(curve, 0.5).centre
        return Box(tip + 1j * math.copysign(height / 2, (tip - curve[0]).imag), width, height)
    boxes = [
        _box(curve, t, width, height) for t in (0.5, 0.44, 0.56, 0.38, 0.62, 0.32, 0.68, 0.26, 0.74, 0.2)
    ]
    return min(boxes, key=lambda box: (sum(map(box.overlap, taken)), sum(map(box.overlap, dots))))


def _around(boxes: list[Box]) -> Box:
    corners = np.array([corner for box in boxes for corner in (box.corner, 2 * box.centre - box.corner)])
    low, high = (complex(end(corners.real), end(corners.imag)) for end in (np.min, np.max))
    return Box((low + high) / 2, (high - low).real + 8, (high - low).imag + 8)


def graphs_in(arguments: Json) -> Iterator[tuple[str, Graph]]:
    from ...theory.checking.witnesses.codec import decode  # It brings the checker.

    for name, stored in arguments.items():
        match stored:
            case {"type": "KernelMDP", "mdp": mdp} | ({"type": "TabularMDP"} as mdp):
                if drawn := graph(decode(mdp)):
                    yield name, drawn
            case {"type": "ExactMDP"} if drawn := graph(decode(stored).rounded()):
                yield name, drawn

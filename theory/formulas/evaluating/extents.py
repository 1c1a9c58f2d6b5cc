"""Which members of each family a formula uses, once its sizes are chosen.

They are found by one evaluation with no values. A fact with an open index then holds wherever all that it
says of one family is in use, and what else it mentions there is in use too. So `c_t ≤ a_t − a_{t+1}` beside
a sum of c_1 to c_n brings in a_1 to a_{n+1}.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..formula import Formula, Relation
from ..tree import Reduce, Symbol, Tree, offset, walk
from .arithmetic import MISSING, Array, TooLarge
from .evaluator import Box, Evaluator, Scope
from .floats import FLOATS

ROUNDS = 3  # In which facts may bring in more members.


@dataclass(frozen=True)
class Extents:
    boxes: Mapping[str, Box]  # Of each family.
    spans: Mapping[Relation, Box]  # Of each fact that leaves an index open.
    shapes: Mapping[str, tuple[int, ...]]  # Of each variable's array, without the axis of the points.
    steps: int  # That one evaluation takes,
    entries: int  # and the numbers that it computes for one point.


class _Recorder(Evaluator):
    def __init__(self, formula: Formula, sizes: Mapping[str, Array]):
        self.used: dict[str, Box] = {}
        self.open_spans: dict[Relation, Box] = {}
        super().__init__(formula, FLOATS, sizes, {}, self.open_spans)

    def _symbol(self, tree: Symbol, scope: Scope) -> Array:
        if (
            tree.indices
            and tree.name in self.formula.definitions
            and not any(each.shape for each in tree.indices)
        ):
            self._note(tree.name, [self.whole(each, scope) for each in tree.indices], scope)
        return super()._symbol(tree, scope)

    def member(self, tree: Symbol, indices: Sequence[Array], scope: Scope) -> Array:
        if tree.name in self.point:
            return self.point[tree.name]
        self._note(tree.name, indices, scope)
        nothing = self.undefined(tree)
        shape = np.broadcast_shapes((1,), *(each.shape for each in indices)) + nothing.shape[1:]
        if math.prod(shape) > self.numbers.most_entries:  # A long sum of long vectors.
            raise TooLarge
        return np.broadcast_to(nothing, shape)

    def _note(self, name: str, indices: Sequence[Array], scope: Scope) -> None:
        *columns, active = np.broadcast_arrays(*indices, [True] if scope.active is None else scope.active)
        for column in columns:
            active = active & (column > MISSING // 2)
        if columns and active.any():
            box = tuple(range(int(each[active].min()), int(each[active].max()) + 1) for each in columns)
            self.used[name] = tuple(map(_hull, box, self.used.get(name, box)))


def _hull(*ranges: range) -> range:
    filled = [each for each in ranges if each]
    return (
        range(min(each.start for each in filled), max(each.stop for each in filled)) if filled else range(0)
    )


def extents(formula: Formula, sizes: Mapping[str, Array]) -> Extents:
    """Raises `TooLarge`."""
    recorder = _Recorder(formula, sizes)
    unsettled = [fact for fact in formula.facts if any(span.low is None for span in fact.over)]
    with np.errstate(all="ignore"):
        for relation in (*formula.conclusion, *formula.facts):
            if relation not in unsettled:
                recorder.sides(relation)
        for _ in range(ROUNDS if unsettled else 0):
            before = dict(recorder.used)
            for fact in unsettled:
                if recorder.open_spans.get(fact) != (
                    box := _box(formula, fact, recorder.used, any_family=True)
                ):
                    recorder.open_spans[fact] = box
                    recorder.sides(fact)
            if before == recorder.used:
                break
        else:
            for fact in unsettled:
                within = _box(formula, fact, recorder.used, any_family=False)
                recorder.open_spans[fact] = tuple(map(_hull, recorder.open_spans[fact], within))
    families = {name: each for name, each in formula.variables.items() if each.axes}
    boxes = {name: recorder.used.get(name, (range(1, 1),) * each.axes) for name, each in families.items()}
    shapes = {
        name: (*map(len, boxes.get(name, ())), *map(recorder.size, variable.shape))
        for name, variable in formula.variables.items()
    }
    return Extents(boxes, recorder.open_spans, shapes, recorder.steps, recorder.entries)


def _box(formula: Formula, fact: Relation, used: Mapping[str, Box], any_family: bool) -> Box:
    return tuple(_span(formula, fact, span.index, used, any_family) for span in fact.over)


def _span(formula: Formula, fact: Relation, index: str, used: Mapping[str, Box], any_family: bool) -> range:
    """A defined family counts only if the fact has no other that is in use."""
    shifts = defaultdict[tuple[str, int], list[int]](list)
    for tree in fact.trees:
        for name, axis, shift in shifts_in(tree, index):
            shifts[name, axis] += [shift] * (name in used)
    free = {key: each for key, each in shifts.items() if each and key[0] in formula.variables}
    ranges = [
        range(used[name][axis].start - min(each), used[name][axis].stop - max(each))
        for (name, axis), each in (free or shifts).items()
        if each
    ]
    if any_family or not ranges:
        return _hull(*ranges)
    return range(max(each.start for each in ranges), min(each.stop for each in ranges))


def shifts_in(tree: Tree, index: str) -> Iterator[tuple[str, int, int]]:
    """Each family, axis and c where it has index + c. A sum up to the index counts as its last term."""
    for node in walk(tree):
        if isinstance(node, Symbol):
            pairs = enumerate(map(offset, node.indices))
            yield from ((node.name, axis, pair[1]) for axis, pair in pairs if pair and pair[0] == index)
        elif isinstance(node, Reduce) and (end := offset(node.high)) and end[0] == index != node.index:
            yield from (
                (name, axis, shift + end[1]) for name, axis, shift in shifts_in(node.body, node.index)
            )

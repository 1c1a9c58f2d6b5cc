"""From positions to a batch of points in floats, one variable after another."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...formulas.evaluating.arithmetic import Arithmetic, Array
from ...formulas.evaluating.arrays import expanded
from ...formulas.evaluating.evaluator import Evaluator, Scope
from ...formulas.evaluating.extents import Extents
from ...formulas.evaluating.floats import FLOATS
from ...formulas.formula import LOEWNER, Formula, Relation
from ...formulas.tree import ZERO, Tree, free_names
from .limits import BRANCH, Limit, Scaling
from .plans import Plan, Step
from .positions import FROM_HIGH, FROM_ZERO, Positions

Point = dict[str, Array]

OFF_AN_OPEN_END = 1e-9
INWARD = 1e-7  # So far from the ends, a point still meets the facts once it is rounded.


@dataclass(frozen=True)
class Space:
    """The points of a formula that have these sizes."""

    formula: Formula
    sizes: Mapping[str, Array]
    extents: Extents
    fixed: "dict[int, tuple[Step, list[Limit], Ends]]" = field(
        default_factory=dict, init=False, compare=False
    )

    @cached_property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {name: shape for name, shape in self.extents.shapes.items() if name not in self.sizes}

    @cached_property
    def width(self) -> int:
        return sum(int(np.prod(shape)) for shape in self.shapes.values())

    def evaluator(self, point: Mapping[str, Array], numbers: Arithmetic = FLOATS) -> Evaluator:
        return Evaluator(self.formula, numbers, point, self.extents.boxes, self.extents.spans)

    def scope(self, evaluator: Evaluator, fact: Relation) -> Scope:
        """Of a fact that may have been given more indices."""
        spans = self.extents.spans
        alike = [
            each
            for each in spans
            if fact.left in (each.left, each.right) and each.over == fact.over[: len(each.over)]
        ]
        own = max(
            alike, key=lambda each: (each == fact, len(each.over), each.left == fact.left), default=None
        )
        evaluator.spans = spans if own is None else {**spans, fact: spans[own]}
        return evaluator.scope_of(fact)

    def entries(self, name: str, place: Tree, scope: Scope, rank: int) -> Array:
        """The number of each entry of the variable that stands in this place, or −1."""
        shape = self.extents.shapes[name]
        numbered = np.arange(int(np.prod(shape)), dtype=float).reshape(1, *shape)
        sizes = {
            key: each if each.dtype != object else np.array([float(each[0])])
            for key, each in self.sizes.items()
        }
        return np.nan_to_num(
            self.evaluator({**sizes, name: numbered}).widened(place, scope, rank), nan=-1
        ).astype(int)


class Ends(NamedTuple):
    low: Array
    high: Array
    open_low: bool
    open_high: bool


def built(space: Space, plan: Plan, positions: Positions, inward: bool = False) -> Point:
    point: Point = {**space.sizes, BRANCH.name: positions.branches}
    for step in plan.steps:
        name, (anchors, offsets) = step.variable.name, positions.of(step.variable.name)
        if name in point:
            continue
        point[name] = offsets
        for _ in range(max(offsets.shape[1:], default=0) + 1 if step.recursive else 1):
            point[name] = _placed(space, step, point, anchors, offsets, inward)
        for scaling in step.scalings:
            point[name] = _scaled(space, name, scaling, point, inward)
    return point


def _placed(space: Space, step: Step, point: Point, anchors: Array, offsets: Array, inward: bool) -> Array:
    variable = step.variable
    if variable.among:
        evaluator = space.evaluator(point)
        values = np.broadcast_arrays(
            *(expanded(evaluator.value(each), offsets.ndim - 1) for each in variable.among), offsets
        )
        picks = (anchors + np.nan_to_num(np.abs(offsets) * 7).clip(0, 1e9).astype(int)) % len(variable.among)
        return np.take_along_axis(np.stack(values), picks[None], 0)[0]
    if variable.kind == "symmetric":
        return _symmetric(space, step, point, offsets, inward)
    ends = _ends(space, step, point)
    if step.centre is not None:
        return _near(space.evaluator(point).value(step.centre), step, anchors, offsets, ends, inward)
    if variable.kind == "distribution":
        return _distribution(anchors, offsets, ends, inward)
    if variable.kind != "whole":
        return _within(anchors, offsets, ends, inward)
    low = np.floor(ends.low) + 1 if ends.open_low else np.ceil(ends.low - 1e-9)
    high = np.ceil(ends.high) - 1 if ends.open_high else np.floor(ends.high + 1e-9)
    return np.round(_within(anchors, offsets, Ends(low, high, False, False), False))


def _near(centre: Array, step: Step, anchors: Array, offsets: Array, ends: Ends, inward: bool) -> Array:
    """The first entry's anchor says how near: a third of the arrays are at the centre itself."""
    first = (slice(None), *[slice(1)] * (offsets.ndim - 1))
    closeness = np.choose(anchors[first], [1e-2, 1, 0 if offsets.ndim > 1 else 1e-4])
    if step.variable.kind == "distribution":
        share = np.minimum(np.abs(offsets[first]), 1) * closeness
        return (1 - share) * centre + share * _distribution(anchors, offsets, ends, inward)
    margin = INWARD * inward * np.nan_to_num(ends.high - ends.low, posinf=1)
    return np.clip(centre + closeness * offsets, ends.low + margin, ends.high - margin)


def limit_at(space: Space, name: str, limit: Limit, evaluator: Evaluator) -> tuple[Array, Array, Array]:
    """The entries that it limits, the end and the direction of each. They have a row for each point."""
    scope, rank = (
        space.scope(evaluator, limit.fact),
        max(len(each.shape) for each in (limit.place, limit.end, limit.direction)),
    )
    end, direction = (evaluator.widened(each, scope, rank) for each in (limit.end, limit.direction))
    if (applies := evaluator.applies(limit.fact, scope)) is not None:
        direction = direction * expanded(applies, rank)
    entries = (
        space.entries(name, limit.place, scope, rank)
        if space.extents.shapes[name]
        else np.zeros((1,) * (rank + 1), int)
    )
    arrays = np.broadcast_arrays(entries, end, direction)
    entries, end, direction = (_by_point(each, rank) for each in arrays)
    return entries[0], end, direction


def _by_point(array: Array, rank: int) -> Array:
    moved = np.moveaxis(array, -1 - rank, 0) if array.ndim > 1 + rank else array
    return moved.reshape(len(moved), -1)


def _ends(space: Space, step: Step, point: Point) -> Ends:
    """The limits that depend on the sizes alone are worked out once."""
    name, shape = step.variable.name, space.extents.shapes[step.variable.name]
    if id(step) not in space.fixed:
        trees = {limit: (limit.end, limit.direction, *limit.fact.trees[2:]) for limit in step.limits}
        names = {limit: space.formula.reached(free_names(*each)) for limit, each in trees.items()}
        moving = [each for each in step.limits if {BRANCH.name, *space.shapes} & set(names[each])]
        ends = Ends(np.full((1, *shape), -np.inf), np.full((1, *shape), np.inf), False, False)
        fixed = _narrowed(space, name, [each for each in step.limits if each not in moving], point, ends)
        space.fixed[id(step)] = step, moving, fixed
    _, moving, fixed = space.fixed[id(step)]
    return _narrowed(space, name, moving, point, fixed)


def _narrowed(space: Space, name: str, limits: Sequence[Limit], point: Point, start: Ends) -> Ends:
    evaluator, shape = space.evaluator(point), space.extents.shapes[name]
    ends, is_open = [start.low, start.high], [start.open_low, start.open_high]
    for limit in limits:
        entries, end, direction = limit_at(space, name, limit, evaluator)
        for side, (limited, tighter) in enumerate(((direction < 0, np.fmax), (direction > 0, np.fmin))):
            limited = ((direction != 0) if limit.fact.op == "=" else limited) & (entries >= 0)
            if limited.any():
                found = gathered(tighter, entries, np.where(limited, end, np.nan), math.prod(shape))
                ends[side] = tighter(ends[side], found.reshape(len(found), *shape))
                is_open[side] |= limit.fact.op in ("<", ">")
    return Ends(ends[0], ends[1], *is_open)


def gathered(combine: np.ufunc, entries: Array, values: Array, count: int) -> Array:
    """For each of `count` entries, all the values that are for it, combined. It is NaN if there are none."""
    if count == 1:
        return values if values.shape[1] == 1 else combine.reduce(values, axis=1, keepdims=True)
    order = np.argsort(entries, kind="stable")
    targets, starts = np.unique(entries[order], return_index=True)
    result = np.full((len(values), count + 1), np.nan)
    result[:, targets] = (
        values[:, order] if len(targets) == len(order) else combine.reduceat(values[:, order], starts, axis=1)
    )
    return result[:, :count]


def _within(anchors: Array, offsets: Array, ends: Ends, inward: bool) -> Array:
    low, high = ends.low, ends.high
    has_low, has_high = np.isfinite(low), np.isfinite(high)
    if not (has_low.any() or has_high.any()):
        return offsets
    sizes, least = np.abs(offsets), INWARD * inward
    if (has_low & has_high).any():
        shares = np.where(sizes > 1, 1 / sizes, sizes)
        from_high = np.where(has_low & has_high, anchors == FROM_HIGH, has_high)
        steps = np.where(
            has_low & has_high, shares.clip(least, 1 - least) * (high - low), _beyond(sizes, ends, least)
        )
    else:
        from_high, steps = has_high, _beyond(sizes, ends, least)
    values = np.where(from_high, high - steps, low + steps)
    margins = [least * np.abs(np.where(np.isfinite(each), each, 0)) for each in (low, high)]
    for plain in (-offsets, offsets):
        inside = (plain >= low + margins[0]) & (plain <= high - margins[1])
        values = np.where(inside & ((anchors == FROM_ZERO) | ~(has_low | has_high)), plain, values)
    for is_open, end, way in ((ends.open_low, low, 1), (ends.open_high, high, -1)):
        if is_open:
            values = np.where(
                values == end, end + way * OFF_AN_OPEN_END * np.fmin(high - low, np.abs(end) + 1), values
            )
    return values


def _beyond(sizes: Array, ends: Ends, least: float) -> Array:
    end = np.abs(np.where(np.isfinite(ends.low), ends.low, ends.high))
    return np.maximum(sizes, least * (end > 0)) * np.where(end > 0, end, 1)


def _distribution(anchors: Array, offsets: Array, ends: Ends, inward: bool) -> Array:
    """It goes from a row that is within the limits towards the one that was drawn, as far as they allow."""
    weights = np.where((offsets < 0) & (anchors != FROM_HIGH), 0, np.abs(offsets)).clip(0, 1e300)
    empty = FLOATS.fold("sum", weights, -1)[..., None] == 0
    weights = np.where(
        empty, np.arange(weights.shape[-1]) == anchors[..., :1].astype(int) % weights.shape[-1], weights
    )
    weights = (
        np.where(
            (weights == 0) & ends.open_low, OFF_AN_OPEN_END * weights.max(axis=-1, keepdims=True), weights
        )
        if ends.open_low
        else weights
    )
    rows = weights / FLOATS.fold("sum", weights, -1)[..., None]
    low, high = ends.low.clip(0, None), ends.high.clip(None, 1)
    if not (low.any() or (high < 1).any()):
        return rows
    spare, room = 1 - low.sum(axis=-1, keepdims=True), high - low
    middle, rows = (
        low + spare * room / room.sum(axis=-1, keepdims=True).clip(1e-300, None),
        low + spare * rows,
    )
    reach = np.where(rows > high, (high - middle) / (rows - middle), 1).min(axis=-1, keepdims=True)
    return np.where(spare < -1e-12, np.nan, middle + reach * (1 - INWARD * inward) * (rows - middle))


def _symmetric(space: Space, step: Step, point: Point, offsets: Array, inward: bool) -> Array:
    """Above a lower limit L it is L + GGᵀ, shrunk if need be to stay below an upper one."""
    ends, shape = {}, offsets.shape[1:]
    for side, end in _matrix_limits(space, step, point):
        ends[side] = end.reshape(len(end), *shape)
    if not ends:
        return np.triu(offsets) + np.triu(offsets, 1).swapaxes(-2, -1)
    gap = offsets @ offsets.swapaxes(-2, -1)
    gap = gap + INWARD * inward * np.abs(gap).max(axis=(-2, -1), keepdims=True) * np.eye(shape[-1])
    if len(ends) == 2:
        largest = FLOATS.of_matrices["eigmax"](FLOATS.of_matrices["inverse"](ends[1] - ends[-1]) @ gap)
        gap = gap / (np.maximum(largest, 1) * (1 + INWARD * inward))[..., None, None]
    values = ends[-1] + gap if -1 in ends else ends[1] - gap
    return (values + values.swapaxes(-2, -1)) / 2


def _matrix_limits(space: Space, step: Step, point: Point) -> Iterator[tuple[int, Array]]:
    """Those that say most come last."""
    name = step.variable.name
    for limit in sorted(step.limits, key=lambda each: (bool(free_names(each.end)), each.end != ZERO)):
        if limit.fact.op in LOEWNER:
            entries, end, direction = limit_at(space, name, limit, space.evaluator(point))
            found = gathered(np.fmax, entries, end, int(np.prod(space.extents.shapes[name])))
            yield (1 if (direction > 0).all() else -1), np.nan_to_num(found)


def scaling_at(space: Space, name: str, scaling: Scaling, evaluator: Evaluator) -> tuple[Array, Array, Array]:
    """The entries that it scales, and for each the side and its end. They have a row for each point."""
    scope, rank = space.scope(evaluator, scaling.fact), len(scaling.place.shape)
    side, end = (evaluator.widened(each, scope, rank) for each in (scaling.side, scaling.end))
    inner = space.scope(evaluator, replace(scaling.fact, over=scaling.fact.over + scaling.spans))
    entries = space.entries(name, scaling.place, inner, rank)
    entries = entries if inner.active is None else np.where(expanded(inner.active, rank), entries, -1)
    entries, side, end = (_by_point(each, rank) for each in np.broadcast_arrays(entries, side, end))
    return entries[0], side, end


def _scaled(space: Space, name: str, scaling: Scaling, point: Point, inward: bool) -> Array:
    """A sum that must be 0 is shifted there. Half of the points that need no scaling go to the end too."""
    values = point[name]
    entries, side, end = scaling_at(space, name, scaling, space.evaluator(point))
    count, equation = values[0].size, scaling.fact.op == "="
    if not side.size:
        return values
    if scaling.end == ZERO and scaling.degree == 1:
        _, moved, _ = scaling_at(space, name, scaling, space.evaluator({**point, name: values + 1}))
        shifts = np.where(
            equation | (scaling.direction * side > 0), side / (moved - side) * (1 + inward * INWARD), 0
        )
        return values - np.nan_to_num(gathered(np.fmax, entries, shifts, count)).reshape(
            -1, *values.shape[1:]
        )
    margin = 0 if equation else INWARD * (inward or scaling.fact.op in ("<", ">"))
    factors = (end / side) ** float(1 / scaling.degree) * (1 - scaling.direction * margin)
    wanted = equation | (scaling.direction * (side - end * (1 - scaling.direction * margin)) > 0)
    wanted = wanted | (
        np.nan_to_num(values.reshape(len(values), -1)[:, :1] * 1e3).clip(-1e9, 1e9).astype(int) % 3 == 1
    )
    tightest = np.fmin if scaling.direction > 0 else np.fmax
    factors = gathered(tightest, entries, np.where(wanted & np.isfinite(factors), factors, 1), count)
    return values * np.nan_to_num(factors, nan=1).reshape(-1, *values.shape[1:])

"""How near each point of a batch is to a counterexample, as far as floats can tell."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...formulas.evaluating.arithmetic import Array
from ...formulas.evaluating.evaluator import Evaluator, Scope, Sides
from ...formulas.evaluating.floats import FLOATS
from ...formulas.formula import HIDDEN, LOEWNER, Relation
from ...formulas.tree import ZERO, Call, Tree

NOISE = 1e-11  # A smaller share of the sides may be rounding.
VALUE_NOISE = 1e-10  # In an MDP, sides this small are mostly what rounding leaves of two equal values.


class Scores(NamedTuple):
    met: Array  # Whether the facts hold.
    defined: Array  # Whether they do, and every side has a value.
    miss: Array  # By which share of its sides the worst link fails. It is negative if all hold.
    touches: Array  # Whether the sides of a strict link are equal.
    fitness: Array  # What search climbs: first into the facts, and then towards a miss.
    tightness: Array


def _largest(values: Array, rank: int, count: int) -> Array:
    """For each point. A NaN wins."""
    if values.ndim > 1:
        moved = np.moveaxis(values, -1 - rank, 0)
        flat = moved.reshape(len(moved), -1)
        values = FLOATS.fold("max", flat, -1) if flat.size else np.full(len(moved), -1.0)
    return np.broadcast_to(values, (count,))


def _excess(sides: Sides) -> tuple[Array, Array]:
    """Of the small side over the large one, and the size of both."""
    excess = sides.small - sides.large
    size = np.abs(sides.small) + np.abs(sides.large) if sides.size is None else sides.size
    return np.abs(excess) if sides.op == "=" else -np.abs(excess) if sides.op == "≠" else excess, size


def shortfall(
    evaluator: Evaluator, facts: Sequence[Relation], solved: Sequence[Relation], count: int
) -> Array:
    """It is 0 where all hold. An equation that was solved counts as true, as its sides may be all noise."""
    total = np.zeros(count)
    for fact in facts:
        excess, size = _excess(sides := evaluator.sides(fact))
        if sides.op in ("<", "≠"):
            broken = ~(excess < 0)
        else:
            broken = ~(
                excess
                <= (NOISE if sides.op == "≤" else 1e-8) * size + 1e-9 * (sides.op == "=" and fact in solved)
            )
        broken = broken if sides.applies is None else broken & (sides.applies != 0)
        if broken.any():
            share = np.where(broken, np.nan_to_num(excess / size, nan=1).clip(NOISE, 1), 0)
            total = total + _largest(share, sides.rank, count).clip(0, None)
    return total


def _terms(tree: Tree) -> Iterator[Tree]:
    if isinstance(tree, Call) and tree.op in ("+", "-", "neg"):
        for each in tree.args:
            yield from _terms(each)
    else:
        yield tree


def scored(evaluator: Evaluator, outside: Array, turn: int) -> Scores:
    """With the `turn`, the fitness goes through the links of the chain, and the ways to measure a miss."""
    count, links = len(outside), evaluator.formula.conclusion
    miss, tightness, touches = np.full(count, -1.0), np.zeros(count), np.zeros(count, bool)
    fitness = miss
    for number, link in enumerate(links):
        excess, size = _excess(sides := evaluator.sides(link))
        tiny = size <= (VALUE_NOISE if evaluator.formula.setting else 0)
        blank = tiny if turn % 5 else size == 0  # Now and then they count, in case all sides are that small.
        own = _largest(np.where(blank, -1, excess / size), sides.rank, count)
        miss = np.maximum(miss, own * 0 - 1 if link.op in HIDDEN else own)
        if sides.op in ("<", "≠"):
            touches = touches | (_largest(1.0 * (excess >= -NOISE * size), sides.rank, count) > 0)
        if sides.op in ("<", "≤") and link.op not in LOEWNER:
            ratios = np.where((sides.large > 0) & ~tiny, sides.small / sides.large, 0)
            tightness = np.fmax(tightness, _largest(ratios, sides.rank, count))
        if number == turn % len(links):
            other = _another_measure(evaluator, link, sides, turn // len(links))
            fitness = (
                own
                if other is None
                else _largest(np.where(blank, -1, np.arctan(other) / 2), sides.rank, count)
            )
    met = outside == 0
    defined = met & ~np.isnan(miss)
    fitness = np.where(defined, np.nan_to_num(fitness, nan=-1), -2 - outside)
    return Scores(
        met, defined, np.where(defined, miss, -1), touches & defined, fitness, np.where(defined, tightness, 0)
    )


def _another_measure(evaluator: Evaluator, link: Relation, sides: Sides, turn: int) -> Array | None:
    """The share of the sides is flat beside a 0 or a large term, where other measures of a miss are not."""
    if link.op in HIDDEN:
        return np.where(sides.large > 0, np.log(sides.small.clip(1e-300, None) / sides.large) / 50, -np.inf)
    terms = [term for side in (link.left, link.right) for term in _terms(side) if term != ZERO]
    if turn % 4 == 2:
        return _excess(sides)[0]
    if turn % 2 == 0 or link.op in LOEWNER or not terms or terms == [link.left, link.right]:
        return None
    chosen = terms if turn % 8 == 3 else [terms[-1 - turn // 4 % len(terms)]]
    return _excess(sides)[0] / sum(np.abs(evaluator.widened(each, Scope(), sides.rank)) for each in chosen)

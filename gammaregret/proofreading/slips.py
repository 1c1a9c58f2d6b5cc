"""Signs that a step is a slip, and does not merely lack its context. From the most reliable:

1. A sum's index stands in its own limit, or the sides hold no symbol and differ.
2. Both sides have the same unknowns, and the reverse inequality holds wherever these are positive.
3. One other letter or index makes a long equation an identity.
4. One other constant or sign does, and both sides have the same unknowns.
5. A sum never uses its index, and its terms have another that stands nowhere else.

`indices.py` looks for those of sums. Here the unknown terms get values from a hash of their names and
indices, so any edit can be evaluated at once.
"""

import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ..theory.formulas.evaluating.arithmetic import Array, TooLarge
from ..theory.formulas.evaluating.evaluator import Evaluator, Scope
from ..theory.formulas.evaluating.floats import FLOATS
from ..theory.formulas.formula import Formula
from ..theory.formulas.tree import (
    MIRRORED,
    ONE,
    ZERO,
    Call,
    Number,
    Reduce,
    Symbol,
    Tree,
    children,
    free_names,
    shifted,
    walk,
    with_children,
)
from ..theory.formulas.typesetting import as_text

POINTS = 24
SIZES, OTHER_SIZES = (2, 3, 4, 5, 6), (3, 5, 7, 9, 11)  # One set alone makes identities by chance.
LONG = 20  # Nodes. In a shorter equation, one other letter gives an identity by chance.
MOST_EDITS = 600


class Slip(NamedTuple):
    rank: int
    why: str


class Hashed(Evaluator):
    """Every unknown is positive: below 1 at half of the points, and up to 10 at the others."""

    def __init__(self, formula: Formula, sizes: Sequence[int] = SIZES):
        ends = set(
            free_names(
                *(node.high for tree in formula.trees for node in walk(tree) if isinstance(node, Reduce))
            )
        )
        whole = sorted(
            (name for name in formula.sizes if formula.variables[name].kind == "whole"),
            key=lambda name: (name in ends, name),
        )
        super().__init__(
            formula, FLOATS, {name: np.array([sizes[at % len(sizes)]]) for at, name in enumerate(whole)}
        )
        self.bounded = {
            fact.left.name for fact in formula.facts if isinstance(fact.left, Symbol) and fact.right == ONE
        }

    def member(self, tree: Symbol, indices: Sequence[Array], scope: Scope) -> Array:
        if tree.name in self.point:
            return self.point[tree.name]
        seed = zlib.crc32(tree.name.encode()) % 9973 + 0.754877 * np.arange(POINTS) ** 1.1
        for at, index in enumerate(indices):
            seed = seed + index * (12.9898 + 65.23 * at)
        for size in tree.shape:
            seed = seed[..., None] + 3.71 * np.arange(self.size(size))
        values = 0.05 + 0.9 * (np.abs(np.sin(seed)) * 43758.5453 % 1)
        if tree.shape:
            return values / values.sum(axis=-1, keepdims=True)
        if tree.name in self.formula.variables and self.formula.variables[tree.name].kind == "whole":
            return np.ceil(5 * values)
        return values if tree.name in self.bounded else values * np.where(np.arange(POINTS) % 2, 10, 1)

    def gaps(self, left: Tree, right: Tree) -> Array:
        """right − left as a share of their size, at the points where both have a value."""
        with np.errstate(all="ignore"), suppress(TooLarge):
            one, other = self.value(left), self.value(right)
            gaps = np.broadcast_to((other - one) / (np.abs(one) + np.abs(other) + 1e-3), POINTS)
            return np.where(np.abs(gaps) < 1e-9, 0, gaps)[np.isfinite(gaps)]
        return np.zeros(0)

    def is_identity(self, left: Tree, right: Tree) -> bool:
        """Not for the reason that both sides vanish, as empty sums do."""
        agree = len(gaps := self.gaps(left, right)) >= POINTS // 4 and not gaps.any()
        return agree and bool(self.gaps(left, ZERO).any())


def plainly_fails(formula: Formula) -> bool:
    (link, *_) = formula.conclusion
    gaps = Hashed(formula).gaps(link.left, link.right)
    wrong = {"=": gaps != 0, "≤": gaps < 0, "<": gaps < 0, "≥": gaps > 0, ">": gaps > 0}.get(
        link.op, gaps * 0
    )
    return bool((np.abs(gaps * wrong) > 1e-6).any())


def slip_in(formula: Formula) -> Slip | None:
    (link, *_) = formula.conclusion
    left, right, hashed = link.left, link.right, Hashed(formula)
    unknowns, gaps = [set(free_names(side)) for side in (left, right)], hashed.gaps(left, right)
    same = unknowns[0] == unknowns[1]
    if len(gaps) >= POINTS // 4 and gaps.any() and same and link.op in ("<", "≤", ">", "≥", "="):
        way = 0 if link.op == "=" else 1 if link.op in "<≤" else -1
        if not unknowns[0] and (way * gaps[0] < 0 or (not way and abs(gaps[0]) > 0.03)):
            values = (f"{hashed.value(side)[0]:.6g}" for side in (left, right))
            return Slip(1, "its sides are {} and {}: mend one of them".format(*values))
        if (
            way
            and (way * gaps <= 0).all()
            and _size(left) + _size(right) > 4
            and not _is_a_condition(left, right)
        ):
            return Slip(
                2, f"the reverse always holds, for positive values: write {MIRRORED[link.op]} for {link.op}"
            )
    if link.op != "=" or not gaps.any() or Hashed(formula, SIZES[::-1]).is_identity(left, right):
        return None  # The last only needs its sizes in another order.
    return _by_one_edit(hashed, left, right, same)


def _size(tree: Tree) -> int:
    return sum(
        1 + (node.name.count("(") + node.name.count(",") if isinstance(node, Symbol) else 0)
        for node in walk(tree)
    )


def _is_a_condition(left: Tree, right: Tree) -> bool:
    """Such as x ≤ x/2, which says something of one number."""
    return (
        len(free_names(left, right)) == 1
        and not any(isinstance(node, Reduce) for side in (left, right) for node in walk(side))
        and min(_size(left), _size(right)) == 1
    )


def _by_one_edit(hashed: Hashed, left: Tree, right: Tree, same: bool) -> Slip | None:
    size, sides = _size(left) + _size(right), (left, right)
    symbols = list(dict.fromkeys(node for side in sides for node in walk(side) if isinstance(node, Symbol)))
    if min(_size(left), _size(right)) < 3 or len(set(free_names(left)) ^ set(free_names(right))) > 2:
        return None
    kinds = [(3, lambda node: _other_letters(node, symbols))] * (size >= LONG) + [(4, _other_constants)] * (
        same and size >= LONG // 2
    )
    names, tries = set(free_names(left, right)), (hashed, Hashed(hashed.formula, OTHER_SIZES))
    for rank, alternatives in kinds:
        for at in (1, 0):
            for number, (edited, old, new) in enumerate(_edits(sides[at], alternatives)):
                if number > MOST_EDITS:
                    break
                loose = set(free_names(edited)) - names
                other = sides[1 - at]
                if not loose and edited != other and all(each.is_identity(edited, other) for each in tries):
                    edit = f"on the {'right' if at else 'left'}, write {as_text(new)} for {as_text(old)}"
                    return Slip(rank, f"it is an identity but for one symbol: {edit}")
    return None


def _edits(tree: Tree, alternatives: Callable[[Tree], Iterator[Tree]]) -> Iterator[tuple[Tree, Tree, Tree]]:
    """Each tree with one node changed, and the smallest telling term before and after."""
    yield from ((new, tree, new) for new in alternatives(tree))
    for at, child in enumerate(children(tree)):
        for edited, old, new in _edits(child, alternatives):
            parts = iter([*children(tree)[:at], edited, *children(tree)[at + 1 :]])
            whole = with_children(tree, lambda _: next(parts))  # noqa: B023
            is_too_bare = (
                old is child
                and (isinstance(tree, Symbol) or isinstance(old, Number))
                and not isinstance(tree, Reduce)
            )
            yield (whole, tree, whole) if is_too_bare else (whole, old, new)


def _other_letters(node: Tree, symbols: Sequence[Symbol]) -> Iterator[Tree]:
    if isinstance(node, Symbol):
        names = dict.fromkeys(
            each.name
            for each in symbols
            if len(each.indices) == len(node.indices) and each.shape == node.shape
        )
        yield from (replace(node, name=name) for name in names if _differ_by_one(name, node.name))
        yield from _other_indices(node)


def _other_indices(node: Symbol) -> Iterator[Tree]:
    for at, index in enumerate(node.indices):
        others = (shifted(index, 1), shifted(index, -1)) if isinstance(index, Symbol) else children(index)[:1]
        yield from (
            replace(node, indices=(*node.indices[:at], each, *node.indices[at + 1 :])) for each in others
        )


def _differ_by_one(name: str, other: str) -> bool:
    one, two = (Counter(re.findall(r"\\[A-Za-z]+|[\w'*]", each)) for each in (name, other))
    return name != other and max((one - two).total(), (two - one).total()) <= 1


def _other_constants(node: Tree) -> Iterator[Tree]:
    match node:
        case Number(value):
            others = {value + 1, value - 1, 2 * value, value / 2, Fraction(1), Fraction(2)} - {value, 0, -1}
            yield from map(Number, sorted(others))
        case Call("+" | "-" as op, (first, second)):
            yield Call("-" if op == "+" else "+", node.args)
            yield Call(op, (first, Call("*", (Number(Fraction(2)), second))))
        case Call("neg", (inner,)):
            yield inner

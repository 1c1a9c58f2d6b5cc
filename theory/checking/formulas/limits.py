"""A fact, solved for one of its variables. It only guides the search: each point is still tested.

Where a fact has two branches, as |x| ≥ 1 has, the symbol `BRANCH`, which is 1 or −1 at each point, chooses.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

from ...formulas.formula import LOEWNER, Formula, Relation, Span
from ...formulas.tree import (
    ONE,
    ZERO,
    Call,
    Number,
    Reduce,
    Symbol,
    Tree,
    children,
    free_names,
    offset,
    shifted,
    substitute,
    with_children,
)

BRANCH = Symbol("±")
UP, DOWN = ONE, Number(Fraction(-1))

_LINEAR = ("neg", "abs", "plus", "transpose", "tr", "largest", "least", "span", "eigmin", "eigmax", "entry")


@dataclass(frozen=True)
class Limit:
    """`place` is at most `end` where `direction` is positive, and at least where it is negative."""

    fact: Relation  # With one more index for each maximum that `place` stands in.
    place: Tree  # The variable, or some of its entries.
    end: Tree
    direction: Tree
    recursive: bool = False  # `end` depends on other entries.


@dataclass(frozen=True)
class Scaling:
    """`side` goes as a power of the variable, so one factor makes it equal to `end`."""

    fact: Relation
    place: Tree
    spans: tuple[Span, ...]  # Of the sums that `place` stands in.
    side: Tree
    end: Tree
    degree: Fraction
    direction: int


class _Unsolved(Exception):
    pass


class _Goal(NamedTuple):
    end: Tree
    direction: Tree
    spans: tuple[Span, ...] = ()


def call(op: str, *args: Tree) -> Call:
    return Call(op, args, max((each.shape for each in args), key=len))


def solved(formula: Formula, fact: Relation, name: str) -> list[Limit] | list[Scaling]:
    """It is empty if the fact cannot be solved for it."""
    if fact.op == "≠":
        return []
    left, right = (_written_out(formula, side, name) for side in (fact.left, fact.right))
    direction = DOWN if fact.op in (">", "≥", "⪰", "≻") else UP
    if fact.where and name in formula.reached(free_names(fact.where)):
        return []
    found = list(dict.fromkeys(place for side in (left, right) for place, _ in _places(side, name)))
    through = name in formula.reached(set(free_names(left, right)) - {name})
    place = max(found, key=_shift, default=None)
    if place is not None and (len(found) == 1 or _shift(place) > min(map(_shift, found))):
        try:
            return [
                Limit(replace(fact, over=fact.over + goal.spans), place, *goal[:2], through or len(found) > 1)
                for goal in _Solver(place, fact.op).between(left, right, direction)
            ]
        except _Unsolved:
            pass
    for side, end, way in ((left, right, direction), (right, left, call("neg", direction))):
        degree = None if through or name in free_names(end) or fact.op in LOEWNER else _degree(side, name)
        if degree and degree > 0 and not side.shape and not end.shape and place is not None:
            place, spans = next(_places(side, name))
            return [
                Scaling(fact, place, spans, side, end, degree, 1 if way in (UP, call("neg", DOWN)) else -1)
            ]
    return []


def _written_out(formula: Formula, tree: Tree, name: str) -> Tree:
    """Without the plain definitions that lead to the variable."""
    definition = formula.definitions.get(tree.name) if isinstance(tree, Symbol) else None
    if definition and not definition.cases and definition.name not in formula.recursive:
        assert isinstance(tree, Symbol)
        summed = tree.indices and "_{#" in tree.name
        if name in formula.reached([tree.name]) and not summed:
            given = map(shifted, tree.indices, (-each for each in definition.shifts))
            tree = substitute(definition.body, dict(zip(definition.parameters, given, strict=True)))
            return _written_out(formula, tree, name)
    return with_children(tree, lambda child: _written_out(formula, child, name))


def _places(tree: Tree, name: str, spans: tuple[Span, ...] = ()) -> Iterator[tuple[Tree, tuple[Span, ...]]]:
    base = tree.args[0] if isinstance(tree, Call) and tree.op == "entry" else tree
    if isinstance(base, Symbol) and base.name == name and not any(each.shape for each in children(tree)[1:]):
        yield tree, spans
    elif not (isinstance(tree, Reduce) and tree.index == name):
        inner = (*spans, Span(tree.index, tree.low, tree.high)) if isinstance(tree, Reduce) else spans
        for child in children(tree):
            yield from _places(child, name, inner)


def _shift(place: Tree) -> int:
    return max((pair[1] for each in children(place) if (pair := offset(each))), default=0)


class _Solver:
    def __init__(self, place: Tree, op: str):
        self.place, self.equation, self.matrices = place, op == "=", op in LOEWNER

    def has(self, tree: Tree) -> bool:
        return tree == self.place or any(map(self.has, children(tree)))

    def between(self, left: Tree, right: Tree, direction: Tree) -> list[_Goal]:
        if self.has(left) and self.has(right):
            return list(self.within(call("-", left, right), _Goal(ZERO, direction)))
        if self.has(left):
            return list(self.within(left, _Goal(right, direction)))
        return list(self.within(right, _Goal(left, call("neg", direction))))

    def within(self, tree: Tree, goal: _Goal) -> Iterator[_Goal]:
        if tree == self.place:
            yield goal
        elif isinstance(tree, Reduce) and tree.op in ("max", "min") and not (tree.where or self.equation):
            spans = (*goal.spans, Span(tree.index, tree.low, tree.high))
            yield from self.within(tree.body, _Goal(goal.end, call(tree.op, goal.direction, ZERO), spans))
        elif not isinstance(tree, Call) or (self.matrices and tree.op not in ("+", "-")):
            raise _Unsolved
        elif sum(map(self.has, tree.args)) > 1:
            slope, rest = self.affine(tree)
            yield goal._replace(
                end=call("/", call("-", goal.end, rest), slope), direction=call("*", goal.direction, slope)
            )
        else:
            at = next(at for at, each in enumerate(tree.args) if self.has(each))
            for end, direction in self.inverses(tree, at, goal.end, goal.direction):
                yield from self.within(tree.args[at], _Goal(end, direction, goal.spans))

    def inverses(self, tree: Call, at: int, end: Tree, direction: Tree) -> list[tuple[Tree, Tree]]:
        other, against = tree.args[at - 1], call("neg", direction)
        match tree.op, at:
            case "+", _:
                return [(call("-", end, other), direction)]
            case "-", _:
                return [(call("-", other, end), against) if at else (call("+", end, other), direction)]
            case "neg", _:
                return [(call("neg", end), against)]
            case "*", _:
                return [(call("/", end, other), call("*", direction, other))]
            case "/", 0:
                return [(call("*", end, other), call("*", direction, other))]
            case "/", 1:
                side = [] if self.equation else [(ZERO, call("neg", BRANCH))]
                return [(call("/", other, end), call("*", call("*", against, end), BRANCH)), *side]
            case "sqrt", _:
                return [(call("*", end, call("abs", end)), direction)]
            case "exp", _:
                return [(call("log", end), direction)]
            case "log", 0:
                return [(call("^", other, end) if tree.args[1:] else call("exp", end), direction)]
            case "^", 1:
                return [
                    (
                        call("/", call("log", end), call("log", other)),
                        call("*", direction, call("log", other)),
                    )
                ]
            case "^", 0:
                if isinstance(other, Number) and other.value % 2 == 0:
                    return self.sizes(call("root", end, other), direction)
                root = call("*", call("sign", end), call("root", call("abs", end), other))
                return [(root, call("*", direction, other))]
            case "abs", _:
                return self.sizes(end, direction)
            case _ if self.equation:
                raise _Unsolved
            case "norm ∞", _ if direction in (UP, call("neg", DOWN)):
                return self.sizes(end, direction)
            case "max" | "largest" | "plus" | "min" | "least", _:
                return [(end, call("min" if tree.op in ("min", "least") else "max", direction, ZERO))]
            case "floor" | "ceil", _:
                return [(end, direction)]
        raise _Unsolved

    def sizes(self, end: Tree, direction: Tree) -> list[tuple[Tree, Tree]]:
        """From |u| against the end."""
        branch = call("*", BRANCH, end)
        if self.equation:
            return [(branch, direction)]
        above, below = call("max", direction, ZERO), call("min", direction, ZERO)
        far = call("*", call("*", below, BRANCH), call("plus", end))
        return [(end, above), (call("neg", end), call("neg", above)), (branch, far)]

    def affine(self, tree: Tree) -> tuple[Tree, Tree]:
        """Its slope, and its value at 0."""
        if tree == self.place or not self.has(tree):
            return (ONE, ZERO) if tree == self.place else (ZERO, tree)
        match tree:
            case Call("+" | "-" | "neg" as op, args):
                slopes, rests = zip(*map(self.affine, args), strict=True)
                return call(op, *slopes), call(op, *rests)
            case Call("*" | "/" as op, (inner, factor)) if not self.has(factor):
                slope, rest = self.affine(inner)
                return call(op, slope, factor), call(op, rest, factor)
            case Call("*", (factor, inner)) if not self.has(factor):
                return self.affine(call("*", inner, factor))
        raise _Unsolved


def _degree(tree: Tree, name: str) -> Fraction | None:
    """None if it is not homogeneous in the variable."""
    if name not in free_names(tree):
        return Fraction(0)
    if isinstance(tree, Symbol):
        return Fraction(1) if tree.name == name else None
    if isinstance(tree, Reduce):
        inner = (
            None if tree.op == "prod" or name in free_names(*children(tree)[3:]) else _degree(tree.body, name)
        )
        return inner and inner * (2 if tree.op == "Var" else 1)
    assert isinstance(tree, Call)
    degrees = [degree for each in tree.args if (degree := _degree(each, name)) is not None]
    if len(degrees) < len(tree.args):
        return None
    match tree:
        case Call("*" | "@" | "inner" | "outer"):
            return degrees[0] + degrees[1]
        case Call("/"):
            return degrees[0] - degrees[1]
        case Call("weighted norm"):
            return degrees[0] + degrees[1] / 2
        case Call("^", (_, Number(exponent))):
            return degrees[0] * exponent
        case Call("sqrt"):
            return degrees[0] / 2
        case Call("+" | "-" | "max" | "min"):
            return degrees[0] if len(set(degrees)) == 1 else None
    return degrees[0] if (tree.op in _LINEAR or "norm" in tree.op) and not any(degrees[1:]) else None

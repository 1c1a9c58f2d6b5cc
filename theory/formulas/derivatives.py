"""The gradient of a tree, as another tree: the chain rule, applied in the direction of each entry in turn.

`slope` is the change of a value function with its policy, which `evaluating/mdps.py` takes from the Bellman
equation. No occupancy enters it, so a policy gradient theorem is not compared with itself.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from typing import TYPE_CHECKING

from .tree import ONE, ZERO, Call, Number, Reduce, Symbol, Tree, children, shifted, substitute, walk

if TYPE_CHECKING:
    from .formula import Definition

TWO = Number(Fraction(2))


class NotDifferentiable(Exception):
    def __init__(self, tree: Tree):
        self.tree = tree


def gradient(
    x: Symbol, body: Tree, definitions: Mapping[str, "Definition | None"], bound: frozenset[str] = frozenset()
) -> Tree | None:
    """None if the number `body` does not depend on x. A definition that is None is still being read."""
    outer, inner = ([Symbol(f"{mark}{axis}") for axis in range(len(x.shape))] for mark in "∂δ")
    same = (Call("indicator", (Call("=", pair),)) for pair in zip(outer, inner, strict=True))
    factors: list[Tree] = [ONE, *same]
    direction = _table(inner, x, reduce(_times, factors))
    slope = _Direction(x, direction, definitions, bound).of(body)
    return slope and _table(outer, x, _call("+", slope, _times(ZERO, body)))  # Undefined where the body is.


def _table(indices: list[Symbol], like: Tree, body: Tree) -> Tree:
    for index, size in reversed(list(zip(indices, like.shape, strict=True))):
        body = Reduce("table", index.name, ONE, size, body, shape=(size, *body.shape))
    return body


def _call(op: str, *args: Tree) -> Tree:
    return Call(op, args, max((each.shape for each in args), key=len))


def _times(one: Tree, other: Tree) -> Tree:
    return _call("*", one, other)


def _row_sums(tree: Tree) -> Tree:
    return Call("row sums", (tree,), tree.shape[:-1])


@dataclass(frozen=True)
class _Direction:
    x: Symbol
    direction: Tree
    definitions: Mapping[str, "Definition | None"]
    bound: frozenset[str]  # Indices and parameters, which would capture the symbols of a definition.
    within: tuple[str, ...] = ()  # The definitions that are being written out.

    def of(self, tree: Tree) -> Tree | None:
        """None stands for 0."""
        if tree == self.x:
            return self.direction
        match tree:
            case Symbol():
                return self._symbol(tree)
            case Reduce():
                return self._reduction(tree)
            case Call("^", (Call("norm 2", (vector,)), Number(2))):  # Unlike the norm, it is smooth at 0.
                return self.of(Call("inner", (vector, vector)))
        if isinstance(tree, Number) or not any(slopes := [self.of(each) for each in tree.args]):
            return None
        if tree.op in ("mdp", "hat mdp"):  # It has no notation, so the term that holds it is refused.
            return tree
        terms = [self._term(tree, at, slope) for at, slope in enumerate(slopes) if slope]
        total = reduce(lambda one, other: _call("+", one, other), terms)
        return total if total.shape == tree.shape else _call("+", total, _times(ZERO, tree))

    def _term(self, tree: Call, at: int, slope: Tree) -> Tree:
        """What the change of one argument adds."""
        first, own = tree.args[0], tree.args[at]
        match tree.op, at:
            case ("*" | "@" | "inner" | "outer" | "neg" | "transpose", _) | ("/" | "entry", 0):
                return replace(tree, args=(*tree.args[:at], slope, *tree.args[at + 1 :]))
            case ("+", _) | ("-", 0):
                return slope
            case "-", 1:
                return _call("neg", slope)
            case "/", 1:
                return _call("neg", _call("/", _times(tree, slope), own))
            case "^", 0:
                return _times(_times(tree.args[1], _call("^", own, shifted(tree.args[1], -1))), slope)
            case "^", 1:
                return _times(_times(tree, _call("log", first)), slope)
            case "exp", 0:
                return _times(tree, slope)
            case "log", 0 if len(tree.args) == 1:
                return _call("/", slope, own)
            case "sqrt", 0:
                return _call("/", slope, _times(TWO, tree))
            case "norm 2", 0:
                return _call("/", Call("inner", (own, slope)), tree)
            case "softmax", 0:
                return _times(tree, _call("-", slope, _row_sums(_times(tree, slope))))
            case "entropy", 0:
                return _call("neg", _row_sums(_times(slope, _call("+", _call("log", own), ONE))))
            case "KL", 0:
                return _row_sums(_times(slope, _call("+", _call("log", _call("/", *tree.args)), ONE)))
            case "KL", 1:
                return _call("neg", _row_sums(_times(slope, _call("/", *tree.args))))
            case "V" | "Q" | "A" | "soft V" | "soft Q", 1:
                return Call("slope", (tree, slope), tree.shape)
        raise NotDifferentiable(tree)

    def _reduction(self, tree: Reduce) -> Tree | None:
        if tree.op == "E" and tree.weights:
            chance = Call("entry", (tree.weights, Symbol(tree.index)))
            tree = replace(tree, op="sum", body=_times(chance, tree.body), weights=None)
        inner = replace(self, bound=self.bound | {tree.index})
        slope = inner.of(tree.body)
        others = (each for each in children(tree) if each is not tree.body)
        if any(map(inner.of, others)) or (slope and tree.op not in ("sum", "table")):
            raise NotDifferentiable(tree)
        return slope and replace(tree, body=slope)

    def _symbol(self, tree: Symbol) -> Tree | None:
        if tree.name in self.bound and tree.name != self.x.name:
            return None
        definition = self.definitions.get(tree.name)
        if not definition or definition.cases or tree.name in (*self.within, self.x.name):
            if self._may_depend(tree.name) or any(map(self.of, tree.indices)):
                raise NotDifferentiable(tree)
            return None
        given = (shifted(each, -shift) for each, shift in zip(tree.indices, definition.shifts, strict=True))
        body = substitute(definition.body, dict(zip(definition.parameters, given, strict=True)))
        slope = replace(self, within=(*self.within, tree.name)).of(body)
        captured = self.bound & set(definition.names) and (slope or self._may_depend(tree.name))
        nested = any(isinstance(node, Call) and node.op == "gradient" for node in walk(body))
        if captured or (slope and nested and tree.indices):
            raise NotDifferentiable(tree)
        return slope

    def _may_depend(self, name: str) -> bool:
        found = [name]
        for each in found:
            if each == self.x.name or (each in self.definitions and not self.definitions[each]):
                return True
            if definition := self.definitions.get(each):
                found += [other for other in definition.names if other not in found]
        return False

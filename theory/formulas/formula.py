"""A statement with all that it speaks of: for all values of the variables that meet the facts, it holds."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from .derivatives import gradient
from .tree import Call, Reduce, Shape, Symbol, Tree, free_names, walk

Kind = Literal["real", "whole", "distribution", "symmetric"]  # A distribution is one along its last axis.
Setting = Literal["", "discounted", "episodic"]

HIDDEN = ("O", "Õ")  # Relations: the left side is at most a constant, or logarithms too, times the right.
LOEWNER = ("⪯", "⪰", "≺", "≻")


class Span(NamedTuple):
    """An index and its range. With no ends, it takes every value that the formula uses: see `extents.py`."""

    index: str  # type: ignore[assignment]
    low: Tree | None = None
    high: Tree | None = None


@dataclass(frozen=True)
class Relation:
    """It holds in every entry, for all values of the indices `over` for which `where` holds."""

    op: str
    left: Tree
    right: Tree
    over: tuple[Span, ...] = ()
    where: Tree | None = None
    assumed: bool = field(default=False, compare=False)  # A fact that the user did not write.

    @property
    def trees(self) -> list[Tree]:
        ends = [end for span in self.over for end in (span.low, span.high)]
        return [tree for tree in (self.left, self.right, self.where, *ends) if tree]

    @property
    def names(self) -> list[str]:
        indices = {span.index for span in self.over}
        return [name for name in free_names(*self.trees) if name not in indices]


@dataclass(frozen=True)
class Variable:
    """A family, whose name has a `#` for each index, has a value of this shape at each."""

    name: str
    kind: Kind = "real"
    shape: Shape = ()
    among: tuple[Tree, ...] = ()  # The values of a finite set, if each entry is one of them.

    @property
    def axes(self) -> int:
        return self.name.count("#")


@dataclass(frozen=True)
class Definition:
    """`body` gives its value at the parameters, but at the indices that have a case of their own.

    `V_{k+1} := T V_k` has the parameter k and the shift 1: the body is evaluated at k = index − shift.
    """

    name: str
    parameters: tuple[str, ...]
    body: Tree
    shifts: tuple[int, ...] = ()
    cases: tuple[tuple[tuple[Tree, ...], Tree], ...] = ()  # Indices and a value. A parameter matches any.

    @property
    def trees(self) -> list[Tree]:
        return [self.body, *(tree for indices, value in self.cases for tree in (*indices, value))]

    @cached_property
    def names(self) -> list[str]:
        return [name for name in free_names(*self.trees) if name not in self.parameters]


@dataclass(frozen=True)
class Formula:
    conclusion: tuple[Relation, ...]  # The links of a chain. They share their indices.
    facts: tuple[Relation, ...]
    variables: Mapping[str, Variable]
    definitions: Mapping[str, Definition]
    setting: Setting = ""
    equated: frozenset[str] = field(
        default=frozenset(), compare=False
    )  # Definitions that were written with =.

    def names_in(self, tree: Tree) -> list[str]:
        """The free names of one of its trees. The tree is kept, so that no other takes its id."""
        if id(tree) not in self._names:
            self._names[id(tree)] = tree, free_names(tree)
        return self._names[id(tree)][1]

    @cached_property
    def _names(self) -> dict[int, tuple[Tree, list[str]]]:
        return {}

    def reached(self, names: Iterable[str]) -> list[str]:
        """These, and all that their definitions speak of, at any depth."""
        found = list(dict.fromkeys(names))
        for name in found:
            if name in self.definitions:
                found += [each for each in self.definitions[name].names if each not in found]
        return found

    def variables_in(self, names: Iterable[str]) -> list[str]:
        return [name for name in self.reached(names) if name in self.variables]

    @cached_property
    def recursive(self) -> frozenset[str]:
        """The definitions that speak of themselves."""
        return frozenset(name for name, each in self.definitions.items() if name in self.reached(each.names))

    @property
    def trees(self) -> list[Tree]:
        parts: list[Relation | Definition] = [*self.conclusion, *self.facts, *self.definitions.values()]
        return [tree for part in parts for tree in part.trees]

    @cached_property
    def gradients(self) -> dict[Tree, Tree]:
        """What the chain rule makes of each."""
        found: dict[Tree, Tree] = {}
        for node in (node for tree in self.trees for node in walk(tree)):
            match node:
                case Call("gradient", (Symbol() as x, body)) if tree := gradient(x, body, self.definitions):
                    found[node] = tree
        return found

    @cached_property
    def sizes(self) -> list[str]:
        """The variables on which a shape, an index or the length of a sum depends."""
        ends = [end for each in (*self.conclusion, *self.facts) for span in each.over for end in span[1:]]
        ends += [size for variable in self.variables.values() for size in variable.shape]
        ends += [
            index for each in self.definitions.values() for indices, _ in each.cases for index in indices
        ]
        structure = [*filter(None, ends), *(part for tree in self.trees for part in self._structure(tree))]
        names = self.variables_in(free_names(*structure))
        return [name for name in names if not (self.variables[name].shape or self.variables[name].axes)]

    def _structure(self, tree: Tree) -> Iterator[Tree]:
        for node in walk(tree):
            yield from node.shape
            match node:
                case Reduce():
                    yield from (node.low, node.high)
                case Symbol(name, indices) if indices and self._is_indexed(name):
                    yield from indices
                case Call("entry", (_, *indices)):
                    yield from (index for index in indices if not index.shape)
                case Call("matrix power" | "bellman" | "soft bellman", (*_, times)):
                    yield times

    def _is_indexed(self, name: str) -> bool:
        """Whether its arguments end up as indices or limits, as those of f(x) := x² do not."""
        if name in self.variables or name in self.recursive:
            return True
        definition = self.definitions[name]
        inner = [part for tree in definition.trees for part in self._structure(tree)]
        return bool(set(free_names(*inner)) & set(definition.parameters))

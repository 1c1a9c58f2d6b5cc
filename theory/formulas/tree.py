"""The tree of an expression. Its constants are exact, and nothing simplifies it.

Each node has a shape: the sizes of its axes, which are trees too. Entries are numbered from 1.
`typesetting.FORMS` lists the operations, and `evaluating/evaluator.py` says what each means.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import count

Shape = tuple["Tree", ...]


@dataclass(frozen=True)
class Number:
    value: Fraction
    shape: Shape = field(default=(), compare=False, repr=False)


@dataclass(frozen=True)
class Symbol:
    r"""A variable, an index or something defined.

    Its name is its LaTeX, with `#` for each of its indices or arguments: `\gamma`, `a_{#}`, `N_{#}(#)`.
    """

    name: str
    indices: tuple["Tree", ...] = ()
    shape: Shape = field(default=(), compare=False, repr=False)


@dataclass(frozen=True)
class Call:
    op: str
    args: tuple["Tree", ...] = ()
    shape: Shape = field(default=(), compare=False, repr=False)


@dataclass(frozen=True)
class Reduce:
    """`body` over the whole numbers from `low` to `high`, for which `where` holds.

    `op` is sum, prod, max or min; E or Var, under the distribution `weights`; or table, which makes the
    index a new first axis.
    """

    op: str
    index: str
    low: "Tree"
    high: "Tree"
    body: "Tree"
    where: "Tree | None" = None
    weights: "Tree | None" = None
    shape: Shape = field(default=(), compare=False, repr=False)


Tree = Number | Symbol | Call | Reduce

ZERO, ONE = Number(Fraction(0)), Number(Fraction(1))
DOT = Call("dot")  # In P(· | s, a): the whole axis.
COMPARISONS = ("=", "≠", "<", "≤", ">", "≥")
MIRRORED = {
    "=": "=",
    "≠": "≠",
    "<": ">",
    "≤": "≥",
    ">": "<",
    "≥": "≤",
    "⪯": "⪰",
    "⪰": "⪯",
    "≺": "≻",
    "≻": "≺",
}


def children(tree: Tree) -> tuple[Tree, ...]:
    match tree:
        case Symbol():
            return tree.indices
        case Call():
            return tree.args
        case Reduce():
            return tuple(filter(None, (tree.low, tree.high, tree.body, tree.where, tree.weights)))
    return ()


def with_children(tree: Tree, change: Callable[[Tree], Tree]) -> Tree:
    match tree:
        case Symbol():
            return replace(tree, indices=tuple(map(change, tree.indices)))
        case Call():
            return replace(tree, args=tuple(map(change, tree.args)))
        case Reduce(op, index, low, high, body, where, weights):
            parts = change(low), change(high), change(body), where and change(where)
            return Reduce(op, index, *parts, weights and change(weights), tree.shape)
    return tree


def walk(tree: Tree) -> Iterator[Tree]:
    """Every node, each before those below it."""
    pending = [tree]
    while pending:
        yield (node := pending.pop())
        pending += reversed(children(node))


def free_symbols(tree: Tree, bound: frozenset[str] = frozenset()) -> Iterator[Symbol]:
    """Each occurrence that no sum in the tree binds."""
    if isinstance(tree, Reduce):
        for part in filter(None, (tree.low, tree.high, tree.weights)):
            yield from free_symbols(part, bound)
        for part in filter(None, (tree.body, tree.where)):
            yield from free_symbols(part, bound | {tree.index})
        return
    if isinstance(tree, Symbol) and tree.name not in bound:
        yield tree
    for child in children(tree):
        yield from free_symbols(child, bound)


def free_names(*trees: Tree) -> list[str]:
    return list(dict.fromkeys(symbol.name for tree in trees for symbol in free_symbols(tree)))


def substitute(tree: Tree, values: Mapping[str, Tree]) -> Tree:
    """The index of a sum is renamed where it would capture a symbol of a value."""
    if isinstance(tree, Symbol) and not tree.indices:
        return values.get(tree.name, tree)
    if not isinstance(tree, Reduce):
        return with_children(tree, lambda child: substitute(child, values))
    inner = {name: value for name, value in values.items() if name != tree.index}
    index, taken = tree.index, free_names(*inner.values())
    if index in taken:
        taken += free_names(*children(tree))
        index = next(name for primes in count(1) if (name := tree.index + "'" * primes) not in taken)
        inner[tree.index] = Symbol(index)
    low, high, weights = (part and substitute(part, values) for part in (tree.low, tree.high, tree.weights))
    assert low
    assert high
    body, where = substitute(tree.body, inner), tree.where and substitute(tree.where, inner)
    return Reduce(tree.op, index, low, high, body, where, weights, tree.shape)


def shifted(tree: Tree, by: int) -> Tree:
    return Call("+" if by > 0 else "-", (tree, Number(Fraction(abs(by))))) if by else tree


def offset(tree: Tree) -> tuple[str, int] | None:
    """The t and the 1 of t + 1."""
    match tree:
        case Symbol(name, ()):
            return name, 0
        case Call("+" | "-" as sign, (Symbol(name, ()), Number(by))) if by.denominator == 1:
            return name, int(by if sign == "+" else -by)
        case Call("+", (Number(by), Symbol(name, ()))) if by.denominator == 1:
            return name, int(by)
    return None

"""The value of a tree at a batch of points.

An array has an axis for the points, and after it those of the tree's shape. Each sum that is open puts the
axis of its index in front. So numpy's broadcasting does the rest, and nothing loops over points or terms.
"""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

import numpy as np

from ..formula import LOEWNER, Formula, Relation
from ..tree import DOT, MIRRORED, Call, Number, Reduce, Symbol, Tree
from . import arrays, mdps
from .arithmetic import MISSING, Arithmetic, Array, TooLarge
from .arrays import expanded, take
from .mdp_terms import of_an_mdp
from .recursion import Recursions
from .reductions import opened, reduced
from .scopes import Scope as Scope

MOST_STEPS = 3_000_000  # Nodes that one evaluator visits.

Box = tuple[range, ...]  # The values of each index.
_OF_AN_MDP = ("V", "Q", "A", "occupancy", "pair occupancy", "optimal policy", "greedy for V", "bellman")
_SOFT = ("soft V", "soft Q", "soft policy", "soft bellman")
_DISTRIBUTIONS = (
    *("greedy", "greedy for V", "optimal policy", "soft policy", "softmax", "occupancy", "pair occupancy"),
)


class Sides(NamedTuple):
    """A relation as `small op large`, with one of =, ≠, < and ≤. They are arrays of one shape."""

    op: str
    small: Array
    large: Array
    applies: Array | None  # The truth of its condition.
    rank: int
    size: Array | None = None  # Of the matrices, in floats, if `large` is an eigenvalue of their difference.


class Evaluator:
    """`point` has an array for each variable. A family's has an axis for each index, as `boxes` numbers them.

    A size may be an array of integers. `spans` has the ranges of the indices that facts leave open.
    """

    def __init__(
        self,
        formula: Formula,
        numbers: Arithmetic,
        point: Mapping[str, Array],
        boxes: Mapping[str, Box] = {},
        spans: Mapping[Relation, Box] = {},
    ):
        self.formula, self.numbers, self.point, self.boxes, self.spans = formula, numbers, point, boxes, spans
        self.steps = self.entries = 0
        self.batch = max((len(each) for each in point.values()), default=1)
        self._known: dict[Tree, Array] = {}
        self.models: dict[tuple[Tree, ...], mdps.Discounted | mdps.Episodic] = {}
        self._recursions = Recursions(self)

    def value(self, tree: Tree, scope: Scope = Scope()) -> Array:  # noqa: B008
        self.steps += 1
        if self.steps > MOST_STEPS:
            raise TooLarge
        if isinstance(tree, Number):
            return self.numbers.constant(tree.value)
        if isinstance(tree, Symbol):
            result = self._symbol(tree, scope)
            return self.numbers.from_integers(result) if result.dtype.kind == "i" else result
        costly = isinstance(tree, Reduce) or tree.op in (*_OF_AN_MDP, *_SOFT, "inverse")
        if costly and scope.values.keys().isdisjoint(self.formula.names_in(tree)):
            if tree not in self._known:
                self._known[tree] = self._compound(tree, Scope())
            return self._known[tree]
        return self._compound(tree, scope)

    def _compound(self, tree: Call | Reduce, scope: Scope) -> Array:
        result = reduced(self, tree, scope) if isinstance(tree, Reduce) else self._call(tree, scope)
        self.entries += result.size
        return result

    def whole(self, tree: Tree, scope: Scope, rounding: str = "") -> Array:
        """As integers, with `MISSING` for what is none."""
        match tree:
            case Number(value) if value.denominator == 1 and abs(value) < 2**49:
                return np.array([int(value)])
            case Symbol(name, ()) if (found := scope.values.get(name, self.point.get(name))) is not None:
                if found.dtype.kind == "i":
                    return found
            case Call("+" | "-" as op, (Symbol(name, ()) as left, Number(value) as right)) if not rounding:
                if value.denominator == 1:
                    return self.whole(left, scope) + (1 if op == "+" else -1) * self.whole(right, scope)
        values = self.value(tree, scope)
        return self.numbers.to_integers(self.numbers.entrywise[rounding](values) if rounding else values)

    def size(self, tree: Tree) -> int:
        if not 0 < (size := int(self.whole(tree, Scope()).flat[0])) <= self.numbers.most_entries:
            raise TooLarge
        return size

    def undefined(self, tree: Tree) -> Array:
        return np.full((1, *map(self.size, tree.shape)), self.numbers.undefined)

    def _symbol(self, tree: Symbol, scope: Scope) -> Array:
        if tree.name in scope.values:
            return scope.values[tree.name]
        if tree.name in self.formula.recursive:
            return self._recursions.members(tree, [self.whole(each, scope) for each in tree.indices], scope)
        if tree.name in self.formula.definitions:
            return self._defined(tree, scope)
        return self.member(tree, [self.whole(each, scope) for each in tree.indices], scope)

    def member(self, tree: Symbol, indices: Sequence[Array], scope: Scope) -> Array:
        array = self.point[tree.name]
        for axis, (index, span) in enumerate(zip(indices, self.boxes.get(tree.name, ()), strict=True), 1):
            array = take(self.numbers, array, index - span.start, len(indices) - axis + len(tree.shape), 0)
        return array

    def _defined(self, tree: Symbol, scope: Scope) -> Array:
        definition = self.formula.definitions[tree.name]
        if not tree.indices:
            if tree not in self._known:
                self._known[tree] = self.value(definition.body)
            return self._known[tree]
        given = [self._argument(each, scope) for each in tree.indices]
        values = {
            name: each - shift if shift else each
            for name, shift, each in zip(definition.parameters, definition.shifts, given, strict=True)
        }
        inner, rank, cases = scope._replace(values=values), len(tree.shape), []
        for indices, value in definition.cases:
            pairs = zip(tree.indices, indices, strict=True)
            tests = [
                self.numbers.entrywise["="](self.value(at, scope), self.value(own, inner))
                for at, own in pairs
            ]
            cases.append((truth := reduce(np.multiply, tests), self.widened(value, inner, rank)))
            inner = inner.narrowed(truth != 1)
        result = self.value(definition.body, inner)
        for truth, own in reversed(cases):
            result = self.numbers.entrywise["select"](expanded(truth, rank), own, result)
        return result

    def _argument(self, tree: Tree, scope: Scope) -> Array:
        """An index stays an integer."""
        sources = [scope.values.get(name, self.point.get(name)) for name in self.formula.names_in(tree)]
        whole = sources and all(each is not None and each.dtype.kind == "i" for each in sources)
        plain = isinstance(tree, Symbol) or (isinstance(tree, Call) and tree.op in "+-" and len(sources) == 1)
        if whole and plain and ((found := self.whole(tree, scope)) > MISSING // 2).all():
            return found
        return self.value(tree, scope)

    def widened(self, tree: Tree, scope: Scope, rank: int) -> Array:
        return expanded(self.value(tree, scope), rank - len(tree.shape))

    def _call(self, tree: Call, scope: Scope) -> Array:
        numbers, op, rank = self.numbers, tree.op, len(tree.shape)
        match tree:
            case Call("e" | "pi"):
                return numbers.constant(op)
            case Call("identity" | "ones"):
                size = self.size(tree.shape[0])
                return (
                    arrays.identity(numbers, size)
                    if rank == 2
                    else numbers.from_integers(np.ones((1, size), int))
                )
            case Call("entry", (base, *indices)):
                return self._entry(base, indices, scope)
            case Call("^", (Call("norm 2" | "norm F" | "weighted norm", (x, *weight)), Number(2))):
                weights = self.value(weight[0], scope) if weight else None
                return arrays.square_of_norm(numbers, self.value(x, scope), len(x.shape), weights)
            case Call("*", (one, other)) if _conventional(one) or _conventional(other):
                return self._product(*((other, one) if _conventional(one) else (one, other)), scope, rank)
            case Call("cases", parts):
                result = self.value(parts[-1], scope) if len(parts) % 2 else self.undefined(tree)
                for value, truth in reversed(list(zip(parts[::2], parts[1::2], strict=False))):
                    result = numbers.entrywise["select"](
                        self.value(truth, scope), self.value(value, scope), result
                    )
                return result
            case Call("matrix power", (matrix, times)):
                return self.for_each_count(
                    times, scope, tree, lambda n: arrays.matrix_power(numbers, self.value(matrix, scope), n)
                )
            case Call("greedy", (table,)):
                return mdps.greedy(numbers, self.value(table, scope))
            case Call("under policy" | "next average", (table, policy, *q_values)):
                weights, values = self.distribution(policy, scope), self.value(table, scope)
                if q_values:
                    return arrays.contracted(
                        numbers,
                        values,
                        mdps.average(numbers, weights, self.value(q_values[0], scope)),
                        (3, 1),
                    )
                return mdps.average(numbers, weights, values, len(table.shape) - len(policy.shape))
            case Call("gradient"):
                return self.value(self.formula.gradients[tree], scope)
            case Call("slope", (Call() as of, direction)):
                return of_an_mdp(self, of, scope, self.value(direction, scope))
            case Call("pair chain", (transitions, policy)):
                return mdps.pair_chain(self.value(transitions, scope), self.distribution(policy, scope))
            case Call("on pairs", (matrix, table)):
                return mdps.on_pairs(numbers, self.value(matrix, scope), self.value(table, scope), rank)
            case _ if op in _OF_AN_MDP or op in _SOFT:
                return of_an_mdp(self, tree, scope)
        if op in _ENTRYWISE or op in numbers.entrywise:
            return _entrywise(numbers, op, [self.widened(each, scope, rank) for each in tree.args])
        read = self.distribution if op in ("KL", "TV", "entropy") else self.value
        args = [read(each, scope) for each in tree.args]
        return arrays.operate(numbers, op, args, [len(each.shape) for each in tree.args])

    def _product(self, factor: Tree, special: Tree, scope: Scope, rank: int) -> Array:
        """0·log 0 is 0, and so is anything times an indicator that is 0."""
        one, other = self.widened(factor, scope, rank), self.widened(special, scope, rank)
        indicator = next(
            (each for each in (special, factor) if isinstance(each, Call) and each.op == "indicator"), None
        )
        if indicator is not None:
            truth, rest = (other, one) if indicator is special else (one, other)
            return self.numbers.entrywise["select"](truth, rest, self.numbers.constant(Fraction(0)))
        argument = _conventional(special)
        parts = argument.args if isinstance(argument, Call) and argument.op == "/" else [argument]
        vanishing = reduce(np.multiply, [self.widened(each, scope, rank) for each in parts if each])
        return arrays.times_log(self.numbers, one, other, vanishing)

    def _entry(self, base: Tree, indices: Sequence[Tree], scope: Scope) -> Array:
        array, kept = self.value(base, scope), 0
        for before, index in reversed(list(enumerate(indices))):
            if index == DOT:
                kept += 1
            elif index.shape:
                weights = expanded(expanded(self.distribution(index, scope), before, 1), kept)
                array = self.numbers.fold("sum", array * weights, -1 - kept)
            else:
                array = take(self.numbers, array, self.whole(index, scope) - 1, kept, before)
        return array

    def distribution(self, tree: Tree, scope: Scope) -> Array:
        """Undefined, if it is none."""
        inner = (
            tree.args[0] if isinstance(tree, Call) and tree.op == "entry" and tree.args[-1] == DOT else tree
        )
        if isinstance(inner, Symbol) and inner.name in self.formula.definitions:
            inner = self.formula.definitions[inner.name].body
        variable = self.formula.variables.get(inner.name) if isinstance(inner, Symbol) else None
        if (variable and variable.kind == "distribution") or getattr(inner, "op", "") in _DISTRIBUTIONS:
            return self.value(tree, scope)
        return arrays.as_distribution(self.numbers, self.value(tree, scope))

    def for_each_count(self, times: Tree, scope: Scope, tree: Tree, compute: Callable[[int], Array]) -> Array:
        counts, result = self.whole(times, scope), self.undefined(tree)
        for count in np.unique(counts[counts > MISSING // 2]).tolist():
            result = np.where(expanded(counts == count, len(tree.shape)), compute(count), result)
        return result

    def scope_of(self, relation: Relation) -> Scope:
        scope = Scope()
        for at, (index, low, high) in enumerate(relation.over):
            if low is None or high is None:
                span = self.spans[relation][at]
                ends = np.array([span.start]), np.array([span.stop - 1])
            else:
                ends = self.whole(low, scope, "ceil"), self.whole(high, scope, "floor")
            scope, terms = opened(self, scope, index, *ends, list(scope.values))
            if ends[0].size > 1 or ends[1].size > 1:
                scope = scope.narrowed((terms >= ends[0]) & (terms <= ends[1]))
        return scope

    def applies(self, relation: Relation, scope: Scope) -> Array | None:
        if relation.where is None and scope.active is None:
            return None
        truth = self.value(relation.where, scope) if relation.where else self.numbers.constant(Fraction(1))
        return (
            truth
            if scope.active is None
            else np.where(scope.active, truth, self.numbers.constant(Fraction(0)))
        )

    def sides(self, relation: Relation) -> Sides:
        """A ⪯ B is 0 ≤ the least eigenvalue of the symmetric part of B − A."""
        scope, op, size = self.scope_of(relation), relation.op, None
        rank = max(len(relation.left.shape), len(relation.right.shape))
        small, large = (self.widened(side, scope, rank) for side in (relation.left, relation.right))
        if op in (">", "≥", "⪰", "≻"):
            small, large, op = large, small, MIRRORED[op]
        if op in LOEWNER:
            size = None if small.dtype == object else (np.abs(small) + np.abs(large)).max(axis=(-2, -1))
            gap, half = large - small, self.numbers.constant(Fraction(1, 2))
            large = self.numbers.of_matrices["eigmin"]((gap + gap.swapaxes(-2, -1)) * half)
            small, op, rank = self.numbers.constant(Fraction(0)), "≤" if op == "⪯" else "<", 0
        applies = self.applies(relation, scope)
        indices = [
            expanded(each, rank) for each in (*scope.values.values(), *([] if applies is None else [applies]))
        ]
        small, large, *rest = np.broadcast_arrays(small, large, *indices)
        return Sides(op, small, large, None if applies is None else rest[-1], rank, size)


_ENTRYWISE = ("+", "-", "*", "neg", "plus", "root", "indicator", "and", ">", "≥", "≠")


def _entrywise(numbers: Arithmetic, op: str, args: list[Array]) -> Array:
    each = numbers.entrywise
    match op:
        case "+":
            return args[0] + args[1]
        case "-":
            return args[0] - args[1]
        case "*" | "and" | "indicator":
            return reduce(np.multiply, args)
        case "neg":
            return -args[0]
        case "plus":
            return each["max"](args[0], numbers.constant(Fraction(0)))
        case "root":
            return each["^"](args[0], each["/"](numbers.constant(Fraction(1)), args[1]))
        case ">" | "≥":
            return each[MIRRORED[op]](args[1], args[0])
        case "≠":
            return 1 - each["="](*args)
        case "max" | "min":
            return reduce(each[op], args)
    return each[op](*args)


def _conventional(tree: Tree) -> Tree | None:
    """What is in a logarithm or an indicator. A product with one has its own conventions."""
    match tree:
        case Call("log" | "indicator", (argument, *_)) | Call("^", (Call("log", (argument, *_)), Number())):
            return argument
    return None

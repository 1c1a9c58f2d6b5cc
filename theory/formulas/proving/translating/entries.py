"""Each entry of a tree as a term, with the conditions under which it is defined.

This follows `evaluating/evaluator.py`, and the term has the tree's value wherever the conditions hold.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

from ...formula import Formula
from ...tree import COMPARISONS, DOT, Call, Number, Reduce, Symbol, Tree
from .. import functions as f
from ..logic import FALSE, TRUE, ForAll, Proposition, Sign, between, both, compare, either, negation, sign
from ..terms import HALF, ONE, ZERO, Atom, Term, Unsupported, as_term, multiply, variable
from . import arrays, mdps, recursions
from .scopes import At, Binding, Scope

MOST_NODES = 5000


class Condition(NamedTuple):
    claim: ForAll
    exact: bool  # Whether it is necessary too.


class Use(NamedTuple):
    """A member of a family that the evaluator reads."""

    name: str
    indices: At
    scope: Scope


class Translator:
    def __init__(self, formula: Formula, sizes: Mapping[str, int]):
        """`sizes` has the variables that are to be taken as these numbers."""
        self.formula, self.sizes, self.nodes = formula, sizes, 0
        self.conditions: list[Condition] = []
        self.uses: list[Use] = []
        self.equations: dict[str, list[ForAll]] = {}  # Of each recursive definition that was met.
        self.orders: list[ForAll] = []  # That make those recursions well founded.

    def require(self, claim: Proposition, scope: Scope, exact: bool = True) -> None:
        if claim != TRUE:
            self.conditions.append(Condition(scope.everywhere(claim), exact and scope.exact))

    def value(self, tree: Tree, at: At, scope: Scope) -> Term:
        """A tree with fewer axes than `at` goes with all values of the last ones."""
        self.nodes += 1
        if self.nodes > MOST_NODES or len(at) < len(tree.shape):
            raise Unsupported
        at = at[: len(tree.shape)]
        match tree:
            case Number(number):
                return as_term(number)
            case Symbol():
                return self._symbol(tree, at, scope)
            case Reduce():
                return self._reduce(tree, at, scope)
        return self._call(tree, at, scope)

    def whole(self, tree: Tree, scope: Scope) -> Term:
        term = self.value(tree, (), scope)
        self.require(compare(f.floor(term), "=", term), scope, exact=False)
        return f.floor(term)

    def size(self, tree: Tree) -> Term:
        return self.whole(tree, Scope())

    def limits(self, low: Tree, high: Tree, scope: Scope) -> tuple[Term, Term]:
        return -f.floor(-self.value(low, (), scope)), f.floor(self.value(high, (), scope))

    def test(self, tree: Tree, at: At, scope: Scope) -> Proposition:
        match tree:
            case Call("and", parts):
                return both(*(self.test(part, at, scope) for part in parts))
            case Call(op, (left, right)) if op in COMPARISONS:
                return compare(self.value(left, at, scope), op, self.value(right, at, scope))
        raise Unsupported

    def _symbol(self, tree: Symbol, at: At, scope: Scope) -> Term:
        if tree.name in scope.values:
            return scope.values[tree.name](at, scope)
        if tree.name in self.formula.definitions:
            return self._defined(tree, at, scope)
        if tree.name in self.sizes:
            return as_term(self.sizes[tree.name])
        indices = tuple(self.whole(each, scope) for each in tree.indices)
        self.uses += [Use(tree.name, indices, scope)] if indices else []
        return self.member(tree.name, (*indices, *at))

    def member(self, name: str, indices: At) -> Term:
        own = self.formula.variables[name]
        if own.kind == "distribution":
            return Atom("mass", (self.size(own.shape[-1]), *indices), name).term
        return variable(name, indices, own.kind == "whole").term

    def _defined(self, tree: Symbol, at: At, scope: Scope) -> Term:
        definition = self.formula.definitions[tree.name]
        if tree.name in self.formula.recursive and definition.cases:
            return recursions.member(self, tree, at, scope)
        if tree.name in self.formula.recursive:
            indices = tuple(self.whole(each, scope) for each in tree.indices)
        elif not any(each.shape for each in tree.indices):
            indices = tuple(self.value(each, (), replace(scope, exact=False)) for each in tree.indices)
        else:
            indices = ()
        self.uses += [Use(tree.name, indices, scope)] if indices else []

        def argument(given: Tree, shift: int) -> Binding:
            return lambda entry, there: self.value(given, entry, replace(there, values=scope.values)) - shift

        shifts = definition.shifts or (0,) * len(tree.indices)
        bound = zip(definition.parameters, map(argument, tree.indices, shifts), strict=True)
        inner, result, left = replace(scope, values=dict(bound)), ZERO, ONE
        for own, value in definition.cases:
            pairs = zip(indices, own, strict=True)
            test = both(*(compare(index, "=", self.value(each, (), inner)) for index, each in pairs))
            if test != FALSE:
                result += left * number_of(test) * self.value(value, at, inner.only_if(test))
            left *= 1 - number_of(test)
            inner = replace(inner, evaluated=both(inner.evaluated, negation(test)))
        return result + left * self.value(definition.body, at, inner) if left.parts else result

    def _reduce(self, tree: Reduce, at: At, scope: Scope) -> Term:
        low, high = self.limits(tree.low, tree.high, scope)
        if tree.op == "table":
            within = both(scope.evaluated, between(low, position := at[0] + low - 1, high))
            self.require(between(low, position, high), scope, exact=False)
            return self.value(
                tree.body, at[1:], replace(scope.binding(tree.index, position), evaluated=within, exact=False)
            )
        index, inner = scope.looping(low, high, tree.index)
        if tree.weights is not None:
            weight = arrays.mass(self, tree.weights, (index.term,), replace(inner, values=scope.values))
            self.require(
                both(compare(low, "=", 1), compare(high, "=", self.size(tree.weights.shape[0]))), scope, False
            )
            body = self.value(tree.body, at, inner.only_if(sign("≠", weight)))
            mean = f.total(index, low, high, weight * body)
            if tree.where is not None:
                raise Unsupported
            return mean if tree.op == "E" else f.total(index, low, high, weight * (body - mean) ** 2)
        test = self.test(tree.where, (), inner) if tree.where else TRUE
        body, counts = self.value(tree.body, at, inner.only_if(test)), number_of(test)
        if tree.op in ("sum", "prod"):
            return f.over(tree.op, index, low, high, body * counts + (1 - counts) * (tree.op == "prod"))
        if tree.where is not None:
            raise Unsupported
        self.require(compare(low, "≤", high), scope)
        side = 1 if tree.op == "max" else -1
        return f.supremum(index, low, high, body * side) * side

    def _call(self, tree: Call, at: At, scope: Scope) -> Term:
        match tree:
            case Call("entry", (base, *indices)):
                return self._entry(base, indices, at, (), scope)
            case Call("^", (Call("norm 2" | "norm F" | "weighted norm") as norm, Number(2))):
                return arrays.square_of_norm(self, norm, scope)
            case Call("*", (one, other)):
                return self._product(one, other, at, scope)
            case Call("cases", parts):
                return self._cases(parts, at, scope)
            case Call("indicator", (test,)):
                return number_of(self.test(test, at, scope))
            case Call(op) if op in mdps.OPERATIONS:
                return mdps.entry(self, tree, at, scope)
            case Call(op) if op in arrays.OPERATIONS:
                return arrays.entry(self, tree, at, scope)
        return self.function(tree.op, [self.value(each, at, scope) for each in tree.args], scope)

    def _entry(self, base: Tree, indices: Sequence[Tree], at: At, chosen: At, scope: Scope) -> Term:
        if not indices:
            return self.value(base, chosen, scope)
        (index, *rest), size = indices, self.size(base.shape[len(chosen)])
        if index == DOT:
            return self._entry(base, rest, at[1:], (*chosen, at[0]), scope)
        if index.shape:
            own, inner = scope.looping(ONE, size)
            weight = arrays.mass(self, index, (own.term,), inner)
            return f.total(own, ONE, size, weight * self._entry(base, rest, at, (*chosen, own.term), inner))
        self.require(between(1, position := self.whole(index, scope), size), scope, exact=False)
        return self._entry(base, rest, at, (*chosen, position), scope)

    def _cases(self, parts: Sequence[Tree], at: At, scope: Scope) -> Term:
        if len(parts) < 2:
            self.require(TRUE if parts else FALSE, scope)
            return self.value(parts[0], at, scope) if parts else ZERO
        test = self.test(parts[1], at, scope)
        first = self.value(parts[0], at, scope.only_if(test))
        others = self._cases(parts[2:], at, scope.only_if(negation(test)))
        return number_of(test) * first + (1 - number_of(test)) * others

    def _product(self, one: Tree, other: Tree, at: At, scope: Scope) -> Term:
        """0·log 0 is 0, and so is anything times an indicator that is 0."""
        for special, factor in ((one, other), (other, one)):
            if isinstance(special, Call) and special.op == "indicator":
                test = self.test(special.args[0], at, scope)
                return number_of(test) * self.value(factor, at, replace(scope.only_if(test), exact=False))
        for special, factor in ((one, other), (other, one)):
            match special:
                case Call("log", (argument, *_)) | Call("^", (Call("log", (argument, *_)), Number())):
                    parts = argument.args if isinstance(argument, Call) and argument.op == "/" else [argument]
                    weight, loose = self.value(factor, at, scope), replace(scope, exact=False)
                    zeros = (sign("=", self.value(each, at, loose)) for each in parts)
                    excused = both(sign("=", weight), either(*zeros))
                    return weight * self.value(special, at, scope.only_if(negation(excused)))
        return self.value(one, at, scope) * self.value(other, at, scope)

    def function(self, op: str, args: Sequence[Term], scope: Scope) -> Term:
        x, y = (*args, ZERO, ZERO)[:2]
        match op:
            case "+" | "-" | "neg":
                return x + y if op == "+" else x - y if op == "-" else -x
            case "/":
                self.require(sign("≠", y), scope)
                return x * f.inverse(y)
            case "sqrt":
                self.require(sign("≥", x), scope)
                return f.root(x, 2)
            case "root":
                return self.function("^", [x, self.function("/", [ONE, y], scope)], scope)
            case "^":
                self.require(either(sign("≠", x), sign("≥", y)), scope)
                self.require(either(compare(f.floor(y), "=", y), sign("≥", x)), scope)
                return f.power(x, y)
            case "log" if len(args) == 2:
                return self.function("/", [self.function("log", [each], scope) for each in args], scope)
            case "log":
                self.require(sign(">", x), scope)
                return f.log(x)
            case "max" | "min" | "plus":
                return reduce(f.minimum if op == "min" else f.maximum, (x, ZERO) if op == "plus" else args)
            case "sinh" | "cosh":
                return (f.exp(x) + f.exp(-x) * (1 if op == "cosh" else -1)) * HALF
            case "tanh":
                return 1 - f.inverse(f.exp(x * 2) + 1) * 2
            case "sin" | "cos" | "atan" | "erf" | "pi":
                return Atom(op, tuple(args)).term if x.parts or op == "pi" else as_term(int(op == "cos"))
            case "factorial" | "binom":
                wholes = (compare(f.floor(each), "=", each) for each in args)
                self.require(both(*wholes, sign("≥", x)), scope)
                n, k = f.floor(x), f.floor(y)
                return f.factorial(n) if op == "factorial" else f.binomial(n, k)
        if op not in _TOTAL:
            raise Unsupported
        return _TOTAL[op](x)


_TOTAL: dict[str, Callable[[Term], Term]] = {
    **{"exp": f.exp, "abs": f.absolute, "floor": f.floor, "ceil": lambda x: -f.floor(-x)},
    **{"e": lambda _: f.exp(ONE), "sign": lambda x: f.indicator(">", x) - f.indicator(">", -x)},
}


def number_of(test: Proposition) -> Term:
    """1 where it holds, and 0 elsewhere."""
    if isinstance(test, Sign):
        return 1 - f.indicator("=", test.term) if test.op == "≠" else f.indicator(test.op, test.term)
    if test.op == "and":
        return multiply(map(number_of, test.parts))
    return 1 - multiply(1 - number_of(part) for part in test.parts)

"""Statements in sympy's expressions that the prover is to establish for every real value of their parameters.

sympy simplifies an expression as it is built, so an obligation cannot see that its 1 was written as x/x.
For the same reason it takes no Float, and no range that leaves what its symbol is assumed to be: by then
1 + 1e-20 has become 1.0, and |x| has become x for a positive x.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Literal, NamedTuple

import sympy
from sympy.core.function import AppliedUndef

from ..formulas.formula import Formula, Relation, Variable
from ..formulas.tree import ZERO, Call, Number, Symbol, Tree
from .bounds import Expression

_SIGNS = ("=", "≤", "<")
_BRACKETS = ("[]", "[)", "(]", "()")
_OPERATIONS = {
    **{sympy.Pow: "^", sympy.Abs: "abs", sympy.Min: "min", sympy.Max: "max", sympy.ceiling: "ceil"},
    **{getattr(sympy, op): op for op in ("sign", "floor", "exp", "log", "sin", "cos", "atan", "erf")},
    **{getattr(sympy, op): op for op in ("sinh", "cosh", "tanh")},
}
# How a real number compares with 0 if it has the property, and if it has not.
_ASSUMPTIONS = {"positive": ">≤", "negative": "<≥", "zero": "=≠"}


class Range(NamedTuple):
    """Its ends may depend on the symbols of earlier ranges. An infinite end is always open."""

    symbol: Expression
    low: Expression
    high: Expression = sympy.oo
    brackets: Literal["[]", "[)", "(]", "()"] = "[)"


class _NotReal(Exception):
    """An expression may be no real number, or has a function that the prover does not know."""


@dataclass(frozen=True)
class Obligation:
    """Both sides are real and in this relation, wherever the symbols are in their ranges.

    An integer symbol takes the integers of its range. One with no range takes all that its assumptions allow.
    """

    left: Expression
    relation: Literal["=", "≤", "<"]
    right: Expression
    ranges: tuple[Range, ...] = ()

    def holds(self) -> bool:
        """True only if it is established. False means that it is wrong, or that the prover could not tell."""
        from ..formulas.proving.prover import prove

        try:
            return not self._flaw() and all(prove(each).proof is not None for each in self._formulas())
        except _NotReal:
            return False

    def _formulas(self) -> Iterator[Formula]:
        """That no range is reversed or leaves its symbol's assumptions, and then the relation itself."""
        whole = sympy.Tuple(self.left, self.right, *(part for span in self.ranges for part in span[:3]))
        unknowns = sorted(whole.atoms(sympy.Symbol, AppliedUndef), key=str)
        variables = {str(x): Variable(str(x), "whole" if x.is_integer else "real") for x in unknowns}
        ranged = [span.symbol for span in self.ranges]
        facts = [fact for each in unknowns if each not in ranged for fact in _assumed(each)]
        for span in self.ranges:
            x, (low, high) = _tree(span.symbol), _ends(span)
            below = [] if low == -sympy.oo else [Relation("<≤"[span.brackets[0] == "["], _tree(low), x)]
            above = [] if high == sympy.oo else [Relation("<≤"[span.brackets[1] == "]"], x, _tree(high))]
            if ends := [each.left for each in below] + [each.right for each in above]:
                yield Formula((Relation("≤", ends[0], ends[-1]),), tuple(facts), variables, {})
            facts += below + above
            if assumed := _assumed(span.symbol):
                yield Formula(assumed, tuple(facts), variables, {})
        left, right = map(_tree, sympy.Tuple(self.left, self.right))
        yield Formula((Relation(self.relation, left, right),), tuple(facts), variables, {})

    def __str__(self) -> str:
        flaw = self._flaw()
        return f"{self.left} {self.relation} {self.right}" + (f" ({flaw})" if flaw else "")

    def _flaw(self) -> str | None:
        """What is wrong with the way that it is written."""
        if self.relation not in _SIGNS:
            return "the relation must be =, ≤ or <"
        if not isinstance(self.ranges, tuple | list) or not all(isinstance(r, Range) for r in self.ranges):
            return "the ranges must be a tuple of Range"
        symbols = [span.symbol for span in self.ranges]
        if not all(isinstance(symbol, sympy.Symbol) for symbol in symbols):
            return "a range must be that of a symbol"
        parts = [self.left, self.right, *(end for span in self.ranges for end in (span.low, span.high))]
        if not all(map(_is_expression, parts)):
            return "each side and each end must be a number or an expression"
        whole = sympy.Tuple(*parts, *symbols)
        if whole.has(sympy.Float):
            return "a float may have been rounded, so write it as a sympy.Rational"
        if len(set(map(str, whole.free_symbols))) < len(whole.free_symbols):
            return "two symbols have one name"
        if len(set(symbols)) < len(symbols):
            return "a symbol has two ranges"
        for position, span in enumerate(self.ranges):
            if span.brackets not in _BRACKETS:
                return "brackets must be [], [), (] or ()"
            if _ends(span).has(*symbols[position:]):
                return f"the ends of {span.symbol} may depend only on earlier ranges"
        return None


def _is_expression(value: Expression) -> bool:
    try:
        expression = sympy.sympify(value, strict=True)
    except sympy.SympifyError:
        return False
    return isinstance(expression, sympy.Expr) and not expression.is_Matrix


def _ends(span: Range) -> Expression:
    return sympy.Tuple(span.low, span.high)


def _assumed(unknown: Expression) -> tuple[Relation, ...]:
    truths = ((getattr(unknown, f"is_{name}"), signs) for name, signs in _ASSUMPTIONS.items())
    return tuple(
        Relation(op[not truth], Symbol(str(unknown)), ZERO) for truth, op in truths if truth is not None
    )


def _tree(expression: Expression) -> Tree:
    args = tuple(map(_tree, expression.args))
    if expression.is_Rational:
        return Number(Fraction(expression.p, expression.q))
    if expression in (sympy.E, sympy.pi):
        return Call("e" if expression == sympy.E else "pi")
    if expression.is_Add or expression.is_Mul:
        # Each factor is wrapped, since beside a bare logarithm a formula's product takes 0·log 0 for 0.
        parts: list[Tree] = [Call("+", (ZERO, each)) for each in args]
        return reduce(lambda one, other: Call("+" if expression.is_Add else "*", (one, other)), parts)
    if isinstance(expression, sympy.Symbol | AppliedUndef) and expression.is_real is not False:
        # An unknown function may have any value, where its arguments are defined.
        zeros: list[Tree] = [Call("-", (arg, arg)) for arg in args]
        return reduce(lambda one, other: Call("+", (one, other)), [Symbol(str(expression)), *zeros])
    if expression.func not in _OPERATIONS:
        raise _NotReal
    return Call(_OPERATIONS[expression.func], args)

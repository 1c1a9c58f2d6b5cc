"""Statements that sympy establishes for every real value of their parameters.

The inside of a range (low, high) is written as low + (high − low)·u/(1 + u) for a positive u, and that of a
half-line as low + u or high − u. The whole line is two half-lines and 0. Each closed end is a case of its
own. The sign of a rational function can then be read off its factors.

sympy simplifies an expression as it is built, so an obligation cannot see that its 1 was written as x/x.
For the same reason it takes no Float, and no range that leaves what its symbol is assumed to be: by then
1 + 1e-20 has become 1.0, and |x| has become x for a positive x.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import sympy
from sympy.core.function import AppliedUndef

from .bounds import Expression

_Case = dict[Expression, Expression]  # The value of each symbol, in terms of positive parameters.

_SIGNS = {"=": "is_zero", "≤": "is_nonnegative", "<": "is_positive"}  # Of the right side less the left.
_BRACKETS = ("[]", "[)", "(]", "()")
# These are real wherever their arguments are.
_TOTAL = (
    *(sympy.Rational, sympy.NumberSymbol, sympy.Add, sympy.Mul, sympy.Abs, sympy.Min, sympy.Max, sympy.sign),
    *(sympy.floor, sympy.ceiling, sympy.exp, sympy.sin, sympy.cos, sympy.atan),
    *(sympy.sinh, sympy.cosh, sympy.tanh, sympy.erf),
)
# These assumptions pick some numbers out of a range. Any other must be true of all of it.
_KINDS = {
    *("integer", "noninteger", "even", "odd", "prime", "composite"),
    *("rational", "irrational", "algebraic", "transcendental"),
}


class Range(NamedTuple):
    """Its ends may depend on the symbols of earlier ranges. An infinite end is always open."""

    symbol: Expression
    low: Expression
    high: Expression = sympy.oo
    brackets: Literal["[]", "[)", "(]", "()"] = "[)"

    def cases(self) -> list[tuple[Expression, Expression]]:
        u = sympy.Dummy(positive=True)
        low, high = _ends(self)
        if low == -sympy.oo:
            inside = [-u, sympy.S.Zero, u] if high == sympy.oo else [high - u]
        else:
            inside = [low + (u if high == sympy.oo else (high - low) * u / (1 + u))]
        return [(self.symbol, value) for value in (*inside, *_closed_ends(self))]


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
        """True only if it is established. False means that it is wrong, or that sympy could not tell."""
        if self._flaw() or not (cases := _cases(self.ranges)):
            return False
        left, right = sympy.Tuple(self.left, self.right)
        if not all(_is_real(side, case) for side in (left, right) for case in cases):
            return False
        difference = sympy.factor(sympy.cancel(right - left))
        return all(getattr(_sign(difference, case), _SIGNS[self.relation]) for case in cases)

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


def _closed_ends(span: Range) -> list[Expression]:
    ends = zip(_ends(span), span.brackets, strict=True)
    return [end for end, bracket in ends if bracket in "[]" and not end.is_infinite]


def _cases(ranges: tuple[Range, ...]) -> list[_Case]:
    """They cover the ranges. There are none if a range is empty, or may be reversed or not fit its symbol."""
    cases: list[_Case] = [{}]
    for span in ranges:
        earlier, cases = cases, []
        for case in earlier:
            if (values := _values(span, case)) is None or not _has_its_kind(span):
                return []
            cases += [case | {span.symbol: value} for value in values]
    return cases


def _values(span: Range, case: _Case) -> list[Expression] | None:
    """What the symbol takes in one case of the earlier ones, or None if the range is not sound there."""
    low, high = _ends(span)
    finite = [end for end, infinity in ((low, -sympy.oo), (high, sympy.oo)) if end != infinity]
    if not all(_is_real(end, case) for end in finite):
        return None
    width = _sign(high - low, case) if len(finite) == 2 else sympy.S.One
    if not width.is_nonnegative:
        return None
    if width.is_zero and span.brackets != "[]":
        return []
    values = [value for _, value in span.cases()]
    assumed = {fact: truth for fact, truth in span.symbol.assumptions0.items() if fact not in _KINDS}
    if not all(_satisfies(_sign(value, case), assumed) for value in values):
        return None
    return list(dict.fromkeys(value.xreplace(case) for value in values))


def _has_its_kind(span: Range) -> bool:
    """Whether the range of an integer symbol surely holds an integer, and likewise for the other kinds."""
    kind = {fact: truth for fact, truth in span.symbol.assumptions0.items() if fact in _KINDS}
    unbounded = any(end.is_infinite for end in _ends(span))
    return not kind or unbounded or any(_satisfies(end, kind) for end in _closed_ends(span))


def _satisfies(value: Expression, facts: dict[str, bool]) -> bool:
    return all(getattr(value, f"is_{fact}") == truth for fact, truth in facts.items())


def _is_real(expression: Expression, case: _Case) -> bool:
    """Whether each part of it is sure to be a real number, so that no pole or imaginary part can cancel."""
    if not all(_is_real(argument, case) for argument in expression.args):
        return False
    if expression.is_Pow:
        base, exponent = expression.base, expression.exp.xreplace(case)
        if exponent.is_integer:
            return bool(exponent.is_nonnegative or _sign(base, case).is_nonzero)
        base = _sign(base, case)
        return bool(base.is_positive or (base.is_nonnegative and _sign(exponent, {}).is_positive))
    if isinstance(expression, sympy.log):
        return len(expression.args) == 1 and bool(_sign(expression.args[0], case).is_positive)
    if isinstance(expression, sympy.Symbol | AppliedUndef):
        return expression.is_real is not False
    return isinstance(expression, _TOTAL)


def _sign(expression: Expression, case: _Case) -> Expression:
    """An expression with the same sign throughout the case, from which sympy can read it more often."""
    product = sympy.factor(sympy.together(expression.xreplace(case)), deep=True)
    return sympy.Mul(*map(_sign_of_factor, sympy.Mul.make_args(product)))


def _sign_of_factor(factor: Expression) -> Expression:
    """A polynomial in one positive parameter keeps its sign if it has no root from 0 on."""
    base, exponent = factor.as_base_exp()
    match list(base.free_symbols):
        case [u] if u.is_positive and exponent.is_Integer and base.is_polynomial(u):
            polynomial = sympy.Poly(base, u)
            if polynomial.domain.is_ZZ and polynomial.count_roots(0) == 0:
                return sympy.sign(polynomial.LC()) ** exponent
    return factor

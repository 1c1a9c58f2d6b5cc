"""A bound, typeset by matplotlib as outlines, so that it needs no font of the reader's."""

from functools import cache
from typing import NamedTuple

import sympy
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.mathtext import MathTextParser

from ...theory.statements.bounds import Bound, Expression
from ..plots import data_url, default_style

POINTS = 12
LETTERS = {"ridge": r"\lambda", "noise": r"\lambda", "epsilon": r"\varepsilon"}  # As the sources write them.


class Term(NamedTuple):
    """A picture of `text`, or None if matplotlib cannot set it. Lengths are in em."""

    text: str
    url: str | None = None
    width: float = 0
    depth: float = 0  # Below the baseline.


class Formula(NamedTuple):
    """A sum has a picture for each term, so that a narrow page can break it."""

    value: list[Term]
    trivial: list[Term]
    where: list[list[Term]]
    lower: bool


def formula(bound: Bound) -> Formula:
    where = [_terms(meaning, symbol) for symbol, meaning in _definitions(bound).items()]
    trivial = [] if bound.trivial is None else _terms(bound.trivial)
    return Formula(_terms(bound.expression), trivial, where, bound.lower)


def _definitions(bound: Bound) -> dict[Expression, Expression]:
    """Those of `bound.where` that the bound needs, at any depth."""
    parts = [bound.expression, 0 if bound.trivial is None else bound.trivial]
    needed: set[Expression] = set()
    while parts:
        fresh = (sympy.sympify(parts.pop()).free_symbols & set(bound.where)) - needed
        needed |= fresh
        parts += [bound.where[symbol] for symbol in fresh]
    return {symbol: meaning for symbol, meaning in bound.where.items() if symbol in needed}


def _terms(expression: Expression, symbol: Expression = None) -> list[Term]:
    terms: list[Term] = []
    for term in sympy.sympify(expression).as_ordered_terms():
        if terms:
            negative = term.could_extract_minus_sign()
            text, latex = ("- ", r"-\;") if negative else ("+ ", r"+\;")
            term = -term if negative else term
        else:
            text, latex = ("", "") if symbol is None else (f"{symbol} = ", f"{_latex(symbol)} = ")
        terms.append(_picture(f"{text}{term}", latex + _latex(term)))
    return terms


def _latex(expression: Expression) -> str:
    names = {symbol: LETTERS[symbol.name] for symbol in expression.free_symbols if symbol.name in LETTERS}
    with sympy.evaluate(False):
        joined = expression.replace(lambda part: part.is_Mul, _under_one_root)
    latex: str = sympy.latex(joined, ln_notation=True, fold_frac_powers=True, symbol_names=names)
    return latex.replace(r"\frac", r"\dfrac").replace(r" \ln", r"\,\ln")


def _under_one_root(product: Expression) -> Expression:
    """sympy splits √(SAT) into √A√S√T."""
    roots = [
        factor for factor in product.args if factor.is_Pow and factor.exp in (sympy.S.Half, -sympy.S.Half)
    ]
    if len(roots) < 2:
        return product
    inside = sympy.Mul(*(root.base if root.exp.is_positive else sympy.Pow(root.base, -1) for root in roots))
    return sympy.Mul(*(factor for factor in product.args if factor not in roots), sympy.sqrt(inside))


@cache
@default_style()
def _picture(text: str, latex: str) -> Term:
    font = FontProperties(size=POINTS, math_fontfamily="stix")
    try:
        width, height, depth, *_ = MathTextParser("path").parse(f"${latex}$", dpi=72, prop=font)
    except ValueError:
        return Term(text)
    width, height, depth = width + 2, height + 4, depth + 2  # Italics and radicals overhang their boxes.
    figure = Figure(figsize=(width / 72, height / 72))
    figure.text(0, depth / height, f"${latex}$", fontproperties=font)
    return Term(text, data_url(figure), width / POINTS, depth / POINTS)

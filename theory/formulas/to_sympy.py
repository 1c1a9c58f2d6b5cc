"""An expression of numbers as sympy's, for a `Bound` that is written in LaTeX."""

from collections.abc import Callable, Mapping
from typing import Any

import sympy

from ..._base.errors import InputError
from .reading.reader import read_expression
from .tree import Call, Number, Reduce, Symbol, Tree
from .typesetting import as_text, python_name

_OPERATIONS: dict[str, Callable[..., Any]] = {
    **{"+": sympy.Add, "*": sympy.Mul, "^": sympy.Pow, "max": sympy.Max, "min": sympy.Min, "abs": sympy.Abs},
    **{
        "-": lambda a, b: a - b,
        "/": lambda a, b: a / b,
        "neg": lambda a: -a,
        "plus": lambda a: sympy.Max(a, 0),
    },
    **{name: getattr(sympy, name) for name in ("sqrt", "root", "exp", "log", "floor", "sign", "factorial")},
    **{name: getattr(sympy, name) for name in ("sin", "cos", "tanh", "sinh", "cosh")},
    **{"ceil": sympy.ceiling, "binom": sympy.binomial, "e": lambda: sympy.E, "pi": lambda: sympy.pi},
    **{
        "<": sympy.Lt,
        "≤": sympy.Le,
        ">": sympy.Gt,
        "≥": sympy.Ge,
        "=": sympy.Eq,
        "≠": sympy.Ne,
        "and": sympy.And,
    },
    "indicator": lambda truth: sympy.Piecewise((1, truth), (0, True)),
    "cases": lambda *parts: sympy.Piecewise(*zip(parts[::2], (*parts[1::2], True), strict=False)),
}


def to_sympy(latex: str, known: Mapping[str, Any]) -> Any:
    """Symbols are named without the backslash. One of `known` is used where it has that name."""

    def converted(tree: Tree) -> Any:
        match tree:
            case Number(value):
                return sympy.Rational(value.numerator, value.denominator)
            case Symbol(name, ()):
                return known.get(python_name(name), sympy.Symbol(python_name(name)))
            case Symbol(name, (Symbol(index, ()),)) if index not in bound and name.endswith("_{#}"):
                return converted(Symbol(name.replace("#", index)))  # As in d_n.
            case Reduce("sum" | "prod" as op, index, low, high, body, None):
                bound.add(index)
                limits = converted(Symbol(index)), converted(low), converted(high)
                return (sympy.Sum if op == "sum" else sympy.Product)(converted(body), limits)
            case Call(op, args) if op in _OPERATIONS and not tree.shape:
                return _OPERATIONS[op](*map(converted, args))
        raise InputError(f"a Bound is an expression of numbers, and cannot hold {as_text(tree)}")

    bound: set[str] = set()
    return converted(read_expression(latex)[0])

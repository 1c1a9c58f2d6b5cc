"""Operations on vectors, matrices and distributions, as sums and maxima over their entries."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from ...tree import DOT, Call, Shape, Symbol, Tree
from .. import functions as f
from ..logic import both, compare, sign
from ..terms import HALF, ONE, Term, Unsupported
from .scopes import At, Scope

if TYPE_CHECKING:
    from .entries import Translator

OPERATIONS = (
    *("identity", "ones", "@", "outer", "inner", "transpose", "tr", "diag", "largest", "least", "span"),
    *("norm 1", "norm 2", "norm F", "norm ∞", "norm p", "row norm", "column norm", "weighted norm"),
    *("KL", "binary KL", "TV", "entropy", "softmax"),
)
Body = Callable[[At, Scope], Term]


def folded(own: "Translator", op: str, shape: Shape, scope: Scope, body: Body, at: At = ()) -> Term:
    """The sum, the maximum ("sup") or the table of the body, over all entries of this shape."""
    if not shape:
        return body(at, scope)
    size = own.size(shape[0])
    own.require(compare(size, "≥", 1), scope, exact=False)
    index, inner = scope.looping(ONE, size)
    return f.over(op, index, ONE, size, folded(own, op, shape[1:], inner, body, (*at, index.term)))


def mass(own: "Translator", tree: Tree, at: At, scope: Scope) -> Term:
    """An entry of what must be a distribution along its last axis."""
    whole_axis = isinstance(tree, Call) and tree.op == "entry" and tree.args[-1] == DOT
    base = tree.args[0] if whole_axis and isinstance(tree, Call) else tree
    declared = own.formula.variables.get(base.name) if isinstance(base, Symbol) else None
    if not (declared and declared.kind == "distribution" and base.name not in scope.values):  # type: ignore[union-attr]

        def checked(last: At, inner: Scope) -> Term:
            own.require(sign("≥", each := own.value(tree, (*at[:-1], *last), inner)), inner, exact=False)
            return each

        own.require(compare(folded(own, "sum", tree.shape[-1:], scope, checked), "=", 1), scope, exact=False)
    return own.value(tree, at, scope)


def square_of_norm(own: "Translator", norm: Call, scope: Scope) -> Term:
    x, *weights = norm.args
    if not weights:
        return folded(own, "sum", x.shape, scope, lambda at, inner: own.value(x, at, inner) ** 2)

    def term(at: At, inner: Scope) -> Term:
        return own.value(x, at[:1], inner) * own.value(weights[0], at, inner) * own.value(x, at[1:], inner)

    own.require(sign("≥", form := folded(own, "sum", weights[0].shape, scope, term)), scope)
    return form


def _times_log(own: "Translator", p: Term, q: Term, scope: Scope) -> Term:
    """p·ln(p/q), which is 0 where p is."""
    inner = replace(scope.only_if(sign("≠", p)), exact=False)
    own.require(both(sign(">", p), sign(">", q)), scope.only_if(sign("≠", p)), exact=q != ONE)
    return p * own.function("log", [p * f.inverse(q)], inner)


def entry(own: "Translator", tree: Call, at: At, scope: Scope) -> Term:
    if tree.op in ("identity", "ones"):
        return f.indicator("=", at[0] - at[1]) if len(at) == 2 else ONE
    x, y, value = tree.args[0], tree.args[-1], own.value

    def over(op: str, body: Body, shape: Shape = x.shape, scope: Scope = scope) -> Term:
        return folded(own, op, shape, scope, body)

    def size(at: At, inner: Scope) -> Term:
        return f.absolute(value(x, at, inner))

    match tree.op:
        case "@":
            left, right = at[: len(x.shape) - 1], at[len(x.shape) - 1 :]
            return over("sum", lambda k, s: value(x, left + k, s) * value(y, k + right, s), y.shape[:1])
        case "outer":
            return value(x, at[:1], scope) * value(y, at[1:], scope)
        case "inner":
            return over("sum", lambda k, s: value(x, k, s) * value(y, k, s))
        case "transpose":
            return value(x, at[::-1], scope)
        case "tr":
            return over("sum", lambda k, s: value(x, k + k, s), x.shape[:1])
        case "diag":
            return value(x, at[:1], scope) * f.indicator("=", at[0] - at[1])
        case "largest" | "least" | "span":
            high, low = over("sup", lambda k, s: value(x, k, s)), -over("sup", lambda k, s: -value(x, k, s))
            return high if tree.op == "largest" else low if tree.op == "least" else high - low
        case "norm 1" | "norm ∞":
            return over("sum" if tree.op == "norm 1" else "sup", size)
        case "norm 2" | "norm F" | "weighted norm":
            return f.root(square_of_norm(own, tree, scope), 2)
        case "norm p":
            p = value(y, (), scope)
            powers = over("sum", lambda k, s: own.function("^", [size(k, s), p], s))
            return own.function("root", [powers, p], scope)
        case "row norm":
            return over(
                "sup", lambda i, s: over("sum", lambda j, t: size(i + j, t), x.shape[-1:], s), x.shape[:-1]
            )
        case "column norm":
            return over(
                "sup", lambda j, s: over("sum", lambda i, t: size(i + j, t), x.shape[:1], s), x.shape[1:]
            )
        case "KL" | "TV" if x.shape == y.shape == (*tree.shape, x.shape[-1]):

            def term(k: At, inner: Scope) -> Term:
                p, q = mass(own, x, at + k, inner), mass(own, y, at + k, inner)
                return _times_log(own, p, q, inner) if tree.op == "KL" else f.absolute(p - q) * HALF

            return over("sum", term, x.shape[-1:])
        case "binary KL":
            p, q = value(x, at, scope), value(y, at, scope)
            own.require(both(*(sign("≥", each) for each in (p, q, 1 - p, 1 - q))), scope)
            return _times_log(own, p, q, scope) + _times_log(own, 1 - p, 1 - q, scope)
        case "entropy" if len(x.shape) == len(at) + 1:
            return -over("sum", lambda k, s: _times_log(own, mass(own, x, at + k, s), ONE, s), x.shape[-1:])
        case "softmax":
            bottom = over("sum", lambda k, s: f.exp(value(x, at[:-1] + k, s)), x.shape[-1:])
            return f.exp(value(x, at, scope)) * f.inverse(bottom)
    raise Unsupported

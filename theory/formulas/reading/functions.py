r"""Named functions, and how far one reaches if it has no brackets: \log x y is refused as ambiguous."""

import re
from collections import deque
from fractions import Fraction
from typing import TYPE_CHECKING

from ..derivatives import NotDifferentiable, gradient
from ..errors import Ambiguous, FormulaError
from ..tree import Call, Number, Symbol, Tree
from ..typesetting import as_text
from . import mdp_notation, shapes
from .shapes import Mismatch, at
from .syntax import Row, Syntax

if TYPE_CHECKING:
    from .expressions import Expressions

SUBSCRIPTED = {
    **{rf"\lambda_{{\{end}}}": f"eig{end}" for end in ("min", "max")},
    **{rf"\sigma_{{\{end}}}": f"singular {end}" for end in ("min", "max")},
    **{
        f"{letter}_{{{label}}}": name
        for letter in "Dd"
        for name in ("KL", "TV")
        for label in ("\\" + name, " ".join(name))
    },
}
TWO = Number(Fraction(2))
BRACKETS = ("()", "[]", r"\{\}", "{}")


def call(reader: "Expressions", node: Syntax, row: Row) -> Tree:
    if not row or row[0].kind == "sign":
        raise Mismatch("expected an argument after this")
    if node.text == "partial":
        raise Mismatch(r"expected a fraction, as in \frac{\partial f}{\partial x}")
    group = row.popleft() if row[0].kind == "group" and row[0].text in BRACKETS else None
    if group is None:
        args = [_bare_argument(reader, node, row)]
    else:
        args = [reader.read(part) for part in group.parts if part.kind != "mid"]
    if node.text == "nabla":
        if node.sub is None or node.sup is not None or len(args) > 1:
            raise Mismatch(r"expected one gradient, with its variable, as in \nabla_\theta f")
        tree = _gradient(reader, reader.read(node.sub), args[0])
        return reader.scripted(tree, group) if group else tree
    if node.sub is not None:
        if node.text != "log":
            raise FormulaError("expected no subscript here", node.sub.place)
        args.append(reader.number(node.sub))
    if node.sup is not None and node.sup.kind == "neg" and node.sup.parts[0].text == "1":
        raise FormulaError("this may be the inverse or the reciprocal: write a fraction", node.sup.place)
    with at(node.place.to(group.place) if group else node.place):
        tree = reader.raised(_applied(reader, node, args), node.sup)
        return reader.scripted(tree, group) if group else tree


def partial_derivative(reader: "Expressions", node: Syntax, row: Row) -> Tree:
    """∂f/∂θ(s, a) is an entry of the gradient in θ. The f may also follow the fraction."""
    (top, *above), (bottom, *below) = (part.factors for part in node.parts)
    if bottom.text != "partial" or not (below and (above or row) and top.plain and bottom.plain):
        raise Mismatch(r"expected a first derivative, as in \frac{\partial f}{\partial x}")
    body = reader.product(deque(above)) if above else _bare_argument(reader, node, row)
    match reader.product(deque(below)):
        case Call("entry", (x, *indices)):
            return reader.scripted(shapes.entry(_gradient(reader, x, body), indices), node)
        case x:
            return reader.scripted(_gradient(reader, x, body), node)


def _gradient(reader: "Expressions", x: Tree, body: Tree) -> Tree:
    names = reader.names
    if not isinstance(x, Symbol):
        raise Mismatch(f"expected a symbol to differentiate in, not {as_text(x)}")
    definitions = {name: names.definitions.get(name) for name in names.equations}
    try:
        found = gradient(x, shapes.number(body), definitions, frozenset(names.scope))
    except NotDifferentiable as error:
        raise Mismatch(f"we cannot differentiate {as_text(error.tree)} in {as_text(x)}") from None
    if found is None:
        hint = r": define the policy, as in \pi := \mathrm{softmax}(\theta)" * bool(names.setting)
        raise Mismatch(f"{as_text(body)} does not depend on {as_text(x)}{hint}")
    return Call("gradient", (x, body), x.shape)


def _bare_argument(reader: "Expressions", function: Syntax, row: Row) -> Tree:
    first, argument = row[0], reader.factor(row)
    if not row or row[0].kind in ("operator", "sqrt") or row[0].text in ("·", "×", "*", "‖‖", r"\mathbb{E}"):
        return argument
    if row[0].text == "/":
        below = row[1]
        if below.kind == "operator" or (first.letter and below.letter == first.letter):  # As in log n / n.
            return argument
        if function.text == "log" and first.text == "1" and first.plain and len(row) == 2:
            row.clear()
            return shapes.divide(argument, reader.read(below))
    name, text = function.place.words, first.place.text
    short, rest = text[first.place.start : row[0].place.start].strip(), row[0].place.to(row[-1].place).words
    raise Ambiguous(
        function.place.to(row[-1].place),
        f"{name}({short} {rest})",
        f"{name}({short}) {rest}",
        kind="function",
    )


def _applied(reader: "Expressions", node: Syntax, args: list[Tree]) -> Tree:
    match node.text, args:
        case "max" | "min", [_, _, *_]:
            return shapes.function(node.text, *args)
        case "max" | "min" | "span", [array]:
            if not array.shape:
                raise Mismatch("expected several numbers, or a vector")
            return Call({"max": "largest", "min": "least"}.get(node.text, node.text), (array,))
        case "entropy", [array]:
            return Call("entropy", (array if array.shape else shapes.vector(array),), array.shape[:-1])
        case "softmax", [array]:
            return shapes.function("softmax", array if array.shape else shapes.vector(array))
        case "KL", [p, q] if not (p.shape or q.shape):
            return Call("binary KL", (p, q))
        case "KL" | "TV", [p, q]:
            p, q = shapes.inner(p, q).args  # type: ignore[union-attr]
            return Call(node.text, (p, q), p.shape[:-1])
        case "KL" | "TV", _:
            raise Mismatch("expected two distributions")
        case "det" | "tr" | "eigmin" | "eigmax", [matrix]:
            return Call(node.text, (shapes.square(matrix),))
        case "singular min" | "singular max", [matrix]:
            gram = shapes.multiply(shapes.transpose(shapes.square(matrix)), matrix)
            return Call("sqrt", (Call(node.text.replace("singular ", "eig"), (gram,)),))
        case "diag", [vector]:
            return Call("diag", (shapes.vector(vector),), vector.shape * 2)
        case "greedy", [values]:
            return mdp_notation.greedy(reader, values, node)
        case "log", [_, _] if node.sub is not None:
            return shapes.function("log", *args)
        case name, [_] if node.sub is None:
            return shapes.function(name, *args)
    raise Mismatch("expected one argument")


def norm(reader: "Expressions", node: Syntax, inside: Tree) -> Tree:
    which = node.sub.sub if node.sub and node.sub.text == r"\ell" and node.sub.sub else node.sub
    if which is None:
        if inside.shape and reader.names.setting:
            raise Ambiguous(node.place, rf"{node.place.words}_\infty", f"{node.place.words}_2", kind="norm")
        return shapes.norm(inside, TWO)
    word = (
        which.text
        if which.kind in ("operator", "mark")
        else re.sub(r"\\(mathrm|text)|[{}]", "", which.place.words)
    )
    match word:
        case "op":
            return shapes.norm(inside, TWO)
        case "∞" | "F" | "Fro" if not reader.names.is_given(word):
            return shapes.norm(inside, word[0])
        case "max" if inside.shape:
            return (
                Call("norm ∞", (inside,))
                if len(inside.shape) == 1
                else Call("largest", (shapes.entrywise("abs", inside),))
            )
        case "span" | "sp" if inside.shape:
            return Call("span", (inside,))
        case "TV" if isinstance(inside, Call) and inside.op == "-" and len(inside.shape) == 1:
            return Call("TV", inside.args)
    if word == "0" or re.fullmatch("[A-Za-z]{2,}", word):
        raise FormulaError("expected 1, 2, p, ∞, F or a matrix as the subscript of a norm", which.place)
    return shapes.norm(inside, reader.read(which))

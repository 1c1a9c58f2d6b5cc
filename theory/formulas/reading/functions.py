r"""Named functions, and how far one reaches if it has no brackets: \log x y is refused as ambiguous."""

from typing import TYPE_CHECKING

from ..errors import Ambiguous, FormulaError
from ..tree import Call, Tree
from . import mdp_notation, shapes
from .shapes import Mismatch, at
from .syntax import Row, Syntax

if TYPE_CHECKING:
    from .expressions import Expressions

BRACKETS = ("()", "[]", r"\{\}", "{}")


def call(reader: "Expressions", node: Syntax, row: Row) -> Tree:
    if not row or row[0].kind == "sign":
        raise Mismatch("expected an argument after this")
    group = row.popleft() if row[0].kind == "group" and row[0].text in BRACKETS else None
    if group is None:
        args = [_bare_argument(reader, node, row)]
    else:
        args = [reader.read(part) for part in group.parts if part.kind != "mid"]
    if node.sub is not None:
        if node.text != "log":
            raise FormulaError("expected no subscript here", node.sub.place)
        args.append(reader.number(node.sub))
    if node.sup is not None and node.sup.kind == "neg" and node.sup.parts[0].text == "1":
        raise FormulaError("this may be the inverse or the reciprocal: write a fraction", node.sup.place)
    with at(node.place.to(group.place) if group else node.place):
        tree = reader.raised(_applied(reader, node, args), node.sup)
        return reader.scripted(tree, group) if group else tree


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
    raise Ambiguous(function.place.to(row[-1].place), f"{name}({short} {rest})", f"{name}({short}) {rest}")


def _applied(reader: "Expressions", node: Syntax, args: list[Tree]) -> Tree:
    match node.text, args:
        case "max" | "min", [_, _, *_]:
            return shapes.function(node.text, *args)
        case "max" | "min" | "span" | "entropy", [array]:
            if not array.shape:
                raise Mismatch("expected several numbers, or a vector")
            return Call({"max": "largest", "min": "least"}.get(node.text, node.text), (array,))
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
        case "diag", [vector]:
            return Call("diag", (shapes.vector(vector),), vector.shape * 2)
        case "greedy", [values]:
            return mdp_notation.greedy(reader, values, node)
        case "log", [_, _] if node.sub is not None:
            return shapes.function("log", *args)
        case name, [_] if node.sub is None:
            return shapes.function(name, *args)
    raise Mismatch("expected one argument")

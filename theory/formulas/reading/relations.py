"""A clause as relations between trees."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from ..errors import FormulaError
from ..formula import LOEWNER, Kind, Relation
from ..tree import COMPARISONS, ONE, ZERO, Call, Number, Symbol, Tree
from . import mdp_notation, shapes
from .clauses import Clause
from .declarations import SIMPLEX
from .expressions import Expressions
from .shapes import Mismatch, at
from .sums import whole_range
from .survey import is_parenthesis
from .syntax import Syntax

_ORDERS = {
    **dict.fromkeys(("O", r"\mathcal{O}"), ("O", "≲")),
    **dict.fromkeys((r"\tilde{O}", r"\tilde{\mathcal{O}}", r"\mathcal{\tilde{O}}"), ("Õ", "≲")),
    r"\Omega": ("O", "≳"),
    r"\tilde{\Omega}": ("Õ", "≳"),
    r"\Theta": ("O", "≍"),
    r"\tilde{\Theta}": ("Õ", "≍"),
}
_SIGNS_OF_SETS = {"+": "≥", "≥0": "≥", "++": ">", ">0": ">", "-": "≤", "≤0": "≤", "<0": "<"}


def relations(reader: Expressions, clause: Clause) -> Iterator[Relation]:
    for sign, (left, right) in zip(clause.chain.parts[1::2], pairwise(clause.sides), strict=True):
        with at(sign.place):
            if _order(right) or sign.text in ("≲", "≳", "≍"):
                yield from _up_to_a_constant(reader, sign.text, left, right)
            elif sign.text == "∈":
                yield from _membership(reader, left, right)
            elif right.text != "∞" or reader.unknowns or sign.text not in ("<", "≤"):
                yield _compared(sign.text.replace(":=", "="), reader.read(left), reader.read(right))


def _compared(op: str, left: Tree, right: Tree) -> Relation:
    if op not in (*COMPARISONS, *LOEWNER):
        raise Mismatch(r"we read ∼ only under \mathbb{E} and \mathrm{Var}: write \asymp for the same order")
    joined = (shapes.add if op in LOEWNER else shapes.entrywise)("-", left, right)
    if op in LOEWNER:
        shapes.square(joined)
    if op == "≠" and joined.shape:
        raise Mismatch(r"≠ between vectors is ambiguous: write \|x - y\|_1 > 0, or x_i \ne y_i")
    assert isinstance(joined, Call)
    return Relation(op, joined.args[0], joined.args[1])


def _order(node: Syntax) -> tuple[Syntax | None, str, Syntax] | None:
    """The g, the O and the h of g + O(h)."""
    rest, last = node.parts if node.kind == "+" else (None, node)
    match last.factors:
        case (name, group) if name.letter in _ORDERS and group.kind == "group" and group.plain:
            if is_parenthesis(group) or group.text in ("[]", r"\{\}"):
                return rest, name.text, group
    return None


def _up_to_a_constant(reader: Expressions, sign: str, left: Syntax, right: Syntax) -> Iterator[Relation]:
    inner = _order(left)
    value, hides, direction = reader.read(inner[2] if inner and not inner[0] else left), "O", sign
    if order := _order(right):
        rest, name, right = order
        hides, direction = _ORDERS[name]
        if sign not in ("=", "∈", {"≲": "≤", "≳": "≥"}.get(direction), direction):
            raise Mismatch(f"expected = before {name}")
        value = shapes.add("-", value, reader.read(rest)) if rest else value
        value = shapes.function("abs", value) if sign in ("=", "∈") and direction == "≲" else value
    _, value, bound = (same := _compared("≤", value, reader.read(right))).op, same.left, same.right
    if direction != "≳":
        yield Relation(hides, value, bound)
    if direction != "≲":
        yield Relation(hides, bound, value)


def _membership(reader: Expressions, member: Syntax, collection: Syntax) -> Iterator[Relation]:
    value, first = reader.read(member), collection.factors[0]
    marks = [
        script.text or "≥0"
        for script in (first.sub, first.sup)
        if script and script.kind in ("mark", "number")
    ]
    marks = [mark for mark in marks if mark in _SIGNS_OF_SETS or (first.sub and mark == first.sub.text)]
    if first.text in SIMPLEX:
        if not (
            isinstance(variable := underlying(value), Symbol) and variable.name in reader.names.variables
        ):
            yield Relation("≥", value, ZERO)
            yield Relation("=", Call("norm 1", (value,)), ONE)
    elif first.text == r"\mathbb{S}":
        yield from (Relation({"+": "⪰", "++": "≻"}.get(mark, "⪰"), value, ZERO) for mark in marks)
    elif first.text in (r"\mathbb{R}", r"\mathbb{Z}", r"\mathbb{N}") and collection is first:
        yield from _whole(reader, value) if first.text != r"\mathbb{R}" else ()
        if first.text == r"\mathbb{N}":
            yield Relation("≥", value, ZERO if {"0", "≥0"} & set(marks) else ONE)
        elif unknown := [mark for mark in marks if mark not in _SIGNS_OF_SETS]:
            raise Mismatch(f"we do not know this set with {unknown[0]}: state the range as a fact")
        else:
            strict = first.text == r"\mathbb{Z}" and "+" in marks
            yield from (Relation(">" if strict else _SIGNS_OF_SETS[mark], value, ZERO) for mark in marks)
    elif first.text in ("()", "(]", "[)", "[]") and len(first.parts) == 2 and collection is first:
        low, high = first.parts
        if "∞" not in low.place.words and r"\infty" not in low.place.words:
            yield _compared("≤" if first.text[0] == "[" else "<", reader.read(low), value)
        if high.text != "∞":
            yield _compared("≤" if first.text[1] == "]" else "<", value, reader.read(high))
    elif first.text == r"\{\}" and not any(part.text == "…" or part.kind == "mid" for part in first.parts):
        if not (
            isinstance(variable := underlying(value), Symbol) and variable.name in reader.names.variables
        ):
            raise FormulaError("expected a variable before a finite set", member.place)
        among = tuple(map(reader.number, first.parts))
        reader.names.variables[variable.name] = replace(reader.names.variables[variable.name], among=among)
    elif not (reader.names.size_of_letter(member.text) and first.letter in mdp_notation.SETS):
        low_end, high_end = whole_range(reader, replace(first, sup=None))
        yield from (*_whole(reader, value), Relation("≤", low_end, value), Relation("≤", value, high_end))


def _whole(reader: Expressions, value: Tree) -> Iterator[Relation]:
    if not (set_kind(reader, value, "whole") or isinstance(value, Number)):
        yield Relation("=", value, Call("floor", (value,), value.shape))


def underlying(tree: Tree) -> Tree:
    return tree.args[0] if isinstance(tree, Call) and tree.op == "entry" else tree


def set_kind(reader: Expressions, value: Tree, kind: Kind) -> bool:
    """False if it is no variable."""
    variables, variable = reader.names.variables, underlying(value)
    if not (isinstance(variable, Symbol) and variable.name in variables):
        return False
    variables[variable.name] = replace(variables[variable.name], kind=kind)
    return True

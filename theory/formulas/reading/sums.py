r"""Sums, products, extremes and expectations: their indices, their ranges and their reach.

An index without limits takes those of the axis that it numbers, or of the other sums. Failing that it runs
from 1 to n.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING

from ..errors import Ambiguous, FormulaError
from ..tree import ONE, Call, Number, Reduce, Symbol, Tree, children, free_names, shifted
from . import mdp_notation, shapes
from .names import size_of_index
from .shapes import Mismatch, at
from .survey import USUAL_INDICES, is_parenthesis, letters
from .syntax import Row, Syntax

if TYPE_CHECKING:
    from .expressions import Expressions

ALIKE = ((*"ijkl", r"\ell"), ("s", "t", r"\tau"))  # Indices that run over the same things.
COUNTS = ("N", "K", "d", "m", "M", "T")  # Beside one of these, a sum without limits may not end at n.


@dataclass
class Range:
    index: str
    low: Tree | None = None
    high: Tree | None = None
    where: Tree | None = None


def big_operator(reader: "Expressions", node: Syntax, row: Row) -> Tree:
    if not row or row[0].kind == "sign":
        raise Mismatch("expected a term after this")
    if node.sub is None:
        example = "_{i=1}^{n}" if node.text in ("sum", "prod") else r"_{i \sim p}"
        raise Mismatch(f"expected a subscript, such as {example}")
    if node.text in ("Var", r"\mathbb{E}"):
        return _expectation(reader, node, node.sub, row)
    ranges = ranges_of(reader, node.sub, node.sup, row)
    with reader.names.binding({each.index: () for each in ranges}):
        tree = reader.product(row)
    for each in reversed(ranges):
        low, high = _ends(reader, each, tree, node)
        if node.text == "prod" and shapes.is_matrix(tree):
            raise Mismatch("the order of a product of matrices is unclear: define it by a recursion")
        tree = Reduce(node.text, each.index, low, high, tree, each.where, shape=tree.shape)
    return tree


def table(reader: "Expressions", node: Syntax) -> Tree:
    """(x_i)_{i=1}^{n}."""
    assert node.sub is not None
    match ranges_of(reader, node.sub, node.sup, node.parts):
        case [Range(index, Number(1), high, None)] if high is not None:
            with reader.names.binding({index: ()}):
                body = reader.read(replace(node, sub=None, sup=None))
            return Reduce("table", index, ONE, high, body, shape=(high, *body.shape))
    raise Mismatch("expected a vector such as (x_i)_{i=1}^{n}")


def ranges_of(reader: "Expressions", sub: Syntax, sup: Syntax | None, body: Sequence[Syntax]) -> list[Range]:
    """A letter that stands alone before a range shares it, as in i, j = 1."""
    ranges: list[Range] = []
    waiting: list[str] = []
    items = list(sub.parts if is_parenthesis(sub) else sub.items)
    while items and (item := items.pop(0)).kind != "mid":
        if item.letter:
            waiting.append(item.text)
            continue
        if item.kind == "chain" and len(item.parts) == 3 and item.parts[0].kind == "number" and items:
            waiting.append(item.parts[2].text)  # 1 ≤ i, j ≤ n
            if items[0].kind == "chain":
                items[0] = replace(items[0], parts=item.parts[:2] + items[0].parts)
                continue
        with reader.names.binding({each.index: () for each in ranges}), at(item.place):
            found = _chain(reader, item, body, [each.index for each in ranges])
        if isinstance(found, list):
            ranges += [*(replace(found[0], index=index) for index in waiting), *found]
            waiting = []
        else:
            ranges[-1].where = found
    ranges += map(Range, waiting)
    if not ranges or any(each.index == r"\pi" or not each.index for each in ranges):
        raise FormulaError("expected an index that takes whole numbers, such as i=1", sub.place)
    if items:
        with reader.names.binding({each.index: () for each in ranges}):
            ranges[-1].where = reader.condition(Syntax("list", sub.place, parts=tuple(items)))
    for each in ranges if sup is not None else ():
        each.high = each.high or reader.number(sup)  # type: ignore[arg-type]
    return ranges


def _chain(
    reader: "Expressions", item: Syntax, body: Sequence[Syntax], earlier: list[str]
) -> list[Range] | Tree:
    """The ranges that it gives, or else a condition on the earlier indices."""
    if item.kind != "chain":
        raise Mismatch("expected an index or its range, such as i=1")
    sides, signs = item.parts[::2], [sign.text for sign in item.parts[1::2]]
    first, last = sides[0], sides[-1]
    if first.letter in earlier:
        return reader.condition(item)
    if signs == ["∈"]:
        indices = first.parts if is_parenthesis(first) else (first,)
        sets = [each for each in last.factors if each.kind != "sign"]
        if len(indices) == len(sets):
            return [
                Range(index.letter or "", *whole_range(reader, each))
                for index, each in zip(indices, sets, strict=True)
            ]
    elif first.letter and signs == ["="]:
        return [Range(first.text, reader.number(last))]
    elif first.letter and signs in (["≥"], [">"]):
        return [Range(first.text, shifted(reader.number(last), signs == [">"]))]
    elif first.letter and signs in (["≠"], ["<"], ["≤"]) and _is_pair(reader, last, body):
        with reader.names.binding({first.text: (), last.text: ()}):
            return [Range(last.text), *_chain(reader, item, body, [])]  # type: ignore[misc]
    elif first.letter and signs == ["≠"]:
        return [Range(first.text, where=Call("≠", (Symbol(first.text), reader.number(last))))]
    elif first.letter and signs in (["<"], ["≤"]):
        return [Range(first.text, None, shifted(reader.number(last), -(signs == ["<"])))]
    elif len(sides) > 2 and set(signs) <= {"<", "≤"} and all(side.letter for side in sides[1:-1]):
        high = shifted(reader.number(last), -(signs[-1] == "<"))
        lows = [reader.number(first), *(Symbol(side.text) for side in sides[1:-2])]
        return [
            Range(side.text, shifted(low, sign == "<"), high)
            for low, sign, side in zip(lows, signs, sides[1:-1], strict=False)
        ]
    raise Mismatch(r"expected a range such as i=1, j<k, 1 \le i \le n or i \in [n]")


def _is_pair(reader: "Expressions", last: Syntax, body: Sequence[Syntax]) -> bool:
    """In Σ_{i<j} a_i a_j, the sum is over j too."""
    used = {letter for part in body for node in part.walk() for letter in letters(node.sub)}
    known = reader.names.scope.keys() | reader.survey.free | reader.survey.whole
    return last.letter in used - known


def whole_range(reader: "Expressions", node: Syntax) -> tuple[Tree, Tree]:
    r"""Of [n], \{1, …, n\} or the states."""
    if size := mdp_notation.SETS.get(node.text):
        return ONE, reader.names.symbol(size.name, ())
    if node.text in ("S", "A") and reader.names.setting:
        return ONE, reader.read(node)
    if node.text == "[]" and len(node.parts) == 1:
        return ONE, reader.number(node.parts[0])
    if node.text == r"\{\}" and len(node.parts) in (3, 4) and node.parts[-2].text == "…":
        listed = [reader.number(each) for each in node.parts[:-2]]
        steps = [isinstance(a, Number) and b == Number(a.value + 1) for a, b in pairwise(listed)]
        if all(steps):
            return listed[0], reader.number(node.parts[-1])
    raise FormulaError(
        r"expected a finite range of whole numbers, such as [n] or \{0, \dots, n\}", node.place
    )


def _ends(reader: "Expressions", range: Range, body: Tree, operator: Syntax) -> tuple[Tree, Tree]:
    high = range.high or reader.names.size_of_letter(range.index) or size_of_index(range.index, body)
    low = range.low or ONE
    if high is None and range.index.rstrip("'") not in USUAL_INDICES and is_a_number(range.index, body):
        raise Mismatch("expected limits here: we take no sum and no maximum over all real numbers")
    if high is None:
        low, high = _usual_ends(reader, range, operator)
    return range.low or low, high


def is_a_number(index: str, tree: Tree) -> bool:
    """Whether it stands anywhere but in a subscript or an argument."""
    if isinstance(tree, Symbol):
        return tree.name == index
    inner = tree.args[:1] if isinstance(tree, Call) and tree.op == "entry" else children(tree)
    return any(is_a_number(index, each) for each in inner)


def _usual_ends(reader: "Expressions", range: Range, operator: Syntax) -> tuple[Tree, Tree]:
    survey = reader.survey
    alike = next((each for each in ALIKE if range.index in each), ())
    others = survey.ranges.get(range.index) or [
        node for each in alike for node in survey.ranges.get(each, ())
    ]
    others = [node for node in others if not set(letters(node.sup)) & survey.bound]
    found = [ranges_of(reader, node.sub, node.sup, ())[-1] for node in others if node.sub]
    if len(ends := {(each.low or ONE, each.high) for each in found if each.high}) == 1:
        return ends.pop()
    if ends or survey.names & set(COUNTS) or range.index == "n" or (range.low and not free_names(range.low)):
        raise Mismatch(f"expected limits here, as in _{{{range.index}=1}}^{{n}}")
    return ONE, reader.names.symbol("n", ())


def _expectation(reader: "Expressions", node: Syntax, sub: Syntax, row: Row) -> Tree:
    op, bracket = "Var" if node.text == "Var" else "E", row[0]
    group = row.popleft() if bracket.text == "[]" or (is_parenthesis(bracket) and op == "Var") else None
    if is_parenthesis(bracket) and op == "E" and bracket.sup is not None:
        inside, power = replace(bracket, sup=None).parts[0].place.words, bracket.sup.place.words
        raise Ambiguous(bracket.place, f"[({inside})^{{{power}}}]", f"[{inside}]^{{{power}}}")

    def under(draws: Sequence[Syntax]) -> Tree:
        if not draws:
            return reader.read(replace(group, sub=None, sup=None)) if group else reader.product(row)
        draw = draws[0]
        if draw.kind != "chain":  # E_p[x], of a vector x.
            weights, values = mdp_notation.distribution(reader, draw), under(draws[1:])
            shapes.inner(shapes.vector(weights), values)
            index = "i" + "'" * len(free_names(weights, values)) * ("i" in free_names(values))
            return Reduce(
                op, index, ONE, weights.shape[0], shapes.entry(values, [Symbol(index)]), None, weights
            )
        drawn, weights = draw.parts[0], mdp_notation.distribution(reader, draw.parts[-1])
        indices = [each.letter for each in (drawn.parts if is_parenthesis(drawn) else (drawn,))]
        if draw.parts[1].text != "~" or None in indices or (op == "Var" and len(indices) + len(draws) > 2):
            raise FormulaError(r"expected a draw such as i \sim p", draw.place)
        with reader.names.binding({index: () for index in indices if index}):
            body = under(draws[1:])
        symbols = [Symbol(index) for index in indices if index]
        if len(symbols) == 1:
            with at(draw.place):
                size = shapes.vector(weights).shape[0]
            return Reduce(op, symbols[0].name, ONE, size, body, None, weights, body.shape)
        weights = mdp_notation.over_pairs(weights) if len(weights.shape) == 1 else weights
        body = shapes.multiply(shapes.number(shapes.entry(weights, symbols)), body)
        for symbol, size in reversed(list(zip(symbols, weights.shape, strict=True))):
            body = Reduce("sum", symbol.name, ONE, size, body, shape=body.shape)
        return body

    tree = reader.raised(under(sub.items), node.sup)
    return reader.scripted(tree, group) if group else tree

"""For which indices a fact holds.

A fact about a_i holds for every index. One about a_n or a_T, where that letter ends a sum, is about that
entry alone, unless it is a recurrence.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..errors import Ambiguous, FormulaError
from ..formula import Formula, Relation, Span
from ..tree import ONE, Call, Number, Reduce, Symbol, Tree, children, free_names, offset, shifted
from .clauses import Clause
from .expressions import Expressions
from .relations import relations
from .sums import ranges_of

ALWAYS = (*"ijkhlst", r"\ell")


class Use(NamedTuple):
    """A letter in an index."""

    letter: str
    shift: int | None  # Of t + 1. None if the index is more than that.
    of: Tree
    size: Tree | None = None  # Of the axis, if it numbers the entries of a vector.


def uses(tree: Tree, bound: frozenset[str] = frozenset()) -> Iterator[Use]:
    indices: Sequence[tuple[Tree, Tree | None]] = ()
    match tree:
        case Symbol(_, given) if given:
            indices = [(each, None) for each in given]
        case Call("entry", (base, *given)):
            indices = [(each, size) for each, size in zip(given, base.shape, strict=True) if not each.shape]
        case Call("bellman", (_, _, stage, *_)):
            indices = [(stage, Symbol("H"))]
        case Reduce():
            bound |= {tree.index}
    for index, size in indices:
        shift = offset(index)
        yield from (
            Use(each, shift and shift[1], tree, size) for each in free_names(index) if each not in bound
        )
    for child in children(tree):
        yield from uses(child, bound)


def index_uses(reader: Expressions, trees: Sequence[Tree]) -> dict[str, list[Use]]:
    """The arguments of a defined function are indices only if their letters are."""
    found = defaultdict(list)
    for use in (use for tree in trees for use in uses(tree)):
        function = isinstance(use.of, Symbol) and use.of.name in reader.names.definitions
        if "#" not in use.letter and (not function or reader.survey.is_index(use.letter)):
            found[use.letter].append(use)
    return found


def ends(reader: Expressions, letter: str, found: Sequence[Use]) -> tuple[Tree, Tree] | None:
    """The range in which all that it numbers exists."""
    own = reader.names.size_of_letter(letter)
    limits = [(use.size, use.shift) for use in found if use.size and use.shift is not None]
    limits += [(own, 0)] if own else []
    if not limits:
        return None
    name = (offset(limits[0][0]) or ("",))[0]
    tops = [pair[1] - shift for size, shift in limits if (pair := offset(size)) and pair[0] == name]
    high = shifted(Symbol(name), min(tops)) if tops else shifted(limits[0][0], -max(by for _, by in limits))
    return Number(ONE.value - min(shift for _, shift in limits)), high


def facts_of(reader: Expressions, clause: Clause, conclusion: Sequence[Relation]) -> Iterator[Relation]:
    stated = ranges_of(reader, clause.indices, None, ()) if clause.indices else []
    for relation in relations(reader, clause):
        conditions = [reader.condition(clause.premise)] if clause.premise else []
        found = index_uses(reader, [relation.left, relation.right, *conditions])
        letters = [
            letter for letter in found if _is_generic(reader, letter, found[letter], clause, conclusion)
        ]
        letters += [
            letter for letter in _limits(relation) if letter in ALWAYS and letter not in _names(conclusion)
        ]
        letters += [each for each in relation.names if reader.names.size_of_letter(each) and found]
        letters = [each for each in letters if each not in _through_definitions(reader, relation.names)]
        spans = {
            letter: Span(letter, *ends(reader, letter, found.get(letter, [])) or ()) for letter in letters
        }
        for each in (each for each in stated if each.index in relation.names):
            if each.index not in (*found, *_limits(relation)) and not (each.low and each.high):
                cause = "a fact may be for all values of an index, but not of a real number"
                raise FormulaError(cause, (clause.indices or clause.chain).place)
            index, equal = Symbol(each.index), clause.indices and "=" in clause.indices.place.words
            if each.low and (each.high or equal):
                spans[each.index] = Span(each.index, each.low, each.high or each.low)
            else:
                spans.setdefault(
                    each.index, Span(each.index, *ends(reader, each.index, found[each.index]) or ())
                )
                conditions += [Call("≥", (index, each.low))] if each.low else []
                conditions += [Call("≤", (index, each.high))] if each.high else []
            conditions += [each.where] if each.where else []
        yield replace(relation, over=tuple(spans.values()), where=_all(conditions))


def within_ranges(given: Sequence[Relation], conclusion: Sequence[Relation]) -> Iterator[Relation]:
    """Beside 1 ≤ t ≤ k, a fact about x_t is for those t alone, if t has no other business."""
    plain = [each for each in given if not each.over and each.where is None]
    for fact in given:
        letters = {span.index for span in fact.over} - _names(conclusion)
        ranges = [each for each in plain if {each.left, each.right} & set(map(Symbol, letters))]
        conditions = [
            *filter(None, [fact.where]),
            *(Call(each.op, (each.left, each.right)) for each in ranges),
        ]
        yield replace(fact, where=_all(conditions))


def _all(conditions: Sequence[Tree]) -> Tree | None:
    return Call("and", tuple(conditions)) if len(conditions) > 1 else next(iter(conditions), None)


def _through_definitions(reader: Expressions, names: Sequence[str]) -> list[str]:
    """A fact about x, where x := a_k, is about the k of the conclusion."""
    definitions = reader.names.definitions
    used = [name for each in names if each in definitions for name in definitions[each].names]
    return Formula((), (), {}, definitions).reached(used)


def _names(relations: Sequence[Relation]) -> set[str]:
    return {name for relation in relations for name in relation.names}


def _limits(relation: Relation) -> list[str]:
    pending, found = [relation.left, relation.right], []
    for tree in pending:
        found += free_names(tree.high) if isinstance(tree, Reduce) else []
        pending += children(tree)
    return [name for name in found if name in relation.names]


def _is_generic(
    reader: Expressions, letter: str, found: Sequence[Use], clause: Clause, conclusion: Sequence[Relation]
) -> bool:
    names, survey = reader.names, reader.survey
    if letter in names.definitions:
        return False
    if letter.rstrip("'") in ALWAYS or names.size_of_letter(letter):
        return True
    shifts = defaultdict(set)
    for use in found:
        if isinstance(use.of, Symbol):
            shifts[use.of.name].add(use.shift)
    if any(len(each) > 1 for each in shifts.values()):
        return letter not in ("H",)
    sizes = {name for variable in names.variables.values() for name in free_names(*variable.shape)}
    if letter.isupper() or letter in sizes:
        return False
    if letter not in survey.limits:
        return True
    summed = {
        symbol.name
        for tree in (tree for relation in conclusion for tree in relation.trees)
        for use in uses(tree)
        if isinstance(symbol := use.of, Symbol)
    }
    families = _names(conclusion) - summed
    if not clause.indices and any(each == {0} and name in families for name, each in shifts.items()):
        fact = re.sub(rf"(?<=[_{{(]){re.escape(letter)}", "i", clause.chain.place.words)
        raise Ambiguous(clause.chain.place, f"“{fact}”", rf"“{fact} \text{{ for }} i = {letter}”")
    return False

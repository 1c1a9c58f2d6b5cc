"""Statements as single chains: `x, y ≥ 0` is two, and `a_1, …, a_n ≥ 0` is one about every index."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..errors import Ambiguous, FormulaError
from .survey import letters
from .syntax import Syntax

_DIRECTIONS = {"<": "up", "≤": "up", ">": "down", "≥": "down", "⪯": "up", "≺": "up"}


class Clause(NamedTuple):
    chain: Syntax
    indices: Syntax | None = None  # What follows “for”.
    premise: Syntax | None = None  # What stands before ⟹.

    @property
    def sides(self) -> tuple[Syntax, ...]:
        return self.chain.parts[::2]

    @property
    def signs(self) -> list[str]:
        return [sign.text for sign in self.chain.parts[1::2]]


def clauses(statement: Syntax) -> list[Clause]:
    if statement.kind == "for":
        inner, qualifier = statement.parts
        items = _with_ranges(qualifier.items)
        return [
            each._replace(indices=_listed(qualifier, *items, *(each.indices.items if each.indices else ())))
            for each in clauses(inner)
        ]
    if statement.kind == "⟹":
        premise, consequence = statement.parts
        joined = _listed(premise, *_chains(premise.items))
        return [each._replace(premise=joined) for each in clauses(consequence)]
    return list(map(Clause, _chains(_with_ranges(statement.items))))


def _listed(near: Syntax, *items: Syntax) -> Syntax:
    return Syntax("list", near.place, parts=items)


def _with_ranges(items: Sequence[Syntax]) -> list[Syntax]:
    """i = 1, …, n is i ∈ {1, …, n}, and a_1, …, a_n is a_i."""
    items = list(items)
    while (at := next((at for at, item in enumerate(items[1:-1], 1) if item.text == "…"), None)) is not None:
        last = items[at + 1]
        end = last.parts[0] if last.kind == "chain" else last
        start = at - 1 - (at > 1 and _continues(items[at - 2], items[at - 1]))
        first = items[start]
        if first.kind == "chain" and first.parts[1].text == "=" and last.kind != "chain":
            listed = Syntax("group", first.place, r"\{\}", (first.parts[2], *items[start + 1 : at + 2]))
            merged = replace(first, parts=(first.parts[0], replace(first.parts[1], text="∈"), listed))
        elif end.sub is not None and end.text == (first.parts[-1] if first.kind == "chain" else first).text:
            member = replace(end, sub=Syntax("name", end.sub.place, "i"))
            before = first.parts[:-1] if first.kind == "chain" else ()
            parts = (*before, member, *(last.parts[1:] if last.kind == "chain" else ()))
            merged = Syntax("chain", first.place.to(last.place), parts=parts) if parts[1:] else member
        else:
            raise FormulaError(r"expected dots as in a_1, \dots, a_n or i = 1, \dots, n", items[at].place)
        items[start : at + 2] = [merged]
    return items


def _continues(first: Syntax, second: Syntax) -> bool:
    """As in a_1, a_2, … or i = 1, 2, …"""
    start = first.parts[-1] if first.kind == "chain" else first
    return second.kind != "chain" and (
        second.kind == "number" or (start.text == second.text and not start.plain)
    )


def _chains(items: Sequence[Syntax]) -> Iterator[Syntax]:
    held: Syntax | None = None  # The last chain, which what follows may go on.
    waiting: list[Syntax] = []
    for item in items:
        if item.kind == "mid":
            raise FormulaError("this bar has no partner", item.place)
        if item.kind != "chain":
            waiting += [item] * (item.kind != "and")
            continue
        if held and _shares_its_ends(held, waiting, item):
            members = (held.parts[2], *waiting, item.parts[0])
            yield from (replace(item, parts=(*held.parts[:2], each, *item.parts[1:])) for each in members)
            held = None
        else:
            yield from filter(None, [held])
            yield from (replace(item, parts=(each, *item.parts[1:])) for each in waiting)
            held = item
        waiting = []
    for each in waiting:
        if each.kind == "number" and len(each.text) == 3:
            raise FormulaError("a comma parts two facts: write a number without one", each.place)
        if held is None or held.parts[-1].kind != "name" or held.parts[-2].text not in _DIRECTIONS:
            raise FormulaError("expected a relation, such as ≤, here", each.place)
        yield replace(held, parts=(*held.parts[:-1], each))
    yield from filter(None, [held])


def _shares_its_ends(first: Syntax, between: Sequence[Syntax], second: Syntax) -> bool:
    """Whether `0 ≤ x, y ≤ 1` puts both between the two ends."""
    if len(first.parts) != 3 or len(second.parts) != 3:
        return False
    (low, one, x), (y, other, high) = first.parts, second.parts
    if x.kind != "name" or y.kind != "name" or _DIRECTIONS.get(one.text, 0) != _DIRECTIONS.get(other.text):
        return False
    if x.place.words == y.place.words or x.text in letters(high) or y.text in letters(low):
        return False
    if between or not letters(low) or low.kind == "neg":
        return True
    start, end = f"{low.place.words} {one.place.words}", f"{other.place.words} {high.place.words}"
    both = "; ".join(f"{start} {each.place.words} {end}" for each in (x, y))
    raise Ambiguous(first.place.to(second.place), f"“{first.place.words}; {second.place.words}”", f"“{both}”")

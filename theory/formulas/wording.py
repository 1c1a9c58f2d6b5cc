"""A formula as we read it: the statement, the facts, and what we assumed."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle, islice
from typing import NamedTuple

from .formula import Definition, Formula, Relation, Variable
from .tree import Symbol, Tree, shifted
from .typesetting import SIGNS, as_latex, as_text


class Words(NamedTuple):
    typeset: Callable[[Tree], str]
    signs: dict[str, str]
    sets: dict[str, str]  # By the kind of a variable.
    times: str
    member: str
    every: str
    where: str
    logs: str


TEXT = Words(
    as_text,
    {sign: sign for sign in SIGNS} | {"O": "≲"},
    {"real": "ℝ", "whole": "ℤ", "symmetric": "symmetric ℝ", "distribution": "Δ"},
    *("×", "∈", "for all", "if", "≤ Õ({})"),
)
LATEX = Words(
    as_latex,
    SIGNS | {"O": r"\lesssim"},
    {"real": r"\mathbb{R}", "whole": r"\mathbb{Z}", "symmetric": r"\mathbb{S}", "distribution": r"\Delta"},
    *(r" \times ", r"\in", r"\text{ for all }", ":", r"\le \tilde{{O}}\left({}\right)"),
)


def reading(formula: Formula) -> str:
    lines = [
        ("", chains(formula.conclusion, TEXT)),
        ("given ", given(formula, TEXT, [each for each in formula.facts if not each.assumed])),
        ("assuming ", chains([each for each in formula.facts if each.assumed], TEXT)),
        ("for all ", memberships(formula, TEXT)),
    ]
    return "\n".join(start + "; ".join(parts) for start, parts in lines if parts)


def in_latex(formula: Formula) -> tuple[str, list[str]]:
    """The statement and all its facts, which read back as the same formula."""
    facts = [*given(formula, LATEX, formula.facts), *memberships(formula, LATEX)]
    return "; ".join(chains(formula.conclusion, LATEX)), facts


def given(formula: Formula, words: Words, facts: Sequence[Relation]) -> list[str]:
    setting = [f"{formula.setting} MDP"] * bool(formula.setting)
    definitions = [line for each in formula.definitions.values() for line in _definition(each, words)]
    return [*setting, *chains(facts, words), *definitions]


def chains(relations: Sequence[Relation], words: Words = TEXT) -> list[str]:
    """Neighbours that share a side and their indices are joined again."""
    found: list[str] = []
    for before, each, after in zip((None, *relations), relations, (*relations[1:], None), strict=False):
        right = words.typeset(each.right)
        link = words.logs.format(right) if each.op == "Õ" else f"{words.signs[each.op]} {right}"
        start = found.pop() if _joins(before, each) else words.typeset(each.left)
        found.append(f"{start} {link}" + ("" if _joins(each, after) else _qualifier(each, words)))
    return found


def _joins(one: Relation | None, other: Relation | None) -> bool:
    if one is None or other is None or one.op == "Õ":
        return False
    upwards = {one.op, other.op} <= {"<", "≤", "=", "O", "Õ", "⪯", "≺"}
    same_way = upwards or {one.op, other.op} <= {">", "≥", "=", "⪰", "≻"}
    return same_way and (one.right, one.over, one.where) == (other.left, other.over, other.where)


def _qualifier(relation: Relation, words: Words) -> str:
    spans = []
    for index, low, high in relation.over:
        at_most, name = words.signs["≤"], words.typeset(Symbol(index))
        spans.append(
            f"{words.typeset(low)} {at_most} {name} {at_most} {words.typeset(high)}" if low and high else name
        )
    condition = f" {words.where} {words.typeset(relation.where)}" if relation.where else ""
    return (f" {words.every} {', '.join(spans)}" if spans else "") + condition


def _definition(definition: Definition, words: Words) -> Iterator[str]:
    indices = tuple(map(shifted, map(Symbol, definition.parameters), definition.shifts))
    for at, value in (*definition.cases, (indices, definition.body)):
        yield f"{words.typeset(Symbol(definition.name, at))} := {words.typeset(value)}"


def memberships(formula: Formula, words: Words) -> list[str]:
    by_set = defaultdict(list)
    for variable in formula.variables.values():
        indices = tuple(map(Symbol, islice(cycle("ijklmn"), variable.axes)))
        by_set[_set(variable, words)].append(words.typeset(Symbol(variable.name, indices)))
    return [f"{', '.join(names)} {words.member} {name}" for name, names in by_set.items()]


def _set(variable: Variable, words: Words) -> str:
    sizes, name = list(map(words.typeset, variable.shape)), words.sets[variable.kind]
    if variable.among:
        inside = ", ".join(map(words.typeset, variable.among))
        name = f"{{{inside}}}" if words is TEXT else rf"\{{{inside}\}}"
    elif variable.kind == "distribution":
        name += f"({sizes.pop()})"
    power = words.times.join(sizes)
    return name + (f"^{power}" if re.fullmatch(r"\w", power) else f"^{{{power}}}" * bool(sizes))

"""Write out one step of a recurrence: x_{m+1} in terms of x_m, also within sums, and so for Tᵏ⁺¹V."""

from collections.abc import Iterator

from ..facts import Facts, Goal, Step
from ..functions import applied, body_at, entry, mapped, over
from ..laws.bellman import in_range
from ..logic import with_terms
from ..processes import process_of
from ..terms import BINDERS, Atom, Term

FARTHEST = 3  # From its start, or from m, that an index may be.


def recurrences(goal: Goal) -> Iterator[Step]:
    claim = with_terms(goal.claim, lambda term: _unrolled(term, goal.facts))
    if claim != goal.claim:
        yield Step("put in the recurrence", (Goal(goal.facts, claim),))


def _unrolled(term: Term, facts: Facts) -> Term:
    def changed(atom: Atom) -> Term:
        if atom.op in ("sum", "sup") and (
            atom.op == "sum" or facts.signs.positive(atom.args[1] - atom.args[0])
        ):
            index, inner = facts.within(*atom.args[:2])
            return over(
                atom.op, index, atom.args[0], atom.args[1], _unrolled(body_at(atom, index.term), inner)
            )
        if atom.op in ("var", "iterate") and atom.args:
            return _member(atom, facts) if atom.op == "var" else _iterate(atom, facts)
        if atom.op in (*BINDERS, "value", "occupancy", "mass") or not atom.args:
            return atom.term
        return applied(atom, [_unrolled(each, facts) for each in atom.args])

    return mapped(term, changed)


def _is_next(index: Term) -> bool:
    return (1 if index.atoms else 0) <= index.constant <= FARTHEST


def _member(atom: Atom, facts: Facts) -> Term:
    for fact in facts.about(atom) if len(atom.args) > 1 and _is_next(atom.args[0]) else ():
        line = fact.term.linear_in(atom) if fact.op == "=" else None
        if line and (slope := line[0].value) and not atom.whole:
            others = [each for each in line[1].inside if each.name == atom.name]
            if all(((atom.args[0] - each.args[0]).value or 0) > 0 for each in others):
                return line[1] * (-1 / slope)
    return atom.term


def _iterate(atom: Atom, facts: Facts) -> Term:
    process, (start, times, *at) = process_of(atom)
    if _is_next(times) and facts.holds(in_range(process, tuple(at))):
        if not times.parts:
            return entry(start, *at)
        if facts.signs.positive(times, strictly=True):
            return process.applied(lambda *index: process.iterate(start, times - 1, index), tuple(at))
    return atom.term

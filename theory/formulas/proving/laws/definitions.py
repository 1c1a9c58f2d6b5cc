"""What ties an atom to its arguments: roots, absolute values, maxima, floors and indicators."""

from collections.abc import Iterator
from functools import lru_cache

from ..functions import MOST_WRITTEN_OUT, absolute, applied, body_at, maximiser
from ..logic import TRUE, ForAll, Proposition, Sign, between, both, compare, either, implies, negation, sign
from ..terms import INDICATORS, ONE, Atom, Term, add, as_term, fresh, variable

_ALWAYS = ForAll((), TRUE, TRUE)


@lru_cache(maxsize=4096)
def definition(atom: Atom) -> Proposition:
    y, args = atom.term, atom.args
    match atom.op:
        case "root":
            return both(compare(y, "≥", 0), compare(y ** int(args[1].constant), "=", absolute(args[0])))
        case "abs" | "max" | "min":
            options = (args[0], -args[0]) if atom.op == "abs" else args
            bounds = (compare(y, "≤" if atom.op == "min" else "≥", each) for each in options)
            return both(*bounds, either(*(compare(y, "=", each) for each in options)))
        case "floor":
            return both(compare(y, "≤", args[0]), compare(args[0], "<", y + 1))
        case op if op in INDICATORS:
            test = sign(op, args[0])
            return both(implies(test, compare(y, "=", 1)), implies(negation(test), compare(y, "=", 0)))
        case "argmax":
            return both(
                compare(y, "≥", args[0]), implies(compare(args[0], "≤", args[1]), compare(y, "≤", args[1]))
            )
        case "mass" if 1 <= (size := args[0].value or 0) <= MOST_WRITTEN_OUT:
            return compare(add(applied(atom, [*args[:-1], as_term(k + 1)]) for k in range(int(size))), "=", 1)
    return TRUE


def attained(atom: Atom) -> Proposition:
    """A maximum is its term at the maximiser."""
    if atom.op != "sup":
        return TRUE
    index, (low, high, _) = fresh("i"), atom.args
    return compare(atom.term, "=", body_at(atom, maximiser(index, low, high, body_at(atom, index.term))))


@lru_cache(maxsize=1024)
def extremes(atom: Atom, above: Term | None = None, outer: ForAll = _ALWAYS) -> tuple[ForAll, ...]:
    """A maximum is at least each of its terms, and those of a maximum that is its term."""
    index = variable(f"§term{len(outer.indices)}", whole=True)  # It is only ever quantified.
    if above is None:
        above = atom.term if atom.op == "sup" else body_at(atom, atom.term)
    gap = above - body_at(atom, index.term)
    guard = both(outer.guard, between(atom.args[0], index.term, atom.args[1]))
    found = [ForAll((*outer.indices, index), guard, sign("≥", gap))]
    for inner in gap.atoms:
        line = gap.linear_in(inner) if inner.op == "sup" and index in inner.inside else None
        if line and line[0] == -ONE:
            found += extremes(inner, line[1], found[0])
    return tuple(found)


def termwise_bounds(fact: ForAll) -> Iterator[ForAll]:
    """A fact that bounds a maximum bounds each of its terms."""
    if isinstance(fact.claim, Sign) and fact.claim.op != "≠":
        for atom in fact.claim.term.atoms:
            line = fact.claim.term.linear_in(atom) if atom.op == "sup" else None
            if line and (slope := line[0].value) and (slope < 0 or fact.claim.op == "="):
                yield from extremes(atom, line[1] * (-1 / slope), ForAll(fact.indices, fact.guard, TRUE))


def without_extremes(claim: Proposition) -> Iterator[Proposition]:
    """The claim, and what it says plainly: |x| ≤ c gives x ≤ c and −x ≤ c."""
    yield claim
    if isinstance(claim, Sign) and claim.op in "≥>":
        for atom in claim.term.atoms:
            line = claim.term.linear_in(atom) if atom.op in ("abs", "max", "min") else None
            if line and line[0].value and (line[0].value > 0) == (atom.op == "min"):
                for option in (atom.args[0], -atom.args[0]) if atom.op == "abs" else atom.args:
                    yield from without_extremes(sign(claim.op, line[0] * option + line[1]))
                return

"""Propositions about terms."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

from .functions import substitute
from .terms import BINDERS, Atom, Operand, Term, as_term


@dataclass(frozen=True)
class Sign:
    """`term op 0`, with one of ≥, >, = and ≠."""

    op: str
    term: Term


@dataclass(frozen=True)
class Junction:
    op: str  # "and" or "or"
    parts: tuple["Proposition", ...]


Proposition = Sign | Junction
TRUE, FALSE = Junction("and", ()), Junction("or", ())


@dataclass(frozen=True)
class ForAll:
    """The claim holds for all whole values of the indices that meet the guard."""

    indices: tuple[Atom, ...]
    guard: Proposition
    claim: Proposition

    def __hash__(self) -> int:
        return hash((self.indices, self.claim) if isinstance(self.claim, Sign) else self.indices)


def meets(op: str, number: Fraction | float) -> bool:
    return {"≥": number >= 0, ">": number > 0, "=": number == 0, "≠": number != 0}[op]


def sign(op: str, term: Term) -> Proposition:
    if term.value is not None:
        return TRUE if meets(op, term.value) else FALSE
    return Sign("≥", term - 1) if op == ">" and term.whole else Sign(op, term)


def compare(left: Operand, op: str, right: Operand) -> Proposition:
    gap = as_term(left) - right
    return sign({"≤": "≥", "<": ">"}[op], -gap) if op in "≤<" else sign(op, gap)


def between(low: Operand, term: Term, high: Operand) -> Proposition:
    return both(compare(low, "≤", term), compare(term, "≤", high))


def _joined(op: str, parts: Iterable[Proposition]) -> Proposition:
    flat = tuple(dict.fromkeys(each for part in parts for each in members(part, op)))
    if (decisive := FALSE if op == "and" else TRUE) in flat:
        return decisive
    return flat[0] if len(flat) == 1 else Junction(op, flat)


def members(claim: Proposition, op: str = "and") -> tuple[Proposition, ...]:
    return claim.parts if isinstance(claim, Junction) and claim.op == op else (claim,)


def both(*parts: Proposition) -> Proposition:
    return _joined("and", parts)


def either(*parts: Proposition) -> Proposition:
    return _joined("or", parts)


def negation(claim: Proposition) -> Proposition:
    if isinstance(claim, Junction):
        return _joined("or" if claim.op == "and" else "and", map(negation, claim.parts))
    opposite = {"≥": ">", ">": "≥", "=": "≠", "≠": "="}[claim.op]
    return sign(opposite, claim.term if claim.op in "=≠" else -claim.term)


def implies(premise: Proposition, *claims: Proposition) -> Proposition:
    return either(negation(premise), both(*claims))


def with_signs(claim: Proposition, change: Callable[[Sign], Proposition]) -> Proposition:
    if isinstance(claim, Sign):
        return change(claim)
    return _joined(claim.op, [with_signs(part, change) for part in claim.parts])


def with_terms(claim: Proposition, change: Callable[[Term], Term]) -> Proposition:
    return with_signs(claim, lambda each: sign(each.op, change(each.term)))


def instance(claim: Proposition, values: Mapping[Atom, Term]) -> Proposition:
    return with_terms(claim, lambda term: substitute(term, values))


def signs_in(claim: Proposition) -> Iterator[Sign]:
    if isinstance(claim, Sign):
        yield claim
    else:
        for part in claim.parts:
            yield from signs_in(part)


def inside(claim: Proposition) -> frozenset[Atom]:
    return frozenset().union(*(each.term.inside for each in signs_in(claim)))


def atoms_of(*terms: Term) -> list[Atom]:
    """At any depth, but not within the body of a binder."""
    found = list(dict.fromkeys(atom for term in terms for atom in term.atoms))
    for atom in found:
        if atom.op != "table":
            below = atom.args[:2] if atom.op in BINDERS else atom.args
            found += dict.fromkeys(each for term in below for each in term.atoms if each not in found)
    return [atom for atom in found if atom.op != "table"]


def atoms_in(*claims: Proposition) -> list[Atom]:
    return atoms_of(*(each.term for claim in claims for each in signs_in(claim)))


def truth(claim: Proposition, test: Callable[[Sign], bool]) -> bool:
    if isinstance(claim, Sign):
        return test(claim)
    return (all if claim.op == "and" else any)(truth(part, test) for part in claim.parts)

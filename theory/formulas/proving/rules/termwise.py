"""An inequality between sums over one range holds if it holds term by term.

What stands outside the sums is kept apart, or spread over the terms: evenly, or by weights that add up to 1.
"""

from collections.abc import Iterator
from itertools import permutations

from ..facts import Goal, Step
from ..functions import inverse, total
from ..laws.convexity import gathered, ranges_of, weights
from ..logic import Sign, atoms_in, both, compare, sign
from ..showing import show
from ..terms import HALF, ZERO, Atom, Term


def termwise(goal: Goal) -> Iterator[Step]:
    facts, claim = goal.facts, goal.claim
    if not isinstance(claim, Sign) or claim.op == "≠":
        return
    for low, high in ranges_of(claim.term.atoms):
        index, inner = facts.within(low, high)
        body, rest = gathered(claim.term, index, low, high)
        for spread in _spreads(goal, rest, index, low, high):
            left = rest - facts.simplified(total(index, low, high, spread))
            text = f"term by term: {show(inner.tidied(sign(claim.op, body + spread)), '')}".removesuffix(": ")
            if claim.op == ">":
                each = Goal(inner, sign(">", body + spread))
                yield Step(text, (Goal(facts, both(compare(low, "≤", high), sign("≥", left))), each))
            weak = "=" if claim.op == "=" else "≥"
            yield Step(text, (Goal(facts, sign(claim.op, left)), Goal(inner, sign(weak, body + spread))))


def _spreads(goal: Goal, rest: Term, index: Atom, low: Term, high: Term) -> Iterator[Term]:
    atoms = atoms_in(goal.claim)
    masses = weights(atoms, index, low, high)
    if not rest.parts:
        yield ZERO
    else:
        yield from (rest * each for each in masses)
        for fact in goal.facts.ground:
            if isinstance(fact, Sign) and fact.op != "≠":
                body, other = gathered(fact.term, index, low, high)
                if body.parts and other.parts:
                    yield -body * rest * inverse(other)
        if not masses:
            yield rest * inverse(high - low + 1)
        if goal.facts.signs.positive(rest) or any(atom.op == "sum" for atom in rest.atoms):
            yield ZERO
    for p, q in permutations(masses, 2):
        yield rest * p + q - p
        if rest.parts:
            yield rest * (p + q) * HALF

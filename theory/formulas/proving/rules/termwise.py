"""An inequality between sums over one range holds if it holds term by term.

What stands outside the sums is kept apart, or spread over the terms: evenly, or by weights that add up to 1.
Any term may be added under the sum, if its own sum is taken from the rest.
"""

from collections.abc import Iterator
from itertools import permutations

from ..facts import Facts, Goal, Step
from ..functions import exp, inverse, total
from ..laws.convexity import gathered, ranges_of, weights
from ..logic import Sign, atoms_in, both, compare, sign
from ..showing import show
from ..terms import HALF, ZERO, Atom, Term


def termwise(goal: Goal) -> Iterator[Step]:
    facts, claim = goal.facts, goal.claim
    if not isinstance(claim, Sign) or claim.op == "≠":
        return
    term = claim.term
    if any(each.op == "sum" for atom in term.atoms if atom.op == "inv" for each in atom.args[0].atoms):
        term = facts.signs.cleared(term)[0]
    for low, high in ranges_of(term.atoms):
        index, inner = facts.within(low, high)
        body, rest = gathered(term, index, low, high)
        for spread in dict.fromkeys(_spreads(goal, body, rest, index, low, high)):
            left = rest - facts.simplified(total(index, low, high, spread))
            each = inner.tidied(sign("=" if claim.op == "=" else "≥", body + spread))
            text = f"term by term: {show(each, '')}".removesuffix(": ")
            if claim.op == ">":
                filled = Goal(facts, both(compare(low, "≤", high), sign("≥", left)))
                yield Step(text, (filled, Goal(inner, sign(">", body + spread))))
            yield Step(text, (Goal(facts, sign(claim.op, left)), Goal(inner, each)))


def _spreads(goal: Goal, body: Term, rest: Term, index: Atom, low: Term, high: Term) -> Iterator[Term]:
    facts, even = goal.facts, inverse(high - low + 1)
    masses = weights(atoms_in(goal.claim), index, low, high)
    if not rest.parts or facts.signs.positive(rest):
        yield ZERO
    yield from (rest * each for each in masses)
    for fact in facts.ground:
        if isinstance(fact, Sign) and fact.op != "≠":
            own, other = gathered(fact.term, index, low, high)
            if own.parts and other.parts:
                yield -own * rest * inverse(other)
    yield rest * even
    for weight in masses or [even]:
        yield from _tangents(body + rest * weight, weight, rest, facts.within(low, high)[1])
    for p, q in permutations(masses, 2):
        yield from (rest * p + q - p, rest * (p + q) * HALF)
    yield ZERO


def _tangents(term: Term, weight: Term, rest: Term, inner: Facts) -> Iterator[Term]:
    """If the term is c·w·ln u, it is at least c·(w − w/u)."""
    there = inner.assuming(sign(">", weight))
    ratio = there.simplified(term * inverse(weight))
    logarithms = [atom for atom in ratio.atoms if atom.op == "log" and not atom.inside <= rest.inside]
    if (
        logarithms
        and (line := ratio.linear_in(logarithms[0]))
        and (side := there.signs.direction(line[0], True))
    ):
        scale = line[0] * side
        reciprocal = exp(there.simplified(-ratio * inverse(scale)))
        yield rest * weight - scale * (weight - there.simplified(weight * reciprocal))

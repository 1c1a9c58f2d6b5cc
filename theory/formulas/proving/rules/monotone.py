"""Steps by monotonicity: cancel a factor, replace a part by its bound, or square both sides."""

from collections.abc import Iterator
from fractions import Fraction

from ..facts import Goal, Step
from ..functions import inverse, substitute
from ..logic import Sign, both, sign
from ..models import is_opaque
from ..showing import show
from ..terms import Term, as_term, factors, multiply, product_of

MOST_BOUNDS = 4


def sides_of(term: Term) -> tuple[Term, Term]:
    """The term is the second less the first."""
    large = Term({monomial: factor for monomial, factor in term if factor > 0})
    return large - term, large


def cancelled(goal: Goal) -> Goal:
    """Without the factors whose signs are known."""
    facts, claim = goal.facts, goal.claim
    if not isinstance(claim, Sign) or claim.op not in "≥>":
        return goal
    number, parts = factors(claim.term)
    sides = [facts.signs.direction(part, strictly=True) for part, _ in parts]
    if not any(sides):
        return goal
    kept = (part**k if not side else as_term(side**k) for (part, k), side in zip(parts, sides, strict=True))
    return Goal(facts, sign(claim.op, multiply(kept) * number))


def factor(goal: Goal) -> Iterator[Step]:
    """A factor that may be 0 is left out, where it is not."""
    facts, claim = goal.facts, goal.claim
    if isinstance(claim, Sign) and claim.op == "≥":
        number, parts = factors(claim.term)
        for part, k in parts if len(parts) > 1 else ():
            if side := facts.signs.direction(part):
                rest = multiply(each**j for each, j in parts if each != part) * (number * side**k)
                yield Step("", (Goal(facts.assuming(sign(">", part * side)), sign("≥", rest)),))
                return


def bounded(goal: Goal) -> Iterator[Step]:
    """A sum or a member of a family gives way to a fact's bound on it, as in the step of an induction."""
    facts, claim = goal.facts, goal.claim
    if not isinstance(claim, Sign) or claim.op not in "≥>":
        return
    steps = []
    for atom in sorted(filter(is_opaque, claim.term.atoms), key=len, reverse=True):
        line = claim.term.linear_in(atom)
        side = facts.signs.direction(line[0]) if line else 0
        for fact in facts.about(atom):
            own = facts.simplified(fact.term).linear_in(atom) if fact.op != "≠" else None
            slope = facts.signs.direction(own[0], strictly=True) if own else 0
            if own and slope and own[1].atoms and (fact.op == "=" or slope == side):
                bound = -own[1] * inverse(own[0])
                after = Goal(facts, sign(claim.op, substitute(claim.term, {atom: bound})))
                steps.append(Step(f"use {show(fact, 'the bound on ' + show(atom))}", (after,)))
    yield from steps[:MOST_BOUNDS]


def squares(goal: Goal) -> Iterator[Step]:
    facts, claim = goal.facts, goal.claim
    if isinstance(claim, Sign) and claim.op in "≥>":
        roots = [atom for atom in claim.term.atoms if atom.op == "root" and atom.args[0].atoms]
        if any(each.op in ("sum", "log", "exp") for atom in roots for each in atom.inside):
            small, large = sides_of(claim.term)
            squared = facts.simplified(large * large - small * small)
            if sum(atom in roots for atom in squared.atoms) < len(roots):
                yield Step(
                    "square both sides", (Goal(facts, both(sign("≥", large), sign(claim.op, squared))),)
                )


def shares(goal: Goal) -> Iterator[Step]:
    """A sum of a few parts is at most c, if each is at most an equal share of c."""
    if isinstance(claim := goal.claim, Sign) and claim.op in "≥>":
        small, large = sides_of(claim.term)
        if len(large.parts) == 1 and 2 <= len(small.parts) <= MOST_BOUNDS:
            share = large * Fraction(1, len(small.parts))
            goals = tuple(Goal(goal.facts, sign(claim.op, share - product_of(*each))) for each in small)
            yield Step(f"each of the {len(goals)} terms is at most {show(share, 'an equal share')}", goals)

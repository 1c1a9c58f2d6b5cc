"""A bound on a maximum is a bound on each of its terms, and one on |x| is one on x and on −x."""

from collections.abc import Iterator

from ..facts import Goal, Step
from ..functions import body_at
from ..logic import Sign, both, compare, sign


def each_term(goal: Goal) -> Iterator[Step]:
    facts, claim = goal.facts, goal.claim
    if not isinstance(claim, Sign) or claim.op not in "≥>":
        return
    for atom in sorted(claim.term.atoms, key=len, reverse=True):
        line = claim.term.linear_in(atom) if atom.op in ("sup", "abs", "max", "min") else None
        if not line or not facts.signs.positive(line[0] if atom.op == "min" else -line[0]):
            continue
        slope, rest = line
        if atom.op == "sup":
            index, inner = facts.within(*atom.args[:2])
            each = Goal(inner, sign(claim.op, slope * body_at(atom, index.term) + rest))
            yield Step(
                "bound each term of the maximum",
                (Goal(facts, compare(atom.args[0], "≤", atom.args[1])), each),
            )
        else:
            options = (atom.args[0], -atom.args[0]) if atom.op == "abs" else atom.args
            yield Step("", (Goal(facts, both(*(sign(claim.op, slope * each + rest) for each in options))),))
        return

"""A bound on a maximum is a bound on each of its terms, and one on |x| is one on x and on −x."""

from collections.abc import Iterator

from ..facts import Goal, Step
from ..functions import body_at
from ..logic import Sign, between, both, compare, sign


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


def some_term(goal: Goal) -> Iterator[Step]:
    """A maximum on the larger side gives way to its term at an index that the claim speaks of."""
    facts, claim = goal.facts, goal.claim
    if not isinstance(claim, Sign) or claim.op not in "≥>":
        return
    for atom in sorted(claim.term.atoms, key=len, reverse=True):
        line = claim.term.linear_in(atom) if atom.op == "sup" else None
        if line and facts.signs.positive(line[0]) and any(each.op == "sum" for each in atom.inside):
            for index in sorted(line[1].inside):
                placed = index.op in ("var", "argmax") and index.whole and not index.loose
                if (
                    placed
                    and index.term != atom.args[1]
                    and facts.holds(between(atom.args[0], index.term, atom.args[1]))
                ):
                    after = sign(claim.op, line[0] * body_at(atom, index.term) + line[1])
                    yield Step("a maximum is at least each of its terms", (Goal(facts, after),))

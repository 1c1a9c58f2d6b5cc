"""Take the logarithms of both sides, or undo a logarithm: exactly, or by its tangent at 1."""

from collections.abc import Iterator

from ..facts import Goal, Step
from ..functions import absolute, exp, inverse, log
from ..laws.exponentials import factored
from ..logic import Sign, both, sign
from ..showing import show
from ..terms import add
from .monotone import sides_of


def logarithms(goal: Goal) -> Iterator[Step]:
    facts, claim = goal.facts, goal.claim
    if not isinstance(claim, Sign) or claim.op not in "≥>":
        return
    powers = [atom for atom in claim.term.atoms if atom.op in ("exp", "pow", "prod")]
    splits = [sides_of(claim.term)]
    for atom in powers:
        if (line := claim.term.linear_in(atom)) and (side := facts.signs.direction(line[0], True)):
            splits.append((-line[1], line[0] * atom.term) if side > 0 else (-line[0] * atom.term, line[1]))
    for small, large in dict.fromkeys(splits) if powers else ():
        parts = [factored(facts, each) for each in (small, large)]
        if not any(base.atom in powers for each in parts for base in each):
            continue
        logs = [add(log(facts.simplified(absolute(base))) * k for base, k in each.items()) for each in parts]
        positive = both(sign(">", small), sign(">", large))
        goals = Goal(facts, positive), Goal(facts.assuming(positive), sign(claim.op, logs[1] - logs[0]))
        yield Step("take logarithms", goals)


def exponentials(goal: Goal) -> Iterator[Step]:
    """This frees a sum that stands in a logarithm."""
    facts, claim = goal.facts, goal.claim
    if not isinstance(claim, Sign) or claim.op not in "≥>":
        return
    for atom in claim.term.atoms:
        has_a_sum = atom.op == "log" and any(each.op == "sum" for each in atom.args[0].atoms)
        line = claim.term.linear_in(atom) if has_a_sum else None
        if line and (side := facts.signs.direction(line[0], True)):
            y, bound = atom.args[0], -line[1] * inverse(line[0])
            positive = Goal(facts, sign(">", y))
            if side < 0:
                yield Step(
                    f"ln y ≤ y − 1 at y = {show(y)}", (positive, Goal(facts, sign(claim.op, bound - y + 1)))
                )
            yield Step("take exponentials", (positive, Goal(facts, sign(claim.op, (y - exp(bound)) * side))))

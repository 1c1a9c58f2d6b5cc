"""Claims about the values of a discounted MDP, by contraction.

Let D ≥ 0 be the most by which the claim fails at any state. If it then fails by at most γD, D is 0.
"""

from collections.abc import Iterator

from ..facts import Goal, Step
from ..functions import substitute
from ..laws.bellman import in_range, is_an_mdp, processes, unfolded
from ..logic import ForAll, Sign, atoms_in, between, both, inside, sign
from ..processes import process_of
from ..terms import Term, fresh
from .induction import entries

DEFICIT = "D"


def _unfolded(goal: Goal) -> Term:
    """With the Bellman equation put in for each value that stands outside all sums."""
    assert isinstance(goal.claim, Sign)
    values = {}
    for atom in goal.claim.term.atoms:
        if atom.op == "value":
            process, at = process_of(atom)
            if goal.facts.holds(in_range(process, at)) and is_an_mdp(goal.facts, process):
                values[atom] = unfolded(atom)
    return substitute(goal.claim.term, values)


def unfolding(goal: Goal) -> Iterator[Step]:
    if isinstance(goal.claim, Sign) and (term := _unfolded(goal)) != goal.claim.term:
        yield Step("the Bellman equation", (Goal(goal.facts, sign(goal.claim.op, term)),))


def contraction(goal: Goal) -> Iterator[Step]:
    facts, claim = goal.facts, goal.claim
    if any(atom.name.endswith(f"§{DEFICIT}") for fact in facts.ground for atom in inside(fact)):
        return
    found = [each for each in processes(atoms_in(claim), facts) if not each.staged]
    ranges = entries(goal)
    if not (found and ranges and isinstance(claim, Sign) and claim.op == "≥"):
        return
    gamma, deficit = found[0].gamma, fresh(DEFICIT, whole=False).term
    if not gamma.inside.isdisjoint(ranges):
        return

    def anywhere(slack: Term) -> ForAll:
        indices = {each: fresh(each.name.rpartition("§")[2]).term for each in ranges}
        guard = both(*(between(low, indices[each], high) for each, (low, high) in ranges.items()))
        moved = sign("≥", substitute(claim.term, indices) + slack)
        return ForAll(tuple(each.atoms[0] for each in indices.values()), guard, moved)

    target = anywhere(gamma * deficit)
    step = Goal(facts.assuming(sign("≥", deficit), target.guard, anywhere(deficit)), target.claim)
    if isinstance(step.claim, Sign):
        within = both(*(between(low, each.term, high) for each, (low, high) in ranges.items()))
        text = "by contraction: if it fails by at most D at every state, the Bellman equation makes that γD"
        yield Step(text, (Goal(facts, within), Goal(step.facts, sign("≥", _unfolded(step)))))

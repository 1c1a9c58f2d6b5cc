"""Cases: of a maximum, an absolute value or an indicator, and of a variable at the edge of its range."""

from collections.abc import Iterator

from ..facts import Goal, Step
from ..logic import Proposition, Sign, atoms_in, both, compare, inside, instance, negation, sign
from ..showing import show
from ..terms import INDICATORS, Atom, Term, factors


def sides(goal: Goal) -> Iterator[Step]:
    """An equation is two inequalities, and either strict one shows that two sides differ."""
    if isinstance(claim := goal.claim, Sign) and claim.op == "=":
        yield Step("", (Goal(goal.facts, both(sign("≥", claim.term), sign("≥", -claim.term))),))
    elif isinstance(claim, Sign) and claim.op == "≠":
        yield from (Step("", (Goal(goal.facts, sign(">", claim.term * side)),)) for side in (1, -1))


def split(goal: Goal, test: Proposition) -> Step:
    goals = tuple(Goal(goal.facts.assuming(each), goal.claim) for each in (test, negation(test)))
    return Step(f"take the cases {show(test)} and {show(negation(test))}", goals)


def branches(goal: Goal) -> Iterator[Step]:
    for atom in sorted(atoms_in(goal.claim), key=len):
        if atom.op in ("abs", "max", "min"):
            yield split(goal, compare(atom.args[0], "≥", atom.args[1] if atom.op != "abs" else 0))
            return
        if atom.op in INDICATORS:
            yield split(goal, sign(atom.op, atom.args[0]))
            return


def with_value(goal: Goal, atom: Atom, value: Term) -> Goal:
    """The goal in the case that the atom has this value."""
    facts, values = goal.facts, {atom: value}
    stated = [instance(fact, values) for fact in facts.ground if atom in inside(fact)]
    return Goal(facts.assuming(compare(atom.term, "=", value), *stated), instance(goal.claim, values))


def solved(term: Term) -> tuple[Atom, Term] | None:
    """A variable, and its value where the term is 0."""
    for atom in term.atoms:
        line = term.linear_in(atom) if atom.op in ("var", "mass") else None
        if line and (slope := line[0].value) and ((value := line[1] * (-1 / slope)).whole or not atom.whole):
            return atom, value
    return None


def edges_of_logarithms(goal: Goal) -> Iterator[Step]:
    """As in 0·ln 0."""
    return edges(goal, ("log",))


def edges(goal: Goal, ops: tuple[str, ...] = ("pow", "inv")) -> Iterator[Step]:
    """Where a base or a denominator may be 0, that case is taken apart."""
    signs = goal.facts.signs
    for atom in atoms_in(goal.claim):
        if atom.op in ops and not signs.nonzero(atom.args[0]):
            for part, _ in factors(atom.args[0])[1]:
                if not signs.nonzero(part) and (found := solved(part)):
                    side = signs.direction(part)
                    away = goal.facts.assuming(sign(">", part * side) if side else sign("≠", part))
                    text = f"take the case {show(found[0])} = {show(found[1])} apart"
                    yield Step(text, (with_value(goal, *found), Goal(away, goal.claim)))
                    return


def equations(goal: Goal) -> Iterator[Step]:
    """A fact that gives the value of a variable."""
    for fact in goal.facts.ground:
        found = solved(fact.term) if isinstance(fact, Sign) and fact.op == "=" else None
        if found and found[0] in inside(goal.claim):
            yield Step(f"put {show(found[0])} = {show(found[1])}", (with_value(goal, *found),))
            return

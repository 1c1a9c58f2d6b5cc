"""Induction on a whole variable n, up from a lower bound or down from an upper one.

The facts keep speaking of n, and the claim is shown for each m from the bound to n. The indices of entries
and states are quantified in the hypothesis.
"""

from collections.abc import Iterator

from ..facts import Facts, Goal, Step
from ..functions import applied, body_at, indicator, mapped, over, substitute
from ..logic import ForAll, between, both, compare, inside, instance, with_terms
from ..showing import show
from ..terms import BINDERS, Atom, Term, as_term, fresh

_STEP = "induction§"  # In the name of the variable of a step, on which there is no second induction.
LATE_START = 3  # The step may fail at the first values, which are then checked one by one.


def on_recurrences(goal: Goal) -> Iterator[Step]:
    atoms, linked = sorted(inside(goal.claim)), _linked(goal.facts)
    members = [atom for atom in atoms if atom.op == "var" and atom.args and atom.name in linked]
    places = [(atom.args[5], 1) for atom in atoms if atom.op == "iterate"]
    places += [(atom.args[4], -1) for atom in atoms if atom.op == "value" and len(atom.args) == 6]
    places += [(atom.args[0], direction) for direction in (1, -1) for atom in members]
    return _steps(goal, places)


def on_lengths(goal: Goal) -> Iterator[Step]:
    atoms = sorted(inside(goal.claim))
    return _steps(goal, [(atom.args[1], 1) for atom in atoms if atom.op in ("sum", "prod", "pow")])


def _steps(goal: Goal, places: list[tuple[Term, int]]) -> Iterator[Step]:
    atoms = inside(goal.claim)
    lengths = [atom.args[atom.op == "table"] for atom in atoms if atom.op in ("mass", "table")]
    sizes = {each for length in lengths for each in length.inside}
    for n, direction in dict.fromkeys((n, direction) for place, direction in places for n in place.atoms):
        if n.op == "var" and n.whole and not n.args and n not in sizes and _STEP not in n.name:
            for start in _limits(goal.facts, n, direction)[:2]:
                yield _step(goal, n, start, direction, 0)
                if start.value is not None and not any(atom.name and atom.args for atom in atoms):
                    yield _step(goal, n, start, direction, LATE_START)


def _linked(facts: Facts) -> set[str]:
    """The families of which a fact ties one member to others: to its neighbour, or to a sum up to it."""
    found: set[str] = set()
    for fact in facts.general:
        atoms = inside(fact.claim)
        for atom in atoms:
            shifted = atom.op == "var" and atom.args and atom.args[0].constant
            if shifted and not atom.args[0].inside.isdisjoint(fact.indices):
                found.add(atom.name)
            elif atom.op in BINDERS and not atom.args[1].inside.isdisjoint(fact.indices):
                found |= {each.name for each in atoms if each.args}
    return found


def _limits(facts: Facts, n: Atom, direction: int) -> list[Term]:
    """The bounds on n that the facts state, the closest first."""
    lines = (fact.term.linear_in(n) for fact in facts.about(n) if fact.op == "≥")
    found = [line[1] * -direction for line in lines if line and line[0].value == direction and line[1].whole]
    least = facts.signs.lower(n.term * direction).value
    if not isinstance(least, float):
        found = [each for each in found if each.atoms] + [as_term(least * direction)]
    return [each for each in found if each.whole and not any(atom.args for atom in each.atoms)]


def entries(goal: Goal, fixed: frozenset[Atom] = frozenset()) -> dict[Atom, tuple[Term, Term]]:
    """The variables that number entries, with their ranges. No range has one of them, or a fixed one."""
    members = [atom for atom in sorted(inside(goal.claim)) if atom.op in ("var", "mass", "value", "iterate")]
    found = {}
    for each in filter(None, (arg.atom for atom in members for arg in atom.args[atom.op == "mass" :])):
        if each.op == "var" and each.whole and not each.args and each not in fixed and _STEP not in each.name:
            low, high = _limits(goal.facts, each, 1), _limits(goal.facts, each, -1)
            if low and high and fixed.isdisjoint(low[0].inside | high[0].inside):
                found[each] = low[0], high[0]
    ends = {atom for pair in found.values() for end in pair for atom in end.inside}
    return {each: pair for each, pair in found.items() if each not in ends}


def _step(goal: Goal, n: Atom, start: Term, direction: int, late: int) -> Step:
    facts, m = goal.facts, fresh(_STEP + n.name.rpartition("§")[2])
    ranges = {each: pair for each, pair in entries(goal, frozenset([n])).items() if each not in start.inside}

    def anywhere(at: Term) -> ForAll:
        indices = {each: fresh(each.name.rpartition("§")[2]) for each in ranges}
        guard = both(*(between(low, indices[each].term, high) for each, (low, high) in ranges.items()))
        values = {n: at, **{each: index.term for each, index in indices.items()}}
        return ForAll(tuple(indices.values()), guard, instance(goal.claim, values))

    firsts = [anywhere(start + k * direction) for k in range(late + 1)]
    goals = [Goal(facts.assuming(each.guard), each.claim) for each in firsts]
    span = compare((m.term - start) * direction, "≥", late), compare((n.term - m.term) * direction, "≥", 1)
    target = anywhere(m.term)
    inner = facts.assuming(*span, target.guard).assuming(anywhere(m.term))
    following = with_terms(target.claim, lambda term: _advanced(term, m, direction, inner))
    within = both(*(between(low, each.term, high) for each, (low, high) in ranges.items()))
    goals += [
        Goal(facts, both(compare((n.term - start) * direction, "≥", 0), within)),
        Goal(inner, following),
    ]
    text = f"induction on {show(n)}, {'from' if direction > 0 else 'down from'} {show(start)}"
    return Step(text, tuple(goals))


def _advanced(term: Term, m: Atom, by: int, facts: Facts) -> Term:
    """The term at m + by, with the new terms of its sums and products written out."""
    values = {m: m.term + by}

    def changed(atom: Atom) -> Term:
        if m not in atom.inside or atom.op in ("sup", "argmax", "table"):
            return substitute(atom.term, values)
        if atom.op not in BINDERS:
            return applied(atom, [_advanced(each, m, by, facts) for each in atom.args])
        low, high = (substitute(each, values) for each in atom.args[:2])
        gap, own = (high - atom.args[1]).value, fresh("i")
        count = int(gap) if gap in (1, 2) else 0
        index, inner = facts.within(low, high - count)
        body = body_at(atom, own.term)
        result = over(
            atom.op, index, low, high - count, _advanced(substitute(body, {own: index.term}), m, by, inner)
        )
        for k in range(count):
            last, there = substitute(body, {**values, own: high - k}), indicator("≥", high - k - low)
            result = result + there * last if atom.op == "sum" else result * (there * last + 1 - there)
        return result

    return mapped(term, changed)

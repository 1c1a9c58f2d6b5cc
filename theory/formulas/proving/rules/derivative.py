"""f(x) ≥ 0, if f(a) ≥ 0 and f does not fall on the way from a to x. This is the mean value theorem.

Before that, f may be multiplied by something positive, so that a logarithm or an exponential stands alone.
"""

from collections.abc import Iterator
from contextlib import suppress

from ..calculus import derivative, smooth
from ..facts import Facts, Goal, Step
from ..functions import inverse, substitute
from ..logic import FALSE, Sign, atoms_of, between, both, compare, inside, instance, sign
from ..models import is_opaque
from ..showing import show
from ..terms import ONE, ZERO, Atom, Term, Unsupported, factors, fresh

CURVED = ("exp", "log", "pow", "sin", "cos")
MOST_STARTS = 5


def mean_value(goal: Goal) -> Iterator[Step]:
    if not isinstance(claim := goal.claim, Sign) or claim.op not in "≥>":
        return
    curved = [atom for atom in atoms_of(claim.term) if atom.op in CURVED]
    leaves = [
        x
        for x in atoms_of(claim.term)
        if (is_opaque(x) or x.op == "var") and any(x in each.inside for each in curved)
    ]
    options: list[tuple[tuple[bool, int, int], Term, Atom, Term]] = []
    for x in leaves:
        with suppress(Unsupported):
            for form in _forms(claim.term, x, goal.facts):
                slope = goal.facts.simplified(derivative(form, x))
                left = sum(atom.op in CURVED and x in atom.inside for atom in slope.inside)
                for start in _starts(form, slope, x, goal.facts):
                    loose = bool(goal.facts.simplified(substitute(form, {x: start})).parts)
                    options.append(((loose, left, len(options)), form, x, start))
    for _, form, x, start in sorted(options, key=lambda each: each[0]):
        with suppress(Unsupported):
            yield _step(goal.facts, claim.op, form, x, start)


def _forms(term: Term, x: Atom, facts: Facts) -> list[Term]:
    """Terms that have the same sign."""
    found = [term]
    for atom in term.atoms:
        line = term.linear_in(atom) if atom.op in ("log", "exp") and x in atom.inside else None
        if (
            line
            and atom.op == "log"
            and x in line[0].inside
            and (side := facts.signs.direction(line[0], True))
        ):
            found.append((atom.term + line[1] * inverse(line[0])) * side)
        elif line and atom.op == "exp" and x in line[1].inside:
            found.append(facts.simplified(term * inverse(atom.term)))
    return list(dict.fromkeys([*found, facts.simplified(facts.signs.cleared(term)[0])]))


def _starts(term: Term, slope: Term, x: Atom, facts: Facts) -> list[Term]:
    """Where a logarithm, an exponent or the slope vanishes, where two agree, and the ends of the range."""
    curved = [atom for atom in atoms_of(term) if atom.op in CURVED]
    zeros = [atom.args[0] - (ONE if atom.op in ("log", "pow") else ZERO) for atom in curved]
    zeros += [a.args[0] - b.args[0] for a in curved for b in curved if a.op == b.op and a < b]
    zeros += [part for part, _ in factors(facts.signs.cleared(slope, signed=False)[0])[1]]
    zeros += [fact.term for fact in facts.about(x)] + [x.term, x.term - 1]
    lines = (facts.signs.cleared(each, signed=False)[0].linear_in(x) for each in zeros)
    found = dict.fromkeys(facts.simplified(-line[1] * inverse(line[0])) for line in lines if line)
    at = (each for each in found if instance(smooth(term, x, True), {x: each}) != FALSE)
    return list(at)[:MOST_STARTS]


def _step(facts: Facts, op: str, term: Term, x: Atom, start: Term) -> Step:
    y = fresh(show(x, "x"), whole=False)
    moved = substitute(term, {x: y.term})
    slope = derivative(moved, y)
    goals = [Goal(facts, sign(op, substitute(moved, {y: start})))]
    strictly = op == ">" and not facts.simplified(substitute(moved, {y: start})).parts
    if strictly:
        goals = [Goal(facts, compare(x.term, "≠", start))]
    known = facts.signs.direction(x.term - start)
    for side in (known,) if known else (1, -1):
        way = (y.term - start) * side, (x.term - y.term) * side
        closed = facts.assuming(between(ZERO, way[0], (x.term - start) * side))
        inner = _without(facts.assuming(*(sign(">", each) for each in way)), x, y)
        goals.append(Goal(closed, smooth(moved, y, only_continuous=True)))
        goals.append(Goal(inner, both(smooth(moved, y), sign(">" if strictly else "≥", slope * side))))
    text = f"the sign of the derivative in {show(x)} of {show(term, 'the difference')}, from {show(start)}"
    return Step(text, tuple(goals))


def _without(facts: Facts, x: Atom, y: Atom) -> Facts:
    """The facts about x give way to those that plainly hold for y too, so that z3 has one variable fewer."""
    about = [fact for fact in facts.ground if x in inside(fact)]
    moved = [instance(fact, {x: y.term}) for fact in about if y not in inside(fact)]
    sharp = [sign(">", fact.term) for fact in moved if isinstance(fact, Sign) and fact.op == "≥"]
    kept = [fact for fact in (*sharp, *moved) if facts.holds(fact)]
    if not all(fact in kept for fact in moved if isinstance(fact, Sign) and not fact.term.linear_in(y)):
        return facts.assuming(*kept)
    others = tuple(fact for fact in facts.ground if fact not in about)
    return Facts(facts.budget, others, facts.general, facts.nesting).assuming(*kept)

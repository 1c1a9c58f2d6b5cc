"""If a goal and its facts stay the same when variables are scaled by powers of one λ > 0, one may be 1.

That leaves z3 a variable fewer. A fact such as n ≥ 1 is weakened to a sign, and whole numbers to reals.
"""

from collections.abc import Hashable, Iterator
from fractions import Fraction

from ..facts import Facts, Goal, Step
from ..laws.exponentials import dependencies
from ..logic import Proposition, Sign, atoms_in, instance, signs_in
from ..models import is_opaque
from ..showing import show
from ..terms import ONE, Atom, Term, fresh

Degree = dict[Atom, Fraction]  # As a linear form in the exponents of the variables.


def _combined(*parts: tuple[Degree, Fraction | int]) -> Degree:
    return {
        x: sum((each.get(x, Fraction(0)) * k for each, k in parts), Fraction(0))
        for each, _ in parts
        for x in each
    }


def _degree(term: Term, zeros: list[Degree]) -> Degree:
    """`zeros` gets the forms that must vanish for the term to have one degree."""
    degrees = [_combined(*((_of_an_atom(a, zeros), k) for a, k in monomial)) for monomial, _ in term] or [{}]
    zeros += [_combined((each, 1), (degrees[0], -1)) for each in degrees[1:]]
    return degrees[0]


def _of_an_atom(atom: Atom, zeros: list[Degree]) -> Degree:
    degrees = [_degree(each, zeros) for each in atom.args if each.parts]
    match atom.op:
        case "var":
            return {atom: Fraction(1)}
        case "inv" | "root":
            return _combined((degrees[0], -1 if atom.op == "inv" else 1 / atom.args[1].constant))
        case "abs" | "max" | "min":
            zeros += [_combined((each, 1), (degrees[0], -1)) for each in degrees[1:]]
            return degrees[0]
    zeros += degrees
    return {}


def _variables(*claims: Proposition) -> list[Atom]:
    return [atom for atom in atoms_in(*claims) if atom.op == "var"]


def scaling(goal: Goal) -> Iterator[Step]:
    signs, plain = goal.facts.signs, [x for x in goal.facts.ground if not any(map(is_opaque, atoms_in(x)))]
    if any(map(is_opaque, atoms_in(goal.claim))):
        return
    floors = [x for x in plain if isinstance(x, Sign) and len(_variables(x)) == 1 and _is_a_floor(x)]
    kept = [each for each in plain if each not in floors]
    variables, zeros = _variables(goal.claim, *plain), list[Degree]()
    for claim in (goal.claim, *kept):
        for each in signs_in(claim):
            _degree(each.term, zeros)
    columns: list[dict[Hashable, Fraction]] = [
        {row: form[x] for row, form in enumerate(zeros) if form.get(x)} for x in variables
    ]
    for exponents in dependencies(columns):
        scaled = [variables[at] for at in exponents]
        for one in [x for x in scaled if x in _variables(goal.claim) and signs.positive(x.term, True)][:1]:
            values = {x: ONE if x == one else fresh(show(x), whole=False).term for x in scaled}
            stated = (Sign(op, x.term) for x in scaled for op in "≥>")
            known: list[Proposition] = [each for each in stated if signs.holds(each)]
            known += [*kept, *(each for each in floors if _variables(each)[0] not in scaled)]
            facts = Facts(goal.facts.budget).assuming(*(instance(each, values) for each in known))
            yield Step(f"by scaling, take {show(one)} = 1", (Goal(facts, instance(goal.claim, values)),))
            return


def _is_a_floor(fact: Sign) -> bool:
    """Whether it only bounds its variable from below, by a number that is not negative."""
    line = fact.term.linear_in(_variables(fact)[0])
    return fact.op in "≥>" and line is not None and (line[0].value or 0) > 0 and line[1].constant <= 0

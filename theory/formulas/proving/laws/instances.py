"""Facts about all indices at those of the goal, equal arguments, and whole numbers."""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from ..facts import Lemma, Scene
from ..logic import both, compare, either, implies
from ..models import Model, is_opaque
from ..terms import Term
from .definitions import attained


def instances(scene: Scene) -> Iterator[Lemma]:
    for guard, claim in scene.facts.instances(scene.atoms):
        yield Lemma("", scene.facts.tidied(implies(guard, claim)))


def maximisers(scene: Scene) -> Iterator[Lemma]:
    return (Lemma("", scene.facts.tidied(attained(atom))) for atom in scene.of("sup"))


def congruence(scene: Scene) -> Iterator[Lemma]:
    """Members of one family with equal indices are equal."""
    for one, other in combinations(scene.of("var", "mass", "value", "occupancy", "iterate"), 2):
        if (one.op, one.name, len(one.args)) == (other.op, other.name, len(other.args)):
            gaps = [a - b for a, b in zip(one.args, other.args, strict=True)]
            if all(gap.whole for gap in gaps):
                same = both(*(compare(gap, "=", 0) for gap in gaps))
                yield Lemma("", implies(same, compare(one.term, "=", other.term)))


def _is_linear(term: Term) -> bool:
    return all(sum(k for _, k in monomial) <= 1 for monomial in term.parts)


def whole_numbers(scene: Scene, model: Model) -> Iterator[Lemma]:
    """None lies between two neighbours. z3 is told so of amounts and floors, and not of mere indices."""
    amounts = [term for at, term in enumerate(scene.terms) if not (at and term.whole and _is_linear(term))]
    pending = [atom for term in amounts for atom in term.atoms]
    for atom in pending:
        pending += [] if is_opaque(atom) else [each for arg in atom.args for each in arg.atoms]
    atoms = [atom.term for atom in dict.fromkeys(pending) if atom.whole]
    floors = [atom.term for atom in scene.of("floor")]
    terms: list[Term] = [one - other for one in floors for other in atoms]
    terms += [term for term in scene.terms if term.whole and set(term.atoms) <= set(pending)] + atoms
    terms += [a + b - c for a, b in combinations(floors, 2) for c in floors]
    for term in terms:
        with suppress(KeyError):
            below = math.floor(value := model.value(term))
            if below != value and abs(below) < 10**6:
                yield Lemma("", either(compare(term, "≤", below), compare(term, "≥", below + 1)))

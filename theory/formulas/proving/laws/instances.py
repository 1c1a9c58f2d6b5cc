"""Facts about all indices at those of the goal, equal arguments, and whole numbers."""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from ..facts import Lemma, Scene
from ..logic import both, compare, either, implies
from ..models import Model
from ..terms import Term


def instances(scene: Scene) -> Iterator[Lemma]:
    for guard, claim in scene.facts.instances(scene.atoms):
        yield Lemma("", scene.facts.tidied(implies(guard, claim)))


def congruence(scene: Scene) -> Iterator[Lemma]:
    """Members of one family with equal indices are equal."""
    for one, other in combinations(scene.of("var", "mass", "value", "occupancy", "iterate"), 2):
        if (one.op, one.name, len(one.args)) == (other.op, other.name, len(other.args)):
            gaps = [a - b for a, b in zip(one.args, other.args, strict=True)]
            if all(gap.whole for gap in gaps):
                same = both(*(compare(gap, "=", 0) for gap in gaps))
                yield Lemma("", implies(same, compare(one.term, "=", other.term)))


def whole_numbers(scene: Scene, model: Model) -> Iterator[Lemma]:
    """None lies between two neighbours. z3 is told so for the atoms, and for what a floor compares."""
    atoms = [atom.term for atom in scene.atoms if atom.whole]
    floors = [atom.term for atom in scene.of("floor")]
    terms: list[Term] = [one - other for one in floors for other in atoms]
    terms += [term for term in scene.terms if term.whole] + atoms
    terms += [a + b - c for a, b in combinations(floors, 2) for c in floors]
    for term in terms:
        with suppress(KeyError):
            below = math.floor(value := model.value(term))
            if below != value and abs(below) < 10**6:
                yield Lemma("", either(compare(term, "≤", below), compare(term, "≥", below + 1)))

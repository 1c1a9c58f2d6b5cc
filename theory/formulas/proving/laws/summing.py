"""Inequalities between terms, added up."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, permutations, product

from ..facts import Facts, Goal, Lemma, Scene
from ..functions import body_at, total
from ..logic import Sign, atoms_of, compare, sign
from ..showing import show
from ..signs import recurs
from ..terms import Atom, Term, product_of

DEEPEST = 3  # Sums within sums.
MOST_COMPARED = 6


def summed(text: str, facts: Facts, low: Term, high: Term, term: Term) -> Lemma:
    """The sum of a term that is to be proved at least 0. Its index is that of `facts.within`."""
    index, inner = facts.within(low, high)
    claim = sign("≥", facts.simplified(total(index, low, high, term)))
    return Lemma(text, claim, (Goal(inner, sign("≥", term)),))


def _known(atom: Atom, facts: Facts) -> Iterator[Term]:
    """Terms that have the atom, and are at least 0."""
    for fact in facts.about(atom):
        if recurs(fact, atom):
            continue
        yield from (fact.term * side for side in {"=": (1, -1), "≠": ()}.get(fact.op, (1,)))
    if atom.op not in ("var", "sum"):
        for end, y in zip(facts.signs.interval(atom.term), (atom.term, -atom.term), strict=True):
            if isinstance(end.value, Fraction) and end.value:
                yield y - end.value


def limits_of(atom: Atom, index: Atom, facts: Facts) -> list[tuple[Term, Term]]:
    """Pairs of a lower and an upper bound on it, which do not depend on the index."""
    ends: dict[bool, list[Term]] = {True: [], False: []}
    for term in _known(atom, facts):
        line = term.linear_in(atom)
        if line and (slope := line[0].value) and index not in line[1].inside:
            ends[slope > 0].append(line[1] * (-1 / slope))
    return list(dict.fromkeys(product(ends[True], ends[False])))[:2]


def bounds(atom: Atom, facts: Facts, depth: int = DEEPEST) -> Iterator[Term]:
    """Terms that are at least 0: what is known of a factor of the sum's body, times the rest, added up."""
    if atom.op != "sum" or not depth:
        return
    low, high, _ = atom.args
    index, inner = facts.within(low, high)
    body = body_at(atom, index.term)
    for factor in body.atoms:
        if len(powers := body.powers_of(factor)) > 1:
            continue
        [(k, rest)] = powers.items()
        known = list(dict.fromkeys((*_known(factor, inner), *bounds(factor, inner, depth - 1))))
        products = [(k - 1, each) for each in known] + [(0, each) for each in known if k > 1]
        if k == 2:
            linear = [each for each in known if each.linear_in(factor)]
            products += [(0, a * b) for a, b in combinations(linear, 2)]
        for power, term in products:
            weight = rest * product_of([(factor, power)])
            if side := inner.signs.direction(weight):
                facts.budget.spend(5)
                yield facts.simplified(total(index, low, high, inner.simplified(weight * term * side)))


def _added_up(scene: Scene, new: bool) -> Iterator[Lemma]:
    for atom in scene.of("sum"):
        for term in bounds(atom, scene.facts):
            if any(each.op == "sum" and each not in scene.atoms for each in atoms_of(term)) == new:
                claim = sign("≥", term)
                yield Lemma(f"add up the facts, term by term: {show(claim, '')}".removesuffix(": "), claim)


def known_sums(scene: Scene) -> Iterator[Lemma]:
    """Those that speak only of sums that are there already."""
    return _added_up(scene, new=False)


def means_of_values(scene: Scene) -> Iterator[Lemma]:
    """Those that bring in the mean of one value, where that of another is there."""
    sums = [atom for atom in scene.of("sum") if any(each.op == "value" for each in atom.args[2].atoms)]
    return _added_up(replace(scene, atoms=tuple(sums)), new=True)


def new_sums(scene: Scene) -> Iterator[Lemma]:
    return _added_up(scene, new=True)


def comparisons(scene: Scene) -> Iterator[Lemma]:
    """One sum or product is at most another, if each of its terms is."""
    for one, other in permutations(scene.of("sum", "prod")[:MOST_COMPARED], 2):
        if (one.op, *one.args[:2]) == (other.op, *other.args[:2]):
            index, inner = scene.facts.within(*one.args[:2])
            small, large = body_at(one, index.term), body_at(other, index.term)
            premises = [Goal(inner, Sign("≥", small))] * (one.op == "prod")
            premises.append(Goal(inner, compare(small, "≤", large)))
            text = f"term by term, {show(premises[-1].claim, 'one is at most the other')}"
            yield Lemma(text, compare(one.term, "≤", other.term), tuple(premises))

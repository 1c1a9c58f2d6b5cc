"""Sums and products over different ranges: shifted, a few terms longer, contained, or in another order."""

from collections.abc import Iterator
from itertools import combinations, permutations

from ..facts import Lemma, Scene
from ..functions import body_at, over, total
from ..logic import between, both, compare, implies
from ..matching import INDEXED
from ..showing import show
from ..terms import ONE, Atom, Term, add, fresh, multiply

FARTHEST = 3  # Terms by which two ranges may differ at each end.


def neighbours(scene: Scene) -> Iterator[Lemma]:
    """This telescopes: Σ a(t + 1) and Σ a(t) differ by their ends."""
    for atom in scene.of("sum", "prod"):
        (low, high, _), empty = atom.args, int(atom.op == "prod")
        if not scene.facts.signs.positive(high - low):
            yield Lemma("", implies(compare(high, "<", low), compare(atom.term, "=", empty)))
    index = fresh("i").term
    for one, other in combinations(scene.of("sum", "prod"), 2):
        gaps = [(a - b).value for a, b in zip(other.args[:2], one.args[:2], strict=True)]
        if one.op != other.op or gaps[0] is None or gaps[1] is None:
            continue
        body = body_at(other, index)
        for shift in (0, 1, -1, 2, -2) if _names(one) == _names(other) else ():
            if body_at(one, index + shift) == body:
                yield from _joined(scene, one, other.term, int(gaps[0]) + shift, int(gaps[1]) + shift)


def _names(atom: Atom) -> set[str]:
    return {each.name for each in atom.args[2].inside}


def _joined(scene: Scene, atom: Atom, other: Term, start: int, stop: int) -> Iterator[Lemma]:
    """The other has the same terms, and its limits are greater by `start` and `stop`."""
    if max(abs(start), abs(stop)) > FARTHEST:
        return
    (low, high, _), join = atom.args, add if atom.op == "sum" else multiply
    own = [low + k for k in range(start, 0)] + [high + k + 1 for k in range(stop)]
    others = [low + k for k in range(start)] + [high + k + 1 for k in range(stop, 0)]
    sides = [
        join([whole, *(body_at(atom, at) for at in ends)])
        for whole, ends in ((atom.term, own), (other, others))
    ]
    proper = both(compare(low, "≤", high + 1), compare(low + start, "≤", high + stop + 1))
    claim = scene.facts.tidied(implies(proper, compare(sides[0], "=", sides[1])))
    yield Lemma("the sum telescopes" if start == stop else "split off the terms at the ends", claim)


def parts(scene: Scene) -> Iterator[Lemma]:
    """A sum of terms that have one sign is beyond each of them, and a range may be cut in two."""
    facts, index = scene.facts, fresh("i")
    for atom in scene.of("sum"):
        low, high, _ = atom.args
        own, inner = facts.within(low, high)
        if side := inner.signs.direction(body_at(atom, own.term)):
            members = [each for each in scene.of(*INDEXED) if each.name and each.name in _names(atom)]
            places = [arg for each in members for arg in each.args[each.op == "mass" :] if arg.whole]
            for at in dict.fromkeys(places or [low]):
                claim = implies(
                    between(low, at, high), compare((atom.term - body_at(atom, at)) * side, "≥", 0)
                )
                yield Lemma(f"{show(atom, 'a sum')} is at least each of its terms", facts.tidied(claim))
    for one, other in permutations(scene.of("sum", "prod"), 2):
        body, (low, middle, _), high = body_at(one, index.term), one.args, other.args[1]
        if (one.op, low, body) == (other.op, other.args[0], body_at(other, index.term)):
            rest = over(one.op, index, middle + 1, high, body)
            whole = one.term + rest if one.op == "sum" else one.term * rest
            claim = implies(between(low - 1, middle, high), compare(other.term, "=", whole))
            yield Lemma("cut the range in two", facts.tidied(claim))


def exchanges(scene: Scene) -> Iterator[Lemma]:
    """The order of two sums, over a rectangle or a triangle, and the order of the terms of one."""
    i, j = fresh("i"), fresh("j")
    for atom in scene.of("sum"):
        (low, high, _), body = atom.args, body_at(atom, i.term)
        for inner in body.atoms:
            if inner.op != "sum" or not (line := body.linear_in(inner)):
                continue
            (first, last, _), both_indices = inner.args, line[0] * body_at(inner, j.term)
            if i not in first.inside | last.inside:
                turned = total(j, first, last, total(i, low, high, both_indices))
            elif (
                i not in first.inside
                and (gap := (last - i.term).value) is not None
                and (first - gap - low).constant >= 0
                and (first - gap - low).value is not None
            ):
                turned = total(j, first, high + gap, total(i, j.term - gap, high, both_indices))
            else:
                continue
            claim = compare(atom.term, "=", turned + total(i, low, high, line[1]))
            yield Lemma("exchange the order of the sums", scene.facts.tidied(claim))
        if not high.inside.isdisjoint(body.inside) and not any(
            each.op == "var" and each.args for each in body.inside
        ):
            turned = total(i, ONE, high - low + 1, body_at(atom, high + 1 - i.term))
            yield Lemma("reverse the order of the terms", scene.facts.tidied(compare(atom.term, "=", turned)))

"""The laws of exp, ln and powers. Each of them is a pair u and y with y = eᵘ, so one law serves all three."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, permutations, product
from typing import NamedTuple

from ..facts import Facts, Lemma, Scene
from ..functions import absolute, exp, log, power, primes
from ..intervals import exp_bounds, pi_bounds
from ..logic import TRUE, Proposition, between, both, compare, implies, sign
from ..models import Model
from ..showing import show
from ..simplifying import as_power
from ..terms import HALF, ONE, ZERO, Term, add, as_term, factors, multiply

MOST_PAIRS = 10
HIGHEST_MULTIPLE = 12


class Pair(NamedTuple):
    """y = eᵘ, where the guard holds."""

    u: Term
    y: Term
    guard: Proposition = TRUE


ORIGIN, EULER = Pair(ZERO, ONE), Pair(ONE, exp(ONE))


def _positive(facts: Facts, term: Term) -> Proposition:
    return TRUE if facts.signs.positive(term, True) else sign(">", term)


def _logarithm(facts: Facts, y: Term) -> Pair:
    return Pair(facts.simplified(log(y)), y, _positive(facts, y))


def pairs(scene: Scene) -> list[Pair]:
    found = []
    for atom in scene.of("exp", "log", "pow", "prod"):
        x = atom.args[0]
        if atom.op == "exp":
            found.append(Pair(x, atom.term))
        elif atom.op == "log":
            found.append(Pair(atom.term, x, _positive(scene.facts, x)))
        elif atom.op == "pow":
            u = scene.facts.simplified(atom.args[1] * log(x))
            found.append(Pair(u, atom.term, _positive(scene.facts, x)))
        elif scene.of("exp", "log", "pow") and scene.facts.signs.positive(atom.term, True):
            found.append(_logarithm(scene.facts, atom.term))
    logged = [pair for pair in found if pair.u.atom and pair.u.atom.op == "log" and pair.y.atoms]
    for atom in scene.of("root"):
        degree = atom.args[1].constant
        found += [Pair(u * (1 / degree), atom.term, guard) for u, y, guard in logged if y == atom.args[0]]
    return list(dict.fromkeys(found))[:MOST_PAIRS]


def _product(parts: Sequence[tuple[Pair, int]]) -> Pair:
    y = multiply(power(pair.y, as_term(k)) for pair, k in parts)
    return Pair(add(pair.u * k for pair, k in parts), y, both(*(pair.guard for pair, _ in parts)))


def _whole_multiples(numbers: Sequence[Fraction]) -> list[int]:
    """The least whole numbers in these proportions, or none if they are large."""
    scale = Fraction(math.lcm(*(x.denominator for x in numbers)), math.gcd(*(x.numerator for x in numbers)))
    multiples = [int(each * scale) for each in numbers]
    return multiples if max(map(abs, multiples)) <= HIGHEST_MULTIPLE else []


def combined(scene: Scene) -> list[Pair]:
    """ln(a²/b), where a term has c·(2 ln a − ln b)."""
    found = []
    for term in scene.terms:
        groups = defaultdict(list)
        for monomial, factor in term:
            for atom, k in monomial:
                if atom.op == "log" and k == 1:
                    groups[tuple(each for each in monomial if each[0] != atom)].append((atom, factor))
        for group in groups.values():
            if len(group) > 1 and (multiples := _whole_multiples([factor for _, factor in group])):
                own = [
                    Pair(atom.term, atom.args[0], _positive(scene.facts, atom.args[0])) for atom, _ in group
                ]
                found.append(_product(list(zip(own, multiples, strict=True))))
    growths = [Pair(atom.args[0], atom.term) for atom in scene.of("exp") if atom.args[0].atoms]
    found += [_product([(each, 1), (pair, k)]) for each in growths[:1] for pair in found for k in (1, -1)]
    return list(dict.fromkeys(found))[:MOST_PAIRS]


def _ordered(one: Pair, other: Pair) -> Iterator[Lemma]:
    for op in ("≤", "<", "≥", ">"):
        claim = implies(
            both(one.guard, other.guard, compare(one.u, op, other.u)), compare(one.y, op, other.y)
        )
        yield Lemma("exp and ln are increasing", claim)


def monotonicity(scene: Scene) -> Iterator[Lemma]:
    own = pairs(scene)
    for one, other in combinations([ORIGIN, *own], 2):
        yield from _ordered(one, other)
    for pair in combined(scene):
        yield from _ordered(ORIGIN, pair)
    for one, other in product(own, repeat=2):
        if one.y.atom and one.y.atom.op in ("exp", "pow") and other.u.atom and other.u.atom.op == "log":
            yield from _ordered(ORIGIN, _product([(one, 1), (other, 1)]))


def dependencies(vectors: Sequence[Mapping[Hashable, Fraction]]) -> Iterator[dict[int, Fraction]]:
    """Linear combinations that vanish, by elimination: the factor of each position."""
    basis: list[tuple[dict[Hashable, Fraction], dict[int, Fraction]]] = []
    for at, vector in enumerate(vectors):
        row, origin = {key: x for key, x in vector.items() if x}, {at: Fraction(1)}
        for other, source in basis:
            pivot = next(iter(other))
            if scale := row.get(pivot, 0) / other[pivot]:
                row = {key: x for key in row | other if (x := row.get(key, 0) - scale * other.get(key, 0))}
                origin = {k: x for k in origin | source if (x := origin.get(k, 0) - scale * source.get(k, 0))}
        if row:
            basis.append((row, origin))
        else:
            yield origin


def factored(facts: Facts, y: Term) -> dict[Term, Fraction]:
    """|y| as a product of powers, if it is not 0. The bases are primes and polynomials with no factors."""
    top, bottoms = facts.signs.cleared(y, signed=False)
    found: dict[Term, Fraction] = defaultdict(Fraction)
    for term, times in ((top, 1), *((bottom, -k) for bottom, k in bottoms)):
        number, parts = factors(term)
        for prime, k in primes(abs(number)) if number else ():
            found[as_term(prime)] += k * times
        for part, k in parts:
            base, exponent = as_power(part.atom) if part.atom else (part, Fraction(1))
            found[base] += k * times * exponent
    return {base: exponent for base, exponent in found.items() if exponent}


def products(scene: Scene) -> Iterator[Lemma]:
    """A linear relation between the u is a multiplicative one between the y, and the reverse."""
    own = sorted(pairs(scene), key=lambda pair: len(pair.u.key))
    bases = dict.fromkeys(base for pair in own for base in factored(scene.facts, pair.y) if base.value)
    numbers = [_logarithm(scene.facts, base) for base in bases]
    every = list(dict.fromkeys([*numbers, *own]))
    for relation in dependencies([dict(factored(scene.facts, pair.y).items()) for pair in every]):
        guard = both(*(every[at].guard for at in relation))
        claim = sign("=", add(every[at].u * k for at, k in relation.items()))
        yield Lemma("ln(xy) = ln x + ln y", implies(guard, claim))
    every = list(dict.fromkeys([*own, EULER]))
    for relation in dependencies([dict(pair.u) for pair in every]):
        if multiples := _whole_multiples(list(relation.values())):
            parts = [(every[at], k) for at, k in zip(relation, multiples, strict=True)]
            sides = (multiply(pair.y ** (k * side) for pair, k in parts if k * side > 0) for side in (1, -1))
            claim = implies(both(*(pair.guard for pair, _ in parts)), compare(next(sides), "=", next(sides)))
            yield Lemma("exp(x + y) = exp(x)·exp(y)", claim)


def _tangent(at: Pair, pair: Pair) -> Lemma:
    gap = pair.y - at.y * (1 + pair.u - at.u)
    claim = both(sign("≥", gap), implies(compare(pair.u, "≠", at.u), sign(">", gap)))
    if pair.u.atom and pair.u.atom.op == "log" and at == ORIGIN:
        text = f"ln y ≤ y − 1 at y = {show(pair.y)}"
    elif at.u.atom and at.u.atom.op == "log" and pair == ORIGIN:
        text = f"ln y ≥ 1 − 1/y at y = {show(at.y)}"
    else:
        text = f"exp(u) ≥ 1 + u at u = {show(pair.u - at.u)}"
    return Lemma(text, implies(both(at.guard, pair.guard), claim))


def tangents_at_zero(scene: Scene) -> Iterator[Lemma]:
    for pair in (*pairs(scene), *combined(scene)):
        if pair.u.atoms and pair.y.atoms:
            yield from (_tangent(ORIGIN, pair), _tangent(pair, ORIGIN))


def tangents(scene: Scene) -> Iterator[Lemma]:
    """Of one pair at another, and at the point where a line through 0 touches."""
    own = pairs(scene)
    yield from (_tangent(at, pair) for at, pair in permutations(own, 2))
    if EULER in own:
        yield from (_tangent(EULER, _product([(pair, -1)])) for pair in own if pair != EULER)


def multiples(scene: Scene) -> Iterator[Lemma]:
    """ln a ≤ k·ln b if a ≤ bᵏ."""
    logarithms = [pair for pair in pairs(scene) if pair.u.atom and pair.u.atom.op == "log"]
    for k in (2, 3, 4):
        for one, other in permutations(logarithms, 2):
            if len(other.y.parts) <= 3:
                yield from _ordered(one, _product([(other, k)]))


def series(scene: Scene) -> Iterator[Lemma]:
    """Taylor's polynomials of exp, and Padé's fractions of ln."""
    for u, y, guard in (*pairs(scene), *combined(scene)):
        if not (u.atoms and y.atoms):
            continue
        if all(atom.op == "log" for atom in u.atoms):
            text = f"ln y lies between 2(y − 1)/(y + 1) and (y − 1/y)/2 at y = {show(y)}"
            gaps = [u * (y + 1) - (y - 1) * 2, y * y - 1 - u * y * 2]
        else:
            text = f"Taylor's bounds on exp({show(u)})"
            gaps = [y - (square := 1 + u + u * u * HALF)]
            yield Lemma(text, implies(guard, compare(y, "≥", square + u**3 * Fraction(1, 6))))
            gaps.append(2 + u - y * (2 - u))
        for gap in gaps:
            for op in "≥≤":
                yield Lemma(text, implies(both(guard, compare(u, op, 0)), compare(gap, op, 0)))


def expansions(scene: Scene) -> Iterator[Lemma]:
    for atom in scene.of("log"):
        parts = factored(scene.facts, atom.args[0])
        if len(parts) > 1 or set(parts.values()) != {1}:
            each = (log(scene.facts.simplified(absolute(base))) * k for base, k in parts.items())
            claim = compare(atom.term, "=", scene.facts.simplified(add(each)))
            yield Lemma("ln(xy) = ln x + ln y", implies(_positive(scene.facts, atom.args[0]), claim))


def means(scene: Scene) -> Iterator[Lemma]:
    """Tangents at the other monomials of the goal, which give Young's inequality and that of the means."""
    facts, own = scene.facts, [pair for pair in pairs(scene) if pair.y.atom and pair.y.atom.op == "pow"]
    for monomial, _ in scene.terms[0] if own else ():
        parts = [atom.term for atom, k in monomial for _ in range(k)]
        if len(parts) > 1 and all(facts.signs.positive(each) for each in parts):
            at = _product([(_logarithm(facts, each), 1) for each in parts])
            yield from (_tangent(at, pair) for pair in own)
    for monomial, _ in scene.terms[0] if own else ():
        powers = [(pair, k) for atom, k in monomial for pair in own if pair.y == atom.term]
        if len(powers) > 1:
            at = _product(powers)
            bases = (_logarithm(facts, atom.args[0]) for atom, _ in monomial if atom.op == "pow")
            yield from (_tangent(at, pair) for pair in bases)


def numerical(scene: Scene, model: Model) -> Iterator[Lemma]:
    """The tangents of eᵘ and of e⁻ᵘ near the model, with as few digits as will part it from the curve."""
    for atom in scene.of("pi"):
        for digits in (6, 12):
            below, above = pi_bounds(digits)
            yield Lemma("the value of π", between(below, atom.term, above))
    for u, y, guard in pairs(scene):
        with suppress(KeyError, ValueError, OverflowError):
            near = Fraction(math.log(model.value(y))) if u.atom and u.atom.op == "log" else model.value(u)
            for digits in (0, 1, 2, 4, 7, 12):
                c = u.value or round(near, digits)
                low, high = exp_bounds(c, digits + 2)
                if not (low and isinstance(low, Fraction) and isinstance(high, Fraction)):
                    break
                claim = implies(
                    guard, compare(y, "≥", (1 + u - c) * low), compare(y * (1 + c - u), "≤", high)
                )
                if not model.satisfies(claim):
                    yield Lemma("tangents of exp and ln, with their values bounded by Arb", claim)
                    break

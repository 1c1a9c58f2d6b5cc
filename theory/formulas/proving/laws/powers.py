"""The laws of powers that need no logarithm, and so hold for the base 0 too. And those of sin and cos."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, permutations

from ..facts import Lemma, Scene
from ..functions import absolute, power
from ..logic import Proposition, between, both, compare, either, implies, sign
from ..showing import show
from ..terms import HALF, Atom, as_term


def powers(scene: Scene) -> Iterator[Lemma]:
    for atom in scene.of("pow"):
        (b, k), y = atom.args, atom.term
        small, large = between(0, b, 1), compare(b, "≥", 1)
        claims = [
            implies(sign("≥", b), sign("≥", y)),
            implies(sign(">", b), sign(">", y)),
            implies(both(sign("=", b), sign("≠", k)), sign("=", y)),
            implies(either(sign("=", k), compare(b, "=", 1)), compare(y, "=", 1)),
            implies(compare(k, "=", 1), compare(y, "=", b)),
            implies(both(between(-1, b, 1), sign("≥", k)), between(-1, y, 1)),
            implies(both(large, sign("≥", k)), compare(y, "≥", 1)),
            implies(both(small, compare(k, "≥", 1)), compare(y, "≤", b)),
            implies(both(large, compare(k, "≥", 1)), compare(y, "≥", b)),
            implies(both(small, between(0, k, 1)), compare(y, "≥", b)),
            implies(both(large, compare(k, "≤", 1)), compare(y, "≤", b)),
        ]
        yield from (Lemma("powers are monotone", claim) for claim in claims)
    for one, other in permutations(scene.of("pow"), 2):
        yield from (Lemma("powers are monotone", claim) for claim in _compared(one, other))


def _compared(one: Atom, other: Atom) -> Iterator[Proposition]:
    (a, j), (b, k), x, y = one.args, other.args, one.term, other.term
    if j == k:
        yield implies(both(between(0, a, b), sign("≥", k)), compare(x, "≤", y))
    if a == b:
        yield implies(both(between(0, b, 1), between(0, j, k)), compare(x, "≥", y))
        yield implies(both(compare(b, "≥", 1), compare(j, "≤", k)), compare(x, "≤", y))
        if (gap := (k - j).value) in (1, 2, 3, 4):
            alike = both(either(sign("≥", j), sign("≠", b)), *[sign("≥", b)] * (not j.whole))
            yield implies(alike, compare(y, "=", x * power(b, as_term(gap))))
        if k == j * 2:
            yield implies(both(*[sign("≥", b)] * (not j.whole)), compare(y, "=", x * x))


def bernoulli(scene: Scene) -> Iterator[Lemma]:
    """A power lies on one side of its tangents: at 1, and at the base of another with the same exponent."""
    for atom in scene.of("pow"):
        b, k = atom.args
        others = [(each.args[0], each.term) for each in scene.of("pow") if each != atom and each.args[1] == k]
        for a, x in [(as_term(1), as_term(1)), *others]:
            gap, positive = atom.term * a - x * (a + k * (b - a)), both(sign("≥", b), sign(">", a))
            convex = either(compare(k, "≥", 1), both(sign("≥", -k), sign(">", b)))
            text = f"Bernoulli's inequality for {show(atom)}"
            yield Lemma(text, implies(both(positive, convex), sign("≥", gap)))
            yield Lemma(text, implies(both(positive, between(0, k, 1)), sign("≥", -gap)))


def young(scene: Scene) -> Iterator[Lemma]:
    """The weighted inequality of the means, in its two forms, and the convexity of a power at a midpoint."""
    for one, other in combinations(scene.of("pow"), 2):
        (a, j), (b, k), x, y = one.args, other.args, one.term, other.term
        positive = both(sign("≥", a), sign("≥", b), sign("≥", j), sign("≥", k))
        if j != k:
            conjugate = both(positive, sign(">", j), compare(j + k, "=", j * k))
            yield Lemma("Young's inequality", implies(conjugate, compare(a * b * j * k, "≤", x * k + y * j)))
            claim = implies(both(positive, compare(j + k, "=", 1)), compare(x * y, "≤", a * j + b * k))
            yield Lemma("the weighted inequality of the means", claim)
        elif (whole := power(a + b, k)).atom in scene.atoms:
            claim = compare(whole * 2, "≤", power(as_term(2), k) * (x + y))
            yield Lemma("a power is convex", implies(both(positive, compare(k, "≥", 1)), claim))


def waves(scene: Scene) -> Iterator[Lemma]:
    for atom in scene.of("sin", "cos"):
        x, y, text = atom.args[0], atom.term, f"Taylor's bounds on {show(atom)}"
        if atom.op == "cos":
            yield Lemma(text, between(1 - x * x * HALF, y, 1 - x * x * HALF + x**4 * Fraction(1, 24)))
            continue
        yield Lemma(text, compare(absolute(y), "≤", absolute(x)))
        for side in (1, -1):
            yield Lemma(text, implies(sign("≥", x * side), sign("≥", (y - x + x**3 * Fraction(1, 6)) * side)))
        yield Lemma("sin² + cos² = 1", compare(y * y + Atom("cos", (x,)).term ** 2, "=", 1))
    for one, other in permutations(scene.of("sin", "cos"), 2):
        if one.op == other.op:
            gap = absolute(one.args[0] - other.args[0])
            yield Lemma(f"{one.op} has a slope of at most 1", compare(one.term - other.term, "≤", gap))

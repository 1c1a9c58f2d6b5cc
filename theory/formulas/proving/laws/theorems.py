"""Theorems of the textbooks that the other rules cannot derive. A proof that uses one names it."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import permutations

from ..facts import Goal, Lemma, Scene
from ..functions import absolute, body_at, exp, factorial, inverse, log, power, total
from ..logic import between, both, compare, either, implies, sign
from ..terms import HALF, ONE, Atom, as_term, fresh
from .convexity import ranges_of, weights
from .summing import limits_of, summed

PI = Atom("pi").term


def counting(scene: Scene) -> Iterator[Lemma]:
    tidied, e = scene.facts.tidied, exp(ONE)
    for atom in scene.of("binom"):
        (n, k), y = atom.args, atom.term
        inner, text = between(1, k, n), "the usual bounds on a binomial coefficient"
        yield Lemma(text, implies(sign("≥", n), sign("≥", y)))
        yield Lemma(text, implies(either(sign(">", -k), between(1, n + 1, k)), sign("=", y)))
        yield Lemma(
            text, implies(either(sign("=", k), both(sign("≥", n), compare(k, "=", n))), compare(y, "=", 1))
        )
        yield Lemma(text, implies(between(0, k, n), compare(y, "≥", 1)))
        for each in scene.of("pow"):
            if each.args[1] == k:
                base = each.args[0]
                yield Lemma(
                    text,
                    implies(
                        both(inner, either(compare(base * k, "≥", e * n), compare(base, "≥", n))),
                        compare(y, "≤", each.term),
                    ),
                )
                yield Lemma(text, implies(both(inner, between(0, base * k, n)), compare(y, "≥", each.term)))
        yield Lemma(text, tidied(implies(sign("≥", n), compare(y, "≤", power(as_term(2), n)))))
        if scene.of("prod"):
            yield Lemma(text, tidied(implies(inner, compare(y * factorial(k), "≤", power(n, k)))))
            whole = compare(y * factorial(k) * factorial(n - k), "=", factorial(n))
            yield Lemma("the definition of a binomial coefficient", tidied(implies(between(0, k, n), whole)))
        if scene.of("log"):
            yield Lemma(text, tidied(implies(inner, compare(log(y), "≤", k * (1 + log(n * inverse(k)))))))
    for atom in scene.of("prod", "sum"):
        n, index = atom.args[1], fresh("i")
        if atom.term in (factorial(n), total(index, ONE, n, log(index.term))):
            rest = (
                scene.facts.simplified(log(atom.term) if atom.op == "prod" else atom.term)
                - (n + HALF) * log(n)
                + n
            )
            claim = both(compare(log(PI * 2) * HALF, "<", rest), compare(rest, "≤", 1))
            yield Lemma("Stirling's bounds on n!", implies(compare(n, "≥", 1), claim))
        if scene.of("pi") and atom.term == total(index, ONE, n, inverse(index.term**2)):
            yield Lemma("the sum of all 1/n² is π²/6", compare(atom.term * 6, "<", PI * PI))


def divergences(scene: Scene) -> Iterator[Lemma]:
    facts, sums = scene.facts, scene.of("sum")
    for low, high in ranges_of(sums):
        index, inner = facts.within(low, high)
        for p, q in permutations(weights(sums, index, low, high), 2):
            parts = (p * log(p * inverse(q)), absolute(p - q))
            divergence, distance = (facts.simplified(total(index, low, high, each)) for each in parts)
            if divergence.atom in sums and distance.atom in sums:
                defined = (Goal(inner, implies(sign(">", p), sign(">", q))),)
                yield Lemma("Pinsker's inequality", compare(distance**2, "≤", divergence * 2), defined)
                if scene.of("exp"):
                    claim = compare(distance**2 * Fraction(1, 4), "≤", 1 - exp(-divergence))
                    yield Lemma("the inequality of Bretagnolle and Huber", claim, defined)


def hoeffding(scene: Scene) -> Iterator[Lemma]:
    """E exp(X) ≤ exp(E X + (b − a)²/8), for X = λx with x between two bounds."""
    facts = scene.facts
    for atom in scene.of("sum"):
        low, high, _ = atom.args
        index, inner = facts.within(low, high)
        body = body_at(atom, index.term)
        for p in weights([atom], index, low, high):
            for growth in (each for each in body.atoms if each.op == "exp" and p * each.term == body):
                u = growth.args[0]
                varying = [each for each in u.atoms if each.has(index)]
                if len(varying) == 1 and (line := u.linear_in(varying[0])):
                    for a, b in limits_of(varying[0], index, inner):
                        bound = total(index, low, high, p * u) + (line[0] * (b - a)) ** 2 * Fraction(1, 8)
                        claim = implies(compare(high, "≥", 1), compare(atom.term, "≤", exp(bound)))
                        yield Lemma("Hoeffding's lemma", facts.tidied(claim))


def hoelder(scene: Scene) -> Iterator[Lemma]:
    """|Σ d·(v − c)| ≤ Σ |d| times half the range of v, where c is its middle."""
    facts, sums = scene.facts, scene.of("sum")
    for atom in sums:
        low, high, _ = atom.args
        index, inner = facts.within(low, high)
        size = body_at(atom, index.term).atom
        if not (size and size.op == "abs"):
            continue
        d = size.args[0]
        bodies = [body_at(each, index.term) for each in sums if each.args[:2] == (low, high) and each != atom]
        partners = (body.atoms for body in bodies if len(body.atoms) == 2 and set(body.atoms) & set(d.atoms))
        for v in dict.fromkeys(each for pair in partners for each in pair if each not in d.atoms):
            for a, b in limits_of(v, index, inner):
                for side in (1, -1):
                    term = size.term * (b - a) - d * (v.term * 2 - a - b) * side
                    yield summed("Hölder's inequality", facts, low, high, term)

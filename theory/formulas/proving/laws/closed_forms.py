"""Closed forms and integral bounds of sums. Each is guessed, and its premises check the guess."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from ..calculus import derivative, smooth
from ..facts import Facts, Goal, Lemma, Scene
from ..functions import body_at, exp, inverse, log, power, substitute
from ..logic import both, compare, implies, sign
from ..showing import show
from ..terms import ONE, ZERO, Atom, Term, Unsupported, as_term, fresh

HIGHEST_DEGREE = 6


def _explicit(scene: Scene) -> Iterator[Atom]:
    """The sums whose index stands in no family."""
    for atom in scene.of("sum"):
        if not any(
            each.loose and (each.name or each.op == "sum") for each in atom.args[2].inside if each.args
        ):
            yield atom


def _antidifference(body: Term, t: Atom) -> tuple[Term, Term] | None:
    """A guess at F with F(t + 1) − F(t) = body, and what it divides by."""
    varying = [atom for atom in body.atoms if atom != t]
    if len(varying) == 2 == len(body.atoms) and all(atom.op == "inv" for atom in varying):
        one, other = sorted(varying, key=lambda atom: atom.args[0].constant)
        return -one.term * inverse(other.args[0] - one.args[0]), ONE
    ratio, geometric = ONE, ONE
    for atom in varying:
        line = atom.args[-1].linear_in(t) if atom.op in ("pow", "exp") else None
        inner = atom.args[0].atom if atom.op == "inv" else None
        if inner and inner.op == "pow" and (line := inner.args[1].linear_in(t)):
            step = power(inner.args[0], -line[0])
        elif line:
            step = power(atom.args[0], line[0]) if atom.op == "pow" else exp(line[0])
        else:
            return None
        k = max(body.powers_of(atom))
        ratio, geometric = ratio * step**k, geometric * atom.term**k
    rest, found = t.term ** max(body.powers_of(t)), ZERO
    for degree in range(min(max(body.powers_of(t)), HIGHEST_DEGREE), -1, -1):
        leading = rest.powers_of(t).get(degree, ZERO) * t.term**degree
        part = leading * (inverse(ratio - 1) if varying else t.term * Fraction(1, degree + 1))
        rest, found = rest - (ratio * substitute(part, {t: t.term + 1}) - part), found + part
    return found * geometric, ratio - 1 if varying else ONE


def closed_forms(scene: Scene) -> Iterator[Lemma]:
    for atom in _explicit(scene):
        (low, high, _), facts = atom.args, scene.facts
        t, inner = facts.within(low, high)
        body = body_at(atom, t.term)
        if len(body.parts) == 1 and (guess := _antidifference(body, t)):
            primitive, divisor = guess
            if t in divisor.inside:
                continue
            proper = both(compare(low, "≤", high + 1), sign("≠", divisor))
            value = substitute(primitive, {t: high + 1}) - substitute(primitive, {t: low})
            step = compare(substitute(primitive, {t: t.term + 1}) - primitive, "=", body)
            claim = facts.tidied(compare(atom.term, "=", value))
            text = f"the closed form of {show(atom)}, checked by its differences"
            yield Lemma(text, facts.tidied(implies(proper, claim)), (Goal(inner.assuming(proper), step),))


def _antiderivative(body: Term, x: Atom, facts: Facts) -> Term | None:
    """A guess: one of a few forms, if its derivative is a multiple of the body."""
    bases = [x.term, *(atom.args[0] for atom in sorted(body.inside) if x in atom.inside)]
    bases = [each for each in dict.fromkeys(bases) if x in each.inside]
    forms = [body, *(form for u in bases for form in (body * u, log(u), body * u * log(u), u * log(u) - u))]
    for form in forms:
        ratio = facts.simplified(derivative(form, x) * inverse(body))
        if x in ratio.inside:  # Its value at one point is the guess.
            bottoms = facts.signs.cleared(ratio, signed=False)[1]
            if (
                facts.signs.cleared(facts.simplified(derivative(ratio, x)), signed=False)[0].parts
                or not bottoms
            ):
                continue
            ratio = substitute(ratio, {x: as_term(7)})
        if ratio.parts:
            return facts.simplified(form * inverse(ratio))
    return None


def integrals(scene: Scene) -> Iterator[Lemma]:
    """A sum of monotone terms lies between two integrals. The first terms may be kept apart."""
    for atom in _explicit(scene):
        for kept in (0, 1, 3):
            with suppress(Unsupported):
                yield from _integral_bounds(scene.facts, atom, kept)


def _integral_bounds(facts: Facts, atom: Atom, kept: int) -> Iterator[Lemma]:
    x, (low, high, _) = fresh("x", whole=False), atom.args
    first = low + kept
    inner = facts.assuming(compare(first, "≤", x.term), compare(x.term, "≤", high + 1))
    body = inner.simplified(body_at(atom, x.term))
    if x not in body.inside or not (primitive := _antiderivative(body, x, inner)):
        return
    slope = inner.simplified(derivative(body, x))
    checks = both(smooth(body, x), smooth(primitive, x), compare(derivative(primitive, x), "=", body))
    rest = atom.term - sum((body_at(atom, low + k) for k in range(kept)), ZERO)
    start, last, beyond = (substitute(primitive, {x: at}) for at in (first, high, high + 1))
    for side in (known,) if (known := inner.signs.direction(slope)) else (-1, 1):
        # With side 1 the terms increase.
        claims = [
            sign("≥", (beyond - start - rest) * side),
            sign("≥", (last - start + body_at(atom, high) - rest) * side),
            sign("≥", (rest - body_at(atom, first) - last + start) * side),
        ]
        premise = Goal(inner, both(checks, sign("≥", slope * side)))
        for claim in claims:
            text = f"compare {show(atom)} with the integral, since its terms are monotone"
            yield Lemma(text, facts.tidied(implies(compare(first, "≤", high), claim)), (premise,))

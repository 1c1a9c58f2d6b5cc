"""The inequalities of Cauchy and Schwarz, and of Jensen."""

from collections.abc import Iterator
from fractions import Fraction
from functools import reduce
from itertools import combinations, permutations

from ..calculus import derivative
from ..facts import Facts, Goal, Lemma, Scene
from ..functions import body_at, inverse, is_distribution, log, mapped, power, root, substitute, total
from ..logic import Proposition, both, compare, implies, instance, sign
from ..showing import show
from ..terms import ONE, ZERO, Atom, Term, add, as_term, fresh, product_of

MOST_BODIES = 8


def ranges_of(atoms: list[Atom]) -> list[tuple[Term, Term]]:
    return list(dict.fromkeys((atom.args[0], atom.args[1]) for atom in atoms if atom.op == "sum"))


def gathered(term: Term, index: Atom, low: Term, high: Term) -> tuple[Term, Term]:
    """A body and a rest, so that the term is the rest plus the sum of the body over this range."""
    bodies, rest = [], []
    for monomial, factor in term:
        sums = [atom for atom, _ in monomial if atom.op == "sum" and atom.args[:2] == (low, high)]
        if sums:
            chosen = max(sums, key=len)
            others = product_of(((atom, k - (atom == chosen)) for atom, k in monomial), factor)
            bodies.append(others * body_at(chosen, index.term))
        else:
            rest.append(product_of(monomial, factor))
    return add(bodies), add(rest)


def weights(atoms: list[Atom], index: Atom, low: Term, high: Term) -> list[Term]:
    """The distributions that the sums over this range speak of."""
    bodies = [
        body_at(atom, index.term) for atom in atoms if atom.op == "sum" and atom.args[:2] == (low, high)
    ]
    masses = sorted({each for body in bodies for each in body.inside if each.op == "mass" and not each.loose})
    return [each.term for each in masses if is_distribution(each, index, low, high)]


def cauchy_schwarz(scene: Scene) -> Iterator[Lemma]:
    """(Σ c)² ≤ Σ a · Σ b, where a and b are at least 0, and c² = ab."""
    facts, sums = scene.facts, scene.of("sum")
    for low, high in ranges_of(sums):
        index, inner = facts.within(low, high)
        terms = [atom.args[0] for atom in scene.of("root")] + [atom.term for atom in sums]
        bodies = [inner.simplified(gathered(term, index, low, high)[0]) for term in terms]
        bodies = [each * side for each in bodies if each.parts and (side := inner.signs.direction(each))]
        masses = weights(sums, index, low, high)
        centred = [x for p in masses for body in bodies for x in _centred(body, p, scene, index, low, high)]
        bodies = list(dict.fromkeys([*centred, *bodies[:MOST_BODIES], *masses, ONE]))
        for a, b in combinations(bodies, 2):
            size = inner.simplified(root(inner.simplified(a * b), 2))
            for c in dict.fromkeys((mapped(size, _unsigned), size)):
                if inner.simplified(c * c - a * b).parts:
                    continue
                one, other, mixed = (facts.simplified(total(index, low, high, each)) for each in (a, b, c))
                if all(atom in scene.atoms for atom in mixed.atoms if atom.op == "sum"):
                    text = f"the Cauchy–Schwarz inequality, for the sums of {show(a)} and of {show(b)}"
                    yield Lemma(
                        text, both(sign("≥", one), sign("≥", other), compare(mixed**2, "≤", one * other))
                    )


def _flattened(atom: Atom, facts: Facts) -> tuple[list[tuple[Atom, Term, Term]], Term, Facts]:
    """The indices and ranges of a sum of sums, its innermost body, and the facts there."""
    index, inner = facts.within(*atom.args[:2])
    body = body_at(atom, index.term)
    own = [(index, atom.args[0], atom.args[1])]
    if body.atom and body.atom.op == "sum":
        ranges, body, inner = _flattened(body.atom, inner)
        return own + ranges, body, inner
    return own, body, inner


def root_mean_square(scene: Scene) -> Iterator[Lemma]:
    """(Σ c)² ≤ Σ a times the number of terms, where c² ≤ a. The sums may be over several indices."""
    for one, other in permutations(scene.of("sum")[:MOST_BODIES], 2):
        if any(atom.op == "root" for atom in one.args[2].inside):
            (ranges, c, inner), (own, a, _) = (_flattened(each, scene.facts) for each in (one, other))
            if ranges == own:
                count = reduce(
                    lambda body, each: total(each[0], each[1], each[2], body), reversed(ranges), ONE
                )
                claim = scene.facts.tidied(compare(one.term**2, "≤", count * other.term))
                yield Lemma("the Cauchy–Schwarz inequality", claim, (Goal(inner, compare(c * c, "≤", a)),))


def _centred(body: Term, p: Term, scene: Scene, index: Atom, low: Term, high: Term) -> Iterator[Term]:
    """The terms of a variance, where the body is that of a second moment."""
    for atom in body.atoms:
        if body == p * atom.term**2 and (mean := total(index, low, high, p * atom.term)).atom in scene.atoms:
            yield p * (atom.term - mean) ** 2


def _unsigned(atom: Atom) -> Term:
    return atom.args[0] if atom.op == "abs" else atom.term


def _curves(body: Term, x: Term) -> Iterator[tuple[Term, Term, Term, int]]:
    """Ways to see the body as w·f(u), with f in terms of x, and with 1 if f is convex or else −1."""
    for atom in body.atoms:
        [(k, w)] = body.powers_of(atom).items()
        u = atom.args[0] if atom.args else ZERO
        if atom.op == "log" and k == 1:
            yield w, u, log(x), -1
            yield w, inverse(u), -log(x), 1
        elif atom.op == "exp" and k == 1:
            yield w, u, Atom("exp", (x,)).term, 1
        elif atom.op == "pow" and k == 1:
            yield from ((w, u, power(x, atom.args[1]), side) for side in (1, -1))
        elif atom.op in ("root", "inv"):
            exponent = Fraction(-k) if atom.op == "inv" else k / atom.args[1].constant
            yield w, u, power(x, as_term(exponent)), -1 if 0 < exponent < 1 else 1
        elif k > 2:
            yield w, atom.term, x**k, 1


def jensen(scene: Scene) -> Iterator[Lemma]:
    """Σ w·f(u) is beyond Σ w times f at the mean of u. It is proved by adding up the tangent at the mean."""
    facts, x = scene.facts, fresh("m", whole=False)
    for atom in scene.of("sum"):
        low, high, _ = atom.args
        index, inner = facts.within(low, high)
        body = body_at(atom, index.term)
        for w, u, curve, side in _curves(body, x.term) if len(body.parts) == 1 else ():
            if index in curve.inside or not inner.signs.positive(w):
                continue
            moment = inner.assuming(sign(">", w)).simplified(w * u)
            mass, first = (facts.simplified(total(index, low, high, each)) for each in (w, moment))
            if any(each.op == "sum" and each not in scene.atoms for each in (mass + first).atoms):
                continue
            domain: Proposition = both() if curve.atom and curve.atom.op == "exp" else sign(">", x.term)
            tangent = w * curve + derivative(curve, x) * (moment - w * x.term)
            premise = Goal(inner.assuming(domain), sign("≥", (body - tangent) * side))
            mean = {x: facts.simplified(first * inverse(mass))}
            claim = sign("≥", (atom.term - mass * substitute(curve, mean)) * side)
            claim = facts.tidied(implies(both(sign(">", mass), instance(domain, mean)), claim))
            yield Lemma(
                f"Jensen's inequality for {show(atom, 'a sum')}, by the tangent at the mean",
                claim,
                (premise,),
            )

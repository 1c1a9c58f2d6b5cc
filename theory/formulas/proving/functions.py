"""The functions that atoms apply, each with a value everywhere, and substitution into them.

1/0 and ln 0 are 0. A root, a logarithm, or a power whose exponent is not whole, is that of the absolute
value. 0^y is 0, but 0⁰ is 1. Over an empty range, the first maximiser is the lower limit, and the maximum is
the body there. For whole n and k, binom(n, k) is n(n − 1)…(n − k + 1)/k!, or 0 if k < 0. A `mass` is an entry
of a distribution, whose length is its first argument.

Whatever a function here simplifies is an identity for all values.
"""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache, partial

from flint import fmpz

from .terms import (
    BINDERS,
    HIGHEST_POWER,
    INDICATORS,
    ONE,
    ZERO,
    Atom,
    Term,
    Unsupported,
    add,
    as_term,
    factors,
    fresh,
    index_at,
    multiply,
    product_of,
)

HIGHEST_ROOT = 12
MOST_WRITTEN_OUT = 12  # Terms of a sum whose length is a number.
MOST_BITS = 4000


def inverse(term: Term) -> Term:
    number, parts = factors(term)
    return multiply(_inverse(part) ** k for part, k in parts) * (1 / number) if number else ZERO


def _inverse(part: Term) -> Term:
    if (atom := part.atom) and atom.op in ("inv", "exp"):
        return atom.args[0] if atom.op == "inv" else exp(-atom.args[0])
    return Atom("inv", (part,)).term


def absolute(term: Term) -> Term:
    number, parts = factors(term)
    return multiply(part ** (k - k % 2) * _absolute(part) ** (k % 2) for part, k in parts) * abs(number)


def _absolute(part: Term) -> Term:
    if (atom := part.atom) and atom.op in ("abs", "root", "exp", "mass", *INDICATORS):
        return part
    if atom and atom.op == "inv":
        return inverse(absolute(atom.args[0]))
    return Atom("abs", (part,), whole=part.whole).term


def root(term: Term, degree: int) -> Term:
    number, parts = factors(term)
    if not number or degree == 1:
        return absolute(term)
    powers = [(part, Fraction(k, degree)) for part, k in parts]
    powers += [(as_term(prime), Fraction(k, degree)) for prime, k in primes(abs(number))]
    return multiply(_fractional(part, exponent) for part, exponent in powers)


def primes(number: Fraction) -> list[tuple[int, int]]:
    """With their powers. What has no small factor counts as a prime."""
    ends = (number.numerator, 1), (number.denominator, -1)
    return [(int(p), sign * int(k)) for n, sign in ends for p, k in fmpz(n).factor(trial_limit=200)]


def _fractional(part: Term, exponent: Fraction) -> Term:
    """|part|^exponent, for a part that has no factors."""
    if (atom := part.atom) and atom.op == "inv":
        return inverse(_fractional(atom.args[0], exponent))
    if atom and atom.op == "exp":
        return exp(atom.args[0] * exponent)
    if atom and atom.op in ("abs", "root"):
        return _fractional(atom.args[0], exponent / (atom.args[1].constant if atom.op == "root" else 1))
    times, rest = divmod(exponent, 1)
    radical = Atom("root", (part, as_term(rest.denominator))).term ** rest.numerator if rest else ONE
    return power(absolute(part), as_term(times)) * radical


def power(base: Term, exponent: Term) -> Term:
    number, k = base.value, exponent.value
    if k is not None and k.denominator == 1 and number:
        if abs(k) * max(number.numerator.bit_length(), number.denominator.bit_length()) > MOST_BITS:
            raise Unsupported
        return as_term(number ** int(k))
    if (atom := base.atom) and atom.op == "exp":
        return exp(atom.args[0] * exponent)
    if k is not None and k.denominator <= HIGHEST_ROOT and abs(k.numerator) <= HIGHEST_POWER:
        raised = (base if k.denominator == 1 else root(base, k.denominator)) ** abs(k.numerator)
        return raised if k >= 0 else inverse(raised)
    return ONE if base == ONE else Atom("pow", (base, exponent)).term


def exp(term: Term) -> Term:
    return Atom("exp", (term,)).term if term.parts else ONE


def log(term: Term) -> Term:
    if term.value in (0, 1, -1):
        return ZERO
    if (atom := term.atom) and atom.op in ("exp", "inv"):
        return atom.args[0] if atom.op == "exp" else -log(atom.args[0])
    if atom and atom.op == "root":
        return log(atom.args[0]) * (1 / atom.args[1].constant)
    return Atom("log", (term,)).term


def maximum(one: Term, other: Term) -> Term:
    return _extreme("max", one, other)


def minimum(one: Term, other: Term) -> Term:
    return _extreme("min", one, other)


def _extreme(op: str, one: Term, other: Term) -> Term:
    if (gap := (one - other).value) is not None:
        return one if (gap > 0) == (op == "max") else other
    return Atom(op, tuple(sorted((one, other), key=lambda x: x.key)), whole=one.whole and other.whole).term


def floor(term: Term) -> Term:
    whole = add(part for each in term if (part := product_of(*each)).whole)
    rest = term - whole
    return whole + (Atom("floor", (rest,), whole=True).term if rest.atoms else math.floor(rest.constant))


def indicator(op: str, term: Term) -> Term:
    if (number := term.value) is not None:
        return as_term(int({"≥": number >= 0, ">": number > 0, "=": number == 0}[op]))
    return Atom(op, (-term if op == "=" and next(iter(term))[1] < 0 else term,), whole=True).term


def bind(op: str, index: Atom, low: Term, high: Term, body: Term) -> Term:
    """The atom as it stands. The limits are whole."""
    own = index_at(max(low.height, high.height, body.height) + 1)
    whole = op == "argmax" or (op != "table" and body.whole)
    return Atom(op, (low, high, _renamed(body, index, own)), whole=whole).term


def _renamed(term: Term, old: Atom, new: Atom) -> Term:
    def renamed(atom: Atom) -> Atom:
        if old not in atom.inside:
            return new if atom == old else atom
        return Atom(atom.op, tuple(_renamed(each, old, new) for each in atom.args), atom.name, atom.whole)

    if old not in term.inside:
        return term
    return add(product_of(((renamed(atom), k) for atom, k in monomial), c) for monomial, c in term)


@lru_cache(maxsize=4096)
def body_at(binder: Atom, index: Term) -> Term:
    return substitute(binder.args[2], {index_at(binder.height): index})


def entry(table: Term, *indices: Term) -> Term:
    for index in indices:
        assert table.atom
        table = body_at(table.atom, index)
    return table


def _few(low: Term, high: Term) -> list[Term] | None:
    gap = (high - low).value
    return None if gap is None or gap >= MOST_WRITTEN_OUT else [low + k for k in range(int(gap) + 1)]


def split(term: Term, index: Atom) -> tuple[Term, Term]:
    """The monomials that have the index, and the others."""
    varying = Term({m: c for m, c in term.parts.items() if any(atom.has(index) for atom, _ in m)})
    return varying, term - varying


def total(index: Atom, low: Term, high: Term, body: Term) -> Term:
    """By linearity, the body of each sum is one monomial, of which every factor has the index."""
    if (values := _few(low, high)) is not None:
        return add(substitute(body, {index: each}) for each in values)
    parts = []
    for monomial, factor in body:
        outer, inner = as_term(factor), ONE
        for atom, k in monomial:
            if atom.op == "exp":
                varying, fixed = split(atom.args[0] * k, index)
                outer, inner = outer * exp(fixed), inner * exp(varying)
            elif atom.has(index):
                inner *= atom.term**k
            else:
                outer *= atom.term**k
        parts.append(outer * _total(index, low, high, inner))
    return add(parts)


def is_distribution(atom: Atom, index: Atom, low: Term, high: Term) -> bool:
    """Whether the index runs over all the entries of one distribution."""
    whole_range = atom.op == "mass" and (low, high, index.term) == (ONE, atom.args[0], atom.args[-1])
    return whole_range and not any(index in each.inside for each in atom.args[:-1])


def _total(index: Atom, low: Term, high: Term, monomial: Term) -> Term:
    if monomial == ONE:
        return maximum(high - low + 1, ZERO)
    if monomial.atom and is_distribution(monomial.atom, index, low, high):
        return indicator("≥", high - 1)
    for atom in monomial.atoms:
        line = atom.op == "=" and atom.args[0].linear_in(index)
        if line and line[0].value in (1, -1) and line[1].whole:
            only = -line[1] * line[0]
            within = indicator("≥", only - low) * indicator("≥", high - only)
            return within * substitute(monomial, {index: only})
    return bind("sum", index, low, high, monomial)


def product(index: Atom, low: Term, high: Term, body: Term) -> Term:
    if (values := _few(low, high)) is not None:
        return multiply(substitute(body, {index: each}) for each in values)
    if index not in body.inside:
        return power(body, maximum(high - low + 1, ZERO))
    if (atom := body.atom) and atom.op == "exp":
        return exp(total(index, low, high, atom.args[0]))
    return bind("prod", index, low, high, body)


def factorial(n: Term) -> Term:
    index = fresh("i")
    return product(index, ONE, n, index.term)


def binomial(n: Term, k: Term) -> Term:
    if k.value is not None and 0 <= k.value <= MOST_WRITTEN_OUT:
        return multiply((n - j) * Fraction(1, j + 1) for j in range(int(k.value)))
    return Atom("binom", (n, k), whole=True).term


def supremum(index: Atom, low: Term, high: Term, body: Term) -> Term:
    varying, result = split(body, index)
    if not varying.parts:
        return result
    if (values := _few(low, high)) is None:
        return result + bind("sup", index, low, high, varying)
    result = substitute(body, {index: low})
    for each in values[1:]:
        result = maximum(result, substitute(body, {index: each}))
    return result


def maximiser(index: Atom, low: Term, high: Term, body: Term) -> Term:
    return low if low == high else bind("argmax", index, low, high, split(body, index)[0])


_BINDERS = {"sum": total, "prod": product, "sup": supremum, "argmax": maximiser}
_FUNCTIONS: dict[str, Callable[..., Term]] = {
    "inv": inverse,
    "abs": absolute,
    "root": lambda term, degree: root(term, int(degree.constant)),
    "pow": power,
    "exp": exp,
    "log": log,
    "floor": floor,
    "max": maximum,
    "min": minimum,
    "binom": binomial,
    **{op: partial(indicator, op) for op in INDICATORS},
}


def over(op: str, index: Atom, low: Term, high: Term, body: Term) -> Term:
    return bind(op, index, low, high, body) if op == "table" else _BINDERS[op](index, low, high, body)


def applied(atom: Atom, args: list[Term]) -> Term:
    """The function of an atom that binds nothing, at other arguments."""
    if atom.op in _FUNCTIONS:
        return _FUNCTIONS[atom.op](*args)
    return Atom(atom.op, tuple(args), atom.name, atom.whole).term


def mapped(term: Term, change: Callable[[Atom], Term]) -> Term:
    values = {atom: change(atom) for atom in term.atoms}
    if all(value.atom == atom for atom, value in values.items()):
        return term
    return add(multiply(values[a] ** k for a, k in monomial) * c for monomial, c in term.parts.items())


def substitute(term: Term, values: Mapping[Atom, Term]) -> Term:
    """An atom that is whole must get a value that is."""

    def changed(atom: Atom) -> Term:
        if atom in values or atom.inside.isdisjoint(values):
            return values.get(atom, atom.term)
        if atom.op not in BINDERS:
            return applied(atom, [substitute(each, values) for each in atom.args])
        (low, high, body), index = atom.args, fresh("i")
        body = substitute(body, {**values, index_at(atom.height): index.term})
        return over(atom.op, index, substitute(low, values), substitute(high, values), body)

    return term if term.inside.isdisjoint(values) else mapped(term, changed)

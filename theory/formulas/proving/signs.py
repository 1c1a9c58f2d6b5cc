"""Signs and bounds that follow from the facts with no solver.

A term is bounded by the intervals of its atoms, by taking multiples of known inequalities from it, by its
factors, and by clearing its denominators. An answer may be weaker than the truth, and is never wrong.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import reduce
from typing import TYPE_CHECKING

from .budget import DEEPEST
from .functions import body_at, is_distribution
from .intervals import (
    ABOVE_ZERO,
    FROM_ZERO,
    UNBOUNDED,
    End,
    Interval,
    closed,
    exp_bounds,
    log_bounds,
    pi_bounds,
    root_bounds,
)
from .logic import Sign
from .terms import INDICATORS, ONE, Atom, Monomial, Term, add, factors

if TYPE_CHECKING:
    from .facts import Facts

MOST_NESTED = 4  # Sums within sums.
_FIXED = {
    **dict.fromkeys((*INDICATORS, "mass"), closed(0, 1)),
    **dict.fromkeys(("sin", "cos", "erf"), closed(-1, 1)),
    **{"atan": closed(-2, 2), "pi": closed(*pi_bounds(3))},
}


def recurs(fact: Sign, atom: Atom) -> bool:
    """Whether it ties a member to a sum over its own family. To follow it would only bring in more sums."""
    sums = (
        each for each in fact.term.atoms if each.op in ("sum", "sup") and each.height > (each.op == "sup")
    )
    return atom.op == "var" and any(each.name == atom.name for x in sums for each in x.inside if each.args)


class Signs:
    def __init__(self, facts: "Facts"):
        self.facts = facts
        self._ends: dict[tuple[Atom, int], End] = {}
        self._intervals: dict[Atom, Interval] = {}
        self._least: dict[Term, End] = {}

    def holds(self, claim: Sign) -> bool:
        term = claim.term
        match claim.op:
            case "=":
                return self.positive(term) and self.positive(-term)
            case "≠":
                return self.nonzero(term)
        return self.positive(term, claim.op == ">")

    def positive(self, term: Term, strictly: bool = False) -> bool:
        return self._sign(term) >= (ABOVE_ZERO if strictly else FROM_ZERO)

    def direction(self, term: Term, strictly: bool = False) -> int:
        """1 if it is at least 0, −1 if it is at most 0, and 0 if neither is known."""
        return 1 if self.positive(term, strictly) else -1 if self.positive(-term, strictly) else 0

    def nonzero(self, term: Term) -> bool:
        number, parts = factors(term)
        return bool(self.direction(term, True) or (number and all(self._nonzero(part) for part, _ in parts)))

    def _nonzero(self, part: Term) -> bool:
        if (atom := part.atom) and atom.op in ("inv", "abs", "root", "pow") and self.nonzero(atom.args[0]):
            return True
        stated = (fact.term for fact in self.facts.about(part.atoms[0]) if fact.op in "≠>")
        return bool(self.direction(part, True)) or any(part in dict(factors(each)[1]) for each in stated)

    def interval(self, term: Term) -> Interval:
        return Interval(self.lower(term), self.lower(-term))

    def lower(self, term: Term) -> End:
        end = self._plainly(term)
        return end if end >= ABOVE_ZERO else max(end, self._sign(term))

    def cleared(self, term: Term, signed: bool = True) -> tuple[Term, list[tuple[Term, int]]]:
        """The term times powers of its nonzero denominators, and these. If `signed`, its sign stays."""
        multipliers: list[tuple[Term, int]] = []
        while found := [atom for atom in term.atoms if atom.op == "inv" and self.nonzero(atom.args[0])]:
            self.facts.budget.spend(len(term.parts) / 2)
            atom = max(found, key=len)
            powers, bottom = term.powers_of(atom), atom.args[0]
            highest, side = max(powers), self.direction(bottom) if signed else 1
            highest += 0 if side else highest % 2
            term = add(each * bottom ** (highest - k) for k, each in powers.items()) * (side or 1) ** highest
            multipliers.append((bottom, highest))
        return term, multipliers

    def _sign(self, term: Term) -> End:
        """Above 0, from 0, or unbounded."""
        if term.value is not None:
            return ABOVE_ZERO if term.value > 0 else UNBOUNDED if term.value else FROM_ZERO
        if term not in self._least:
            if self.facts.budget.depth > DEEPEST:
                return UNBOUNDED
            self._least[term] = best = UNBOUNDED
            with self.facts.budget.deeper():
                for end in self._attempts(term):
                    if end >= FROM_ZERO:
                        self._least[term] = best = max(best, min(end, ABOVE_ZERO))
                    if best == ABOVE_ZERO:
                        break
        return self._least[term]

    def _attempts(self, term: Term) -> Iterator[End]:
        yield (plain := self._plainly(term))
        if self._plainly(-term) >= FROM_ZERO:
            return
        yield from self._less_facts(term, 3 if term.whole and plain < FROM_ZERO else 2, False)
        number, parts = factors(term)
        if len(parts) > 1 or parts[0][1] > 1:
            intervals = (self.interval(part).raised(k) for part, k in parts)
            yield reduce(Interval.times, intervals, closed(number, number)).low
        elif len(term.parts) > 1 and (top := self.cleared(term)[0]) != term:
            yield self._sign(self.facts.simplified(top))

    def _less_facts(self, term: Term, count: int, strict: bool) -> Iterator[End]:
        """Each fact cancels a monomial: the one with no lower bound, or else any."""
        parts = [(monomial, factor) for monomial, factor in term if monomial]
        parts = [each for each in parts if self._monomial(*each) == UNBOUNDED][:1] or parts
        for monomial, factor in parts if len(parts) < 6 else ():
            for fact in self.facts.about(monomial[0][0]):
                own = fact.term.parts.get(monomial)
                if any(each.op == "sup" and each not in term.atoms for each in fact.term.atoms):
                    continue
                if own and fact.op != "≠" and (fact.op == "=" or (own > 0) == (factor > 0)):
                    if len(fact.term.atoms) == 1 == monomial[0][1] and fact.term.linear_in(monomial[0][0]):
                        continue  # The atom's interval has this.
                    self.facts.budget.spend()
                    rest, sharp = term - fact.term * (factor / own), strict or fact.op == ">"
                    end = self._plainly(rest)
                    yield End(end.value, end.open or sharp)
                    if count > 1 and end < FROM_ZERO:
                        yield from self._less_facts(rest, count - 1, sharp)

    def _plainly(self, term: Term) -> End:
        value, strict = Fraction(0), False
        for monomial, factor in term:
            end = self._monomial(monomial, factor)
            if not isinstance(end.value, Fraction):
                return UNBOUNDED
            value, strict = value + end.value, strict or end.open
        return End(value, strict)

    def _monomial(self, monomial: Monomial, factor: Fraction) -> End:
        if not monomial:
            return End(factor)
        if len(monomial) == 1 == monomial[0][1]:
            end = self._end(monomial[0][0], 1 if factor > 0 else -1)
        else:
            each = (Interval(self._end(atom, 1), self._end(atom, -1)).raised(k) for atom, k in monomial)
            end = reduce(Interval.times, each)[factor < 0]
        return End(end.value * abs(factor), end.open) if isinstance(end.value, Fraction) else UNBOUNDED

    def _end(self, atom: Atom, side: int) -> End:
        """A lower bound on side·atom. While it is sought, what is found so far stands in for it."""
        if (key := (atom, side)) not in self._ends:
            if self.facts.budget.depth > DEEPEST:
                return UNBOUNDED
            self._ends[key] = best = _FIXED.get(atom.op, Interval())[side < 0]
            with self.facts.budget.deeper():
                for end in self._bounds(atom, side):
                    if atom.whole and isinstance(end.value, Fraction):
                        end = End(Fraction(math.floor(end.value) + 1 if end.open else math.ceil(end.value)))
                    self._ends[key] = best = max(best, end)
                if best == FROM_ZERO and any(x.op == "≠" and x.term.atom for x in self.facts.about(atom)):
                    self._ends[key] = ABOVE_ZERO
        return self._ends[key]

    def _bounds(self, atom: Atom, side: int) -> Iterator[End]:
        if atom.args and atom.op != "var":
            yield self.facts.origin(atom).signs._intrinsic(atom)[side < 0]
        for fact in sorted(self.facts.about(atom), key=lambda each: len(each.term.atoms)):
            slope = fact.term.parts.get(((atom, 1),), 0) * side
            deep = self.facts.budget.depth > MOST_NESTED or recurs(fact, atom)
            if deep and any(x.height and x != atom for x in fact.term.atoms):
                continue
            if fact.op != "≠" and (slope > 0 or (slope and fact.op == "=")):
                end = self._plainly(atom.term * side - fact.term * (1 / Fraction(slope)))
                yield End(end.value, end.open or fact.op == ">")

    def _around_one(self, term: Term) -> Interval:
        """Its interval, with a closer look at which side of 1 it is on."""
        ends = (self._sign(term - 1), self._sign(1 - term)) if len(term.atoms) > 1 else (UNBOUNDED,) * 2
        shifted = (End(end.value + by, end.open) for end, by in zip(ends, (1, -1), strict=True))
        return self.interval(term) & Interval(*shifted)

    def _intrinsic(self, atom: Atom) -> Interval:
        if atom not in self._intervals:
            self._intervals[atom] = self._by_arguments(atom)
        return self._intervals[atom]

    def _by_arguments(self, atom: Atom) -> Interval:
        x = atom.args[0]
        match atom.op:
            case "inv":
                return self.interval(x).inverse()
            case "abs" | "root":
                size = self.interval(x).absolute() & Interval(ABOVE_ZERO if self.nonzero(x) else FROM_ZERO)
                degree = int(atom.args[-1].constant)
                return size if atom.op == "abs" else size.image(lambda each: root_bounds(each, degree))
            case "exp":
                return self.interval(x).image(exp_bounds) & Interval(ABOVE_ZERO)
            case "log" if self.positive(x, True):
                return self._around_one(x).image(log_bounds)
            case "max" | "min":
                one, other = (self.interval(each if atom.op == "max" else -each) for each in atom.args)
                larger = Interval(max(one.low, other.low), min(one.negated, other.negated))
                return larger if atom.op == "max" else -larger
            case "pow":
                return self._power(self._around_one(x), atom.args[1])
            case "atan" | "erf":
                return Interval(self._sign(x), self._sign(-x))
            case "sum" | "prod" | "sup" if self.facts.nesting < MOST_NESTED:
                return self._over_a_range(atom)
        return Interval()

    def _power(self, base: Interval, exponent: Term) -> Interval:
        if base.low < FROM_ZERO:
            return Interval(FROM_ZERO) if (exponent * Fraction(1, 2)).whole else Interval()
        found = Interval(min(base.low, ABOVE_ZERO))
        side, strictly = self.direction(exponent), bool(self.direction(exponent, True))
        for toward, end in ((1, base.low), (-1, base.negated)):
            if side and end.value >= toward and (side > 0 or base.low >= ABOVE_ZERO):
                one = End(Fraction(toward * side), strictly and end > End(Fraction(toward)))
                found &= Interval(one) if toward * side > 0 else Interval(UNBOUNDED, one)
        return found

    def _over_a_range(self, atom: Atom) -> Interval:
        low, high, _ = atom.args
        index, inner = self.facts.within(low, high)
        body, filled = body_at(atom, index.term), self.positive(high - low)
        if atom.op == "sup":
            plain = not any(each.op == "sum" for each in body.atoms)
            return (
                inner.signs.interval(body)
                if filled and plain
                else Interval(inner.signs._plainly(body) if filled else UNBOUNDED)
            )
        if atom.op == "sum":
            for weight in body.atoms:
                line = body.powers_of(weight) if weight.op == "mass" else {}
                if list(line) == [1] and filled and is_distribution(weight, index, low, high):
                    return inner.signs.interval(line[1])  # It is a mean.
            signs = (inner.signs._sign(each) for each in (body, -body))
            return Interval(*(end if filled else min(end, FROM_ZERO) for end in signs))
        each = inner.signs._around_one(body)
        at_least = End(ONE.constant) if each.low.value >= 1 else min(each.low, ABOVE_ZERO)
        at_most = End(-ONE.constant) if each.high.value <= 1 else UNBOUNDED
        return Interval(at_least, at_most) if each.low >= FROM_ZERO else Interval()

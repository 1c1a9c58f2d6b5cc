"""Simplifications that need the facts: |x| is x if x ≥ 0, and x/x is 1 if x ≠ 0."""

from collections import defaultdict
from fractions import Fraction
from typing import TYPE_CHECKING

from .budget import CHARACTERS
from .functions import absolute, applied, body_at, exp, inverse, log, mapped, over, power, total
from .logic import negation, sign
from .terms import BINDERS, INDICATORS, ONE, ZERO, Atom, Monomial, Term, add, as_term, multiply, product_of

if TYPE_CHECKING:
    from .facts import Facts

ROUNDS = 4
LONGEST_SHIFT = 8  # x^(n + k) is x^n·x^k, for k up to this.


class Simplifier:
    """It gives a term that has the same value wherever the facts hold."""

    def __init__(self, facts: "Facts"):
        self.facts, self.signs = facts, facts.signs
        self._atoms: dict[Atom, Term] = {}

    def __call__(self, term: Term) -> Term:
        for _ in range(ROUNDS):
            before, term = term, mapped(term, self._atom)
            if any(atom.args and atom.op != "var" for atom in term.atoms):
                self.facts.budget.spend(len(term.parts) / 3)
                term = add(self._monomial(monomial) * factor for monomial, factor in term)
            if term == before:
                break
        return term

    def _atom(self, atom: Atom) -> Term:
        if not atom.args or atom.op == "table":
            return atom.term
        if atom not in self._atoms and (origin := self.facts.origin(atom)) is not self.facts:
            self._atoms[atom] = origin.simplified(atom.term)
        if atom not in self._atoms:
            self.facts.budget.spend(1 + len(atom) / CHARACTERS)
            self._atoms[atom] = atom.term
            result = self._binder(atom) if atom.op in BINDERS else self._function(atom)
            self._atoms[atom] = result if result.whole or not atom.whole else atom.term
        return self._atoms[atom]

    def _binder(self, atom: Atom) -> Term:
        low, high = map(self, atom.args[:2])
        if atom.op in ("sum", "prod"):
            if self.signs.positive(low - high, True):
                return as_term(int(atom.op == "prod"))
        elif not self.signs.positive(high - low):
            return atom.term
        index, inner = self.facts.within(low, high)
        return over(atom.op, index, low, high, inner.simplified(body_at(atom, index.term)))

    def _function(self, atom: Atom) -> Term:
        args, signs = [self(each) for each in atom.args], self.signs
        if tuple(args) != atom.args:
            return applied(atom, args)
        x = args[0]
        match atom.op:
            case "abs" if side := signs.direction(x):
                return x * side
            case "max" | "min" if side := signs.direction(x - args[1]):
                return x if (side > 0) == (atom.op == "max") else args[1]
            case op if op in INDICATORS and self.facts.holds(sign(op, x)):
                return ONE
            case op if op in INDICATORS and self.facts.holds(negation(sign(op, x))):
                return ZERO
            case "log" if len(x.parts) == 1:
                return self._log(x)
            case "exp":
                return self._exp(x)
            case "pow":
                return self._power(x, args[1])
        return atom.term

    def _log(self, x: Term) -> Term:
        """Powers, exponentials and products come out of it."""
        for atom in x.atoms:
            [(k, rest)] = x.powers_of(atom).items()
            if atom.op not in ("exp", "pow", "prod") or not self.signs.nonzero(rest):
                continue
            if atom.op == "exp":
                return atom.args[0] * k + log(rest)
            if atom.op == "pow" and self.signs.nonzero(atom.args[0]):
                return atom.args[1] * log(atom.args[0]) * k + log(rest)
            if atom.op == "prod":
                index, inner = self.facts.within(*atom.args[:2])
                if inner.signs.nonzero(body := body_at(atom, index.term)):
                    return total(index, atom.args[0], atom.args[1], log(body)) * k + log(rest)
        return log(x)

    def _exp(self, x: Term) -> Term:
        """exp(k·ln y) is y^k."""
        for atom in x.atoms:
            k = x.parts.get(((atom, 1),))
            if atom.op == "log" and k and abs(k) <= LONGEST_SHIFT and self.signs.positive(atom.args[0], True):
                return exp(x - atom.term * k) * power(atom.args[0], as_term(k))
        return exp(x)

    def _power(self, base: Term, exponent: Term) -> Term:
        signs, k = self.signs, exponent.constant
        positive = signs.positive(base, True)
        if positive and (inner := base.atom) and inner.op == "pow" and signs.positive(inner.args[0], True):
            return power(inner.args[0], inner.args[1] * exponent)
        if base == ZERO and signs.nonzero(exponent):
            return ZERO
        if exponent.atoms and k.denominator == 1 and 0 < abs(k) <= LONGEST_SHIFT:
            upward = k > 0 and signs.positive(exponent - k) and (exponent.whole or signs.positive(base))
            if positive or upward:
                return power(base, exponent - k) * power(base, as_term(k))
        return power(base, exponent)

    def _monomial(self, monomial: Monomial) -> Term:
        """Exponentials are merged, and so are the powers and roots of one base."""
        exponents, powers = [], defaultdict(list)
        for atom, k in monomial:
            if atom.op == "exp":
                exponents.append(atom.args[0] * k)
            else:
                base, exponent = as_power(atom)
                powers[base].append((atom, k, exponent))
        return multiply([exp(add(exponents)), *(self._merged(base, each) for base, each in powers.items())])

    def _merged(self, base: Term, powers: list[tuple[Atom, int, Fraction]]) -> Term:
        exponent = sum((k * each for _, k, each in powers), Fraction(0))
        whole = all(each.denominator == 1 for _, _, each in powers)
        if (
            len(powers) > 1
            and (whole or self.signs.positive(base))
            and (exponent or self.signs.nonzero(base))
        ):
            return power(base, as_term(exponent))
        return multiply(_reduced(atom, k, base, each) for atom, k, each in powers)


def _reduced(atom: Atom, k: int, base: Term, exponent: Fraction) -> Term:
    if atom.op in INDICATORS:
        return atom.term
    if atom.op == "abs":
        return atom.args[0] ** (k - k % 2) * atom.term ** (k % 2)
    times, rest = divmod(k, exponent.denominator)
    if exponent.denominator == 1 or not times:
        return product_of([(atom, k)])
    return (absolute(base) if exponent > 0 else inverse(absolute(base))) ** times * atom.term**rest


def as_power(atom: Atom) -> tuple[Term, Fraction]:
    """x and −1/2, for 1/√x."""
    if atom.op == "inv":
        base, exponent = as_power(inner) if (inner := atom.args[0].atom) else (atom.args[0], Fraction(1))
        return base, -exponent
    return (atom.args[0], 1 / atom.args[1].constant) if atom.op == "root" else (atom.term, Fraction(1))

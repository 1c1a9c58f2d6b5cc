"""What holds at one of z3's models. It guides the search, and no proof rests on it."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction

from .logic import Proposition, Sign, meets, truth
from .terms import INDICATORS, Atom, Term

TOLERANCE = 1e-11

FUNCTIONS: dict[str, Callable[..., float]] = {
    **{name: getattr(math, name) for name in ("exp", "sin", "cos", "atan", "erf", "floor")},
    **{"abs": abs, "max": max, "min": min, "pi": lambda: math.pi, "inv": lambda x: x and 1 / x},
    **{"log": lambda x: x and math.log(abs(x)), "root": lambda x, degree: abs(x) ** (1 / degree)},
    "pow": lambda x, y: (x if y == int(y) else abs(x)) ** y if x or not y else 0,
    **{op: lambda x, op=op: float(meets(op, x)) for op in INDICATORS},
}


def is_opaque(atom: Atom) -> bool:
    """Whether its value does not follow from those of plain variables."""
    return bool(atom.args) and atom.op not in FUNCTIONS


class Model:
    def __init__(self, values: Mapping[Atom, Fraction]):
        self.values = dict(values)
        self._true: dict[Atom, float] = {}

    def value(self, term: Term) -> Fraction:
        """As z3 sees it. Raises `KeyError` for an atom that it has not seen."""
        parts = (math.prod((self._atom(a) ** k for a, k in m), start=c) for m, c in term.parts.items())
        return sum(parts, Fraction(0))

    def _atom(self, atom: Atom) -> Fraction:
        if atom.op == "inv" and atom not in self.values:
            self.values[atom] = (bottom := self.value(atom.args[0])) and 1 / bottom
        return self.values[atom]

    def satisfies(self, claim: Proposition) -> bool:
        def test(each: Sign) -> bool:
            try:
                value = self.value(each.term)
            except KeyError:
                return False
            rounded = value.denominator > 10**25 and abs(value) < 1e-25  # z3's number is algebraic.
            return meets(each.op, 0 if rounded else value)

        return truth(claim, test)

    def really_satisfies(self, claim: Proposition) -> bool:
        """With the true exp, ln and so on of its variables, in floats."""

        def test(each: Sign) -> bool:
            parts = self._parts(each.term)
            gap, size = math.fsum(parts), max(map(abs, parts))
            return math.isfinite(size) and meets(each.op, 0 if abs(gap) <= TOLERANCE * size else gap)

        try:
            return truth(claim, test)
        except (ArithmeticError, ValueError):
            return False

    def _parts(self, term: Term) -> list[float]:
        return [math.prod((self._real(a) ** k for a, k in m), start=float(c)) for m, c in term.parts.items()]

    def _real(self, atom: Atom) -> float:
        if atom not in self._true:
            if atom.op in FUNCTIONS:
                value = FUNCTIONS[atom.op](*(math.fsum(self._parts(each)) for each in atom.args))
            else:
                value = float(self.values.get(atom, 0))
            self._true[atom] = float(value)
        return self._true[atom]

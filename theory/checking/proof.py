"""Statements that sympy establishes for every value of their parameters.

The inside of a range (low, high) is written as low + (high − low)·u/(1 + u) for a positive u, and each
closed end is a case of its own. The sign of a rational function can then be read off its factors.
"""

import itertools
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import sympy


class Range(NamedTuple):
    """Its ends may depend on the symbols of earlier ranges."""

    symbol: Any
    low: Any
    high: Any = sympy.oo
    brackets: Literal["[]", "[)", "(]", "()"] = "[)"

    def cases(self) -> list[tuple[Any, Any]]:
        u = sympy.Dummy(positive=True)
        inside = self.low + (u if self.high == sympy.oo else (self.high - self.low) * u / (1 + u))
        ends = [self.low] * (self.brackets[0] == "[") + [self.high] * (self.brackets[1] == "]")
        return [(self.symbol, value) for value in (inside, *ends)]


@dataclass(frozen=True)
class Obligation:
    left: Any
    relation: Literal["=", "≤", "<"]
    right: Any
    ranges: tuple[Range, ...] = ()

    def holds(self) -> bool:
        """True only if it is established. False means that it is wrong, or that sympy could not tell."""
        sides = sympy.Tuple(self.left, self.right)
        divisors = [power.base for power in sides.atoms(sympy.Pow) if power.exp.is_negative]
        difference = sympy.factor(sympy.cancel(sides[1] - sides[0]))
        for case in itertools.product(*(r.cases() for r in reversed(self.ranges))):
            if not all(_factored(divisor, case).is_nonzero for divisor in divisors):
                return False
            gap = _factored(difference, case)
            if not {"=": gap.is_zero, "≤": gap.is_nonnegative, "<": gap.is_positive}[self.relation]:
                return False
        return True

    def __str__(self) -> str:
        return f"{self.left} {self.relation} {self.right}"


def _factored(expression: Any, case: tuple[tuple[Any, Any], ...]) -> Any:
    return sympy.factor(sympy.together(expression.subs(case)), deep=True)

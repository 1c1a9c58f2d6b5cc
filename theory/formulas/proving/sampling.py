"""A quick look for a counterexample to a goal, at small random points in floats.

It only spares the search goals that are false. No proof rests on it.
"""

import math
import random
from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np

from .facts import Facts, Goal
from .logic import ForAll, Proposition, Sign, meets, truth
from .matching import patterns
from .models import FUNCTIONS
from .processes import process_of
from .terms import BINDERS, Atom, Term, index_at

TRIES = 14
MOST_CHECKED = 4  # Points that break the claim, at which the facts are then evaluated.
LONGEST = 8  # Terms of a sum.
WINDOW = range(6)  # Of the indices at which a general fact is evaluated.
TOLERANCE = 1e-7
MOST_STEPS = 4000  # Atoms that the points of one goal evaluate.
STEPS_PER_UNIT = 25

Bound = dict[Atom, float]
Member = tuple[str, tuple[float, ...]]


class _Point:
    """A variable is drawn when it is first read, within those of its bounds that can be evaluated then."""

    def __init__(self, facts: Facts, rng: random.Random):
        self.facts, self.rng, self.steps = facts, rng, 0
        self.drawn: dict[Member, float] = {}
        self.open: list[Member] = []
        self.known: dict[Atom, float] = {}
        self.values: dict[object, Any] = {}
        self.rows: dict[Member, list[float]] = {}

    def parts(self, term: Term, bound: Bound) -> list[float]:
        return [
            math.prod([self.atom(atom, bound) ** k for atom, k in monomial], start=float(factor))
            for monomial, factor in term.parts.items()
        ]

    def value(self, term: Term, bound: Bound) -> float:
        return math.fsum(self.parts(term, bound))

    def atom(self, atom: Atom, bound: Bound) -> float:
        self.steps += 1
        if self.steps > MOST_STEPS:
            raise ValueError
        if atom in bound:
            return bound[atom]
        if not atom.inside.isdisjoint(bound):
            return self._computed(atom, bound)
        if atom not in self.known:
            self.known[atom] = self._computed(atom, {})
        return self.known[atom]

    def _computed(self, atom: Atom, bound: Bound) -> float:
        if atom.op in BINDERS:
            return self._over_a_range(atom, bound)
        if atom.op == "value":
            return self._value(atom, bound)
        if atom.op not in (*FUNCTIONS, "var", "mass"):
            raise ValueError
        args = tuple(self.value(each, bound) for each in atom.args)
        if atom.op == "var":
            return self._variable(atom, args)
        if atom.op != "mass":
            return float(FUNCTIONS[atom.op](*args))
        if not 1 <= args[-1] <= args[0] <= LONGEST:
            return 0
        row = self.rows.setdefault((atom.name, args[:-1]), [])
        row += [self.rng.random() ** 3 for _ in range(int(args[0]) - len(row))]
        return row[int(args[-1]) - 1] / sum(row)

    def _over_a_range(self, atom: Atom, bound: Bound) -> float:
        low, high = (round(self.value(each, bound)) for each in atom.args[:2])
        if high - low >= LONGEST:
            raise ValueError
        index = index_at(atom.height)
        terms = [self.value(atom.args[2], {**bound, index: k}) for k in range(low, high + 1)]
        if atom.op in ("sum", "prod"):
            return math.fsum(terms) if atom.op == "sum" else math.prod(terms)
        return max(terms) if atom.op == "sup" else low + terms.index(max(terms))

    def _table(self, term: Term, bound: Bound) -> Any:
        if not (term.atom and term.atom.op == "table"):
            return self.value(term, bound)
        if (size := round(self.value(term.atom.args[1], bound))) > LONGEST:
            raise ValueError
        index = index_at(term.atom.height)
        return [self._table(term.atom.args[2], {**bound, index: k + 1}) for k in range(size)]

    def _value(self, atom: Atom, bound: Bound) -> float:
        """Of a discounted MDP, by policy iteration."""
        process, at = process_of(atom)
        key = process, *(bound[each] for each in bound if any(each in part.loose for part in process))
        if key not in self.values:
            if process.staged:
                raise ValueError
            rewards, transitions, gamma, policy = (np.array(self._table(each, bound)) for each in process)
            states, actions = rewards.shape
            chosen = policy if process.policy.parts else np.eye(actions)[rewards.argmax(1)]
            for _ in range(1 if process.policy.parts else 5):
                chain = np.eye(states) - gamma * (chosen[..., None] * transitions).sum(1)
                self.values[key] = np.linalg.solve(chain, (chosen * rewards).sum(1))
                chosen = np.eye(actions)[(rewards + gamma * transitions @ self.values[key]).argmax(1)]
        return float(self.values[key][round(self.value(at[0], bound)) - 1])

    def _variable(self, atom: Atom, at: tuple[float, ...]) -> float:
        if (atom.name, at) not in self.drawn:
            if any(name == atom.name and at >= other for name, other in self.open) or len(self.open) > 12:
                raise LookupError
            self.open.append((atom.name, at))
            try:
                low, high = self._limits(atom, at)
            finally:
                self.open.pop()
            self.drawn[atom.name, at] = self._between(low, high, atom.whole)
        return self.drawn[atom.name, at]

    def _limits(self, atom: Atom, at: tuple[float, ...]) -> tuple[float, float]:
        stated: list[tuple[Proposition, Atom, Bound]] = [
            (fact, atom, {}) for fact in (() if at else self.facts.about(atom))
        ]
        for fact in self.facts.general if at else ():
            for pattern, lines in patterns(fact):
                if pattern.name == atom.name and len(lines) == len(fact.indices):
                    with suppress(LookupError):
                        bound = {
                            i: (at[k] - self.value(rest, {})) * float(a.constant) for k, i, a, rest in lines
                        }
                        if self.meets(fact.guard, bound):
                            stated.append((fact.claim, pattern, bound))
        low, high = -math.inf, math.inf
        for claim, own, bound in stated:
            line = claim.term.linear_in(own) if isinstance(claim, Sign) and claim.op != "≠" else None
            with suppress(LookupError, ZeroDivisionError):
                if line and isinstance(claim, Sign):
                    slope = self.value(line[0], bound)
                    end = -self.value(line[1], bound) / slope
                    low = max(low, end) if slope > 0 or claim.op == "=" else low
                    high = min(high, end) if slope < 0 or claim.op == "=" else high
        return low, high

    def _between(self, low: float, high: float, whole: bool) -> float:
        rng = self.rng
        if whole:
            first = math.ceil(low) if low > -math.inf else min(1, high - 2)
            return min(first + rng.choice((0, 1, 1, 2, 2)), math.floor(min(high, 1e15)))
        if -math.inf < low and high < math.inf:
            return low + (high - low) * rng.betavariate(0.5, 0.5)
        step = rng.lognormvariate(0, 1.3)
        return (
            low + step if low > -math.inf else high - step if high < math.inf else rng.choice((step, -step))
        )

    def meets(self, claim: Proposition, bound: Bound, doubt: bool | None = None) -> bool:
        """`doubt` is the answer where the two sides of a comparison are close."""

        def test(each: Sign) -> bool:
            parts = self.parts(each.term, bound)
            gap = math.fsum(parts)
            if abs(gap) > TOLERANCE * (max(map(abs, parts)) + 1e-3):
                return meets(each.op, gap)
            return meets(each.op, 0) if doubt is None else doubt

        return truth(claim, test)

    def meets_everywhere(self, fact: ForAll) -> bool:
        bounds = (
            dict(zip(fact.indices, each, strict=True)) for each in product(WINDOW, repeat=len(fact.indices))
        )
        return all(self.meets(fact.claim, {**each}) for each in bounds if self.meets(fact.guard, {**each}))


def seems_false(goal: Goal) -> bool:
    facts, rng, checked, steps = goal.facts, random.Random(0), 0, 0
    for _ in range(TRIES):
        point = _Point(facts, rng)
        with suppress(ArithmeticError, LookupError, ValueError):
            if not point.meets(goal.claim, {}, doubt=True) and all(point.meets(x, {}) for x in facts.ground):
                if all(point.meets_everywhere(each) for each in facts.general if len(each.indices) <= 3):
                    return True
                checked += 1
        facts.budget.spend(1 + point.steps / STEPS_PER_UNIT)
        if checked == MOST_CHECKED or (steps := steps + point.steps) > MOST_STEPS:
            break
    return False

"""The search for a proof: signs, then z3 with the laws, then each rule in turn, within a budget."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from .algebra import UNITS, Deduction, Lines
from .facts import Goal, Step
from .laws.bellman import ranges_of_values
from .logic import FALSE, TRUE, Junction, Sign, atoms_in, inside, negation, signs_in
from .models import Model
from .rules import (
    cases,
    contraction,
    derivative,
    induction,
    logarithms,
    maxima,
    monotone,
    recurrences,
    scaling,
    termwise,
)
from .sampling import seems_false
from .terms import Atom, Unsupported

DEEPEST = 9
RANGED = ("sum", "prod", "value", "occupancy", "iterate")  # Atoms of which z3 knows little.


class Rule(NamedTuple):
    steps: Callable[[Goal], Iterator[Step]]
    share: float  # Of what is left of the budget, for one step.
    numerical: bool = False  # Whether it only helps where z3 is stuck, or knows too little of exp and ln.


GLANCE = 2500  # Units for the first try of z3 at a goal with sums, which rules mostly take apart better.
OF_MAXIMA = (Rule(maxima.each_term, 0.95), Rule(maxima.some_term, 0.8))
BEFORE_SUMS = (
    Rule(monotone.factor, 0.8),
    Rule(maxima.each_term, 0.7),
    Rule(contraction.contraction, 0.8),
    Rule(termwise.termwise, 0.6),
    Rule(induction.on_recurrences, 0.7),
)
RULES = (
    Rule(scaling.scaling, 0.7, numerical=True),
    Rule(monotone.shares, 0.7, numerical=True),
    Rule(cases.equations, 0.6),
    Rule(induction.on_lengths, 0.6),
    Rule(contraction.unfolding, 0.6),
    Rule(cases.edges, 0.8, numerical=True),
    Rule(logarithms.exponentials, 0.5),
    Rule(monotone.squares, 0.6),
    Rule(cases.branches, 0.7),
    Rule(monotone.bounded, 0.5, numerical=True),
    Rule(logarithms.logarithms, 0.5),
    Rule(derivative.mean_value, 0.6, numerical=True),
    Rule(cases.sides, 0.9),
)


def _is_flat(atom: Atom) -> bool:
    return not any(each.op == "sum" for each in atom.args[2].atoms)


class Search:
    def __init__(self) -> None:
        self.models: list[Model] = []  # That break a goal which was given, as far as z3 can see.

    def prove(self, goal: Goal, depth: int = 0) -> Lines | None:
        """The lines of a proof, or None."""
        with suppress(Unsupported):
            return self._prove(goal, depth)
        return None

    def _prove(self, goal: Goal, depth: int) -> Lines | None:
        facts, claim = goal.facts, goal.claim
        if claim == TRUE or FALSE in facts.ground or facts.holds(claim):
            return []
        ranged = facts.assuming(*ranges_of_values(inside(claim), facts))
        lines = ["a value lies between the extreme sums of rewards, and below V*"] * (ranged is not facts)
        facts = ranged
        claim = facts.tidied(claim)
        if isinstance(claim, Junction) and claim.op == "and":
            found = self._all([Goal(facts, part) for part in claim.parts], depth)
        elif isinstance(claim, Junction) and claim.parts:
            *others, last = claim.parts
            found = self.prove(Goal(facts.assuming(*map(negation, others)), last), depth)
        else:
            goal = monotone.cancelled(Goal(facts, claim))
            found = [] if facts.holds(goal.claim) else self._comparison(goal, depth)
        return None if found is None else lines + found

    def _comparison(self, goal: Goal, depth: int) -> Lines | None:
        atoms, budget = atoms_in(goal.claim), goal.facts.budget
        tops = [atom for each in signs_in(goal.claim) for atom in each.term.atoms]
        nested = any(atom.op in ("sup", "abs") and any(x.op in RANGED for x in atom.inside) for atom in tops)
        first: tuple[Rule, ...]
        first = (Rule(induction.on_recurrences, 0.9), *OF_MAXIMA) if nested and depth < DEEPEST else ()
        first = (Rule(recurrences.recurrences, 0.95), *first) if depth < DEEPEST else first
        first += (Rule(contraction.contraction, 0.85),) * any(atom.op == "value" for atom in tops)
        first += (Rule(cases.edges_of_logarithms, 0.8),) if depth < DEEPEST else ()
        if (proof := self._by_rules(goal, first, depth - 1)) is not None:
            return proof
        deduction = Deduction(goal)
        sums = any(atom.op in RANGED for atom in atoms)
        means = [atom for atom in tops if atom.op == "sum"]
        if any(x.op == "value" for each in means for x in each.inside) and all(map(_is_flat, means)):
            proof = self._deduced(deduction, depth, 0.7, with_sums=True, units=UNITS[:1])
        elif sums:
            proof = self._deduced(deduction, depth, min(0.5, GLANCE / max(budget.left, 1)), units=UNITS[:1])
        else:
            proof = self._deduced(deduction, depth, 0.3)
        self.models += [deduction.model] if deduction.model and not depth else []
        if proof is not None or deduction.false or depth >= DEEPEST or not isinstance(goal.claim, Sign):
            return proof
        sums = sums or any(atom.op in RANGED for atom in deduction.question.atoms)
        later = tuple(rule for rule in BEFORE_SUMS if rule.steps not in [each.steps for each in first])
        if deduction.faithful and not sums:  # Then only a fact about other members of a family can help.
            return self._by_rules(goal, (Rule(induction.on_recurrences, 0.6),), depth)
        if (proof := self._by_rules(goal, later, depth)) is not None:
            return proof
        if sums and (proof := self._deduced(deduction, depth, 0.5, with_sums=True)) is not None:
            return proof
        rules = tuple(rule for rule in RULES if not (rule.numerical and deduction.faithful))
        if (proof := self._by_rules(goal, rules, depth)) is not None or not deduction.stuck:
            return proof
        return self._deduced(Deduction(goal), depth, 0.7, sums, (round(budget.left / 4),))

    def _deduced(
        self,
        deduction: Deduction,
        depth: int,
        share: float,
        with_sums: bool = False,
        units: tuple[int, ...] = UNITS,
    ) -> Lines | None:
        def premise(each: Goal) -> Lines | None:
            with deduction.budget.share(0.4):
                return None if seems_false(each) else self.prove(each, max(depth + 1, DEEPEST - 2))
            return None

        with deduction.budget.share(share), suppress(Unsupported):
            return deduction.run(premise if with_sums else None, units)
        return None

    def _by_rules(self, goal: Goal, rules: tuple[Rule, ...], depth: int) -> Lines | None:
        for rule in rules:
            with suppress(Unsupported):
                for step in rule.steps(goal):
                    with goal.facts.budget.share(rule.share):
                        if any(map(seems_false, step.goals)):
                            continue
                        if (lines := self._all(list(step.goals), depth + 1)) is not None:
                            return [step.text, *lines]
        return None

    def _all(self, goals: list[Goal], depth: int) -> Lines | None:
        lines: Lines = []
        for goal in goals:
            if (found := self.prove(goal, depth)) is None:
                return None
            lines += found
        return lines

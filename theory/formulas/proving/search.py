"""The search for a proof: signs, then z3 with the laws, then each rule in turn, within a budget."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from .algebra import UNITS, Deduction, Lines
from .facts import Goal, Step
from .laws.bellman import ranges_of_values
from .logic import FALSE, TRUE, Junction, Sign, atoms_in, inside, negation
from .models import Model
from .rules import cases, contraction, derivative, induction, maxima, monotone, termwise
from .terms import Unsupported

Rule = Callable[[Goal], Iterator[Step]]

DEEPEST = 7
# Each with the part of the remaining budget that one of its steps may use.
BEFORE_SUMS: tuple[tuple[Rule, float], ...] = (
    (monotone.factor, 0.7),
    (maxima.each_term, 0.6),
    (termwise.termwise, 0.3),
    (contraction.contraction, 0.7),
)
RULES: tuple[tuple[Rule, float], ...] = (
    (cases.equations, 0.6),
    (induction.induction, 0.5),
    (contraction.unfolding, 0.6),
    (cases.edges, 0.7),
    (cases.branches, 0.7),
    (monotone.bounded, 0.4),
    (monotone.squares, 0.5),
    (monotone.logarithms, 0.4),
    (derivative.mean_value, 0.4),
    (cases.sides, 0.9),
)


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
        facts = facts.assuming(*ranges_of_values(inside(claim), facts))
        facts = facts.with_maxima(atoms_in(claim, *facts.ground))
        claim = facts.tidied(claim)
        if isinstance(claim, Junction) and claim.op == "and":
            return self._all([Goal(facts, part) for part in claim.parts], depth)
        if isinstance(claim, Junction) and claim.parts:
            *others, last = claim.parts
            return self.prove(Goal(facts.assuming(*map(negation, others)), last), depth)
        goal = monotone.cancelled(Goal(facts, claim))
        if facts.holds(goal.claim):
            return []
        deduction = Deduction(goal)
        proof = self._deduced(deduction, depth, 0.35)
        self.models += [deduction.model] if deduction.model and not depth else []
        if proof is not None or deduction.false or depth >= DEEPEST or not isinstance(goal.claim, Sign):
            return proof
        if (proof := self._by_rules(goal, BEFORE_SUMS, depth)) is not None:
            return proof
        sums = any(atom.op in ("sum", "prod", "value") for atom in deduction.question.atoms)
        if sums and (proof := self._deduced(deduction, depth, 0.45, with_sums=True)) is not None:
            return proof
        if (proof := self._by_rules(goal, RULES, depth)) is not None or not deduction.stuck:
            return proof
        return self._deduced(Deduction(goal), depth, 0.6, sums, (round(facts.budget.left / 4),))

    def _deduced(
        self,
        deduction: Deduction,
        depth: int,
        share: float,
        with_sums: bool = False,
        units: tuple[int, ...] = UNITS,
    ) -> Lines | None:
        def premise(each: Goal) -> Lines | None:
            with deduction.budget.share(0.3):
                return self.prove(each, max(depth + 1, DEEPEST - 2))
            return None

        with deduction.budget.share(share), suppress(Unsupported):
            return deduction.run(premise if with_sums else None, units)
        return None

    def _by_rules(self, goal: Goal, rules: tuple[tuple[Rule, float], ...], depth: int) -> Lines | None:
        for rule, share in rules:
            with suppress(Unsupported):
                for step in rule(goal):
                    with goal.facts.budget.share(share):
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

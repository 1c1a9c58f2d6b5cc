"""Prove a formula, for every value and every length that its facts allow."""

import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ..formula import HIDDEN, Formula
from .algebra import Deduction, Lines
from .budget import Budget, Exhausted
from .facts import Facts, Goal
from .logic import both, negation
from .points import Point, meets_the_facts, point_of, small_points
from .search import Search
from .terms import Unsupported
from .translating.problem import Problem, tidied, translated

UNITS = 40_000  # Of work, at the effort 1.
LEAST_UNITS = 10_000
SECONDS_PER_UNIT = 1e-3  # For the clock, which only a very busy machine reaches before the count.
MOST_LINES = 8


@dataclass(frozen=True)
class Attempt:
    proof: tuple[str, ...] | None = None  # The rules that proved it, in order.
    contradictory: bool = False  # Whether it is proved that no point meets the facts.
    # z3's models, by the names of the variables: fractions, nested lists for vectors, and for a family
    # a dict by its indices. They may break the formula, or only meet its facts. None is certified.
    points: tuple[dict[str, Any], ...] = ()
    note: str = ""


def prove(formula: Formula, effort: float = 1, met: bool = False) -> Attempt:
    """`met` says that the caller has a certified point that meets the facts. A proof needs one."""
    if any(link.op in HIDDEN for link in formula.conclusion):
        return Attempt()
    units = max(UNITS * effort, LEAST_UNITS)
    budget = Budget(units, time.monotonic() + units * SECONDS_PER_UNIT)
    try:
        attempt = _attempt(formula, budget, met)
    except (Unsupported, Exhausted, RecursionError):
        attempt = Attempt()
    except Exception as error:
        return Attempt(note=f"The prover gave up after a fault of its own: {error!r}.")
    if budget.by_clock and attempt.proof is None and not attempt.contradictory:
        note = "A clock or a crash of z3 cut the prover short, so another run may still prove this."
        return Attempt(points=attempt.points, note=note)
    return attempt


def _attempt(formula: Formula, budget: Budget, met: bool) -> Attempt:
    problem, search = translated(formula, budget), Search()
    points: list[Point] = []
    if not met:
        with budget.share(0.2), suppress(Unsupported):
            outcome = Deduction(Goal(problem.facts, negation(both(*problem.facts.ground))))
            if outcome.run() is not None:
                return Attempt(contradictory=True)
            points += filter(None, [point_of(formula, outcome.model)] if outcome.model else [])
        met = not formula.variables and meets_the_facts(formula, {})
        met = met or any(meets_the_facts(formula, point) for point in points)
        with budget.share(0.2):
            for point in () if met else small_points(formula, problem, budget, breaking=False):
                points.append(point)
                if met := meets_the_facts(formula, point):
                    break
    lines = None
    with budget.share(0.9):
        lines = proof_of(problem, search)
    if lines is not None:
        return Attempt(_told(lines) if met else None, points=tuple(points))
    points += filter(None, (point_of(formula, model) for model in search.models[-1:]))
    if formula.sizes or any(each.axes for each in formula.variables.values()):
        with budget.share(min(1, budget.limit / 10 / max(budget.left, 1))):
            for point in small_points(formula, problem, budget, breaking=True):
                points.append(point)
    return Attempt(points=tuple(points))


def proof_of(problem: Problem, search: Search) -> Lines | None:
    """That the sides are defined, and then each link. What is proved is a fact from then on."""
    facts, lines = problem.facts, []
    for at, each in enumerate((*problem.conditions, *problem.claims)):
        there: Facts = facts.assuming(each.guard)
        if there.holds(each.claim):
            continue
        if (found := search.prove(Goal(there, each.claim))) is None:
            return None
        lines += found if at >= len(problem.conditions) else []
        facts = facts.assuming(tidied(each, facts))
    return lines


def _told(lines: Lines) -> tuple[str, ...]:
    steps = [_sentence(line) for line in dict.fromkeys(filter(None, lines))]
    if len(steps) > MOST_LINES:
        steps[MOST_LINES - 1 :] = [f"There are {len(steps) - MOST_LINES + 1} more steps of these kinds."]
    return (*steps, "The rest is algebra." if steps else "It follows from the facts by algebra.")


def _sentence(line: str) -> str:
    """A line that starts with a formula keeps its case."""
    first = line.split()[0].removesuffix(",")
    in_words = first.isascii() and first.isalpha() and first not in ("exp", "ln", "sin", "cos")
    return (line[0].upper() + line[1:] if in_words else line) + "."

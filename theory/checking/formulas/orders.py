"""A formula that hides a constant: the worst ratio of its sides, as each variable goes to its limit.

A variable goes to ∞ if it can, and otherwise to the open end of its range: δ and ε to 0, and γ to 1. The
others keep a little way from where the bound may vanish, as log n does at 1, and go no farther than that one.
Ratios are exact, so a ladder reaches 10¹⁰⁰ unless a sum or an array forbids it.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np
from flint import arb, ctx

from ...formulas.evaluating import reals
from ...formulas.evaluating.certificates import PRECISIONS, Truth, comparisons
from ...formulas.evaluating.evaluator import Evaluator
from ...formulas.evaluating.exact import EXACT
from ...formulas.formula import HIDDEN, Formula, Relation
from ...formulas.tree import MIRRORED, Call, Number, Symbol, Tree, free_names
from ...formulas.typesetting import as_text
from ...formulas.wording import reading
from ..asymptotics import growth
from .plans import Plan
from .points import Exact, candidates, judged, placed_exactly
from .positions import FROM_HIGH, FROM_LOW, FROM_ZERO, Positions
from .search import Search

SMALL = (r"\delta", r"\epsilon")  # These go to 0 even if they may be large.
START = 4
FAR = (1, 2, 3, 6, 12, 25, 50, 100)  # The rungs, as powers of ten.
NEAR = (1, 2, 3, 4, 6, 8, 10, 12)  # Those that floats can hold.
MOST_CORNERS = 60

Ratios = dict[float, tuple[float, Exact]]  # By the rung, the worst ratio and its point.


@dataclass(frozen=True)
class Limit:
    """The variable is end + way/R, or R if it has no end, for ever larger R."""

    name: str
    end: Fraction | None = None
    way: int = 1

    def at(self, rung: Fraction) -> Fraction:
        return rung if self.end is None else self.end + self.way / rung

    def __str__(self) -> str:
        """R, in terms of the variable."""
        symbol = Symbol(self.name)
        if self.end is None:
            return as_text(symbol)
        gap: Tree = symbol if not self.end else Call("-", (symbol, Number(self.end))[:: self.way])
        return as_text(Call("/", (Number(Fraction(1)), gap)))


def limits_of(formula: Formula) -> list[Limit]:
    found = []
    hidden = formula.variables_in(
        name for link in formula.conclusion if link.op in HIDDEN for name in link.names
    )
    hidden += [name for name in formula.sizes if name not in hidden]
    for name in hidden:
        variable = formula.variables[name]
        if (
            variable.shape
            or variable.axes
            or variable.among
            or (formula.setting and name.rstrip("'") in "sah")
        ):
            continue
        (low, open_low), (high, open_high) = (_end(formula, name, side) for side in (">≥", "<≤"))
        small = name.partition("_")[0] in SMALL
        if high is None and not (small and low is not None):
            found.append(Limit(name))
        elif variable.kind != "whole":
            towards_low = low is not None and name != r"\gamma" and (open_low or low == 0)
            found += [Limit(name, low)] * towards_low
            found += [Limit(name, high, -1)] * (high is not None and open_high and not small)
    return found


def _end(formula: Formula, name: str, signs: str) -> tuple[Fraction | None, bool]:
    """The tightest constant on one side, and whether it is excluded."""
    ends = []
    for fact in formula.facts:
        for side, op, end in (
            (fact.left, fact.op, fact.right),
            (fact.right, MIRRORED.get(fact.op, ""), fact.left),
        ):
            if side == Symbol(name) and op in signs and not free_names(end) and fact.where is None:
                ends.append((reals.fraction(Evaluator(formula, EXACT, {}).value(end)[0]), op in "<>"))
    return max(ends, key=lambda each: (each[0] if ">" in signs else -each[0], each[1]), default=(None, False))


def reading_of(formula: Formula) -> str:
    """With the limits in which a hidden constant is sought."""
    if not any(link.op in HIDDEN for link in formula.conclusion):
        return reading(formula)
    goals = [
        f"{as_text(Symbol(each.name))} → {'∞' if each.end is None else as_text(Number(each.end))}"
        for each in limits_of(formula)
    ]
    return reading(formula) + f"\nas {', '.join(goals)}" * bool(goals)


def _compared(name: str, op: str, value: Fraction) -> Relation:
    return Relation(op, Symbol(name), Number(value), assumed=True)


def _confined(formula: Formula, limits: list[Limit], limit: Limit, rung: Fraction) -> Formula:
    """With that variable at the rung, and the others between the start of their ladders and the rung."""
    facts = [_compared(limit.name, "=", limit.at(rung))]
    for name in {each.name for each in limits} - {limit.name}:
        own = [each for each in limits if each.name == name]
        bounded = any(
            Symbol(name) in (fact.left, fact.right) and len(fact.names) > 1 for fact in formula.facts
        )
        for each in own:
            towards, away = ("≤", "≥") if each.end is None or each.way < 0 else ("≥", "≤")
            start = _end(formula, name, ">≥")[0] if each.end is None else None
            facts += [_compared(name, towards, each.at(max(rung, Fraction(START), start or rung)))] * (
                not bounded
            )
            facts += [_compared(name, away, each.at(Fraction(START)))] * (
                len(own) == 1 and _leaves_room(formula, each)
            )
    return replace(formula, facts=(*formula.facts, *sorted(facts, key=repr)))


def _leaves_room(formula: Formula, limit: Limit) -> bool:
    low, high = _end(formula, limit.name, ">≥")[0], _end(formula, limit.name, "<≤")[0]
    return low is None or high is None or low < limit.at(Fraction(START)) < high


def ladder(search: Search, limits: list[Limit], limit: Limit, link: Relation) -> tuple[Ratios, bool]:
    """With whether they grow. A search that falls short on some rungs looks so too, and is done again."""
    found = _ratios(search, limits, limit, link, 1)
    if _grows(found, link.op == "Õ"):
        again = _ratios(search, limits, limit, link, 4)
        found = {
            rung: max(pair, again.get(rung, pair), key=lambda each: each[0]) for rung, pair in found.items()
        }
    return found, _grows(found, link.op == "Õ")


def _ratios(search: Search, limits: list[Limit], limit: Limit, link: Relation, care: int) -> Ratios:
    formula, found = replace(search.formula, conclusion=(link,)), Ratios()
    numbers = not any(each.shape or each.axes or each.among for each in formula.variables.values())
    if limit.name in formula.sizes:
        powers = (
            [round(4 * 1.6**power) for power in range(27)]
            if formula.variables[limit.name].kind == "whole"
            else [2**power for power in range(2, 20)]
        )
        rungs = [Fraction(each) for each in (powers[::2] if numbers else powers)]
    else:
        rungs = [Fraction(10) ** power for power in (FAR if numbers else NEAR)]
    work = search.budget / len(limits) / len(formula.conclusion)
    for rung in rungs:
        confined = Search(_confined(formula, limits, limit, rung), search.rng, 0)
        points = list(_points(confined, care * work / 12, numbers))
        search.instances += confined.instances + len(points)
        if judgements := [(ratio, exact) for exact in points if (ratio := _ratio(exact, link)) is not None]:
            ratio, exact = max(judgements, key=lambda each: each[0])
            found[float(rung)] = ratio, replace(exact, space=replace(exact.space, formula=search.formula))
            if len(found) >= 7 and search.exact_cost(exact.space) > work / 12:
                break
        elif found and limit.name in formula.sizes:
            break
    return found


def _points(search: Search, work: float, numbers: bool) -> Iterator[Exact]:
    search.budget, rows = work, search.sizes.small
    rows = list(dict.fromkeys([*rows[:2], *rows[len(rows) // 2 :][:1], *rows[-1:]]))
    for space in (space for row in rows if (space := search.sizes.space(row))):
        if search.cost(space, 1) > 3 * work and space.sizes != (search.sizes.space(rows[0]) or space).sizes:
            continue
        for plan in search.plans[:1] if not space.width else search.plans:
            if space.width:
                search.plans, all_plans = [plan], search.plans
                best = search.round(space, work / len(rows) / len(all_plans))
                search.plans = all_plans
                yield from (
                    itertools.islice(candidates(space, plan, best.position), 2) if best.position else ()
                )
            if numbers:
                yield from (
                    placed_exactly(space, plan, each)
                    for each in _corners(search, space.shapes, plan, space.extents.entries)
                )


def _corners(
    search: Search, shapes: dict[str, tuple[int, ...]], plan: Plan, entries: int
) -> Iterator[Positions]:
    """Each variable at an end of its range, or between."""
    places = [(FROM_LOW, 0.0), (FROM_HIGH, 0.0), (FROM_ZERO, 1e3), (FROM_LOW, 0.5)]
    fixed = {step.variable.name for step in plan.steps if any(each.fact.op == "=" for each in step.limits)}
    options = [places[:1] if name in fixed else places for name in shapes]
    most = max(MOST_CORNERS // len(search.plans) * 500 // max(entries, 500), 2)
    chosen = (
        list(itertools.product(*options))
        if math.prod(map(len, options)) <= most
        else [
            [
                each[
                    np.random.default_rng([turn, at]).integers(len(each[: 2 + turn % 2 * 2]))
                    if turn > 1
                    else min(turn, len(each) - 1)
                ]
                for at, each in enumerate(options)
            ]
            for turn in range(most)
        ]
    )
    for corner in chosen:
        anchors, offsets = np.array(corner, float).reshape(-1, 2).T
        yield Positions(shapes, anchors[None].astype(int), offsets[None], np.ones(1))


def _ratio(exact: Exact, link: Relation) -> float | None:
    judgement = judged(exact, PRECISIONS[1])
    if judgement.facts is not Truth.TRUE or judgement.conclusion is Truth.UNDEFINED:
        return None
    for bits in PRECISIONS[1:] if exact.space.extents.entries < 5000 else ():
        with ctx.workprec(bits):
            entries = list(comparisons(exact.space.evaluator(judgement.point, EXACT), link))
            if None not in (found := [_quotient(each.small, each.large) for each in entries]):
                return max(filter(None, found), default=0.0)
    return _quotient(judgement.shown.small, judgement.shown.large) if judgement.shown else None


def _quotient(value: reals.Real, bound: reals.Real) -> float | None:
    """None if the balls are too wide."""
    if value <= 0:
        return 0.0
    if bound <= 0:
        return math.inf if value > 0 else None
    quotient = arb(reals.divide(value, bound))
    if quotient < 1e-200:
        return 0.0
    return min(reals.rough(quotient), 1e300) if quotient.rel_accuracy_bits() > 20 else None


def _grows(found: Ratios, logs: bool) -> bool:
    """On a ladder that reaches the top, the logarithm of each of the last rungs is twice the one before."""
    points = [(rung, ratio) for rung, (ratio, _) in found.items()]
    if len(points) < growth.FEWEST or points[-1][0] < 10.0 ** (FAR[-1] - 1):
        return growth.grows(np.array([(*each, 0) for each in points]).reshape(-1, 3), logs)
    if points[-1][1] >= 1e300 or not points[-2][1]:
        return points[-1][1] >= 1e300 or points[-1][1] > 0
    values = np.array([ratio for _, ratio in points[-3:]]).clip(1e-300, None)
    first, second = np.diff(np.log(values) if logs else values)
    # At each doubling, a power of the logarithm adds a constant to ln(ratio), and ln ln one to the ratio.
    return (
        bool(second > 0.05 and second > 1.02 * first + 0.05)
        if logs
        else bool(second > 2e-3 * values[-1] and second > 0.85 * first)
    )

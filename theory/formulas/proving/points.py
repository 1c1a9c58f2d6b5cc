"""z3's models as points of a formula, and whether a point surely meets the facts."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np

from ..evaluating.arithmetic import TooLarge
from ..evaluating.certificates import Truth, precisely, truth_of
from ..evaluating.evaluator import Evaluator
from ..evaluating.exact import EXACT
from ..evaluating.extents import Extents, extents
from ..evaluating.reals import exact
from ..formula import Formula
from .algebra import Deduction
from .budget import Budget
from .facts import Facts, Goal
from .logic import TRUE, ForAll, Proposition, both, either, implies, instance, negation, sign
from .models import Model
from .terms import Unsupported, as_term, variable
from .translating.problem import Problem, translated

Point = dict[str, Any]
MOST_ENTRIES = 60
MOST_INSTANCES = 300


def _extents(formula: Formula, values: Mapping[str, Any]) -> Extents:
    return extents(formula, {name: _size(values[name]) for name in formula.sizes})


def _size(value: Any) -> Any:
    return (
        np.array([int(value)]) if value.denominator == 1 and abs(value) < 2**49 else np.array([float(value)])
    )


def point_of(formula: Formula, model: Model, sizes: Mapping[str, int] = {}) -> Point | None:
    """What the model leaves open is 0, or uniform. None if it would be large."""
    found: dict[tuple[str, tuple[int, ...]], Fraction] = {
        (name, ()): Fraction(n) for name, n in sizes.items()
    }
    for atom, value in list(model.values.items()):
        if atom.op in ("var", "mass"):
            with suppress(KeyError):
                indices = tuple(round(model.value(each)) for each in atom.args[atom.op == "mass" :])
                found[atom.name, indices] = Fraction(round(value)) if atom.whole else _short(value)
    point: Point = {name: found.get((name, ()), Fraction(1)) for name in formula.sizes}
    try:
        extent = _extents(formula, point)
    except TooLarge:
        return None
    if sum(np.prod(shape) for shape in extent.shapes.values() if shape) > MOST_ENTRIES:
        return None
    for name, each in formula.variables.items():
        shape = extent.shapes[name][each.axes :]
        default = Fraction(1, shape[-1]) if each.kind == "distribution" else Fraction(0)

        def filled(
            at: tuple[int, ...], shape: tuple[int, ...], name: str = name, default: Fraction = default
        ) -> Any:
            if not shape:
                return found.get((name, at), default)
            return [filled((*at, k + 1), shape[1:]) for k in range(shape[0])]

        if each.axes:
            point[name] = {at: filled(at, shape) for at in product(*extent.boxes[name])}
        elif name not in point:
            point[name] = filled((), shape)
    return point


def _short(value: Fraction) -> Fraction:
    return value.limit_denominator(10**24) if value.denominator > 10**28 and abs(value) > 1e-6 else value


def evaluator_at(formula: Formula, point: Point) -> Evaluator:
    extent, arrays = _extents(formula, point), {}
    for name, each in formula.variables.items():
        value = [point[name][at] for at in product(*extent.boxes[name])] if each.axes else point[name]
        entries = np.array([exact(x) for x in np.array(value, object).flat], object)
        whole = name in formula.sizes and _size(value).dtype.kind == "i"
        arrays[name] = _size(value) if whole else entries.reshape(1, *extent.shapes[name])
    return Evaluator(formula, EXACT, arrays, extent.boxes, extent.spans)


def meets_the_facts(formula: Formula, point: Point) -> bool:
    """In exact arithmetic or in balls."""
    for name, each in formula.variables.items():
        for member in point[name].values() if each.axes else [point[name]]:
            entries = np.array(member, object)
            if each.kind == "distribution" and not ((entries >= 0).all() and np.all(entries.sum(-1) == 1)):
                return False
            if each.kind == "symmetric" and (entries != entries.swapaxes(-1, -2)).any():
                return False
            if each.kind == "whole" and any(x.denominator != 1 for x in entries.flat):
                return False

    def truth() -> Truth:
        evaluator = evaluator_at(formula, point)
        for name, each in formula.variables.items():
            allowed = [evaluator.value(value).item() for value in each.among]
            if allowed and not all(any(x == own for own in allowed) for x in evaluator.point[name].flat):
                return Truth.FALSE
        truths = (truth_of(evaluator, fact) for fact in formula.facts)
        return min(truths, key=lambda each: each.value, default=Truth.TRUE)

    with suppress(TooLarge), np.errstate(all="ignore"):
        return precisely(truth, lambda found: found != Truth.UNKNOWN, 640) == Truth.TRUE
    return False


def _written_out(fact: ForAll, span: range) -> Proposition:
    if len(span) ** len(fact.indices) > MOST_INSTANCES:
        raise Unsupported
    claims = []
    for values in product(map(as_term, span), repeat=len(fact.indices)):
        chosen = dict(zip(fact.indices, values, strict=True))
        if (guard := instance(fact.guard, chosen)) != negation(TRUE):
            claims.append(implies(guard, instance(fact.claim, chosen)))
    return both(*claims)


def _whole_sizes(formula: Formula, problem: Problem, length: int) -> dict[str, int] | None:
    """Small values that meet the facts, as near to this length as they allow."""
    names = [name for name in formula.sizes if formula.variables[name].kind == "whole"]
    facts, sizes = problem.facts, {}
    for name in names:
        size = variable(name, whole=True).term
        options = sorted(range(12), key=lambda n: abs(n - length))
        if (found := next((n for n in options if not facts.holds(sign("≠", size - n))), None)) is None:
            return None
        facts, sizes[name] = facts.assuming(sign("=", size - found)), found
    return sizes


def small_points(formula: Formula, problem: Problem, budget: Budget, breaking: bool) -> Iterator[Point]:
    """Models with small sizes, in which every sum is written out. They may also break the conclusion."""
    tried = []
    for length in (1, 2, 3):
        point = None
        with budget.share(0.6), suppress(Unsupported):
            if (sizes := _whole_sizes(formula, problem, length)) is None or sizes in tried:
                continue
            tried.append(sizes)
            small, span = translated(formula, budget, sizes), range(max(sizes.values(), default=1) + 2)
            stated = both(*small.facts.ground, *(_written_out(each, span) for each in small.facts.general))
            wanted = both(*(_written_out(each, span) for each in (*small.conditions, *small.claims)))
            claim = either(negation(stated), wanted) if breaking else negation(stated)
            (outcome := Deduction(Goal(Facts(budget), claim))).run()
            point = point_of(formula, outcome.model, sizes) if outcome.model else None
        if point is not None:
            yield point

"""A point of fractions: made from one in floats, and judged with no tolerance."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
from flint import arb, ctx, fmpq

from ...formulas.evaluating import reals
from ...formulas.evaluating.arithmetic import Array, TooLarge
from ...formulas.evaluating.certificates import (
    PRECISIONS,
    Comparison,
    Truth,
    comparisons,
    precisely,
    truth_of,
)
from ...formulas.evaluating.evaluator import Evaluator, Scope
from ...formulas.evaluating.exact import EXACT, Undecided
from ...formulas.formula import Relation, Variable
from ...formulas.tree import ZERO, Call, Reduce, walk
from .building import Point, Space, built, limit_at, scaling_at
from .limits import BRANCH, Scaling
from .plans import Plan, Step
from .positions import FROM_HIGH, FROM_ZERO, Positions

SIMPLE = math.lcm(*range(1, 17))  # A simple fraction has a denominator that divides this.
_JUMPS = (
    "floor",
    "ceil",
    "indicator",
    "cases",
    "sign",
    "greedy",
    "greedy for V",
    "optimal policy",
    "binom",
    "factorial",
)


class Judgement(NamedTuple):
    facts: Truth
    conclusion: Truth = Truth.UNKNOWN
    link: Relation | None = None  # The first that fails, or else the tightest,
    shown: Comparison | None = None  # and that entry of it.
    point: Mapping[str, Array] = MappingProxyType({})  # With the roots of its equations.

    @property
    def refutes(self) -> bool:
        return self.facts is Truth.TRUE and self.conclusion is Truth.FALSE

    @property
    def undefined(self) -> bool:
        return self.facts is Truth.TRUE and self.conclusion is Truth.UNDEFINED


@dataclass(frozen=True)
class Exact:
    """The values that were chosen. The plan then solves the equations among the facts."""

    space: Space
    plan: Plan
    values: Point

    def with_value(self, name: str, value: Array) -> "Exact":
        return replace(self, values={**self.values, name: value})


def snapped(x: float, digits: int = 13) -> fmpq:
    """A simple fraction, or else the shortest decimal, that agrees with it in so many digits."""
    if abs(x) < 100 and abs((top := round(x * SIMPLE)) - x * SIMPLE) <= abs(top) * 10.0**-digits:
        return fmpq(top, SIMPLE)
    mantissa, _, power = f"{x:.{digits - 1}e}".partition("e")
    return int(mantissa.replace(".", "")) * fmpq(10) ** (int(power) + 1 - digits)


def normalised(rows: Array) -> Array:
    """The largest entry of each row takes up what the others leave."""
    rows, largest = rows.copy(), rows.argmax(axis=-1)[..., None]
    np.put_along_axis(
        rows, largest, np.take_along_axis(rows, largest, -1) + 1 - rows.sum(axis=-1, keepdims=True), -1
    )
    return rows


def as_fractions(variable: Variable, values: Array, digits: int = 13) -> Array:
    convert = (
        (lambda x: reals.exact(round(Fraction(f"{x:.15g}"))))
        if variable.kind == "whole"
        else lambda x: snapped(x, digits)
    )
    distinct, where = np.unique(values, return_inverse=True)
    exact = np.array(list(map(convert, distinct.tolist())), object)[where].reshape(values.shape)
    return normalised(exact) if variable.kind == "distribution" and exact.size else exact


def exact_sizes(space: Space) -> Point:
    return {
        name: each if each.dtype.kind == "i" else np.array([snapped(each[0])], object)
        for name, each in space.sizes.items()
    }


def candidates(space: Space, plan: Plan, position: Positions) -> Iterator[Exact]:
    """Of one position: as it is, and then moved a little way in from the ends of its ranges."""
    for inward in (False, True):
        rough, values = built(space, plan, position, inward), exact_sizes(space)
        values[BRANCH.name] = np.array([fmpq(int(position.branches[0]))], object)
        for step in plan.steps:
            name = step.variable.name
            if name not in values:
                if not np.isfinite(rough[name]).all():
                    return
                values[name] = as_fractions(step.variable, rough[name], 16 if inward else 13)
        yield Exact(space, plan, values)


def placed_exactly(space: Space, plan: Plan, position: Positions) -> Exact:
    """For numbers alone. It reaches what no float is, such as 1 − 10⁻⁴⁰."""
    values = {**exact_sizes(space), BRANCH.name: np.array([fmpq(int(position.branches[0]))], object)}
    with ctx.workprec(PRECISIONS[1]):
        for step in (step for step in plan.steps if step.variable.name not in values):
            (anchor,), (offset,) = position.of(name := step.variable.name)
            low, high = exact_ends(space, step, values)
            value = _between(
                low, high, int(anchor), snapped(float(np.clip(np.nan_to_num(offset), -1e300, 1e300)), 6)
            )
            if step.variable.kind == "whole":
                value = fmpq(value.floor() if high is not None and value.ceil() >= high else value.ceil())
            values[name] = np.array([value], object)
    return Exact(space, plan, values)


def exact_ends(space: Space, step: Step, values: Point) -> tuple[fmpq | None, fmpq | None]:
    """Fractions that are at the ends of a number's range, or just inside."""
    ends: dict[int, list[fmpq]] = {-1: [], 1: []}
    evaluator = space.evaluator({**values, step.variable.name: np.array([fmpq(0)], object)}, EXACT)
    for limit in step.limits:
        _, found, directions = limit_at(space, step.variable.name, limit, evaluator)
        for end, direction in zip(found[0], directions[0], strict=True):
            if (side := reals.sign(direction)) and 0 <= abs(
                reals.rough(end) if isinstance(end, arb) else 0
            ) < 1e308:
                if isinstance(end, arb):
                    end = reals.exact(
                        Fraction(
                            f"{reals.rough(end * (1 - side * reals.rough(arb(end).sgn()) * 1e-14)):.16g}"
                        )
                    )
                for each in (-1, 1) if limit.fact.op == "=" else (side,):
                    ends[each] += [end] * isinstance(end, fmpq)
    return max(ends[-1], default=None), min(ends[1], default=None)


def _between(low: fmpq | None, high: fmpq | None, anchor: int, offset: fmpq) -> fmpq:
    inside = [
        each for each in (offset, -offset) if (low is None or each >= low) and (high is None or each <= high)
    ]
    if (inside and anchor == FROM_ZERO) or (low is None and high is None):
        return inside[0]
    size = abs(offset)
    if low is None or high is None:
        end, way = (high, -1) if low is None else (low, 1)
        return end + way * size * (abs(end or 1))
    step = (size if size <= 1 else 1 / size) * (high - low)
    return high - step if anchor == FROM_HIGH else low + step


def solved(exact: Exact) -> Point:
    """With each equation that the plan solves made to hold. The root of one may be a ball."""
    space, point = exact.space, dict(exact.values)
    for step in exact.plan.steps:
        name = step.variable.name
        for limit in (limit for limit in step.limits if limit.fact.op == "="):
            for _ in range(max(point[name].shape) if limit.recursive else 1):
                entries, ends, directions = limit_at(space, name, limit, space.evaluator(point, EXACT))
                point[name] = point[name].copy()
                for entry, end, direction in zip(entries, ends[0], directions[0], strict=True):
                    if entry >= 0 and reals.sign(direction) and end is not reals.UNDEFINED:
                        point[name].flat[entry] = end
        for scaling in (scaling for scaling in step.scalings if scaling.fact.op == "="):
            point[name] = _scaled(space, name, scaling, point)
    return point


def _scaled(space: Space, name: str, scaling: Scaling, point: Point) -> Array:
    values = point[name].copy()
    entries, (sides,), (ends,) = scaling_at(space, name, scaling, space.evaluator(point, EXACT))
    shifted = scaling.end == ZERO and scaling.degree == 1
    moved = (
        scaling_at(space, name, scaling, space.evaluator({**point, name: values + 1}, EXACT))[1][0]
        if shifted
        else sides
    )
    for entry, side, end, other in zip(entries, sides, ends, moved, strict=True):
        old = point[name].flat[entry]
        factor = reals.power(reals.divide(end, side), reals.exact(1 / scaling.degree))
        new = old - reals.divide(side, other - side) if shifted else old * factor
        values.flat[entry] = old if entry < 0 or new is reals.UNDEFINED else new
    if any(isinstance(each, arb) for each in values.flat):
        return np.apply_along_axis(_on_its_sphere, -1, values)
    return values


def _on_its_sphere(vector: Array) -> Array:
    """Nearby fractions with the same Euclidean length, if that is a fraction: the mirror image of an axis."""
    if not all(np.isfinite(rough := np.array([reals.rough(each) for each in vector]))):
        return vector
    axis = np.array([fmpq(0)] * len(vector), object)
    at = np.abs(rough).argmax()
    axis[at] = snapped(float(np.linalg.norm(rough))) * (-1 if rough[at] > 0 else 1)
    normal = axis - np.array([snapped(each, 9) for each in rough.tolist()], object)
    return axis - 2 * normal * (axis @ normal) / ((normal @ normal) or 1)


def judged(exact: Exact, most_bits: int = PRECISIONS[-1]) -> Judgement:
    def attempt() -> Judgement:
        try:
            return _judged(exact)
        except (Undecided, TooLarge):
            return Judgement(Truth.UNKNOWN)

    def settled(found: Judgement) -> bool:
        return found.facts in (Truth.FALSE, Truth.UNDEFINED) or Truth.UNKNOWN not in found[:2]

    return precisely(attempt, settled, most_bits)


def _judged(exact: Exact) -> Judgement:
    space, formula, point = exact.space, exact.space.formula, solved(exact)
    roots = [
        name
        for name in formula.variables
        if point[name].dtype == object and any(isinstance(each, arb) for each in point[name].flat)
    ]
    for name in roots:
        point[name] = point[name] + arb(0, 1) * np.frompyfunc(
            lambda x: 4 * arb(x).rad() + abs(arb(x)) / 2 ** (ctx.prec - 8), 1, 1
        )(point[name])
    evaluator, facts = space.evaluator(point, EXACT), Truth.TRUE
    for variable in formula.variables.values():
        if not _is_of_its_kind(evaluator, variable):
            return Judgement(Truth.FALSE, point=point)
    for fact in formula.facts:
        truth = truth_of(evaluator, fact)
        if truth is Truth.UNKNOWN and (
            root := next((name for name in roots if _has_a_root(space, point, fact, name)), None)
        ):
            roots.remove(root)
        elif truth is Truth.UNKNOWN:
            facts = truth
        elif truth is not Truth.TRUE:
            return Judgement(truth, point=point)
    found = [(link, each) for link in formula.conclusion for each in comparisons(evaluator, link)]
    order = (Truth.UNDEFINED, Truth.FALSE, Truth.UNKNOWN, Truth.TRUE)
    conclusion = min((each.truth for _, each in found), key=order.index, default=Truth.TRUE)
    if conclusion is Truth.FALSE and not all(arb(each.large - each.small).is_finite() for _, each in found):
        conclusion = Truth.UNKNOWN  # Another side may be undefined.
    alike = [pair for pair in found if pair[1].truth is conclusion or conclusion is Truth.UNKNOWN]
    alike = [pair for pair in alike if pair[0] is alike[0][0] or conclusion is not Truth.FALSE]
    link, shown = max(alike, key=lambda pair: closeness(pair[1]), default=(None, None))
    return Judgement(facts, conclusion, link, shown, point)


def closeness(comparison: Comparison) -> float:
    small, large = comparison.small, comparison.large
    if comparison.truth is Truth.UNDEFINED:
        return -2
    excess = abs(small - large) if comparison.op == "=" else small - large
    return float(np.nan_to_num(reals.rough(reals.divide(excess, abs(small) + abs(large))), nan=-1))


def _is_of_its_kind(evaluator: Evaluator, variable: Variable) -> bool:
    values = evaluator.point[variable.name]
    if values.dtype != object:
        return True
    if variable.among:
        allowed = [evaluator.value(each, Scope())[0] for each in variable.among]
        return all(any(each == other for other in allowed) for each in values.flat)
    match variable.kind:
        case "whole":
            return all(isinstance(each, fmpq) and each.q == 1 for each in values.flat)
        case "distribution":
            return bool((values >= 0).all() and (values.sum(axis=-1) == 1).all())
        case "symmetric":
            return bool((values == values.swapaxes(-2, -1)).all())
    return True


def _has_a_root(space: Space, point: Point, fact: Relation, name: str) -> bool:
    """By the intermediate value theorem: whether the sides surely cross within this number's ball."""
    formula = space.formula
    trees = [
        *fact.trees,
        *(
            tree
            for each in formula.reached(fact.names)
            if each in formula.definitions
            for tree in formula.definitions[each].trees
        ),
    ]
    jumps = any(
        (isinstance(node, Call) and node.op in _JUMPS) or (isinstance(node, Reduce) and node.where)
        for tree in trees
        for node in walk(tree)
    )
    if (
        fact.op != "="
        or fact.over
        or fact.where
        or fact.left.shape
        or fact.right.shape
        or point[name].size > 1
        or jumps
    ):
        return False
    ball = point[name].flat[0]
    gaps = []
    for value in (ball, ball.lower(), ball.upper()):
        sides = space.evaluator({**point, name: np.full(point[name].shape, value, object)}, EXACT).sides(fact)
        gaps.append(sides.large.flat[0] - sides.small.flat[0])
    return bool(gaps[0] is not reals.UNDEFINED and arb(gaps[0]).is_finite() and gaps[1] * gaps[2] < 0)

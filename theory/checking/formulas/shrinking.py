"""The simplest point that still has a property: the smallest sizes, and then the simplest fractions."""

import contextlib
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction

import numpy as np
from flint import fmpq

from ...formulas.evaluating import reals
from ...formulas.evaluating.arithmetic import Array, TooLarge
from ...formulas.evaluating.certificates import PRECISIONS
from .building import Space
from .limits import BRANCH
from .points import Exact, Judgement, candidates, exact_sizes, judged, normalised
from .scores import NOISE, scored, shortfall
from .search import Refuted, Search

IRRATIONAL = 200  # What a root that is no fraction adds to a point's complexity.
WORK = 1.5e9  # For the exact trials.
_SIMPLEST = "0 1 -1 2 1/2 -2 -1/2 3 1/3 2/3 3/2 4 1/4 3/4 5 3/5 4/5 10 1/10 9/10 100 1/100"
SIMPLEST = list(map(Fraction, _SIMPLEST.split()))

Wanted = Callable[[Judgement], bool]


def complexity(x: object) -> float:
    """About the digits that it takes to write. A round number counts as short."""
    if not isinstance(x, fmpq):
        return IRRATIONAL if not isinstance(x, int | np.integer) else 0
    parts = [_digits(abs(int(x.p))), _digits(int(x.q)) + 0.05 * (x.q > 1)]
    near_one = [_digits(int((1 - x).p)), parts[1] + 0.5] if 0 < x < 1 else parts
    return min(sum(parts), sum(near_one)) + 0.1 * bool(x != 0) + 0.15 * bool(x < 0)


def _digits(n: int) -> float:
    zeros = 0
    while n and n % 10 == 0 and n < 10**400:
        n, zeros = n // 10, zeros + 1
    return (math.log10(n) if n else 0) + (0.8 + math.log10(zeros) if zeros else 0)


def _total(point: Mapping[str, Array]) -> float:
    return sum(
        complexity(each)
        for name, values in point.items()
        if name != BRANCH.name
        for each in values.flat[:2000]
    )


def fewer_entries(search: Search, exact: Exact) -> Exact:
    """A counterexample at the smallest sizes at which one is found."""
    sizes = search.sizes
    for name in filter(sizes.is_whole, sizes.names):
        exact = _shorter(search, exact, name)
    smaller = [row for row in sizes.small if sizes.bulk(row) < sizes.bulk(sizes.row_of(exact.space.sizes))][
        :40
    ]
    spaces = [space for row in smaller if (space := sizes.space(row))]
    try:
        for each in spaces:
            search.explore(each, search.budget * min(0.25 / len(spaces), 0.04), least=3)
    except Refuted as refuted:
        return refuted.exact
    return exact


def _shorter(search: Search, exact: Exact, name: str) -> Exact:
    """Bisection in floats on one size, with the entries that are left as they are."""
    sizes, row = search.sizes, search.sizes.row_of(exact.space.sizes)
    low, high, found = 0, int(row[sizes.names.index(name)]), list[Exact]()
    while high - low > 1:
        middle = (low + high) // 2
        space = (other := sizes.around(row, name, middle, carry=False)) and sizes.space(other)
        if (
            other
            and space
            and sizes.bulk(other) < sizes.bulk(row)
            and _looks_false(cut := _cut(exact, space))
        ):
            high, found = middle, [cut, *found]
        else:
            low = middle
    return next((each for each in found[:3] if judged(each).refutes), exact)


def _cut(exact: Exact, space: Space) -> Exact:
    values = {**exact.values, **exact_sizes(space)}
    for name, shape in space.shapes.items():
        for axis, length in enumerate(shape, 1):
            values[name] = (
                values[name].take(np.arange(length), axis, mode="clip")
                if values[name].size
                else np.full((1, *shape), fmpq(0))
            )
        if space.formula.variables[name].kind == "distribution" and values[name].size:
            values[name] = normalised(values[name])
    return Exact(space, exact.plan, values)


def _looks_false(exact: Exact) -> bool:
    rough: Array = np.frompyfunc(reals.rough, 1, 1)
    point = {
        name: each if each.dtype != object else rough(each).astype(float)
        for name, each in exact.values.items()
    }
    evaluator = exact.space.evaluator(point)
    with contextlib.suppress(TooLarge):
        scores = scored(evaluator, shortfall(evaluator, exact.plan.facts, (), 1), 0)
        return bool(scores.miss[0] > NOISE or scores.touches[0])
    return False


def on_a_grid(search: Search, exact: Exact) -> Exact:
    """The simplest counterexample among points whose entries are all simple, if there is one."""
    space, best = exact.space, exact
    count = int(min(3e7 / (search.cost(space, 1) - search.cost(space, 0)), 6000))
    for plan in search.plans if space.width and count > 20 else ():
        positions = search.drawer.draw(space.shapes, count, 0)
        point, scores = search.evaluated(space, plan, positions, 0)
        rows = np.flatnonzero((scores.miss > NOISE) | scores.touches)
        cost = sum(_rough_complexity(point[name][rows]) for name in space.shapes)
        for row in rows[np.argsort(cost, kind="stable")[:3]] if len(rows) else ():
            other = next(candidates(space, plan, positions[[row]]), None)
            if other and _total(other.values) < _total(best.values) and judged(other).refutes:
                best = other
    return best


def _rough_complexity(values: Array) -> Array:
    flat = values.reshape(len(values), int(np.prod(values.shape[1:])))
    cost = np.full(flat.shape, 6.0)
    for bottom in range(12, 0, -1):
        top = np.round(flat * bottom)
        own = np.log10(np.abs(top).clip(1, None) * bottom) + 0.1 * (top != 0) + 0.15 * (top < 0)
        cost = np.where(np.abs(flat * bottom - top) <= 1e-12 * np.abs(top), own, cost)
    return cost.sum(axis=1)


class Simplifier:
    def __init__(self, search: Search, exact: Exact, wanted: Wanted, work: float = WORK):
        self.exact, self.wanted, space = exact, wanted, exact.space
        self.trials = min(int(work / search.exact_cost(space)), 1500)
        self.total = _total(judged(exact).point) if self.trials else 0
        self.names = [
            name
            for name in space.formula.variables
            if exact.values[name].dtype == object and name not in space.sizes
        ]

    def takes(self, other: Exact) -> bool:
        if self.trials <= 0 or _total(other.values) >= self.total:
            return False
        self.trials -= 1
        found = judged(other, PRECISIONS[1])
        if not (self.wanted(found) and _total(found.point) < self.total):
            return False
        roots = {
            name: each
            for name, each in found.point.items()
            if each.dtype == object and all(isinstance(x, fmpq) for x in each.flat)
        }
        self.exact, self.total = replace(other, values=other.values | roots), _total(found.point)
        return True

    def rounded(self) -> Exact:
        """All entries at once, to ever more digits."""
        for level in (1, 2, 3, 4, 10, 100, 10**3, 10**4, 10**6, 10**9):
            values = {
                name: self._kept_in_kind(name, _round(self.exact.values[name], level)) for name in self.names
            }
            if self.takes(replace(self.exact, values=self.exact.values | values)):
                break
        return self.exact

    def simplest(self) -> Exact:
        self.rounded()
        before = math.inf
        while self.total < before and self.trials > 0:
            before = self.total
            for name in self.names:
                for part in self._parts(name):
                    if self.trials > 0:
                        any(
                            self.takes(self.exact.with_value(name, each))
                            for each in self._simpler(name, part)
                        )
        return self.exact

    def _kept_in_kind(self, name: str, values: Array) -> Array:
        kind = self.exact.space.formula.variables[name].kind
        return normalised(values) if kind == "distribution" and values.size else values

    def _parts(self, name: str) -> list[tuple[int, ...]]:
        """The whole variable, and then its entries. A row of a distribution changes as one."""
        values, kind = self.exact.values[name], self.exact.space.formula.variables[name].kind
        shape = values.shape[:-1] if kind == "distribution" else values.shape
        whole: list[tuple[int, ...]] = [(0,)] * (values.size > 1 and len(shape) > 1)
        return whole + list(np.ndindex(shape if values.size < 500 else (0,)))

    def _simpler(self, name: str, part: tuple[int, ...]) -> Iterator[Array]:
        values, kind = self.exact.values[name], self.exact.space.formula.variables[name].kind
        old = values[part]
        if not isinstance(old, np.ndarray):
            news: list[object] = list(_near(old, self.total >= IRRATIONAL))
        elif kind == "distribution":
            units = np.eye(old.shape[-1], dtype=int)[:4] * fmpq(1)
            news = [*units, *(normalised(_round(old, level)) for level in (1, 2, 3, 4, 5, 10, 20, 100, 1000))]
        else:
            news = [fmpq(0), fmpq(1), *(_round(old, level) for level in (1, 2, 4, 10, 100))]
        for new in news:
            changed = values.copy()
            changed[part] = new
            if kind == "symmetric" and len(part) == values.ndim:
                changed[(*part[:-2], part[-1], part[-2])] = new
            yield changed


def _round(values: Array, level: int) -> Array:
    """To multiples of 1/level. What is far from 1, or very near, keeps its size."""

    def rounded(x: fmpq) -> fmpq:
        value = reals.fraction(x)
        if level >= 10 and value and not Fraction(1, 10) <= abs(value) <= 10:
            return reals.exact(_significant(value, len(str(level)) - 1))
        if level >= 10 and 0 < abs(1 - value) < Fraction(1, 10):
            return reals.exact(1 - _significant(1 - value, len(str(level)) - 1))
        return reals.exact(Fraction(round(value * level), level))

    return np.frompyfunc(rounded, 1, 1)(values)


def _significant(value: Fraction, digits: int) -> Fraction:
    unit = Fraction(10) ** (
        math.floor(math.log10(abs(value.numerator)) - math.log10(value.denominator)) + 1 - digits
    )
    return round(value / unit) * unit


def _near(x: fmpq, many: bool) -> list[fmpq]:
    """Simpler fractions, the simplest first. With `many`, enough that a root may become a fraction."""
    value = reals.fraction(x)
    found = {*SIMPLEST, -value, *(value.limit_denominator(4**power) for power in range(1, 12))}
    for centre in (Fraction(0), Fraction(1)):
        if gap := value - centre:
            power = round(math.log10(abs(gap.numerator)) - math.log10(gap.denominator))
            powers = {power - 1, power, power + 1, power // 2, power * 3 // 4, round(power, -1)}
            found |= {centre + (1 if gap > 0 else -1) * Fraction(10) ** each for each in powers}
            found |= {centre + _significant(gap, digits) for digits in (1, 2, 3, 4, 6, 9)}
    if many:
        found |= {
            Fraction(round(value * bottom) + step, bottom) for bottom in range(1, 70) for step in (-1, 0, 1)
        }
    exact = sorted(map(reals.exact, sorted(found)), key=complexity)
    return [each for each in exact if many or complexity(each) < complexity(x)]

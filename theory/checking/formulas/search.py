"""The search in floats: draws at every scale, climbs from the best of them, and ever larger sizes.

Floats only point at suspects. Each is made exact and judged, so rounding may waste effort but never accuses.
The budget is a count of work, in about nanoseconds of an ordinary machine, so no clock changes a result.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import cycle, islice

import numpy as np

from ...formulas.evaluating.arithmetic import Array, TooLarge
from ...formulas.evaluating.certificates import PRECISIONS, Truth
from ...formulas.formula import Formula
from .building import Point, Space, built
from .plans import Plan, plans_of
from .points import Exact, Judgement, candidates, judged, placed_exactly
from .positions import Drawer, Positions, joined
from .scores import NOISE, Scores, scored, shortfall
from .sizes import Row, Sizes

WORK = 2.5e8  # At standard effort, for a formula about a few numbers.
WITH_SIZES = 5  # One with sizes gets so many times as much.
DECADES = (1, 3, 0, 1.5, 9, 30, 2, 120, 300)  # Of the scales that each round covers.
GENERATIONS = 24
MOST_POINTS = 2500  # Of one batch.
SMALLEST = 24  # So many of the smallest sizes are all tried.
CLEAR = 1e-6  # A miss by this share of the sides is no rounding, if the point is of a moderate scale.


class Refuted(Exception):
    def __init__(self, exact: Exact):
        self.exact = exact


@dataclass
class Best:
    value: float = -np.inf
    space: Space | None = None
    plan: Plan | None = None
    position: Positions | None = None


@dataclass
class Search:
    """`run` raises `Refuted`."""

    formula: Formula
    rng: np.random.Generator
    budget: float
    heartbeat: Callable[[float], object] = lambda _: None
    work: float = 0
    instances: int = 0  # That met the facts, with every side defined.
    undefined: Exact | None = None  # A point that meets the facts, at which a side has no value.
    uncertified: Exact | None = None  # One that breaks the conclusion, but may not meet the facts.
    tightest: Best = field(default_factory=Best)
    fittest: Best = field(default_factory=Best)
    rounds: int = 0
    _exact_work: float = 0
    _looks_at_nans: int = 0
    _overspent: bool = False

    def __post_init__(self) -> None:
        self.sizes, self.plans, self.drawer = (
            Sizes(self.formula, self.rng),
            plans_of(self.formula),
            Drawer(self.rng),
        )
        self.budget *= WORK * (WITH_SIZES if self.formula.sizes else 1)

    def run(self) -> None:
        rows = self.sizes.small
        spaces = (
            [space for row in rows[: 20 * SMALLEST] if (space := self.sizes.space(row))]
            if len(rows) < 2
            else []
        )
        if not self.formula.sizes:
            for space in spaces:
                self.explore(space, self.budget * 0.85, least=len(DECADES))
                self.probe(space, self.budget * 0.15)
            return
        self._small_sizes(rows)
        for name in filter(self.sizes.is_whole, self.sizes.names):
            self._large_sizes(name, self.budget * 0.35 / len(self.sizes.names))
        if self.fittest.space:
            self.explore(self.fittest.space, self.budget * 0.1, seeds=self.fittest)
            self.probe(self.fittest.space, self.budget * 0.03)
        self._smallest_mdps()

    def _smallest_mdps(self) -> None:
        """As much work again. Most false statements about MDPs fail on these, but only after a long climb."""
        start = self.work
        for row in islice(cycle(self.sizes.proper_mdps[:2]), SMALLEST):
            if self.work - start < self.budget and (space := self._space(row)):
                self.round(space, self.budget * 0.12)

    def _small_sizes(self, rows: list[Row]) -> None:
        """A glance at each of the smallest, and then climbs, most of them at small sizes."""
        start = self.work
        for row in rows[: 8 * SMALLEST]:
            if self.work - start > self.budget * 0.15:
                break
            if space := self._space(row):
                self.round(space, self.budget * 0.1 / SMALLEST, generations=0)
        proper = self.sizes.proper_mdps
        for turn in range(10 * SMALLEST):
            if not rows or self.work > self.budget * 0.6:
                break
            pool, first, share = (proper, 2, 0.05) if proper and turn % 2 else (rows, 3 ** len(rows[0]), 0.02)
            reach = min(len(pool), first * int(self.rng.choice([1, 1, 2, 8])))
            if space := self._space(pool[self.rng.integers(reach)]):
                self.round(space, self.budget * share)

    def _space(self, row: Row) -> Space | None:
        """Finding what it uses takes an evaluation, also where that is too much."""
        space = self.sizes.space(row)
        self.work += self.cost(space, 1) if space else self.budget / 50
        return space

    def _large_sizes(self, name: str, budget: float) -> None:
        """Each starts from the best point of the one before."""
        best, start = self.fittest, self.work
        row = self.sizes.row_of(best.space.sizes) if best.space else next(iter(self.sizes.small), None)
        cost = 0.0
        for larger in self.sizes.ladder(row, name) if row else ():
            if self.work - start + 3 * cost > 1.5 * budget or (space := self.sizes.space(larger)) is None:
                break
            self.work += (cost := self.cost(space, 1))
            best = self.round(space, budget / 12, seeds=best)

    def cost(self, space: Space, count: int) -> float:
        repeats = max(
            (
                max(space.shapes[step.variable.name], default=1)
                for plan in self.plans
                for step in plan.steps
                if step.recursive
            ),
            default=1,
        )
        steps = 6000 * space.extents.steps + 60_000 * (2 + len(space.shapes) + len(self.formula.facts))
        return (steps + count * (4 * space.extents.entries + 60 * space.width + 60)) * (1 + repeats) / 2

    def exact_cost(self, space: Space) -> float:
        return 2 * self.cost(space, 0) + 1500 * space.extents.entries + 20_000 * space.width

    def explore(self, space: Space, budget: float, least: int = 2, seeds: Best | None = None) -> None:
        start = self.work
        while self.work - start < budget:
            self.round(space, budget / least, seeds=seeds)
            seeds = None
            if not space.width:
                break

    def round(
        self, space: Space, budget: float, generations: int = GENERATIONS, seeds: Best | None = None
    ) -> Best:
        """One draw at some scale, and a climb from its best points, each on its own."""
        self.heartbeat(min(self.work / self.budget, 1))
        turn, self.rounds = self.rounds, self.rounds + 1
        plan = (
            seeds.plan
            if seeds and seeds.plan
            else self.plans[self.rng.integers(len(self.plans)) if turn else 0]
        )
        decades = DECADES[turn % len(DECADES)] if generations or turn % 2 else 0
        fixed, each = self.cost(space, 0), self.cost(space, 1) - self.cost(space, 0)
        generations = min(generations, int(budget / (2 * fixed + 8 * each))) * bool(space.width)
        affordable = max(
            (budget / (generations + 4) - fixed) / each, fixed / (4 * each)
        )  # Or it is all set-up.
        count = int(np.clip(affordable, 1, MOST_POINTS)) if space.width else 1
        parents = self.drawer.draw(space.shapes, count * (4 if space.width else 1), decades)
        if seeds and seeds.position and space.width:
            parents = joined(
                [*(seeds.position.resized(space.shapes, stretch) for stretch in (True, False)), parents]
            )
        try:
            fitness = self.tried(space, plan, parents, turn)
            for generation in range(generations):
                if generation % 4 == 0:
                    best = np.argsort(-fitness)[: max(count >> (generation // 4 + (generation > 0)), 1)]
                    kept = best[np.arange(count) % len(best)]
                    parents, fitness = parents[kept], fitness[kept]
                scores = self.tried(space, plan, children := self.drawer.mutated(parents, decades or 1), turn)
                parents, fitness = parents.replaced(scores >= fitness, children), np.maximum(scores, fitness)
        except TooLarge:
            self.work += budget
            return Best()
        return Best(fitness.max(), space, plan, parents[[int(fitness.argmax())]])

    def evaluated(self, space: Space, plan: Plan, positions: Positions, turn: int) -> tuple[Point, Scores]:
        self.work += self.cost(space, len(positions))
        evaluator = space.evaluator(point := built(space, plan, positions))
        return point, scored(evaluator, shortfall(evaluator, plan.facts, plan.solved, len(positions)), turn)

    def tried(self, space: Space, plan: Plan, positions: Positions, turn: int) -> Array:
        """The fitness of each. A cleared suspect is noise and a tie leads nowhere, so neither is climbed."""
        _, scores = self.evaluated(space, plan, positions, turn)
        self.instances += int(scores.defined.sum())
        suspects = (scores.miss > NOISE) | scores.touches
        self._judge_some(space, plan, positions, suspects, scores.miss)
        if (
            self.undefined is None
            and self._looks_at_nans < 30
            and (blank := scores.met & ~scores.defined).any()
        ):
            self._looks_at_nans += 1
            self._judge_some(space, plan, positions, blank, scores.miss)
        moderate = ~suspects & (_extremity(positions) < 7)
        fitness = np.where(
            suspects, -1.5, np.where(scores.miss > -NOISE, np.minimum(scores.fitness, -0.02), scores.fitness)
        )
        plain = (
            scores.miss - 1e-3 * (scores.miss > -NOISE) * np.sqrt(1 / (space.width + 1)) - 2 * ~scores.defined
        )
        for best, values in ((self.tightest, scores.tightness + scores.defined), (self.fittest, plain)):
            if (top := np.where(moderate, values, -np.inf)).max() > best.value + 1e-4 * (
                1 + space.width / 10
            ):
                best.value, best.space, best.plan, best.position = (
                    top.max(),
                    space,
                    plan,
                    positions[[int(top.argmax())]],
                )
        return fitness

    def _judge_some(self, space: Space, plan: Plan, positions: Positions, chosen: Array, miss: Array) -> None:
        """The most moderate clear miss, and while the work allows it, one of the others."""
        if not len(rows := np.flatnonzero(chosen)):
            return
        extremity = _extremity(positions[rows]) + 3 * (miss[rows] < CLEAR)
        share = (self._exact_work + self.exact_cost(space) * bool(extremity.min() >= 3)) / (
            self.work + self.budget / 10
        )
        picks = [rows[extremity.argmin()]] * (share < (0.6 if extremity.min() < 3 else 0.25))
        picks += [rows[self.rng.integers(len(rows))]] * (share < 0.15)
        plain = rows[(_extremity(positions[rows]) < 3) & (miss[rows] > CLEAR / 100)]
        if len(plain) and not picks and not self._overspent:  # A slight miss in a long sum gets one look.
            picks, self._overspent = [plain[0]], True
        for row in dict.fromkeys(picks):
            for exact in candidates(space, plan, positions[[row]]):
                if self.judge(exact).facts is Truth.TRUE:
                    break

    def judge(self, exact: Exact) -> Judgement:
        cost = self.exact_cost(exact.space)
        self._exact_work, self.work = self._exact_work + cost, self.work + cost
        found = judged(exact, PRECISIONS[0 if cost > 1e8 else 1 if cost > 3e6 else 2])
        if found.refutes:
            raise Refuted(exact)
        if found.undefined:
            self.undefined = self.undefined or exact
        if found.facts is Truth.UNKNOWN and found.conclusion is Truth.FALSE:
            self.uncertified = self.uncertified or exact
        return found

    def probe(self, space: Space, budget: float) -> None:
        """Exact points at scales where floats overflow, or lose the difference between the sides."""
        start = self.work
        for turn in range(400 if space.width else 0):
            if self.work - start + self.exact_cost(space) > budget:
                break
            plan, position = (
                self.plans[turn % len(self.plans)],
                self.drawer.draw(space.shapes, 1, (120, 30, 300)[turn % 3]),
            )
            numbers = not any(space.shapes.values()) and not any(step.variable.among for step in plan.steps)
            for exact in (
                [placed_exactly(space, plan, position)] if numbers else candidates(space, plan, position)
            ):
                self.judge(exact)


def _extremity(positions: Positions) -> Array:
    """How many powers of ten its farthest offset is from 1."""
    sizes = np.abs(positions.offsets)
    if not sizes.size:
        return np.zeros(len(positions))
    largest, least = sizes.max(axis=1), np.where(sizes > 0, sizes, 1).min(axis=1)
    return np.log10(np.maximum(largest, 1 / least))

"""The second stage: search, and then more trials where it looks worst.

Search draws instances and never seeds. It runs once over all instances and once inside each regime, on equal
shares of the budget. A claim about a sequence then gets a little more, to try it longer and in smooth shapes,
and so does one whose tightness is near 1 and still rising.
"""

import math
from collections.abc import Callable
from dataclasses import astuple, dataclass, field
from functools import partial
from itertools import islice, product
from random import Random
from typing import NamedTuple

import numpy as np

from ....algorithms.running.meter import TooLong, meter
from ...statements.claims import Budget
from .. import pulse
from ..instances.choices import Instance, Tape
from ..instances.drawing import Drawer
from ..trials.halving import Race
from ..trials.sample import Sample
from .climbing import Point, Search
from .examiner import SCOUTING, Account, Examiner
from .exhaustion import Census
from .mutation import mutate
from .shapes import bend, longer, sequences, shaped, shapes_for

STEPS_KEPT = 0.2  # The share of the steps that search must leave, once it has met a random instance.
PATIENCE = 3000  # The fewest draws after which a regime that was never met is given up.
STRAY = 0.5  # A draw outside the regime is not run, and counts as this much of an instance.
DEAR = 1 / 16  # Among regimes, an instance waits if its run takes more than this of a search's steps.
EXTRA = 0.25  # The share of the budget that comes on top for shapes, and for each round of overtime.
OVERTIME = 4
SIZES = 12  # The most choices that are tried as a size.
CHOICES = 300  # On top of the budget, so many choices count as an instance.
QUEUE = 4  # The cheapest is run when so many in a row have waited, or twice as many if the regime is met.


class Draw(NamedTuple):
    instance: Instance
    tape: Tape
    seed: int


@dataclass(eq=False)
class Leg(Account):
    """One search, and what it has spent."""

    regime: str | None = None
    share: float | None = None  # Of the budget, if it comes on top.
    choices: int = 0
    draws: int = 0
    strays: int = 0
    instances: int = 0
    waiting: list[tuple[int, Draw]] = field(default_factory=list)  # With the steps that each would take.


class Schedule:
    def __init__(self, examiner: Examiner):
        self._examiner, self._tester, self._evidence = examiner, examiner.tester, examiner.evidence
        self._claim, self._budget = self._tester.claim, self._tester.budget
        self._legs = [Leg(regime=regime) for regime in (None, *self._claim.regimes)]
        self._census = Census()

    def run(self) -> Sample | None:
        """Raises `Found`, or gives the random instance that looks worst when the budget ends."""
        summits: list[Point] = []
        for leg in self._legs:
            (search := self._search(leg)).run()
            summits += filter(None, [search.best])
            if leg.waiting and not self._met(leg):
                self._run_cheapest(leg)
        if summits:
            best = self._try_shapes(max(summits, key=_score))
            for _ in range(OVERTIME):
                if self._evidence.still_rising:
                    best = self._polish(self._search(Leg(share=EXTRA), change=_either), [best])
        trials, steps = int((1 - SCOUTING) * self._budget.trials), STEPS_KEPT * self._budget.steps
        return Race(self._tester, self._evidence, trials, steps).run(self._examiner.runners)

    def _search(self, leg: Leg, change: Callable[[Tape, Random], Tape] = mutate) -> Search:
        return Search(
            partial(self._attempt, leg), partial(self._spent, leg), self._tester.random, change=change
        )

    def _try_shapes(self, best: Point) -> Point:
        """Every shape, at the length that did best and at longer ones, and then a climb from the best few."""
        source, random = self._examiner.source, Random(0)
        grown = (source.draw(Drawer(random, tape)) for tape in islice(longer(best.tape), SIZES))
        drawn = [
            source.draw(Drawer(random, best.tape)),
            *(each for each in grown if len(each[1]) > len(best.tape)),
        ]
        tapes = [
            tape for instance, tape in drawn if instance and _has_a_sequence(instance) and sequences(tape)
        ]
        search, points = self._search(Leg(share=EXTRA), change=bend), [best]
        shapes = shapes_for([each for tape in tapes for each in sequences(tape)])
        for shape, tape in product(shapes, sorted(tapes, key=len, reverse=True)):
            found = sequences(tape)
            for among in [found, *([each] for each in found[:SIZES] if len(found) > 1)]:
                if search.spent() < 1 / 2:
                    points += filter(None, [search.attempt(shaped(tape, shape, among), best.seed)])
        starts = sorted(points[1:], key=_score, reverse=True)
        # A long instance may need other constants before it beats a short one.
        longest = sorted(starts, key=lambda point: -len(point.tape))
        return max(best, self._polish(search, [*longest[:1], *starts[:2]]), key=_score) if starts else best

    def _polish(self, search: Search, starts: list[Point]) -> Point:
        for place, start in enumerate(starts):
            search.climb(start, 0, until=search.spent() + (1 - search.spent()) / (len(starts) - place))
        while (spent := search.spent()) < 1 and search.best:
            search.climb(search.best, 0, until=1)
            if search.spent() == spent:
                break
        return search.best or starts[0]

    def _met(self, leg: Leg) -> bool:
        tally = self._evidence.whole if leg.regime is None else self._evidence.regimes[leg.regime]
        return tally.informative > 0

    def _spent(self, leg: Leg) -> float:
        """A regime that has no informative instance yet may use a whole budget, at least a standard one."""
        if self._census.complete and not self._claim.regimes:
            return math.inf
        budget, shares = self._budget, len(self._legs) if leg.share is None else 1 / leg.share
        if leg.regime is None or self._met(leg):
            tried = max(leg.instances + STRAY * leg.strays, leg.draws / 3, leg.choices / CHOICES)
        else:
            budget, shares = Budget(*map(max, astuple(budget), astuple(self._claim.budget))), 1
            tried = max(leg.instances, leg.draws * min(1 / 3, budget.instances / PATIENCE))
        return shares * max(
            tried / budget.instances,
            leg.trials / (SCOUTING * budget.trials),
            leg.steps / ((1 - STEPS_KEPT * bool(self._examiner.runners)) * budget.steps),
        )

    def _attempt(self, leg: Leg, tape: Tape, seed: int | None) -> Point | None:
        if leg.share is None:
            pulse.share = (self._legs.index(leg) + min(self._spent(leg), 1)) / len(self._legs)
        leg.draws += 1
        instance, tape = self._examiner.source.draw(Drawer(self._tester.random, tape))
        self._census.count(tape)
        leg.choices += len(tape) * (leg.share is not None)
        seed = self._tester.fresh_seed() if seed is None else seed
        if instance is None:
            return None
        if leg.regime is not None and not self._evidence.within(leg.regime, instance.arguments):
            leg.strays += 1
            return None
        draw, start = Draw(instance, tape, seed), meter.steps
        cheap = DEAR * self._budget.steps / len(self._legs) if self._claim.regimes else math.inf
        try:
            return self._run(leg, draw, cheap)
        except TooLong as run:
            leg.waiting.append((run.reading - start, draw))
        return self._run_cheapest(leg) if len(leg.waiting) >= QUEUE * (1 + self._met(leg)) else None

    def _run_cheapest(self, leg: Leg) -> Point | None:
        """Only a regime that is not met yet may spend more than its share on one run."""
        steps, draw = min(leg.waiting, key=lambda entry: entry[0])
        leg.waiting.clear()
        affordable = steps <= self._budget.steps / len(self._legs) or not self._met(leg)
        return self._run(leg, draw, math.inf) if affordable else None

    def _run(self, leg: Leg, draw: Draw, most_steps: float) -> Point | None:
        unmet = leg.regime is not None and not self._met(leg)
        if (sample := self._examiner.examine(leg, draw.instance, draw.seed, most_steps)) is None:
            return None
        if unmet and sample.informative:  # Its own share of the draws starts here, so that it can climb.
            leg.draws = leg.strays = leg.instances = 0
        leg.instances += 1
        if sample.informative:
            leg.waiting.clear()
        return Point(draw.tape, draw.seed, sample.scores)


def _score(point: Point) -> float:
    return point.scores[0]


def _either(tape: Tape, random: Random) -> Tape:
    return random.choice([mutate, bend])(tape, random)


def _has_a_sequence(instance: Instance) -> bool:
    """The numbers of an MDP have no order that a shape could follow."""
    return any(isinstance(value, list | tuple | np.ndarray) for value in instance.arguments.values())

"""The search over the choices of a strategy, and then more trials where it looks worst.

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
from ..instances.choices import Tape
from ..instances.drawing import Drawer
from ..instances.instance import Instance
from ..instances.source import Source
from ..trials.halving import Race
from ..trials.sample import Sample
from .climbing import HillClimber, Point
from .examiner import SCREENING, Account, Examiner
from .exhaustion import Exhaustion
from .mutation import mutate
from .shapes import bend, longer, sequences, shaped, shapes_for

STEPS_KEPT = 0.2  # The share of the steps that search must leave, once it has met a random instance.
PATIENCE = 3000  # The fewest draws after which a regime that was never met is given up.
OUTSIDE = 0.5  # A draw outside the regime is not run, and counts as this much of an instance.
DEAR = 1 / 16  # Among regimes, an instance waits if its run takes more than this of a search's steps.
EXTRA = 0.25  # The share of the budget that comes on top for shapes, and for each extra round.
EXTRA_ROUNDS = 4
SIZES = 12  # The most choices that are tried as a size.
CHOICES = 300  # On top of the budget, so many choices count as an instance.
QUEUE = 4  # The cheapest is run when so many in a row have waited, or twice as many if the regime is met.


class Draw(NamedTuple):
    instance: Instance
    tape: Tape
    seed: int


@dataclass(eq=False)
class RegimeSearch(Account):
    """One search, and what it has spent."""

    regime: str | None = None
    share: float | None = None  # Of the budget, if it comes on top.
    choices: int = 0
    draws: int = 0
    outside: int = 0
    instances: int = 0
    waiting: list[tuple[int, Draw]] = field(default_factory=list)  # With the steps that each would take.


class Schedule:
    def __init__(self, examiner: Examiner, source: Source):
        self._source = source
        self._examiner, self._tester, self._evidence = examiner, examiner.tester, examiner.evidence
        self._claim, self._budget = self._tester.claim, self._tester.budget
        self._parts = [RegimeSearch(regime=regime) for regime in (None, *self._claim.regimes)]
        self._exhaustion = Exhaustion()

    def run(self) -> Sample | None:
        """Raises `Found`, or gives the random instance that looks worst when the budget ends."""
        maxima: list[Point] = []
        for part in self._parts:
            (search := self._search(part)).run()
            maxima += filter(None, [search.best])
            if part.waiting and not self._met(part):
                self._run_cheapest(part)
        if maxima:
            best = self._try_shapes(max(maxima, key=_score))
            for _ in range(EXTRA_ROUNDS):
                if self._evidence.still_rising:
                    best = self._polish(self._search(RegimeSearch(share=EXTRA), change=_either), [best])
        trials, steps = int((1 - SCREENING) * self._budget.trials), STEPS_KEPT * self._budget.steps
        return Race(self._tester, self._evidence, trials, steps).run(self._examiner.candidates)

    def _search(self, part: RegimeSearch, change: Callable[[Tape, Random], Tape] = mutate) -> HillClimber:
        return HillClimber(
            partial(self._attempt, part), partial(self._spent, part), self._tester.random, change=change
        )

    def _try_shapes(self, best: Point) -> Point:
        """Every shape, at the length that did best and at longer ones, and then a climb from the best few."""
        draw, random = partial(self._examiner.draw, self._source), Random(0)
        grown = (draw(Drawer(random, tape)) for tape in islice(longer(best.tape), SIZES))
        drawn = [
            draw(Drawer(random, best.tape)),
            *(each for each in grown if len(each[1]) > len(best.tape)),
        ]
        tapes = [
            tape for instance, tape in drawn if instance and _has_a_sequence(instance) and sequences(tape)
        ]
        search, points = self._search(RegimeSearch(share=EXTRA), change=bend), [best]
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

    def _polish(self, search: HillClimber, starts: list[Point]) -> Point:
        for place, start in enumerate(starts):
            search.climb(start, 0, until=search.spent() + (1 - search.spent()) / (len(starts) - place))
        while (spent := search.spent()) < 1 and search.best:
            search.climb(search.best, 0, until=1)
            if search.spent() == spent:
                break
        return search.best or starts[0]

    def _met(self, part: RegimeSearch) -> bool:
        tally = self._evidence.whole if part.regime is None else self._evidence.regimes[part.regime]
        return tally.informative > 0

    def _spent(self, part: RegimeSearch) -> float:
        """A regime that has no informative instance yet may use a whole budget, at least a standard one."""
        if self._exhaustion.complete and not self._claim.regimes:
            return math.inf
        budget, shares = self._budget, len(self._parts) if part.share is None else 1 / part.share
        if part.regime is None or self._met(part):
            tried = max(part.instances + OUTSIDE * part.outside, part.draws / 3, part.choices / CHOICES)
        else:
            budget, shares = Budget(*map(max, astuple(budget), astuple(self._claim.budget))), 1
            tried = max(part.instances, part.draws * min(1 / 3, budget.instances / PATIENCE))
        return shares * max(
            tried / budget.instances,
            part.trials / (SCREENING * budget.trials),
            part.steps / ((1 - STEPS_KEPT * bool(self._examiner.candidates)) * budget.steps),
        )

    def _attempt(self, part: RegimeSearch, tape: Tape, seed: int | None) -> Point | None:
        if part.share is None:
            self._examiner.heartbeat.share = (self._parts.index(part) + min(self._spent(part), 1)) / len(
                self._parts
            )
        part.draws += 1
        instance, tape = self._examiner.draw(self._source, Drawer(self._tester.random, tape))
        self._exhaustion.count(tape, whole=self._examiner.error is None)
        part.choices += len(tape) * (part.share is not None)
        seed = self._tester.fresh_seed() if seed is None else seed
        if instance is None:
            return None
        if part.regime is not None and not self._evidence.within(part.regime, instance.arguments):
            part.outside += 1
            return None
        draw, start = Draw(instance, tape, seed), meter.steps
        cheap = DEAR * self._budget.steps / len(self._parts) if self._claim.regimes else math.inf
        try:
            return self._run(part, draw, cheap)
        except TooLong as run:
            part.waiting.append((run.reading - start, draw))
        return self._run_cheapest(part) if len(part.waiting) >= QUEUE * (1 + self._met(part)) else None

    def _run_cheapest(self, part: RegimeSearch) -> Point | None:
        """Only a regime that is not met yet may spend more than its share on one run."""
        steps, draw = min(part.waiting, key=lambda entry: entry[0])
        part.waiting.clear()
        affordable = steps <= self._budget.steps / len(self._parts) or not self._met(part)
        return self._run(part, draw, math.inf) if affordable else None

    def _run(self, part: RegimeSearch, draw: Draw, most_steps: float) -> Point | None:
        unmet = part.regime is not None and not self._met(part)
        if (sample := self._examiner.examine(part, draw.instance, draw.seed, most_steps)) is None:
            return None
        if unmet and sample.informative:  # Its own share of the draws starts here, so that it can climb.
            part.draws = part.outside = part.instances = 0
        part.instances += 1
        if sample.informative:
            part.waiting.clear()
        return Point(draw.tape, draw.seed, sample.scores)


def _score(point: Point) -> float:
    return point.scores[0]


def _either(tape: Tape, random: Random) -> Tape:
    return random.choice([mutate, bend])(tape, random)


def _has_a_sequence(instance: Instance) -> bool:
    """The numbers of an MDP have no order that a shape could follow."""
    return any(isinstance(value, list | tuple | np.ndarray) for value in instance.arguments.values())

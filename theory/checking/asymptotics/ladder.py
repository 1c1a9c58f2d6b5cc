"""The second stage, for a claim that hides a constant: the worst value/bound on each rung of each ladder.

A *station* holds one growing parameter at one rung, and leaves all else to search, the other growing
parameters too. So a constant fits every instance just if, up each ladder, the stations' ratios stay bounded.
A station starts from what worked at its neighbours, or its curve would show how well search does, and not the
claim.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

import numpy as np

from ...._base.errors import InputError
from ...statements.ladders import ladders
from .. import pulse
from ..instances.choices import Choice, Instance, Tape
from ..instances.drawing import Drawer
from ..search.examiner import SCOUTING, Account, Examiner
from ..search.mutation import mutate
from ..search.shapes import Shape, bend, longer, sequences, shaped, shapes_for
from ..trials.sample import Sample
from . import growth
from .growth import Growth
from .ratios import ratio, relative_error

CHOICES = 100  # An instance with so many more choices costs as much as one more.
CHAMPIONS = 8  # Of a station's random instances, so many get more trials.
FEWEST_TRIALS = 24
LONGEST, SIZES = 8192, 4  # The most entries that a list is made to have, and the most choices tried as sizes.
RISING = 0.02  # A power of the parameter.
PROBES = 200  # Draws in which to meet the claim's hypotheses once.


class Try(NamedTuple):
    ratio: float
    sample: Sample
    tape: Tape
    style: int  # The seed of the choices that no tape gave.
    shape: Shape | None


@dataclass(eq=False)
class Station(Account):
    axis: int = 0
    rung: int = 0
    cost: float = 0
    stretched: bool = False
    best: list[Try] = field(default_factory=list)  # From the largest ratio down
    shapes: dict[Shape, float] = field(default_factory=dict)  # With the ratio that each gave
    borrowed: set[Instance] = field(default_factory=set)
    final: Sample | None = None  # The best, with trials that had no part in picking it


def hides_a_constant(examiner: Examiner) -> bool:
    """Only a call can tell. Growing parameters alone make an ordinary claim."""
    if not examiner.tester.claim.growing:
        return False
    random = Random(0)
    for _ in range(PROBES):
        instance, _ = examiner.source.draw(Drawer(random, {}))
        if instance and (sample := examiner.tester.sample(instance, 0, 1)).outcomes and sample.shown.entries:
            return bool(sample.hides)
    return False


class Ladder:
    def __init__(self, examiner: Examiner):
        self._examiner, self._tester, self._budget = examiner, examiner.tester, examiner.tester.budget
        self._random, self._values = self._tester.random, ladders(self._tester.claim.growing)
        # The first choices of an instance are its rungs.
        tape = examiner.source.draw(Drawer(Random(0), {}))[1]
        self._pins = list(tape.items())[: len(self._values)]
        self._rows = [
            [Station(axis=axis, rung=rung) for rung in range(len(values))]
            for axis, values in enumerate(self._values.values())
        ]
        self._count, self._seed, self._logs = sum(map(len, self._rows)), self._tester.fresh_seed(), False

    def run(self) -> Growth:
        """A first look costs less than the budget. If a ratio seems to rise at all, a longer one decides."""
        first = self._climb(search=0.5, trials=0.25)
        rising = any((growth.exponent(points) or 0) > RISING for points in first.ratios.values())
        return self._climb(search=1, trials=1.25) if rising or first.doubted else first

    def _climb(self, search: float, trials: float) -> Growth:
        """The two are shares of the budget. The last sweep only passes on what the others found."""
        for sweep, (until, way) in enumerate([(search - 0.25, 1), (search, -1), (0, 1)]):
            for row in self._rows:
                for place, station in enumerate(row[::way]):
                    pulse.share = search - 0.5 + (sweep + place / len(row)) / 8
                    self._search(station, until)
        self._settle(trials)
        curves, doubted = {}, []
        for (name, values), row in zip(self._values.items(), self._rows, strict=True):
            points = [
                (v, ratio(s.final), relative_error(s.final))
                for v, s in zip(values, row, strict=True)
                if s.final
            ]
            points = [point for point in points if point[1] > -math.inf]
            curves[name] = [point[:2] for point in points]
            if growth.grows(np.array(points, np.float64).reshape(-1, 3), self._logs):
                doubted.append(name)
        tops = [row[-1].final for row, name in zip(self._rows, curves, strict=True) if name in doubted]
        finals = [station.final for row in self._rows for station in row]
        return Growth(curves, doubted, self._logs, max(filter(None, tops or finals), key=ratio, default=None))

    def _search(self, station: Station, until: float) -> None:
        """What its neighbours found is tried whatever it costs."""
        for tape, style, shape in self._borrowed(station):
            self._try(station, tape, style, shape)
        if station.best and not station.stretched:
            station.stretched = True
            self._stretch(station, station.best[0])
        idle, own = 0, self._own(station)
        while self._spent(station) < until and idle < 40:
            idle = 0 if self._try(station, *next(own)) else idle + 1

    def _stretch(self, station: Station, best: Try) -> None:
        """A list that may be as long as a growing parameter is seldom drawn so."""
        values = [
            ladder[rung] for ladder, rung in zip(self._values.values(), self._rungs(best.tape), strict=True)
        ]
        for tape in itertools.islice(longer(self._free(best.tape), [int(min(max(values), LONGEST))]), SIZES):
            self._try(station, best.tape | tape, best.style, best.shape)

    def _spent(self, station: Station) -> float:
        budget = self._budget
        shares = station.trials / (SCOUTING * budget.trials), station.steps / (SCOUTING * budget.steps)
        return self._count * max(station.cost / budget.instances, *shares)

    def _borrowed(self, station: Station) -> Iterator[tuple[Tape, int, Shape | None]]:
        row = self._rows[station.axis]
        near = [row[rung] for rung in (station.rung - 1, station.rung + 1) if 0 <= rung < len(row)]
        if not station.best:
            yield {}, self._random.getrandbits(52), None
        for other in (other for other in near if other.best):
            best, step = other.best[0], station.rung - other.rung
            if is_new := best.sample.instance not in station.borrowed:
                station.borrowed.add(best.sample.instance)
                yield best.tape, best.style, best.shape
            if is_new and len(self._rows) > 1:  # The worst instances may lie on a diagonal.
                along = [rung + step for rung in self._rungs(best.tape)]
                yield self._at(best.tape, along), best.style, best.shape
            for shape in sorted(other.shapes, key=other.shapes.__getitem__)[-2:]:
                if shape not in station.shapes:
                    yield (station.best[0] if station.best else best).tape, best.style, shape

    def _own(self, station: Station) -> Iterator[tuple[Tape, int, Shape | None]]:
        """The corners of the other ladders, each shape, and then new draws and changes to the best."""

        def best() -> Tape:
            return station.best[0].tape if station.best else {}

        random = self._random
        if not station.shapes:
            corners = itertools.product(*({0, len(row) - 1} for row in self._rows))
            for corner in itertools.islice((each for each in corners if not each[station.axis]), 16):
                yield self._at(best(), list(corner)), random.getrandbits(52), None
        for shape in shapes_for(sequences(self._free(best()))):
            if shape not in station.shapes:
                yield best(), random.getrandbits(52), shape
        for turn in itertools.count():
            if turn % 4 == 0 or not station.best:
                yield {}, random.getrandbits(52), None
            elif turn % 4 == 1 and len(self._rows) > 1:
                rungs = [rung + random.choice([-1, 0, 1]) for rung in self._rungs(best())]
                yield self._at(best(), rungs), station.best[0].style, station.best[0].shape
            else:
                yield random.choice([mutate, bend])(best(), random), station.best[0].style, None

    def _try(self, station: Station, tape: Tape, style: int, shape: Shape | None) -> bool:
        """Whether the instance was a new one. It counts at the station of each of its rungs."""
        instance, tape = self._draw(station, tape, style, shape)
        station.cost += (1 + len(tape) / CHOICES) / (1 if instance else 3)
        if shape:
            station.shapes.setdefault(shape, -math.inf)
        if not (sample := instance and self._examiner.examine(station, instance, self._seed)):
            return instance is None
        if not sample.hides and sample.shown.entries:
            raise InputError(
                "the claim hides a constant on some instances and not on others: split it in two"
            )
        self._logs |= sample.hides == "logarithms"
        found, rungs = Try(ratio(sample), sample, tape, style, shape), self._rungs(tape)
        if found.ratio == math.inf and 0 in rungs:  # As where a bound has ln 1. O(·) is not about that.
            return True
        if shape:
            station.shapes[shape] = max(station.shapes[shape], found.ratio)
        for row, rung in zip(self._rows, rungs, strict=True):
            row[rung].best = sorted([*row[rung].best, found], key=lambda each: -each.ratio)[:CHAMPIONS]
        return True

    def _draw(
        self, station: Station, tape: Tape, style: int, shape: Shape | None
    ) -> tuple[Instance | None, Tape]:
        address, pin = self._pins[station.axis]
        pinned = {address: pin._replace(value=station.rung)}
        if not (shape and any(tape is each.tape for each in station.best)):  # Else its sizes are known.
            instance, tape = self._examiner.source.draw(Drawer(Random(style), tape | pinned))
            if shape is None:
                return instance, tape
        return self._examiner.source.draw(
            Drawer(Random(style), shaped(tape, shape, sequences(self._free(tape))))
        )

    def _free(self, tape: Tape) -> Tape:
        return dict(list(tape.items())[len(self._pins) :])

    def _rungs(self, tape: Tape) -> list[int]:
        return [tape[address].value for address, _ in self._pins]

    def _at(self, tape: Tape, rungs: list[int]) -> Tape:
        """A rung past the end of its ladder is drawn as the last."""
        return tape | {
            a: Choice(int, rung, pin.limits) for (a, pin), rung in zip(self._pins, rungs, strict=True)
        }

    def _settle(self, share: float) -> None:
        """Each station gets as many trials as any other. A third of them pick its instance, by halving."""
        stations = [station for row in self._rows for station in row if station.best]
        cost = sum(station.best[0].sample.cost for station in stations)
        trials = int(
            share * min(self._budget.trials / max(len(stations), 1), self._budget.steps / max(cost, 1))
        )
        champion: Try | None = None
        for station in stations:
            station.final = station.best[0].sample
            if not any(each.sample.random for each in station.best):
                continue
            entrants = {each.sample.instance: each for each in station.best}
            if champion and station.rung and len(entrants) > 1:
                instance, tape = self._draw(station, champion.tape, champion.style, champion.shape)
                entrants |= {instance: champion._replace(tape=tape)} if instance else {}
            winner = self._winner(list(entrants), trials // 3)
            champion, least = entrants[winner], math.ceil(FEWEST_TRIALS / min(station.final.batch, 4))
            left = trials - trials // 3 * (len(entrants) > 1)
            station.final = self._tester.sample(winner, self._tester.fresh_seed(), max(left, least))

    def _winner(self, instances: list[Instance], trials: int) -> Instance:
        samples = [self._tester.sample(instance, self._tester.fresh_seed(), 0) for instance in instances]
        each_round = trials / max(math.ceil(math.log2(len(samples))), 1)
        while len(samples) > 1:
            for sample in samples:
                self._tester.extend(sample, sample.trials + math.ceil(each_round / len(samples)))
            samples = sorted(samples, key=ratio, reverse=True)[: (len(samples) + 1) // 2]
        return samples[0].instance

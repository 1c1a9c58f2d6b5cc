"""The search for a claim that hides a constant: the worst value/bound on each rung of each ladder.

A *rung* holds one growing parameter at one of its values, and leaves all else to search, the other growing
parameters too. So a constant fits every instance just if, up each ladder, the rungs' ratios stay bounded.
A rung starts from what worked at its neighbours, or its curve would show how well search does, and not the
claim. A ratio that starts to rise only near the top gets a new ladder from there. For a constant that is
added, "ratio" means value − bound throughout.
"""

import bisect
import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from random import Random
from typing import NamedTuple

from ...._base.errors import InputError
from ...statements.claims import Budget, Claim
from ...statements.hidden import Hidden
from ...statements.ladders import ladders
from ..confirming.second_look import look_again
from ..instances.choices import Choice, Tape
from ..instances.drawing import Drawer
from ..instances.instance import Instance
from ..instances.source import Source
from ..search.examiner import SCREENING, Account, Examiner
from ..search.mutation import mutate
from ..search.shapes import Shape, bend, longer, sequences, shaped, shapes_for
from ..trials.halving import halve
from ..trials.sample import Sample
from . import growth
from .growth import Growth
from .ratios import first_steady, ratio

CHOICES = 100  # An instance with so many more choices costs as much as one more.
CANDIDATES = 8  # Of a rung's random instances, so many get more trials.
FEWEST_TRIALS = 24
LONGEST, SIZES = 8192, 4  # The most entries that a list is made to have, and the most choices tried as sizes.
RISING = 0.02  # A power of the parameter.
REFINEMENTS = 2  # Of a ladder whose ratio starts late.
DOUBLE_CHECKS = 200  # The most instances of one rung whose ratio is checked for rounding.
PROBES = 200  # Draws in which to meet the claim's hypotheses once.


class Attempt(NamedTuple):
    ratio: float
    sample: Sample
    tape: Tape
    style: int  # The seed of the choices that no tape gave.
    shape: Shape | None


@dataclass(eq=False)
class Rung(Account):
    axis: int = 0
    height: int = 0
    cost: float = 0
    stretched: bool = False
    best: list[Attempt] = field(default_factory=list)  # From the largest ratio down
    shapes: dict[Shape, float] = field(default_factory=dict)  # With the ratio that each gave
    borrowed: set[Instance] = field(default_factory=set)
    final: Sample | None = None  # The best, with trials that had no part in picking it


def hidden_constant(examiner: Examiner, source: Source) -> Hidden | None:
    """Only a call can tell. Growing parameters alone make an ordinary claim."""
    if not examiner.tester.claim.growing:
        return None
    random = Random(0)
    for probe in range(PROBES):
        instance, _ = examiner.draw(source, Drawer(random, {}))
        sample = instance and examiner.tester.sample(instance, probe, 1)
        if sample and sample.outcomes and sample.shown.entries:
            return sample.hides
    return None


def climb(
    examiner: Examiner, source_of: Callable[[Claim], Source], claim: Claim, hidden: Hidden, budget: Budget
) -> Growth:
    def run() -> Growth:
        return Ladder(
            examiner, source_of(replace(claim, growing=growing)), ladders(growing), hidden, budget
        ).run()

    growing = dict(claim.growing)
    found = run()
    for _ in range(REFINEMENTS):
        if found.doubted or not found.late:
            break
        late = {name: type(growing[name][0])(start) for name, start in found.late.items()}
        growing |= {name: (start, growing[name][1]) for name, start in late.items()}
        if any(len(values) <= growth.FEWEST for values in ladders(growing).values()):
            break
        finer = run()
        lower = {
            name: [p for p in points if p[0] < late.get(name, 0)] for name, points in found.ratios.items()
        }
        found = replace(finer, ratios={name: lower[name] + points for name, points in finer.ratios.items()})
    return found


class Ladder:
    def __init__(
        self,
        examiner: Examiner,
        source: Source,
        values: dict[str, list[float]],
        hidden: Hidden,
        budget: Budget,
    ):
        self._source, self._hidden = source, hidden
        examiner.seen.clear()  # A rung needs its instances, even those that were tried before.
        self._examiner, self._tester, self._budget = examiner, examiner.tester, budget
        self._random, self._values = self._tester.random, values
        # The first choices of an instance are its rungs.
        tape = next(filter(None, (examiner.draw(source, Drawer(Random(k), {}))[1] for k in range(PROBES))))
        self._pins = list(tape.items())[: len(self._values)]
        self._rows = [
            [Rung(axis=axis, height=height) for height in range(len(values))]
            for axis, values in enumerate(self._values.values())
        ]
        self._looked_at: set[Sample] = set()
        self._count, self._seed = sum(map(len, self._rows)), self._tester.fresh_seed()

    def run(self) -> Growth:
        """A first look costs less than the budget. If a ratio seems to rise at all, a longer one decides."""
        first = self._climb(search=0.5, trials=0.25)
        rising = any((growth.exponent(points) or 0) > RISING for points in first.ratios.values())
        return self._climb(search=1, trials=1.25) if rising or first.doubted else first

    def _climb(self, search: float, trials: float) -> Growth:
        """The two are shares of the budget. The last sweep only passes on what the others found."""
        for sweep, (until, way) in enumerate([(search - 0.25, 1), (search, -1), (0, 1)]):
            for row in self._rows:
                for place, rung in enumerate(row[::way]):
                    self._examiner.heartbeat.share = search - 0.5 + (sweep + place / len(row)) / 8
                    self._search(rung, until)
        self._settle(trials)
        everywhere = [rung for row in self._rows for rung in row]
        for final in filter(None, (rung.final for rung in everywhere)):
            if final not in self._looked_at:
                self._looked_at.add(final)
                look_again(self._tester, final)
        if self._growth().doubted:
            for rung in everywhere:
                others = (each.sample for each in rung.best[1:DOUBLE_CHECKS])
                rung.final = rung.final and first_steady(self._tester, [rung.final, *others])
        return self._growth()

    def _growth(self) -> Growth:
        finals = {
            name: {value: rung.final for value, rung in zip(values, row, strict=True) if rung.final}
            for (name, values), row in zip(self._values.items(), self._rows, strict=True)
        }
        return growth.of(finals, self._hidden)

    def _search(self, rung: Rung, until: float) -> None:
        """What its neighbours found is tried whatever it costs."""
        for tape, style, shape in self._borrowed(rung):
            self._try(rung, tape, style, shape)
        if rung.best and not rung.stretched:
            rung.stretched = True
            self._stretch(rung, rung.best[0])
        idle, own = 0, self._own(rung)
        while self._spent(rung) < until and idle < 40:
            idle = 0 if self._try(rung, *next(own)) else idle + 1

    def _stretch(self, rung: Rung, best: Attempt) -> None:
        """A list that may be as long as a growing parameter is seldom drawn so."""
        values = [
            ladder[height]
            for ladder, height in zip(self._values.values(), self._heights(best.tape), strict=True)
        ]
        for tape in itertools.islice(longer(self._free(best.tape), [int(min(max(values), LONGEST))]), SIZES):
            self._try(rung, best.tape | tape, best.style, best.shape)

    def _spent(self, rung: Rung) -> float:
        budget = self._budget
        shares = rung.trials / (SCREENING * budget.trials), rung.steps / (SCREENING * budget.steps)
        return self._count * max(rung.cost / budget.instances, *shares)

    def _borrowed(self, rung: Rung) -> Iterator[tuple[Tape, int, Shape | None]]:
        row = self._rows[rung.axis]
        near = [row[height] for height in (rung.height - 1, rung.height + 1) if 0 <= height < len(row)]
        if not rung.best:
            yield {}, self._random.getrandbits(52), None
        for other in (other for other in near if other.best):
            best, step = other.best[0], rung.height - other.height
            if is_new := best.sample.instance not in rung.borrowed:
                rung.borrowed.add(best.sample.instance)
                yield best.tape, best.style, best.shape
            if is_new and len(self._rows) > 1:  # The worst instances may lie on a diagonal.
                along = [height + step for height in self._heights(best.tape)]
                yield self._at(best.tape, along), best.style, best.shape
            for shape in sorted(other.shapes, key=other.shapes.__getitem__)[-2:]:
                if shape not in rung.shapes:
                    yield (rung.best[0] if rung.best else best).tape, best.style, shape

    def _own(self, rung: Rung) -> Iterator[tuple[Tape, int, Shape | None]]:
        """The corners of the other ladders, each shape, and then new draws and changes to the best."""

        def best() -> Tape:
            return rung.best[0].tape if rung.best else {}

        random = self._random
        if not rung.shapes:
            corners = itertools.product(*({0, len(row) - 1} for row in self._rows))
            for corner in itertools.islice((each for each in corners if not each[rung.axis]), 16):
                yield self._at(best(), list(corner)), random.getrandbits(52), None
        for shape in shapes_for(sequences(self._free(best()))):
            if shape not in rung.shapes:
                yield best(), random.getrandbits(52), shape
        for turn in itertools.count():
            if turn % 4 == 0 or not rung.best:
                yield {}, random.getrandbits(52), None
            elif turn % 4 == 1 and len(self._rows) > 1:
                heights = [height + random.choice([-1, 0, 1]) for height in self._heights(best())]
                yield self._at(best(), heights), rung.best[0].style, rung.best[0].shape
            else:
                yield random.choice([mutate, bend])(best(), random), rung.best[0].style, None

    def _try(self, rung: Rung, tape: Tape, style: int, shape: Shape | None) -> bool:
        """Whether the instance was a new one. It counts on its rung of each ladder."""
        instance, tape = self._draw(rung, tape, style, shape)
        rung.cost += (1 + len(tape) / CHOICES) / (1 if instance else 3)
        if shape:
            rung.shapes.setdefault(shape, -math.inf)
        if not (sample := instance and self._examiner.examine(rung, instance, self._seed)):
            return instance is None
        if sample.hides and sample.hides.logs:
            self._hidden = replace(self._hidden, logs=True)
        if (
            sample.shown.entries
            and (sample.hides and replace(sample.hides, logs=self._hidden.logs)) != self._hidden
        ):
            raise InputError(
                "the claim hides a constant on some instances and not on others, or another one: "
                "split it in two"
            )
        found, heights = Attempt(ratio(sample), sample, tape, style, shape), self._heights(tape)
        if found.ratio == math.inf and 0 in heights:  # As where a bound has ln 1. O(·) is not about that.
            return True
        if shape:
            rung.shapes[shape] = max(rung.shapes[shape], found.ratio)
        for row, height in zip(self._rows, heights, strict=True):
            bisect.insort(row[height].best, found, key=lambda each: -each.ratio)
        return True

    def _draw(self, rung: Rung, tape: Tape, style: int, shape: Shape | None) -> tuple[Instance | None, Tape]:
        address, pin = self._pins[rung.axis]
        pinned = {address: pin._replace(value=rung.height)}
        if not (
            shape and any(tape is each.tape for each in rung.best[:CANDIDATES])
        ):  # Else its sizes are known.
            instance, tape = self._examiner.draw(self._source, Drawer(Random(style), tape | pinned))
            if shape is None:
                return instance, tape
        return self._examiner.draw(
            self._source, Drawer(Random(style), shaped(tape, shape, sequences(self._free(tape))))
        )

    def _free(self, tape: Tape) -> Tape:
        return dict(list(tape.items())[len(self._pins) :])

    def _heights(self, tape: Tape) -> list[int]:
        return [tape[address].value for address, _ in self._pins]

    def _at(self, tape: Tape, heights: list[int]) -> Tape:
        """A rung past the end of its ladder is drawn as the last."""
        return tape | {
            a: Choice(int, height, pin.limits) for (a, pin), height in zip(self._pins, heights, strict=True)
        }

    def _settle(self, share: float) -> None:
        """Each rung gets as many trials as any other. A third of them pick its instance, by halving."""
        rungs = [rung for row in self._rows for rung in row if rung.best]
        cost = sum(rung.best[0].sample.cost for rung in rungs)
        trials = int(share * min(self._budget.trials / max(len(rungs), 1), self._budget.steps / max(cost, 1)))
        below: Attempt | None = None
        for rung in rungs:
            rung.final = rung.best[0].sample
            if not any(each.sample.random for each in rung.best[:CANDIDATES]):
                continue
            entrants = {each.sample.instance: each for each in rung.best[:CANDIDATES]}
            if below and rung.height and len(entrants) > 1:
                instance, tape = self._draw(rung, below.tape, below.style, below.shape)
                entrants |= {instance: below._replace(tape=tape)} if instance else {}
            samples = [self._tester.sample(instance, self._tester.fresh_seed(), 0) for instance in entrants]
            winner = halve(self._tester, samples, ratio, trials // 3).instance
            below, least = entrants[winner], math.ceil(FEWEST_TRIALS / min(rung.final.batch, 4))
            left = trials - trials // 3 * (len(entrants) > 1)
            rung.final = self._tester.sample(winner, self._tester.fresh_seed(), max(left, least))

"""Which values to hold fixed: many are glanced at on three rungs, and a few that differ most are picked.

The ends of the ranges come first. If one ratio is still steep at the top and another is flat, a value between
them may show a ratio that rises and then turns, so that is looked for by bisection.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from random import Random

from ....algorithms.running.meter import meter
from ...statements.claims import Budget
from ...statements.ladders import ladders
from ..instances.choices import Tape, ends
from ..instances.drawing import Drawer
from ..instances.instance import Instance
from ..instances.source import Source
from ..search.examiner import Examiner, fingerprint
from .ladder import PROBES
from .ratios import ratio

PICKED = 6  # So many values get ladders, and one more for each regime.
FEWEST, TRIALS, BISECTIONS = 16, 3, 12
COST = 5  # A glance counts as so many instances.
ROSE, FLAT = 1.5, 1.2  # A ratio has risen if it has grown by the first factor, and is flat below the second.


@dataclass(frozen=True, eq=False)
class Glance:
    instance: Instance
    tape: Tape
    low: float  # The ratios near the foot, in the middle and at the top of the ladders.
    middle: float
    top: float

    early = property(lambda self: _rise(self.low, self.middle))
    late = property(lambda self: _rise(self.middle, self.top))


def _rise(before: float, after: float) -> float:
    return after / before if 0 < before < math.inf else 1e9 if after > before else 1


@dataclass
class Glancer:
    examiner: Examiner
    source: Source
    names: Sequence[str]  # Of the parameters that are held.
    seed: int  # All glances have the same trials.
    _seen: set[int] = field(default_factory=set)

    def picked(self, budget: Budget) -> list[Instance]:
        """Those likeliest to grow, those likeliest to show the turn, and then any."""
        glances = list(self._drawn(budget))
        glances += self._between(glances)
        risers = [each for each in glances if each.early >= ROSE]
        measured = [each for each in glances if each.top > 0]
        ranks: list[tuple[list[Glance], Callable[[Glance], tuple[float, ...]]]] = [
            (glances, lambda each: (each.late, each.top)),
            (glances, lambda each: (each.top,)),
            (glances, lambda each: (each.low,)),
            (risers, lambda each: (-each.late,)),
            (risers, lambda each: (-each.early,)),
            (measured, lambda each: (-each.top,)),
        ]
        best = [max(among, key=key) for among, key in ranks if among]
        picked, evidence = list(dict.fromkeys([*best, *measured, *glances]))[:PICKED], self.examiner.evidence
        for regime in evidence.regimes:
            inside = [each for each in picked + glances if evidence.within(regime, each.instance.arguments)]
            picked += [each for each in inside[:1] if each not in picked]
        return [each.instance for each in picked]

    def _drawn(self, budget: Budget) -> Iterator[Glance]:
        count, last_step = 0, meter.steps + budget.steps
        first = self.examiner.draw(self.source, Drawer(Random(self.seed), {}))[1]
        for tape in [_at_an_end(first, 0), _at_an_end(first, 1), *[Tape()] * max(PROBES, budget.instances)]:
            if count >= FEWEST and (COST * count > budget.instances or meter.steps > last_step):
                return
            if glance := self._at(tape):
                count += 1
                yield glance

    def _between(self, glances: list[Glance]) -> Iterator[Glance]:
        flats, steeps = [g for g in glances if g.late < FLAT], [g for g in glances if g.late >= FLAT]
        if not (flats and steeps) or any(each.early >= ROSE for each in flats):
            return
        flat, steep = max(flats, key=lambda each: each.early), max(steeps, key=lambda each: each.early)
        for _ in range(BISECTIONS):
            if (glance := self._at(_halfway(flat.tape, steep.tape))) is None:
                return
            yield glance
            if glance.late < FLAT and glance.early >= ROSE:
                return
            flat, steep = (glance, steep) if glance.late < FLAT else (flat, glance)

    def _at(self, start: Tape) -> Glance | None:
        """Unless the value is an old one, or meets the hypotheses on none of the three rungs."""
        tester, draw = self.examiner.tester, self.examiner.draw
        rows, style = ladders(tester.claim.growing), tester.fresh_seed()
        first, tape = draw(self.source, Drawer(Random(style), start))
        if first is None:
            return None
        key = fingerprint(replace(first, arguments={name: first.arguments[name] for name in self.names}))
        if key in self._seen:
            return None
        samples = []
        for share in (0.1, 0.5, 1):
            pins = {  # The first choices of an instance are its rungs.
                address: choice._replace(value=round(share * (len(rows[name]) - 1)))
                for name, (address, choice) in zip(rows, tape.items(), strict=False)
                if name not in self.names
            }
            instance, _ = draw(self.source, Drawer(Random(style), tape | pins))
            samples.append(instance and tester.sample(instance, self.seed, TRIALS))
        if not any(sample and sample.outcomes for sample in samples):
            return None
        self._seen.add(key)
        return Glance(first, tape, *(max(ratio(sample), 0) if sample else 0 for sample in samples))


def _at_an_end(tape: Tape, end: int) -> Tape:
    numbers = {at: ends(choice.limits)[end] for at, choice in tape.items() if choice.kind in (int, float)}
    return tape | {at: tape[at]._replace(value=x) for at, x in numbers.items() if abs(x) < 1e9}


def _halfway(one: Tape, other: Tape) -> Tape:
    """On a scale of powers where both numbers are positive."""

    def middle(x: float, y: float) -> float:
        return math.sqrt(x) * math.sqrt(y) if min(x, y) > 0 else x / 2 + y / 2

    return other | {
        at: choice._replace(value=choice.kind(middle(choice.value, other[at].value)))
        for at, choice in one.items()
        if at in other and choice.kind is other[at].kind in (int, float) and choice.value != other[at].value
    }

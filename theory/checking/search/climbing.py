"""A search that climbs, over the choices of any strategy.

It draws instances, then refines the best ones in turn: a change is kept if it scores no worse, and a climb
ends when it stalls. There are two scores, and they take turns too, since each has its own dead ends.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from random import Random

from ...statements.decision import FAR
from ..instances.choices import Tape
from .mutation import extrapolate, mutate

EXPLORE = 0.25  # The share of the budget that goes to new draws first,
POLISH = 0.15  # and to the best instance of all at the end.
FEW = 8  # New draws get twice their share, if that is what it takes to make so many.


@dataclass(frozen=True, eq=False)
class Point:
    tape: Tape
    seed: int  # A climb keeps to the seeds of its start, so that it compares like with like.
    scores: tuple[float, ...]


@dataclass
class HillClimber:
    attempt: Callable[[Tape, int | None], Point | None]  # None for an instance that is old or invalid.
    spent: Callable[[], float]  # The share of the budget.
    random: Random
    starts: list[Point] = field(default_factory=list)
    maxima: list[Point] = field(default_factory=list)
    explored: int = 0
    change: Callable[[Tape, Random], Tape] = mutate

    def run(self) -> None:
        while self.spent() < (EXPLORE if self.explored >= FEW else 2 * EXPLORE):
            self._explore()
        for turn in count():
            if self.spent() >= 1:
                return
            if self.maxima and self.spent() >= 1 - POLISH:
                self.climb(max(self.maxima, key=lambda point: point.scores[0]), 0, until=1)
            elif self.starts:
                score = int(turn % 3 == 2)
                self.climb(self._next_start(score), score, until=1 - POLISH)
            self._explore()

    @property
    def best(self) -> Point | None:
        return max([*self.maxima, *self.starts], key=lambda point: point.scores[0], default=None)

    def _explore(self) -> None:
        """A draw with no score, as that of an identity that holds, is nowhere to climb from."""
        if point := self.attempt({}, None):
            self.explored += 1
            if point.scores[0] > FAR:
                self.starts.append(point)

    def _next_start(self, score: int) -> Point:
        """The best unused draw or, half the time, one from anywhere in the better half."""
        self.starts.sort(key=lambda point: -point.scores[score])
        return self.starts.pop(self.random.choice([0, self.random.randrange(len(self.starts)) // 2]))

    def climb(self, point: Point, score: int, until: float) -> None:
        behind: Point | None = None
        stalled = 0
        while stalled < 25 + min(len(point.tape), 50) and self.spent() < until:
            tape = extrapolate(behind.tape, point.tape) if behind else self.change(point.tape, self.random)
            found = None if tape == point.tape else self.attempt(tape, point.seed)
            behind, stalled = None, stalled + 1
            if found is None or (gain := found.scores[score] - point.scores[score]) < 0:
                continue
            # A climb that only creeps up on equality, as one along γ → 0 does, counts as stalled.
            if gain > min(0.003, max(-found.scores[score] / 30, 1e-4)):
                behind, stalled = point, 0
            point = found
        self.maxima.append(point)

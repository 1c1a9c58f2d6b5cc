"""What was at stake: the counts and the tightness of all instances, of each regime and of each range of γ."""

import inspect
from bisect import bisect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypedDict

from ....mdps import KernelMDP, Simulator, TabularMDP
from ...statements.claims import Arguments, Claim
from ...statements.outcome import Links, tighter
from ..instances.values import copied
from .extremes import Extremes
from .ranges import Ranges, widen
from .sample import Sample

RANGES = ("γ < 0.1", "0.1 ≤ γ < 0.5", "0.5 ≤ γ < 0.9", "γ ≥ 0.9")
CUTS = (0.1, 0.5, 0.9)
NEAR, SHARP = 0.9, 0.998  # Tightness. Above the second, a bound is simply sharp.
LATELY = 0.7  # The share of the instances that are not the latest.


class Figures(TypedDict):
    informative: int
    tightness: float | None


@dataclass
class Tally:
    instances: int = 0  # That met the hypotheses.
    informative: int = 0
    tightest: Sample | None = None
    leader: Sample | None = None  # The best scoring of those whose tightness takes many trials to tell.

    def figures(self) -> Figures:
        tightness = self.tightest.tightness if self.tightest else None
        return {"informative": self.informative, "tightness": tightness}


class Evidence:
    def __init__(self, claim: Claim):
        self._claim = claim
        self._predicates: dict[str, Callable[[Arguments], bool]] = {}
        self.whole = Tally()
        self.regimes: dict[str, Tally] = {}
        self.ranges = {name: Tally() for name in RANGES}
        self.stored = 0  # Of the informative instances.
        self.compared = False  # Whether any instance gave a comparison that had an entry.
        self.closest: Sample | None = None  # Stands in where no comparison has a tightness.
        self.extremes = Extremes()
        self._links: Links = {}
        self._drawn: Ranges | None = {}
        self._records: list[tuple[int, float]] = []  # The instances so far, at each new best tightness.

    def read_regimes(self) -> None:
        """Apart from `__init__`, so that a slip in them is the claim's error and stops no other claim."""
        regimes = self._claim.regimes
        if not isinstance(regimes, Mapping) or not all(isinstance(name, str) for name in regimes):
            raise TypeError(
                "`regimes` must map names to predicates, as in {'long': lambda steps: steps > 99}"
            )
        self._predicates = {name: _predicate(self._claim, name, test) for name, test in regimes.items()}
        self.regimes = {name: Tally() for name in regimes}

    def within(self, regime: str, arguments: Arguments) -> bool:
        return self._predicates[regime](arguments)

    def count(self, sample: Sample, stored: bool) -> None:
        self.stored += sample.informative and stored
        self.compared = self.compared or any(outcome.entries for outcome in sample.outcomes)
        self.extremes.add(sample)
        if self._drawn is not None:
            widen(self._drawn, sample.instance.arguments)
        tallies = list(self._tallies(sample))
        for tally in tallies:
            tally.instances += 1
            tally.informative += sample.informative
            best = tally.leader
            if sample.statistical and sample.informative and (not best or sample.scores > best.scores):
                tally.leader = sample
        if not sample.statistical:
            self.rank(sample, tallies)

    def count_batch(self, instances: int) -> None:
        """Those that were evaluated all at once, and never made samples of. So their ranges are unknown."""
        self._drawn = None
        self.whole.instances += instances
        self.whole.informative += instances

    def rank(self, sample: Sample, tallies: list[Tally] | None = None) -> None:
        """Take the sample's tightness as known."""
        self._links = tighter(self._links, sample.links)
        if (tightness := sample.tightness) is not None:
            for tally in tallies or self._tallies(sample):
                if tally.tightest is None or tightness > (tally.tightest.tightness or 0):
                    tally.tightest = sample
                    if tally is self.whole and not sample.statistical:
                        self._records.append((tally.instances, tightness))
        elif sample.informative and (not self.closest or sample.scores > self.closest.scores):
            self.closest = sample

    @property
    def still_rising(self) -> bool:
        """Whether the tightness is near 1, and the latest instances closed a good part of the gap."""
        earlier = [tightness for count, tightness in self._records if count <= LATELY * self.whole.instances]
        if not earlier or not NEAR < (best := self._records[-1][1]) < SHARP:
            return False
        return best - earlier[-1] > (1 - best) / 5

    def leaders(self) -> list[Sample]:
        tallies = (*self.regimes.values(), *self.ranges.values())
        return list(dict.fromkeys(tally.leader for tally in tallies if tally.leader))

    def figures(self) -> dict[str, Any]:
        """The fields of a result."""
        ranges = self.ranges if any(tally.instances for tally in self.ranges.values()) else {}
        return {
            "instances": self.whole.instances,
            "informative_generated": self.whole.informative - self.stored,
            "informative_stored": self.stored,
            "links": dict(self._links),
            "drawn": self._drawn or {},
            "regimes": {name: tally.figures() for name, tally in self.regimes.items()},
            "by_gamma": {name: tally.figures() for name, tally in ranges.items()},
        }

    def _tallies(self, sample: Sample) -> Iterator[Tally]:
        arguments = sample.instance.arguments
        yield self.whole
        yield from (tally for name, tally in self.regimes.items() if self.within(name, arguments))
        if (gamma := next(_discounts(arguments), None)) is not None:
            yield self.ranges[RANGES[bisect(CUTS, gamma)]]


def _discounts(value: object) -> Iterator[float]:
    """Of the MDPs in an instance, in the order of its parameters."""
    if isinstance(value, TabularMDP | Simulator) and value.gamma is not None:
        yield value.gamma
    elif isinstance(value, KernelMDP):
        yield value.mdp.gamma
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _discounts(item)


def _predicate(claim: Claim, name: str, test: Callable[..., Any]) -> Callable[[Arguments], bool]:
    """`test` on the arguments that it names. One that was not drawn has the claim's default."""
    if not callable(test):
        raise TypeError(f"the regime {name!r} must be a function of some parameters, not {test!r}")
    wanted = inspect.signature(test).parameters
    takes_all = any(p.kind == p.VAR_KEYWORD for p in wanted.values())
    required = [p.name for p in wanted.values() if p.default is p.empty and p.kind != p.VAR_KEYWORD]
    own = inspect.signature(claim.function).parameters.values()
    defaults = {p.name: p.default for p in own if p.default is not p.empty} | claim.fixtures

    def holds(arguments: Arguments) -> bool:
        known = defaults | arguments
        if missing := [need for need in required if need not in known]:
            raise TypeError(
                f"the regime {name!r} takes {missing[0]!r}, and an instance has only {', '.join(known)}. "
                "If it is a fixture, run the claim under pytest"
            )
        try:
            return bool(test(**copied({key: known[key] for key in known if takes_all or key in wanted})))
        except Exception as error:
            error.add_note(f"in the regime {name!r}")
            raise

    return holds

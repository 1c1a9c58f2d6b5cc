"""What a claim returns: relations between its sides, how often they hold, and up to what.

A comparison is data. The checker decides it, with the tolerance of the claim's arithmetic, and may read its
entries again. Of a long run that is compared a stretch at a time, only the first and the last arrays are
kept.
"""

import itertools
import math
import warnings
from collections.abc import Generator, Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any, NoReturn, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from ..._base.checks import spell
from ..._base.errors import InputError
from . import batches
from .decision import TOLERANCE, Decision, decide
from .hidden import Hidden, names_in
from .numbers import double
from .outcome import Links, Outcome, both, summarize
from .relation import Relation, relate, same_sets

KEPT = 200_000  # Entries of the relations that an iterator gives. Each relation counts as 100 more.
SEVERAL = (
    "a claim has one probability or one mean: call with_probability or in_expectation once, on the whole, "
    "as in all_of([…]).with_probability(1 - p), or split the claim in two"
)


class Options(TypedDict, total=False):
    tolerance: float
    scale: ArrayLike  # In place of max(|value|, |bound|, 1).
    steps: ArrayLike  # The step of each entry along the first axis, so that a violation can name it.
    label: str  # Which part of a statement this is.


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """It also has the attributes of its `outcome`, such as `broken`."""

    relations: Mapping[int, Relation] = field(default_factory=dict)  # By their numbers.
    joined: Outcome | None = None  # Of several parts, at the usual tolerance.
    unread: tuple[Iterator[Any], ...] = ()  # The iterators that gave parts. They may have more.
    probability: float = 1.0
    between: tuple[float, float] | None = None
    independent: bool = False
    hides: Hidden | None = None

    def with_probability(self, probability: float, *, independent: bool = False) -> "Comparison":
        """The statement holds in at least this share of trials.

        With `independent`, each place on the first axis is a trial of its own.
        """
        self._require_plain(independent)
        if not (probability := double(probability)) <= 1:
            raise InputError(f"with_probability takes 1 − p, which is at most 1, not {probability}")
        if probability <= 0:  # Anything holds that often.
            return Comparison(joined=Outcome(nan=replace(self, hides=None).outcome.nan), hides=self.hides)
        likely = replace(self, probability=probability, independent=independent and probability < 1)
        return likely._as_a_rate()

    def in_expectation(
        self, between: tuple[float, float] = (-math.inf, math.inf), *, independent: bool = False
    ) -> "Comparison":
        """The statement holds for the mean of the value, which always lies in `between`.

        With `independent`, the value is an array of trials. A claim that hides a constant needs no range.
        """
        self._require_plain(independent)
        low, high = map(double, between)
        if not low <= high:
            raise InputError(f"between must be a range (low, high) that holds the value, not {between}")
        mean = replace(self, between=(low, high), independent=independent)
        if mean.outcome.entries != 1 and not independent:
            raise InputError("in_expectation compares one number with one bound: index or sum the arrays")
        return mean

    def up_to_constant(self, *, logs: bool = False, depends_on: str | Iterable[str] = ()) -> "Comparison":
        """The statement holds for some constant times the bound: O(·), or Ω(·) for `at_least`.

        With `logs`, the constant may also be a power of a logarithm of the growing parameters: Õ(·).
        It may depend on the parameters that `depends_on` names, and on no other. Of `holds` with a
        probability 1 − p, it says that the condition fails with a probability that is O(p).
        """
        return self._hiding(Hidden(logs=logs, depends_on=names_in(depends_on)))._as_a_rate()

    def plus_constant(self, *, depends_on: str | Iterable[str] = ()) -> "Comparison":
        """The statement holds with some constant added to the bound, or taken from it for `at_least`."""
        return self._hiding(Hidden(added=True, depends_on=names_in(depends_on)))

    def _hiding(self, hides: Hidden) -> "Comparison":
        if self.hides not in (None, hides):
            raise InputError("a comparison hides one constant: call up_to_constant or plus_constant once")
        if not self.unread:
            return replace(self, hides=hides)
        rest = (all_of(part)._hiding(hides) for parts in self.unread for part in parts)
        whole = all_of(Comparison(self.relations, self.joined, hides=hides), rest)
        return replace(self, relations=whole.relations, joined=whole.joined, hides=hides)

    def _as_a_rate(self) -> "Comparison":
        """Truth values have no size, so the constant is a factor of the probability that one fails."""
        truths = [relation.truth for relation in self.relations.values()]
        if not (self.hides and not self.hides.added and self.probability < 1 and truths and all(truths)):
            return self
        failed = batches.failures_in([decide(each) for each in self.relations.values()], self.independent)
        if self.joined and (self.joined.broken or self.joined.term > 0) and not self.independent:
            failed = np.array(True)  # Perhaps in a part that was not kept.
        allowed = 1 - self.probability
        rate = relate("≤", failed.astype(int), allowed, scale=allowed, label="how often it fails")
        return Comparison({0: rate}, between=(0, 1), independent=self.independent, hides=self.hides)

    def require(self) -> None:
        """Assert the comparison."""
        if self.hides:
            raise TypeError("one instance cannot settle an O(·): use check() on a @claim with growing=")
        if self.outcome.statistical:
            raise TypeError(
                "one trial cannot settle a probability or a mean: use check() on a @claim that returns it"
            )
        if self.outcome.broken or self.outcome.nan:
            raise AssertionError(str(self))
        if (entry := self.outcome.within_tolerance) and entry.gross:
            warnings.warn(f"the tolerance hides a miss, {entry}: give a `scale`", stacklevel=2)

    @property
    def count(self) -> int:
        """Of its relations, kept or not."""
        return self.joined.parts if self.joined else len(self.relations)

    @cached_property
    def outcome(self) -> Outcome:
        return self.decided(TOLERANCE)

    def decided(self, tolerance: float) -> Outcome:
        """`tolerance` is that of the relations which name none."""
        known = self.joined if tolerance == TOLERANCE or len(self.relations) < self.count else None
        needed = self.relations.values() if self.independent or not known else ()
        decisions = [decide(relation, tolerance) for relation in needed]
        outcome = known or (reduce(both, map(summarize, decisions)) if decisions else Outcome())
        if self.hides:
            outcome = outcome.hiding(self.hides)
        if self.between is not None:
            return _mean(outcome, self.between, batches.for_a_mean(decisions) if self.independent else None)
        if self.independent and decisions:
            batch = batches.for_a_probability(decisions, 1 - self.probability, self.hides)
            links = _at_the_quantile(outcome.links, decisions, 1 - self.probability)
            return replace(outcome, probability=self.probability, batch=batch, links=links)
        return replace(outcome, probability=self.probability) if self.probability < 1 else outcome

    def _require_plain(self, independent: bool = False) -> None:
        if self.probability < 1 or self.between is not None:
            raise InputError(SEVERAL)
        if independent and self.unread:
            raise InputError(
                "with independent=True, give all_of a list: an iterator is read only to its first miss"
            )

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "outcome":
            raise AttributeError(name)
        return getattr(self.outcome, name)

    def __bool__(self) -> NoReturn:
        raise TypeError("a comparison has no truth value: call .require(), or join several with all_of()")

    def __str__(self) -> str:
        return str(self.outcome)

    def __repr__(self) -> str:
        return f"<Comparison {self}>"


def _at_the_quantile(links: Links, decisions: list[Decision], allowed: float) -> Links:
    """Of a batch of trials."""

    def quotient(name: str) -> float | None:
        own = [each for each in decisions if each.relation.link and each.relation.label == name]
        found = batches.for_a_probability(own, allowed, None).quotient
        return found if math.isfinite(found) else None

    return {name: None if tightness is None else quotient(name) for name, tightness in links.items()}


def _mean(outcome: Outcome, between: tuple[float, float], batch: batches.Batch | None) -> Outcome:
    (low, high), entry = between, outcome.shown
    values = np.array([entry.value]) if batch is None or batch.values is None else batch.values
    for value in (values.min(), values.max()) if outcome.entries == len(values) else ():
        if value < low - entry.slack or value > high + entry.slack:
            raise InputError(f"the value {spell(value)} is outside between={between}: widen the range")
    free = {"≤": entry.bound >= high, "≥": entry.bound <= low, "=": False}[entry.symbol]
    shown, informative = replace(entry, value=float(values.mean())), outcome.informative and not free
    return replace(outcome, shown=shown, between=between, informative=informative, batch=batch, links={})


def of_one(relation: Relation) -> Comparison:
    return Comparison({0: relation} if relation.size else {})


def at_most(
    value: ArrayLike,
    bound: ArrayLike,
    trivial: ArrayLike | None = None,
    *,
    strict: bool = False,
    **options: Unpack[Options],
) -> Comparison:
    """value ≤ bound, or < if `strict`. It is informative where the bound is below `trivial`, the value that
    holds for free."""
    return of_one(relate("≤", value, bound, trivial, strict=strict, **options))


def at_least(
    value: ArrayLike,
    bound: ArrayLike,
    trivial: ArrayLike | None = None,
    *,
    strict: bool = False,
    **options: Unpack[Options],
) -> Comparison:
    """value ≥ bound, or > if `strict`. It is informative where the bound is above `trivial`."""
    return of_one(relate("≥", value, bound, trivial, strict=strict, **options))


def equal(
    value: ArrayLike | Set[object],
    bound: ArrayLike | Set[object],
    trivial: ArrayLike | None = None,
    **options: Unpack[Options],
) -> Comparison:
    """value = bound, for numbers or two sets. It is informative where the bound differs from `trivial`."""
    if not isinstance(value, Set) and not isinstance(bound, Set):
        return of_one(relate("=", value, bound, trivial, strict=False, **options))
    if trivial is not None or options.keys() - {"label"}:
        raise InputError("a comparison of sets takes no option but a `label`")
    return of_one(same_sets(value, bound, label=options.get("label", "")))


def all_of(*parts: Comparison | Iterable[Comparison]) -> Comparison:
    """Every part holds. An iterator of parts is read only as far as its first broken one."""
    whole, room, relations, unread = Outcome(), KEPT, dict[int, Relation](), list[Iterator[Any]]()
    for part in parts:
        pieces, last = comparisons_in(part), {}
        for piece in pieces:
            piece._require_plain()
            last = {whole.parts + number: relation for number, relation in piece.relations.items()}
            whole, lazy = both(whole, piece.outcome), isinstance(part, Iterator)
            room -= (piece.outcome.entries + 100) * lazy
            relations |= last if room > 0 or not lazy else {}
            unread += piece.unread if not lazy or piece.outcome.broken else ()
            if lazy and whole.broken:
                break
        relations |= last
        unread += [pieces] * isinstance(part, Iterator)
    return Comparison(relations, whole, tuple(unread), hides=whole.hides)


def as_one(stated: object) -> Comparison:
    """All that a claim returns or yields. A probability or a mean must stand alone."""
    pieces = comparisons_in(stated)
    if (first := next(pieces, None)) is None or isinstance(stated, Comparison):
        return all_of() if first is None else first
    if first.probability < 1 or first.between is not None:
        if next(pieces, None) is not None:
            raise InputError(SEVERAL)
        return first
    parts = itertools.chain([first], pieces)
    return all_of(parts if isinstance(stated, Iterator) else list(parts))


def comparisons_in(stated: object) -> Iterator[Comparison]:
    """Those that a claim returns or yields, one at a time. A generator may do both."""
    if isinstance(stated, Comparison):
        yield stated
    elif isinstance(stated, list | tuple | Iterator):
        for piece in _yielded_and_returned(stated) if isinstance(stated, Generator) else stated:
            yield piece if isinstance(piece, Comparison) else all_of(piece)
    else:
        raise TypeError(
            f"a claim must return a comparison, not {type(stated).__name__}: "
            "write `return at_most(value, bound)`, or use at_least, equal or holds"
        )


def _yielded_and_returned(parts: Generator[Any, Any, Any]) -> Iterator[Any]:
    if (last := (yield from parts)) is not None:
        yield last

"""What is kept of a decided comparison: a summary and a few entries, so that a long run takes no memory."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction

import numpy as np

from ..._base.checks import spell
from ..._base.errors import InputError
from .batches import Batch
from .decision import FAR, Decision, score
from .hidden import Hidden
from .numbers import Number, fraction, is_rational
from .relation import Symbol

Links = Mapping[str, float | None]  # The tightness of each link of a chain, by its name.

MOST_LINKS = 40  # Chains whose labels keep changing would have no end of them.
GROSS = 1e-7  # A miss within the tolerance is more than the last digits if it is this share of the sides.
NORMWISE = 1e-12  # Linear algebra leaves each entry of an identity off by such a share of the largest.


@dataclass(frozen=True)
class Entry:
    """One entry of one of a claim's relations."""

    symbol: Symbol = "≤"
    value: float = 0.0
    bound: float = 0.0
    miss: float = 0.0
    slack: float = 0.0  # tolerance · scale
    part: int = 0  # The number of the relation,
    place: int = 0  # and of the entry in it.
    label: str = ""
    step: int | None = None
    index: tuple[int, ...] = ()
    gross: bool = False
    given: tuple[Number, Number] = field(default=(0, 0), repr=False, compare=False)
    strict: bool = False
    link: int = 0
    truth: bool = False

    def __str__(self) -> str:
        if spell(self.value) == spell(self.bound):
            return f"{spell(self.value)} on both sides, but for {self.miss:.3g}"
        return f"{spell(self.value)} against {spell(self.bound)}"


@dataclass(frozen=True, kw_only=True)
class Outcome:
    shown: Entry = Entry()  # The first broken entry or, where none is, the closest.
    steepest: Entry | None = None  # The broken entry that needs the largest factor,
    farthest: Entry | None = None  # and the largest term.
    within_tolerance: Entry | None = None  # The worst miss that the usual tolerance hides.
    parts: int = 0
    entries: int = 0
    broken: bool = False
    nan: bool = False
    informative: bool = False
    tightness: float | None = None
    margin: float = FAR  # The largest of each of the `Scores`.
    ratio: float = FAR
    constant: float = -math.inf
    term: float = -math.inf
    links: Links = field(default_factory=dict, compare=False)
    remark: str = ""
    probability: float = 1.0
    between: tuple[float, float] | None = None
    hides: Hidden | None = None
    batch: Batch | None = None

    value = property(lambda self: self.shown.value)
    bound = property(lambda self: self.shown.bound)
    slack = property(lambda self: self.shown.slack)
    miss = property(lambda self: self.shown.miss)
    symbol = property(lambda self: self.shown.symbol)
    step = property(lambda self: self.shown.step)

    @property
    def statistical(self) -> bool:
        return self.probability < 1 or self.between is not None

    def hiding(self, hides: Hidden) -> "Outcome":
        """Some constant fits any one instance, so nothing is broken."""
        cleared = replace(self, broken=False, within_tolerance=None, tightness=None, remark="", links={})
        if hides.added:
            return replace(cleared, hides=hides, shown=self.farthest or self.shown, constant=self.term)
        return replace(cleared, hides=hides, shown=self.steepest or self.shown)

    def __str__(self) -> str:
        if not self.entries:
            return "nothing was compared"
        entry = self.shown
        symbol = {"≤": "<", "≥": ">"}[entry.symbol] if entry.strict else entry.symbol
        symbol = {"≤": ">", "≥": "<", "=": "≠", "<": "≥", ">": "≤"}[symbol] if self.broken else symbol
        digits = 17 if self.broken and entry.miss and spell(entry.value) == spell(entry.bound) else 10
        sides = f"{entry.value:.{digits}g} {symbol} {entry.bound:.{digits}g}".replace("nan", "NaN")
        if self.broken and all(map(is_rational, entry.given)):
            sides = _exactly(fraction(entry.given[0]), symbol, fraction(entry.given[1]))
        if entry.truth:
            sides = "it does not hold" if self.broken else "it holds"
        if self.hides:
            how = "plus" if self.hides.added else "times"
            sides = f"{entry.value:.10g} against {entry.bound:.10g}, {how} some constant"
        sides += f" ({self.remark})" * bool(self.remark)
        step = "" if entry.step is None else f"step {entry.step:,}"
        place = ", ".join(filter(None, [entry.label, step, f"entry {list(entry.index)}" * bool(entry.index)]))
        return f"{place}: {sides}" if place else sides


def _exactly(value: Fraction, symbol: str, bound: Fraction) -> str:
    if max(max(abs(side.numerator), side.denominator) for side in (value, bound)) < 10**40:
        return f"{value} {symbol} {bound}"
    one, other, gap = (Decimal(x.numerator) / x.denominator for x in (value, bound, abs(value - bound)))
    return f"{one:.10g} {symbol} {other:.10g}, by {gap:.3g}"


def summarize(decision: Decision) -> Outcome:
    relation, scores, broken = decision.relation, score(decision), decision.excess > 0
    is_broken, is_nan = bool(broken.any()), math.isnan(decision.excess.max())
    tightness, ratio = float(scores.tightness.max()), float(scores.ratios.max())
    tight = relation.symbol != "=" and math.isfinite(tightness)
    closest = scores.tightness if tight else scores.ratios if ratio != FAR else decision.miss
    shown = broken if is_broken else np.isnan(decision.excess) if is_nan else closest
    usual = relation.tolerance is None and relation.scale is None
    tightest = (tightness if is_broken else min(tightness, 1.0)) if tight else None
    return Outcome(
        shown=entry_at(decision, shown.argmax()),
        steepest=entry_at(decision, np.where(broken, scores.constants, -1).argmax()) if is_broken else None,
        farthest=entry_at(decision, scores.terms.argmax()) if is_broken else None,
        within_tolerance=_within_tolerance(decision) if usual and not is_broken else None,
        parts=1,
        entries=len(broken),
        broken=is_broken,
        nan=is_nan,
        informative=bool(decision.informative.any()),
        tightness=tightest,
        margin=_capped(float(scores.margins.max())),
        ratio=_capped(ratio),
        constant=float(scores.constants.max()),
        term=float(scores.terms.max()),
        links={relation.label: tightest} if relation.link else {},
        remark=(relation.remark or relation.doubt_about_shapes()) if is_broken else "",
    )


def _capped(score: float) -> float:
    return FAR if math.isnan(score) else max(min(score, -FAR), FAR)


def _within_tolerance(decision: Decision) -> Entry | None:
    miss, size = decision.miss, decision.size
    if not miss.max() > 0:
        return None
    noise = NORMWISE * size.max() if decision.relation.symbol == "=" else 0
    gross = (miss > GROSS * size + noise) & (decision.bounds != 0)
    return entry_at(decision, (miss * gross if gross.any() else miss).argmax(), bool(gross.any()))


def entry_at(decision: Decision, place: int | np.intp, gross: bool = False) -> Entry:
    relation, place = decision.relation, int(place)
    index = relation.position(place)
    step = None if relation.steps is None else int(relation.steps[index[0] if index else 0])
    return Entry(
        relation.symbol,
        float(decision.values[place]),
        float(decision.bounds[place]),
        float(decision.miss[place]),
        float(decision.slack[place]),
        0,
        place,
        relation.label,
        step,
        index if step is None else index[1:],
        gross,
        relation.sides_at(place),
        relation.strict,
        relation.link,
        relation.truth,
    )


def both(one: Outcome, other: Outcome) -> Outcome:
    """The relations of `other` are numbered on from those of `one`."""
    if one.entries and other.entries and one.hides != other.hides:
        raise InputError(
            "the parts of a claim must all hide the same: nothing, or one kind of constant that depends on "
            "the same parameters"
        )

    def moved(entry: Entry | None) -> Entry | None:
        return entry and replace(entry, part=entry.part + one.parts)

    shown = max(one, other, key=_interest)
    hidden = filter(None, [one.within_tolerance, moved(other.within_tolerance)])
    return Outcome(
        shown=(shown is other and moved(other.shown)) or one.shown,
        steepest=moved(other.steepest) if other.constant > one.constant else one.steepest,
        farthest=moved(other.farthest) if other.term > one.term else one.farthest,
        within_tolerance=max(hidden, key=lambda entry: (entry.gross, entry.miss), default=None),
        parts=one.parts + other.parts,
        entries=one.entries + other.entries,
        broken=shown.broken,
        nan=one.nan or other.nan,
        informative=one.informative or other.informative,
        tightness=max((each.tightness for each in (one, other) if each.tightness is not None), default=None),
        margin=max(one.margin, other.margin),
        ratio=max(one.ratio, other.ratio),
        constant=max(one.constant, other.constant),
        term=max(one.term, other.term),
        links=tighter(one.links, other.links),
        remark=shown.remark,
        hides=one.hides or other.hides,
    )


def tighter(one: Links, other: Links) -> Links:
    if not other:
        return one
    names = list({**one, **other})[:MOST_LINKS]
    found = {name: [each[name] for each in (one, other) if name in each] for name in names}
    return {name: max((x for x in both if x is not None), default=None) for name, both in found.items()}


def _interest(c: Outcome) -> tuple[float, ...]:
    first = -c.shown.link if c.broken else 0
    earliest = -(c.step or 0) if c.broken or c.nan else 0
    steep = c.constant if c.hides else 0
    return c.broken, first, c.nan, earliest, steep, c.informative, c.tightness or 0, c.ratio, c.entries

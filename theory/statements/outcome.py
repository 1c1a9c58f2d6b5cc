"""What is kept of a comparison, and what a claim may say of it: how often it holds, and up to what."""

import math
import threading
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from typing import Literal, NamedTuple, NoReturn

import numpy as np

from ..._base.checks import spell
from ..._base.errors import InputError
from . import batches
from .batches import Batch, Loan
from .sides import Number, Sides, fraction, is_rational

Relation = Literal["≤", "≥", "="]
Hidden = Literal["", "a constant", "logarithms"]

TOLERANCE = 1e-9
FAR = -3.0  # Below any score that an informative entry can have.


class Tap(threading.local):
    """The comparisons of one call of a claim are numbered, so that a second call can read the same one."""

    count = 0
    tolerance = TOLERANCE  # Of a comparison that names none.
    growing = False  # Whether the claim has growing parameters, and so may hide a constant.
    # It may answer in place of `compare`.
    listener: "Callable[[int, Sides], Comparison | None] | None" = None


tap = Tap()


class Miss(NamedTuple):
    """One entry of one comparison, with its sides as they were given."""

    comparison: int
    entry: int
    value: Number
    bound: Number
    slack: float
    step: int | None = None

    def __str__(self) -> str:
        return f"{spell(self.value)} against {spell(self.bound)}"


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """`value` and `bound` are the first broken entry or, where none is, the closest."""

    relation: Relation = "≤"
    value: float = 0.0
    bound: float = 0.0
    slack: float = 0.0  # tolerance · scale
    label: str = ""
    step: int | None = None
    index: tuple[int, ...] = ()
    entries: int = 0
    broken: bool = False
    nan: bool = False
    informative: bool = False
    tightness: float | None = None
    margin: float = FAR  # The largest miss over the scale,
    ratio: float = FAR  # and over the size of the sides. Search climbs both.
    probability: float = 1.0
    between: tuple[float, float] | None = None
    miss: Miss | None = field(default=None, repr=False, compare=False)  # The entry that is shown.
    faint: Miss | None = field(default=None, repr=False, compare=False)  # One too small for the tolerance.
    aside: str = ""
    hides: Hidden = ""
    quotient: float = -math.inf  # The constant that it needs, in a claim with growing parameters.
    batch: Batch | None = None
    loans: tuple[Loan, ...] | None = field(default=(), repr=False, compare=False)  # None after an iterator.

    def with_probability(self, probability: float, *, independent: bool = False) -> "Comparison":
        """The statement holds in at least this share of trials.

        With `independent`, each place on the first axis is a trial of its own.
        """
        self._require_plain("with_probability")
        if not probability <= 1:
            raise InputError(f"with_probability takes 1 − p, which is at most 1, not {probability}")
        if probability <= 0:  # Anything holds that often.
            return Comparison(nan=self.nan, hides=self.hides)
        many = independent and self.entries and probability < 1
        batch = batches.for_a_probability(self.loans, 1 - float(probability)) if many else None
        return replace(self, probability=float(probability), batch=batch)

    def in_expectation(
        self, between: tuple[float, float] = (-math.inf, math.inf), *, independent: bool = False
    ) -> "Comparison":
        """The statement holds for the mean of the value, which always lies in `between`.

        With `independent`, the value is an array of trials. A claim that hides a constant needs no range.
        """
        self._require_plain("in_expectation")
        low, high = map(float, between)
        batch = batches.for_a_mean(self.loans) if independent else None
        if self.entries != 1 and batch is None:
            raise InputError("in_expectation compares one number with one bound: index or sum the arrays")
        if not (low <= high and (tap.growing or math.isfinite(high - low))):
            raise InputError(
                f"between must be a finite range (low, high) that holds the value, not {between}"
            )
        values = np.array([self.value]) if batch is None or batch.values is None else batch.values
        for value in (values.min(), values.max()):
            if value < low - self.slack or value > high + self.slack:
                raise InputError(f"the value {spell(value)} is outside between={between}: widen the range")
        free = {"≤": self.bound >= high, "≥": self.bound <= low, "=": False}[self.relation]
        informative = self.informative and not free
        return replace(
            self, value=float(values.mean()), between=(low, high), informative=informative, batch=batch
        )

    def up_to_constant(self, *, logs: bool = False) -> "Comparison":
        """The statement holds for some constant times the bound: O(·), or Ω(·) for `at_least`.

        With `logs`, the constant may also be a power of a logarithm of the growing parameters: Õ(·).
        """
        hides: Hidden = "logarithms" if logs else "a constant"
        return replace(self, hides=hides, broken=False, faint=None, tightness=None, aside="")

    def require(self) -> None:
        """Assert the comparison."""
        if self.hides:
            raise TypeError("one instance cannot settle an O(·): use check() on a @claim with growing=")
        if self.statistical:
            raise TypeError(
                "one trial cannot settle a probability or a mean: use check() on a @claim that returns it"
            )
        if self.broken or self.nan:
            raise AssertionError(str(self))
        if self.faint:
            warnings.warn(f"the tolerance hides a miss, {self.faint}: give a `scale`", stacklevel=2)

    @property
    def statistical(self) -> bool:
        return self.probability < 1 or self.between is not None

    def __bool__(self) -> NoReturn:
        raise TypeError("a comparison has no truth value: call .require(), or join several with all_of()")

    def __str__(self) -> str:
        if not self.entries:
            return "nothing was compared"
        relation = {"≤": ">", "≥": "<", "=": "≠"}[self.relation] if self.broken else self.relation
        digits = 17 if self.broken and spell(self.value) == spell(self.bound) else 10
        sides = f"{self.value:.{digits}g} {relation} {self.bound:.{digits}g}".replace("nan", "NaN")
        if self.broken and self.miss and is_rational(self.miss.value) and is_rational(self.miss.bound):
            sides = _exactly(fraction(self.miss.value), relation, fraction(self.miss.bound))
        if self.hides:
            sides = f"{self.value:.10g} against {self.bound:.10g}, times some constant"
        sides += f" ({self.aside})" * bool(self.aside)
        step = "" if self.step is None else f"step {self.step:,}"
        place = ", ".join(filter(None, [self.label, step, f"entry {list(self.index)}" * bool(self.index)]))
        return f"{place}: {sides}" if place else sides

    def _require_plain(self, where: str) -> None:
        if self.statistical:
            raise InputError(
                f"{where} takes plain comparisons: call with_probability or in_expectation once, on the whole"
            )


def _exactly(value: Fraction, relation: str, bound: Fraction) -> str:
    if max(max(abs(side.numerator), side.denominator) for side in (value, bound)) < 10**40:
        return f"{value} {relation} {bound}"
    one, other, gap = (Decimal(x.numerator) / x.denominator for x in (value, bound, abs(value - bound)))
    return f"{one:.10g} {relation} {other:.10g}, by {gap:.3g}"

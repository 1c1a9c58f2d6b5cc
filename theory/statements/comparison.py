"""Both sides of a statement on one instance.

A comparison is broken where it misses by more than `tolerance` times its scale, or at all if both sides are
integers or fractions. It keeps a summary of its arrays and not the arrays, so that a long run can be compared
a stretch at a time.
"""

import math
import threading
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal, NamedTuple, NoReturn, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from ..._base.checks import non_negative, spell
from ..._base.errors import InputError
from .sides import Number, Sides, doubles, flatten, fraction, is_rational, real

Relation = Literal["≤", "≥", "="]

TOLERANCE = 1e-9
FAR = -3.0  # Below any score that an informative entry can have.
FAINT = 1e-7  # A miss that the tolerance hides is worth a word if it is this share of the sides.
NORMWISE = 1e-12  # Linear algebra leaves each entry of an identity off by such a share of the largest.


class Tap(threading.local):
    """The comparisons of one call of a claim are numbered, so that a second call can read the same one."""

    count = 0
    tolerance = TOLERANCE  # Of a comparison that names none.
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

    def with_probability(self, probability: float) -> "Comparison":
        """The statement holds in at least this share of trials."""
        self._require_plain("with_probability")
        if not probability <= 1:
            raise InputError(f"with_probability takes 1 − p, which is at most 1, not {probability}")
        if probability <= 0:  # Anything holds that often.
            return Comparison(nan=self.nan)
        return replace(self, probability=float(probability))

    def in_expectation(self, between: tuple[float, float]) -> "Comparison":
        """The statement holds for the mean of the value, which always lies in `between`."""
        self._require_plain("in_expectation")
        low, high = map(float, between)
        if self.entries != 1:
            raise InputError("in_expectation compares one number with one bound: index or sum the arrays")
        if not -math.inf < low <= high < math.inf:
            raise InputError(f"between must be a finite range (low, high), not {between}")
        if self.value < low - self.slack or self.value > high + self.slack:
            raise InputError(f"the value {spell(self.value)} is outside between={between}: widen the range")
        free = {"≤": self.bound >= high, "≥": self.bound <= low, "=": False}[self.relation]
        return replace(self, between=(low, high), informative=self.informative and not free)

    def require(self) -> None:
        """Assert the comparison."""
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


class Options(TypedDict, total=False):
    tolerance: float
    scale: ArrayLike  # In place of max(|value|, |bound|, 1).
    steps: ArrayLike  # The step of each entry along the first axis, so that a violation can name it.
    label: str  # Which part of a statement this is.


def at_most(
    value: ArrayLike, bound: ArrayLike, trivial: ArrayLike | None = None, **options: Unpack[Options]
) -> Comparison:
    """value ≤ bound. It is informative where the bound is below `trivial`, the value that holds for free."""
    return compare("≤", value, bound, trivial, **options)


def at_least(
    value: ArrayLike, bound: ArrayLike, trivial: ArrayLike | None = None, **options: Unpack[Options]
) -> Comparison:
    """value ≥ bound. It is informative where the bound is above `trivial`."""
    return compare("≥", value, bound, trivial, **options)


def equal(
    value: ArrayLike, bound: ArrayLike, trivial: ArrayLike | None = None, **options: Unpack[Options]
) -> Comparison:
    """value = bound. It is informative where the bound differs from `trivial`."""
    return compare("=", value, bound, trivial, **options)


def all_of(*parts: Comparison | Iterable[Comparison]) -> Comparison:
    """Every part holds. An iterator of parts is read only as far as its first broken one."""
    whole = Comparison()
    for part in parts:
        if isinstance(part, Comparison):
            whole = _both(whole, part)
        elif isinstance(part, list | tuple | Iterator):
            for piece in _yielded_and_returned(part) if isinstance(part, Generator) else part:
                whole = _both(whole, piece if isinstance(piece, Comparison) else all_of(piece))
                if whole.broken and isinstance(part, Iterator):
                    break
        else:
            raise TypeError(
                f"a claim must return a comparison, not {type(part).__name__}: "
                "write `return at_most(value, bound)`, or use at_least or equal"
            )
    return whole


def _yielded_and_returned(parts: Generator[Any, Any, Any]) -> Iterator[Any]:
    if (last := (yield from parts)) is not None:
        yield last


def _both(one: Comparison, other: Comparison) -> Comparison:
    other._require_plain("all_of")
    shown = max(one, other, key=_interest)
    return replace(
        shown,
        entries=one.entries + other.entries,
        nan=one.nan or other.nan,
        informative=one.informative or other.informative,
        tightness=max((c.tightness for c in (one, other) if c.tightness is not None), default=None),
        margin=max(one.margin, other.margin),
        ratio=max(one.ratio, other.ratio),
        faint=one.faint or other.faint,
    )


def _interest(c: Comparison) -> tuple[float, ...]:
    earliest = -(c.step or 0) if c.broken or c.nan else 0
    return c.broken, c.nan, earliest, c.informative, c.tightness or 0, c.ratio, c.entries


@np.errstate(all="ignore")
def compare(
    relation: Relation,
    value: ArrayLike,
    bound: ArrayLike,
    trivial: ArrayLike | None = None,
    *,
    tolerance: float | None = None,
    scale: ArrayLike | None = None,
    steps: ArrayLike | None = None,
    label: str = "",
) -> Comparison:
    free = {"≤": math.inf, "≥": -math.inf, "=": math.inf}[relation] if trivial is None else trivial
    sides = flatten(value=value, bound=bound, trivial=free)
    tap.count += 1
    if tap.listener and (answer := tap.listener(tap.count, sides)) is not None:
        return answer
    if not sides.values.size:
        return Comparison(relation=relation)
    values, bounds, frees = map(doubles, (sides.values, sides.bounds, sides.frees))
    exact = sides.exact
    small, large = (bounds, values) if relation == "≥" else (values, bounds)
    gaps = sides.exact_gaps() if exact else values - bounds
    miss = np.abs(gaps) if relation == "=" else gaps if relation == "≤" else -gaps
    size = np.maximum(np.abs(values), np.abs(bounds))
    if not np.isfinite(size).all():  # An infinite side must not buy an infinite tolerance.
        miss[values == bounds] = 0
        size[np.isinf(size)] = 1
    usual = tolerance is None and scale is None
    if tolerance is None:
        tolerance = 0 if exact and usual else tap.tolerance
    scales = np.maximum(size, 1)
    if scale is not None:
        scales = doubles(np.broadcast_to(real("scale", scale), sides.shape).ravel())
        scales = scales if sides.kept is None else scales[sides.kept]
    slack = non_negative("tolerance", tolerance) * scales
    excess = miss - slack
    informative = {"≤": np.less, "≥": np.greater, "=": np.not_equal}[relation](bounds, frees)

    # A tie is no lead for the search: most are instances on which both sides vanish or coincide.
    leads = informative & (np.abs(miss) > slack)
    ratios = np.where(leads, excess / (size + slack), FAR)
    # A quotient of two rounding errors says nothing about a constant.
    quotients = np.where(informative & (bounds > slack) & (large > 0), small / large, -math.inf)

    broken, nan = excess > 0, np.isnan(excess) | np.isnan(frees)
    is_broken, is_nan, tightness = bool(broken.any()), bool(nan.any()), float(quotients.max())
    tight = relation != "=" and math.isfinite(tightness)
    closest = quotients if tight else ratios if leads.any() else miss
    entry = int((broken if is_broken else nan if is_nan else closest).argmax())
    index = sides.position(entry)
    step = None if steps is None else int(np.ravel(steps)[index[0] if index else 0])

    def at(entry: int, step: int | None = None) -> Miss:
        return Miss(tap.count, entry, sides.values[entry], sides.bounds[entry], float(slack[entry]), step)

    noise = NORMWISE * size.max() if relation == "=" else 0
    hidden = usual and not is_broken and (faint := (miss > FAINT * size + noise) & (bounds != 0)).any()
    return Comparison(
        relation=relation,
        value=float(values[entry]),
        bound=float(bounds[entry]),
        slack=float(slack[entry]),
        label=label,
        step=step,
        index=index if steps is None else index[1:],
        entries=values.size,
        broken=is_broken,
        nan=is_nan,
        informative=bool(informative.any()),
        tightness=(tightness if is_broken else min(tightness, 1.0)) if tight else None,
        margin=_score((excess / scales).max(where=leads, initial=FAR)),
        ratio=_score(ratios.max()),
        miss=at(entry, step),
        faint=at(int(np.where(faint, size, 0).argmax())) if hidden else None,
        aside=sides.doubt_about_shapes() if is_broken else "",
    )


def _score(number: float) -> float:
    return FAR if math.isnan(number) else min(float(number), -FAR)

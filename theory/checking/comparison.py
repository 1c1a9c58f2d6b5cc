"""Both sides of a statement on one instance.

A comparison is broken where it misses by more than `tolerance` times its scale. It keeps a summary of its
arrays and not the arrays, so that a long run can be compared a stretch at a time.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, NoReturn, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from ...mdps._inputs import Floats, non_negative, spell

Relation = Literal["≤", "≥", "="]

TOLERANCE = 1e-9
FAR = -3.0  # Below any score that an informative entry can have.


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

    def with_probability(self, probability: float) -> "Comparison":
        """The statement holds in at least this share of trials."""
        self._require_plain("with_probability")
        if not probability <= 1:
            raise ValueError(f"with_probability takes 1 − p, which is at most 1, not {probability}")
        if probability <= 0:  # Anything holds that often.
            return Comparison(nan=self.nan)
        return replace(self, probability=float(probability))

    def in_expectation(self, between: tuple[float, float]) -> "Comparison":
        """The statement holds for the mean of the value, which always lies in `between`."""
        self._require_plain("in_expectation")
        low, high = map(float, between)
        if self.entries != 1:
            raise ValueError("in_expectation compares one number with one bound: index or sum the arrays")
        if not -math.inf < low <= high < math.inf:
            raise ValueError(f"between must be a finite range (low, high), not {between}")
        if self.value < low - self.slack or self.value > high + self.slack:
            raise ValueError(f"the value {spell(self.value)} is outside between={between}: widen the range")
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
        step = "" if self.step is None else f"step {self.step:,}"
        place = ", ".join(filter(None, [self.label, step, f"entry {list(self.index)}" * bool(self.index)]))
        return f"{place}: {sides}" if place else sides

    def _require_plain(self, where: str) -> None:
        if self.statistical:
            raise ValueError(
                f"{where} takes plain comparisons: call with_probability or in_expectation once, on the whole"
            )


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
            for piece in part:
                whole = _both(whole, piece if isinstance(piece, Comparison) else all_of(piece))
                if whole.broken and isinstance(part, Iterator):
                    break
        else:
            raise TypeError(
                f"a claim must return a comparison, not {type(part).__name__}: "
                "write `return at_most(value, bound)`, or use at_least or equal"
            )
    return whole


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
    tolerance: float = TOLERANCE,
    scale: ArrayLike | None = None,
    steps: ArrayLike | None = None,
    label: str = "",
) -> Comparison:
    free = {"≤": math.inf, "≥": -math.inf, "=": math.inf}[relation] if trivial is None else trivial
    shape, (values, bounds, frees) = _flatten(value=value, bound=bound, trivial=free)
    if not values.size:
        return Comparison(relation=relation)
    small, large = (bounds, values) if relation == "≥" else (values, bounds)
    miss = np.abs(small - large) if relation == "=" else small - large
    size = np.maximum(np.abs(values), np.abs(bounds))
    if not np.isfinite(size).all():  # An infinite side must not buy an infinite tolerance.
        miss[values == bounds] = 0
        size[np.isinf(size)] = 1
    scales = np.maximum(size, 1) if scale is None else np.broadcast_to(_real("scale", scale), shape).ravel()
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
    entry = int(
        (
            broken
            if is_broken
            else nan
            if is_nan
            else quotients
            if tight
            else ratios
            if leads.any()
            else miss
        ).argmax()
    )
    index = tuple(map(int, np.unravel_index(entry, shape)))
    return Comparison(
        relation=relation,
        value=float(values[entry]),
        bound=float(bounds[entry]),
        slack=float(slack[entry]),
        label=label,
        step=None if steps is None else int(np.ravel(steps)[index[0] if index else 0]),
        index=index if steps is None else index[1:],
        entries=values.size,
        broken=is_broken,
        nan=is_nan,
        informative=bool(informative.any()),
        tightness=(tightness if is_broken else min(tightness, 1.0)) if tight else None,
        margin=_score((excess / scales).max(where=leads, initial=FAR)),
        ratio=_score(ratios.max()),
    )


def _score(number: float) -> float:
    return FAR if math.isnan(number) else min(float(number), -FAR)


def _flatten(**sides: ArrayLike) -> tuple[tuple[int, ...], list[Floats]]:
    arrays = [_real(name, side) for name, side in sides.items()]
    try:
        shape = np.broadcast(*arrays).shape
    except ValueError:
        shapes = ", ".join(f"{name} {list(array.shape)}" for name, array in zip(sides, arrays, strict=True))
        raise ValueError(f"the shapes of a comparison do not match: {shapes}") from None
    return shape, [(a if a.shape == shape else np.full(shape, a)).ravel() for a in arrays]


def _real(name: str, side: Any) -> Floats:
    if side is None or np.iscomplexobj(side):
        raise ValueError(f"the {name} of a comparison must be real numbers, not {side!r}")
    return np.asarray(side, dtype=np.float64)

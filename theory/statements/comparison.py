"""Both sides of a statement on one instance.

A comparison is broken where it misses by more than `tolerance` times its scale, or at all if both sides are
integers or fractions. It keeps a summary of its arrays and not the arrays, so that a long run can be compared
a stretch at a time.
"""

import math
from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from typing import Any, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from ..._base.checks import Floats, non_negative
from ..._base.errors import InputError
from .batches import Entries, Loan, lender
from .outcome import FAR, TOLERANCE, Comparison, Miss, Relation, tap
from .sides import doubles, flatten, real

__all__ = [
    "FAR",
    "TOLERANCE",
    "Comparison",
    "Miss",
    "all_of",
    "at_least",
    "at_most",
    "compare",
    "constants",
    "equal",
    "tap",
]

FAINT = 1e-7  # A miss that the tolerance hides is worth a word if it is this share of the sides.
NORMWISE = 1e-12  # Linear algebra leaves each entry of an identity off by such a share of the largest.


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
                if isinstance(part, Iterator):
                    lender.take_back()
                    if whole.broken and not tap.growing:
                        break
            whole = replace(whole, loans=None) if isinstance(part, Iterator) else whole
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
    if one.entries and other.entries and one.hides != other.hides:
        raise InputError(
            "the parts of a claim must all hide the same: a constant, or logarithms too, or nothing"
        )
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
        hides=one.hides or other.hides,
        quotient=max(one.quotient, other.quotient),
        loans=_joined(one, other),
    )


def _joined(one: Comparison, other: Comparison) -> tuple[Loan, ...] | None:
    """One loan that was taken back says all that the others could."""
    if one.loans is None or other.loans is None:
        return None
    return one.loans[:1] if one.loans and not one.loans[0].entries else one.loans + other.loans


def _interest(c: Comparison) -> tuple[float, ...]:
    earliest = -(c.step or 0) if c.broken or c.nan else 0
    return (
        c.broken,
        c.nan,
        earliest,
        c.quotient if c.hides else 0,
        c.informative,
        c.tightness or 0,
        c.ratio,
        c.entries,
    )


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
    needed = constants(relation, values, bounds, slack) if tap.growing else quotients
    one_bound = math.prod(sides.given[1]) == 1
    loan = lender.lend(Entries(values, excess, needed, ratios, one_bound, sides.shape, sides.kept))
    tight = relation != "=" and math.isfinite(tightness)
    closest = quotients if tight else ratios if leads.any() else miss
    shown = broken if is_broken else nan if is_nan else closest
    if tap.growing and is_broken:  # It may yet hide a constant, and then the worst entry counts.
        shown = np.where(broken, needed, -1)
    entry = int(shown.argmax())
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
        quotient=float(needed.max()) if tap.growing else -math.inf,
        loans=(loan,),
    )


def constants(relation: Relation, values: Floats, bounds: Floats, slack: Floats) -> Floats:
    """The least constant that makes each entry hold. Two sides that may be mere rounding tell nothing: −∞."""
    if relation == "=":
        return np.maximum(constants("≤", values, bounds, slack), constants("≥", values, bounds, slack))
    small, large = (bounds, values) if relation == "≥" else (values, bounds)
    needed = np.maximum(small, 0) / np.maximum(large, 0)
    return np.where(((large > slack / 100) | (small > slack)) & ~np.isnan(needed), needed, -math.inf)


def _score(number: float) -> float:
    return FAR if math.isnan(number) else min(float(number), -FAR)

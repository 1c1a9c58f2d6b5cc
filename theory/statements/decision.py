"""Which entries of a relation hold, and how near each comes to failing.

An entry is broken where it misses by more than the tolerance times its scale, or at all if both sides are
integers or fractions. A strict one is broken by any miss and by a tie, unless it names a tolerance or
a scale.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._base.checks import Floats
from .numbers import differences, doubles, is_exact
from .relation import TOLERANCE as TOLERANCE
from .relation import Relation, Symbol

TIE = 1e-100  # The excess of a tie, where that breaks a relation.
FAR = -3.0  # Below any score that an informative entry can have.


class Decision(NamedTuple):
    """One number for each entry."""

    relation: Relation
    values: Floats
    bounds: Floats
    size: Floats  # Of the larger side.
    scales: Floats
    miss: Floats  # Above 0 where the relation fails as computed,
    slack: Floats  # which the tolerance allows this far.
    excess: Floats  # Above 0 where it is broken.
    informative: NDArray[np.bool_]


class Scores(NamedTuple):
    """What search climbs, and what a result reports. One number for each entry."""

    ratios: Floats  # The excess over the size of the sides,
    margins: Floats  # and over the scale.
    tightness: Floats  # value/bound, or −∞ where that says nothing.
    constants: Floats  # The least constant that makes the entry hold, as a factor
    terms: Floats  # and as a term. Below 0 the entry has room to spare.


@np.errstate(all="ignore")
def decide(relation: Relation, usual_tolerance: float = TOLERANCE) -> Decision:
    given = relation.flat(relation.value), relation.flat(relation.bound)
    values, bounds, trivial = map(doubles, (*given, relation.flat(relation.trivial)))
    floats = given[0].dtype.kind == given[1].dtype.kind == "f"
    gaps, symbol = values - bounds if floats else differences(*given), relation.symbol
    miss = np.abs(gaps) if symbol == "=" else gaps if symbol == "≤" else -gaps
    size = np.maximum(np.abs(values), np.abs(bounds))
    if not np.isfinite(size).all():  # An infinite side must not buy an infinite tolerance.
        miss[np.isinf(values) & (values == bounds)] = 0
        size[np.isinf(size)] = 1
    if (tolerance := relation.tolerance) is None:
        exact = not floats and relation.scale is None and all(map(is_exact, given))
        tolerance = 0 if exact else usual_tolerance
    scales = np.maximum(size, 1) if relation.scale is None else doubles(relation.flat(relation.scale))
    slack = tolerance * scales
    excess = miss - slack
    if relation.strict:
        excess = miss.copy() if relation.tolerance is None and relation.scale is None else excess
        excess[excess == 0] = TIE
    excess[trivial != trivial] = math.nan
    informative = (
        bounds < trivial if symbol == "≤" else bounds > trivial if symbol == "≥" else bounds != trivial
    )
    if relation.strict:  # What holds for free is not strict.
        informative |= (bounds == trivial) & np.isfinite(trivial)
    return Decision(relation, values, bounds, size, scales, miss, slack, excess, informative)


@np.errstate(all="ignore")
def score(decision: Decision) -> Scores:
    relation, values, bounds, size, scales, miss, slack, excess, informative = decision
    small, large = (bounds, values) if relation.symbol == "≥" else (values, bounds)
    # A tie is no lead for the search: most are instances on which both sides vanish or coincide.
    # But it is what breaks a strict relation.
    leads = informative if relation.strict else informative & (np.abs(miss) > slack)
    return Scores(
        np.where(leads, excess / (size + (np.maximum(slack, TIE) if relation.strict else slack)), FAR),
        np.where(leads, excess / scales, FAR),
        # A quotient of two rounding errors says nothing about a constant.
        np.where(informative & (bounds > slack) & (large > 0), small / large, -math.inf),
        constants(relation.symbol, values, bounds, slack),
        terms(miss, slack),
    )


def terms(miss: Floats, slack: Floats) -> Floats:
    """The least that must be added to each bound. A miss that may be mere rounding needs nothing."""
    return np.where(miss > slack, miss, np.fmin(miss, 0))


def constants(symbol: Symbol, values: Floats, bounds: Floats, slack: Floats) -> Floats:
    """The least constant that makes each entry hold. Two sides that may be mere rounding tell nothing: −∞."""
    if symbol == "=":
        return np.maximum(constants("≤", values, bounds, slack), constants("≥", values, bounds, slack))
    small, large = (bounds, values) if symbol == "≥" else (values, bounds)
    needed = np.maximum(small, 0) / np.maximum(large, 0)
    return np.where(((large > slack / 100) | (small > slack)) & ~np.isnan(needed), needed, -math.inf)

"""Many independent trials in one comparison, one for each place on its first axis."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ..._base.checks import Floats
from ..._base.errors import InputError
from .decision import Decision, score
from .hidden import Hidden
from .relation import Relation

TOP = 256  # Of a batch's quotients, so many of the largest are kept.
STEADY = 3  # Search climbs a trial that at least so many others pass.


@dataclass(frozen=True)
class Batch:
    trials: int
    failures: int = 0
    misses: int = 0  # The failures, and the trials that only the tolerance lets pass.
    events: int = 0  # Of a mean: the trials whose value is not 0.
    score: float = 0.0  # The `ratio` of a trial near the 1 − p quantile,
    quotient: float = 0.0  # and value/bound at that quantile.
    top: Floats = field(default_factory=lambda: np.empty(0), repr=False, compare=False)
    values: Floats | None = field(default=None, repr=False, compare=False)  # Of a mean.


def for_a_probability(parts: Sequence[Decision], allowed: float, hides: Hidden | None) -> Batch:
    """A trial fails if any of its entries is broken."""
    _require_one_axis(parts)
    worst = []
    for part in parts:
        scores = score(part)
        needed = scores.tightness if hides is None else scores.terms if hides.added else scores.constants
        columns = part.excess, part.miss, needed, scores.ratios
        worst.append([_by_trial(part.relation, entries) for entries in columns])
    excess, miss, quotients, ratios = np.max(worst, axis=0)
    trials, rank = len(excess), math.floor(allowed * len(excess))
    top, near = _largest(quotients, max(TOP, rank + 1)), _largest(ratios, max(rank, STEADY) + 1)[-1]
    failures, misses = (int(np.count_nonzero(each > 0)) for each in (excess, miss))
    return Batch(trials, failures, misses, score=float(near), quotient=float(top[rank]), top=top[:TOP].copy())


def failures_in(parts: Sequence[Decision], independent: bool) -> NDArray[np.bool_]:
    """Whether any entry is broken, in each trial."""
    if not independent:
        return np.array(any((part.excess > 0).any() for part in parts))
    _require_one_axis(parts)
    return np.asarray(np.max([_by_trial(part.relation, part.excess) for part in parts], axis=0) > 0)


def for_a_mean(parts: Sequence[Decision]) -> Batch:
    _require_one_axis(parts)
    relation, values = parts[0].relation, parts[0].values
    if len(parts) > 1 or len(relation.shape) > 1 or relation.kept is not None:
        raise InputError("in_expectation(independent=True) compares one number for each trial with one bound")
    if relation.bound.size != 1:
        raise InputError("in_expectation needs the same bound in every trial: move its random part over")
    return Batch(len(values), events=int(np.count_nonzero(values)), values=values)


def _require_one_axis(parts: Sequence[Decision]) -> None:
    if len(lengths := {part.relation.shape[:1] for part in parts}) != 1 or () in lengths:
        raise InputError(
            "with independent=True, the first axis holds the trials: give every part the same one"
        )


def _by_trial(relation: Relation, entries: Floats) -> Floats:
    """The largest in each trial."""
    if relation.kept is not None:
        entries, shown = np.full(math.prod(relation.shape), -math.inf), entries
        entries[relation.kept] = shown
    return entries if len(relation.shape) == 1 else entries.reshape(relation.shape[0], -1).max(axis=1)


def _largest(numbers: Floats, count: int) -> Floats:
    """From the largest down."""
    cut = max(len(numbers) - count, 0)
    return np.sort(np.partition(numbers, cut)[cut:])[::-1]

"""Whether a relation holds at a point of fractions, with no tolerance."""

from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import NamedTuple, TypeVar

import numpy as np
from flint import ctx

from ..formula import Relation
from .evaluator import Evaluator
from .exact import Undecided
from .reals import UNDEFINED, Real, sign

PRECISIONS = (128, 640, 3200)  # Bits. Each is tried if the one before cannot tell.
_HOLDS = {"≤": (0, 1), "<": (1,), "=": (0,), "≠": (-1, 1), "O": (-1, 0, 1), "Õ": (-1, 0, 1)}

Answer = TypeVar("Answer")


class Truth(Enum):
    FALSE = auto()
    UNDEFINED = auto()
    UNKNOWN = auto()  # The balls overlap.
    TRUE = auto()


class Comparison(NamedTuple):
    """One entry of a relation, as `small op large`."""

    truth: Truth
    op: str
    small: Real
    large: Real
    entry: tuple[int, ...]  # Within the vector or the table, from 1.


def comparisons(evaluator: Evaluator, relation: Relation) -> Iterator[Comparison]:
    """Of one point."""
    try:
        op, small, large, applies, rank, _ = evaluator.sides(relation)
    except Undecided:
        yield Comparison(Truth.UNKNOWN, relation.op, UNDEFINED, UNDEFINED, ())
        return
    for at in np.ndindex(small.shape):
        condition = 1 if applies is None else applies[at]
        if condition == 0:
            continue
        gap = large[at] - small[at]
        if gap is UNDEFINED or condition is UNDEFINED:
            truth = Truth.UNDEFINED
        elif (found := sign(gap)) in _HOLDS[op] or (found is None and op in "OÕ"):
            truth = Truth.TRUE
        else:
            truth = Truth.FALSE if found is not None and condition == 1 else Truth.UNKNOWN
        yield Comparison(truth, op, small[at], large[at], tuple(each + 1 for each in at[len(at) - rank :]))


def truth_of(evaluator: Evaluator, relation: Relation) -> Truth:
    """As a fact, which must hold in every entry."""
    return min(
        (each.truth for each in comparisons(evaluator, relation)),
        key=lambda each: each.value,
        default=Truth.TRUE,
    )


def precisely(
    attempt: Callable[[], Answer], settled: Callable[[Answer], bool], most: int = PRECISIONS[-1]
) -> Answer:
    """At the first precision that settles it, or else at the last."""
    for bits in PRECISIONS:
        with ctx.workprec(bits):
            answer = attempt()
        if settled(answer) or bits >= most:
            break
    return answer

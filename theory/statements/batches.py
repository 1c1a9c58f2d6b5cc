"""Many independent trials in one comparison, one for each place on its first axis."""

import math
import threading
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..._base.checks import Floats, Ints
from ..._base.errors import InputError

HELD = 4_000_000  # The most entries of earlier comparisons that stay in memory.
TOP = 256  # Of a batch's quotients, so many of the largest are kept.
STEADY = 3  # Search climbs a trial that at least so many others pass.


class Entries(NamedTuple):
    """The flat arrays of one comparison."""

    values: Floats
    excess: Floats  # Above 0 where it is broken.
    quotients: Floats
    ratios: Floats
    one_bound: bool
    shape: tuple[int, ...]
    kept: Ints | None  # The entries that no mask hides, if one does.

    def worst(self, entries: Floats) -> Floats:
        """The largest in each trial."""
        if self.kept is not None:
            entries, shown = np.full(math.prod(self.shape), -math.inf), entries
            entries[self.kept] = shown
        return entries if len(self.shape) == 1 else entries.reshape(self.shape[0], -1).max(axis=1)


@dataclass(eq=False)
class Loan:
    """A comparison cannot know if it will be asked for its trials, and a long run makes very many of them."""

    entries: Entries | None


class Lender(threading.local):
    """It takes back the oldest loans, so that memory does not grow with a run."""

    def __init__(self) -> None:
        self._loans: deque[Loan] = deque()
        self._size = 0

    def lend(self, entries: Entries) -> Loan:
        self.take_back(HELD)
        self._loans.append(loan := Loan(entries))
        self._size += len(entries.values) + 100
        return loan

    def take_back(self, most: int = 0) -> None:
        while self._size > most:
            loan = self._loans.popleft()
            self._size -= 100 + (len(loan.entries.values) if loan.entries else 0)
            loan.entries = None


lender = Lender()


@dataclass(frozen=True)
class Batch:
    trials: int
    failures: int = 0
    score: float = 0.0  # The `ratio` of a trial near the 1 − p quantile,
    quotient: float = 0.0  # and value/bound at that quantile.
    top: Floats = field(default_factory=lambda: np.empty(0), repr=False, compare=False)
    values: Floats | None = field(default=None, repr=False, compare=False)  # Of a mean.


def for_a_probability(loans: tuple[Loan, ...] | None, allowed: float) -> Batch:
    """A trial fails if any of its entries is broken."""
    parts = _parts(loans)
    excess, quotients, ratios = (
        np.max([part.worst(getattr(part, name)) for part in parts], axis=0)
        for name in ("excess", "quotients", "ratios")
    )
    trials, rank = len(excess), math.floor(allowed * len(excess))
    top = _largest(quotients, max(TOP, rank + 1))
    score = _largest(ratios, max(rank, STEADY) + 1)[-1]
    return Batch(trials, int(np.count_nonzero(excess > 0)), float(score), float(top[rank]), top[:TOP].copy())


def for_a_mean(loans: tuple[Loan, ...] | None) -> Batch:
    first, *others = _parts(loans)
    if others or len(first.shape) > 1 or first.kept is not None:
        raise InputError("in_expectation(independent=True) compares one number for each trial with one bound")
    if not first.one_bound:
        raise InputError("in_expectation needs the same bound in every trial: move its random part over")
    return Batch(len(first.values), values=first.values)


def _parts(loans: tuple[Loan, ...] | None) -> list[Entries]:
    if loans is None:
        raise InputError(
            "with independent=True, give all_of a list: an iterator is read only to its first miss"
        )
    if len(parts := [loan.entries for loan in loans if loan.entries]) < len(loans):
        raise InputError(
            f"with independent=True, the parts of all_of may have {HELD:,} entries: take fewer trials"
        )
    if len(lengths := {part.shape[:1] for part in parts}) != 1 or () in lengths:
        raise InputError(
            "with independent=True, the first axis holds the trials: give every part the same one"
        )
    return parts


def _largest(numbers: Floats, count: int) -> Floats:
    """From the largest down."""
    cut = max(len(numbers) - count, 0)
    return np.sort(np.partition(numbers, cut)[cut:])[::-1]

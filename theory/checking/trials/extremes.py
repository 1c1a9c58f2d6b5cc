"""The instances on which floating point is likeliest to hide a miss."""

import math
from fractions import Fraction

import numpy as np

from ...statements.numbers import double
from ...statements.outcome import Entry, Outcome
from ..instances.values import leaves
from .sample import Sample

PARAMETERS = 6  # The first so many each get their largest instance.


class Extremes:
    def __init__(self) -> None:
        self._largest: dict[object, tuple[float, Sample]] = {}
        self._misses: list[tuple[Entry, Sample, Outcome]] = []  # Within the tolerance.

    def add(self, sample: Sample) -> None:
        sizes = [_log_size(value) for value in sample.instance.arguments.values()]
        for key, size in [("all", sum(sizes)), ("least", -sum(sizes)), *enumerate(sizes[:PARAMETERS])]:
            if key not in self._largest or size > self._largest[key][0]:
                self._largest[key] = size, sample
        for outcome in () if sample.statistical else sample.outcomes:
            if outcome.within_tolerance:
                self._misses.append((outcome.within_tolerance, sample, outcome))

    def largest(self) -> list[Sample]:
        """In each parameter and in all together, and the smallest."""
        return [sample for _, sample in self._largest.values()]

    def misses(self, most: int) -> list[tuple[Sample, Outcome]]:
        """From the largest to the smallest, since noise of one size may lie over real misses of another."""
        found = []
        for gross in (True, False):
            ranked = sorted(
                (each for each in self._misses if each[0].gross == gross), key=lambda e: -e[0].miss
            )
            found += [
                ranked[k][1:] for k in np.linspace(0, len(ranked) - 1, min(most, len(ranked))).astype(int)
            ]
        return found


def _log_size(value: object) -> float:
    total = 0.0
    for leaf in leaves(value):
        if isinstance(leaf, np.ndarray) and leaf.dtype.kind in "fiu":
            total += float(np.add.reduce(np.abs(np.asarray(leaf)), None, float))
        elif isinstance(leaf, int | float | np.integer | np.floating | Fraction):
            total += abs(double(leaf))
    return math.log(total) if 0 < total < math.inf else 0

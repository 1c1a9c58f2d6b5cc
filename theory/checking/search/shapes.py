"""Changes to a whole sequence of an instance: its length, and its shape.

A sum over a sequence is often largest where the terms are equal, or fall as a power or geometrically.
Changing one entry at a time does not get there.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from random import Random
from typing import NamedTuple

import numpy as np

from ...._base.checks import Floats
from ..instances.choices import Address, Choice, Tape, clamp, ends
from .mutation import mutate

SHORTEST = 3  # Entries of a sequence.
LONGEST = 1000  # The most that a size is raised by.


class Places(NamedTuple):
    """Of the entries of a sequence, from 1. One that is no table is a single row."""

    t: Floats
    row: Floats
    column: Floats


Shape = Callable[[Places], Floats]  # Numbers of size at most 1.

SHAPES: list[Shape] = [
    lambda at: at.t**0,
    lambda at: 1.0 * (at.t == 1),
    lambda at: at.t**-0.5,
    lambda at: np.where(at.t % 2 == 1, 1.0, -1.0),
    lambda at: 1 / at.t,
    lambda at: 0.5 ** (at.t - 1),
    lambda at: at.t / at.t[-1],
    lambda at: 1.0 * (at.t == at.t[-1]),
    lambda at: at.t**-0.25,
    lambda at: 0.9 ** (at.t - 1),
    lambda at: 0.5 ** (at.t[-1] - at.t),
    lambda at: at.t[::-1] ** -0.5,
    lambda at: 1.0 * (2 * at.t <= at.t[-1]),
    lambda at: at.t**-2.0,
    lambda at: -(at.t**0),
]
TABLES: list[Shape] = [
    lambda at: 1.0 * (at.column == 1),
    lambda at: 1.0 * (at.row == 1),
    lambda at: 1.0 * ((at.row - at.column) % at.column.max() == 0),
    lambda at: np.where(at.column <= at.row, 1.0, 0.0),
    lambda at: at.row**-0.5,
    lambda at: at.column**-0.5,
]


def shapes_for(among: Sequence[list[Address]]) -> list[Shape]:
    is_a_table = any(_places(sequence).row[-1] > 1 for sequence in among)
    return [*SHAPES[:2], *TABLES * is_a_table, *SHAPES[2:]] if among else []


def _places(sequence: list[Address]) -> Places:
    """The entries of a row have the same address, up to where the first two differ."""
    depth = next(k for k, (one, other) in enumerate(zip(*sequence[:2], strict=True)) if one != other)
    lengths = [len(list(row)) for _, row in groupby(sequence, lambda address: address[:depth])]
    columns = np.concatenate([np.arange(1.0, length + 1) for length in lengths])
    return Places(
        np.arange(1.0, len(sequence) + 1), np.repeat(np.arange(1.0, len(lengths) + 1), lengths), columns
    )


def sequences(tape: Tape) -> list[list[Address]]:
    """Runs of numbers that have one range and lie equally deep, split by argument where that is plain."""
    alike: dict[object, list[Address]] = defaultdict(list)
    for address, (kind, _, limits) in tape.items():
        if kind in (int, float):
            alike[kind, len(address), ends(limits)].append(address)
    found = []
    for addresses in alike.values():
        apart: dict[Address, list[Address]] = defaultdict(list)
        for address in addresses:
            apart[address[:2]].append(address)
        long = [each for each in apart.values() if len(each) >= SHORTEST]
        found += long or [addresses] * (len(addresses) >= SHORTEST)
    return found


def shaped(tape: Tape, shape: Shape, among: Sequence[list[Address]]) -> Tape:
    """Each of these sequences in that shape, as large as its range allows."""
    tape = dict(tape)
    for sequence in among:
        zero = clamp(0, limits := tape[sequence[0]].limits)
        far = max(reversed(ends(limits)), key=lambda end: abs(end - zero))
        reach = far - zero if abs(far) < 1e12 else math.copysign(1, far)
        _write(tape, sequence, zero + reach * shape(_places(sequence)))
    return tape


def longer(tape: Tape, lengths: Sequence[int] = (LONGEST // 4, 40)) -> Iterator[Tape]:
    """With one choice raised that may be a size, or one list made to go on. The caller sees which it was."""
    entries = {address for sequence in sequences(tape) for address in sequence}
    for address, (kind, value, limits) in tape.items():
        if kind is bool and not value and address[-1] == 0 and len(address) > 2:  # A list ends here.
            for length in lengths:
                more = {
                    (*address[:-2], place, 0): Choice(bool, place < length, limits)
                    for place in range(length + 1)
                }
                yield tape | more
        elif kind in (int, float) and address not in entries:
            high = min(ends(limits)[1], value + LONGEST)
            for raised in dict.fromkeys([high, kind(value + (high - value) / 4)]):
                if raised > value:
                    yield tape | {address: Choice(kind, kind(raised), limits)}


def bend(parent: Tape, random: Random) -> Tape:
    """A smooth change to one sequence, or any change to the choices outside them."""
    if not (found := sequences(parent)) or random.random() < 0.1:
        return mutate(parent, random)
    entries = {address for sequence in found for address in sequence}
    others = {address: choice for address, choice in parent.items() if address not in entries}
    if others and random.random() < 0.5:
        return {address: parent[address] for address in entries} | mutate(others, random)
    tape, sequence = dict(parent), random.choice(found)
    zero, t = clamp(0, parent[sequence[0]].limits), np.arange(1.0, len(sequence) + 1)
    logs = random.choice([t**0, np.log(t), t / t[-1], 1 / t, np.log(t[::-1])])
    values = np.array([float(parent[address].value - zero) for address in sequence])
    _write(tape, sequence, zero + values * np.exp(random.gauss(0, 10 ** random.uniform(-2, 0)) * logs))
    return tape


def _write(tape: Tape, sequence: list[Address], values: Floats) -> None:
    for address, value in zip(sequence, values.tolist(), strict=True):
        kind, _, limits = tape[address]
        if math.isfinite(value):
            tape[address] = Choice(
                kind, kind(clamp(value if kind is float else round(value), limits)), limits
            )

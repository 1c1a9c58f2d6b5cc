"""Random numbers for compiled agents: SplitMix64, whose whole state is one word of the agent's tables."""

import math

import numpy as np
from numpy.typing import NDArray

from ..._base.errors import InputError
from .compiled import jit
from .protocol import Task

Stream = NDArray[np.uint64]

TINY = 1e-300


def new_stream(task: Task, agent: object) -> Stream:
    """Seeded by one draw from `task.rng`, by which a caller can also tell that the agent is random."""
    if task.rng is None:
        raise InputError(
            f"{type(agent).__name__} is random: give its task rng=numpy.random.default_rng(seed)"
        )
    return task.rng.integers(2**64, size=1, dtype=np.uint64)


@jit
def uniform(stream: Stream) -> float:
    """The next number, in [0, 1)."""
    stream[0] += np.uint64(0x9E3779B97F4A7C15)
    word = stream[0]
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float((word ^ (word >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@jit
def one_of(count: int, stream: Stream) -> int:
    return int(uniform(stream) * count)


@jit
def standard_normal(stream: Stream) -> float:
    """By Marsaglia's polar method."""
    while True:
        x, y = 2 * uniform(stream) - 1, 2 * uniform(stream) - 1
        square = x * x + y * y
        if 0 < square < 1:
            return x * math.sqrt(-2 * math.log(square) / square)


@jit
def standard_gamma(shape: float, stream: Stream) -> float:
    """By the method of Marsaglia and Tsang (2000). It is never 0.

    numba has numpy's samplers, but they need the reference counts that `jit` turns off.
    """
    if shape == 1:
        return max(-math.log(1 - uniform(stream)), TINY)
    factor = uniform(stream) ** (1 / shape) if shape < 1 else 1.0
    d = shape + (shape < 1) - 1 / 3
    while True:
        x = standard_normal(stream)
        v, u = (1 + x / math.sqrt(9 * d)) ** 3, uniform(stream)
        if v > 0 and (u < 1 - 0.0331 * x**4 or math.log(u) < x * x / 2 + d * (1 - v + math.log(v))):
            return max(factor * d * v, TINY)

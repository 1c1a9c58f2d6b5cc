"""Loops over the three arrays of a sparse matrix. Only large MDPs that mix slowly pay for loading numba."""

import math

import numpy as np

from ..._base.checks import Floats, Ints
from ..._base.machine_code import njit

Arrays = tuple[Ints, Ints, Floats]  # indptr, indices and data
NEGLIGIBLE = 1e-30  # Beside a diagonal of at least 1 − γ. Far smaller numbers are slow to multiply.


@njit
def gauss_seidel(matrix: Arrays, rewards: Floats, gamma: float, share: float, values: Floats) -> None:
    """Value iteration in place, there and back. It carries a better action far, unlike a round.

    An action is repeated until it moves, or news would fade in each state that is slow to leave. That would
    magnify rounding too, so a gap of less than this `share` of a value counts as none.
    """
    starts, successors, chances = matrix
    n_states, n_actions = rewards.shape
    for visit in range(2 * n_states):
        state, best = min(visit, 2 * n_states - 1 - visit), -math.inf
        for action in range(n_actions):
            future, stays, row = 0.0, 0.0, state * n_actions + action
            for entry in range(np.uintp(starts[row]), np.uintp(starts[row + 1])):  # Unsigned is faster.
                future += chances[entry] * values[np.uintp(successors[entry])]
                stays += chances[entry] * (successors[entry] == state)
            gap = rewards[state, action] + gamma * future - values[state]
            if abs(gap) <= share * abs(values[state]):
                gap = 0.0
            best = max(best, gap / (1 - gamma * min(stays, 1.0)) if stays else gap)
        if best:  # Most states of a late round stay as they are, and the next need not wait for them.
            values[state] += best


@njit
def banded(matrix: Arrays, rows: Ints, gamma: float, gaps: Floats, place: Ints, width: int) -> Floats:
    """The d with (I − γP)d = gaps, where P has these `rows`, and no edge spans more than `width` places.

    The diagonal dominates, so Gaussian elimination needs no pivoting, and each row is reduced only once.
    """
    (starts, successors, chances), size = matrix, len(rows)
    states, line = np.empty(size, np.int64), np.empty(2 * width + 1)
    upper, solution = np.empty((size, width)), np.zeros(size + width)
    for state in range(size):
        states[place[state]] = state
    for here in range(size):
        state = states[here]
        line[:], right = 0.0, gaps[state]
        for entry in range(starts[rows[state]], starts[rows[state] + 1]):
            line[width + place[successors[entry]] - here] = -gamma * chances[entry]
        for column in range(width):
            factor, above = line[column], here - width + column
            if abs(factor) > NEGLIGIBLE:
                right -= factor * solution[above]
                for ahead in range(width):
                    line[np.uintp(column + 1 + ahead)] -= factor * upper[above, ahead]
        scale = 1 / max(1 + line[width], 1 - gamma)
        solution[here] = scale * right
        for ahead in range(width):
            upper[here, ahead] = scale * line[width + 1 + ahead]
    for here in range(size - 1, -1, -1):
        known = 0.0
        for ahead in range(width - 1, -1, -1):
            known += upper[here, ahead] * solution[here + 1 + ahead]
        solution[here] -= known
    return solution[place]

"""The argmax of A values that change one at a time, in O(log A) a change.

`winners` is a binary tree of 2A entries. Entry A + a is action a, and entry n is the better of the entries
2n and 2n + 1, so entry 1 is the best of all. Ties go to the lowest action.
"""

import numpy as np

from ..._base.checks import Floats, Ints
from .compiled import jit

BEST = 1


def all_tied(*shape: int) -> Ints:
    """A tree for each row of a constant array of this shape."""
    *rows, n_actions = shape
    winners = [0] * n_actions + list(range(n_actions))
    for node in reversed(range(BEST, n_actions)):
        winners[node] = min(winners[2 * node], winners[2 * node + 1])
    return np.tile(np.array(winners, np.int64), (*rows, 1))


@jit
def assign(values: Floats, winners: Ints, action: int, value: float) -> None:
    values[action] = value
    node = (len(values) + action) // 2
    while node >= BEST:
        one, other = winners[2 * node], winners[2 * node + 1]
        low, high = min(one, other), max(one, other)
        winners[node] = high if values[high] > values[low] else low
        node //= 2

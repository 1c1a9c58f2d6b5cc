"""A softmax over A actions and the mean of their values, in O(log A) a change or a draw.

`tree` is a binary tree whose second half holds the actions, padded to a power of two. Node n sums up the
nodes 2n and 2n + 1, in three columns: ln Σ exp(logit), the mean value, and the share of node 2n.
"""

import math

import numpy as np

from ..._base.checks import Floats
from .compiled import jit

ROOT = 1
LOGIT, VALUE, SHARE = range(3)


def all_even(n_states: int, n_actions: int) -> Floats:
    """A tree for each state, with every logit and every value 0."""
    leaves = 1 << int(n_actions - 1).bit_length()
    tree = np.zeros((2 * leaves, 3))
    tree[leaves + n_actions :, LOGIT] = -math.inf
    _merge_all(tree)
    return np.tile(tree, (n_states, 1, 1))


@jit
def mean(tree: Floats) -> float:
    return float(tree[ROOT, VALUE])


@jit
def assign(tree: Floats, action: int, logit: float, value: float) -> None:
    node = len(tree) // 2 + action
    tree[node, LOGIT], tree[node, VALUE] = logit, value
    while node > ROOT:
        node //= 2
        _merge(tree, node)


@jit
def quantile(tree: Floats, level: float) -> int:
    """The first action at which the cumulative probability passes `level`."""
    node, mass, leaves = ROOT, 1.0, len(tree) // 2
    while node < leaves:
        left = mass * tree[node, SHARE]
        if level < left or left == mass:  # Rounding must not lead into the padding.
            node, mass = 2 * node, left
        else:
            node, mass, level = 2 * node + 1, mass - left, level - left
    return node - leaves


@jit
def _merge(tree: Floats, node: int) -> None:
    left, right = tree[2 * node, LOGIT], tree[2 * node + 1, LOGIT]
    odds = 0.0 if right == -math.inf else math.exp(-abs(left - right))
    share = (1.0 if left >= right else odds) / (1 + odds)
    tree[node, LOGIT] = max(left, right) + math.log(1 + odds)
    tree[node, VALUE] = share * tree[2 * node, VALUE] + (1 - share) * tree[2 * node + 1, VALUE]
    tree[node, SHARE] = share


@jit
def _merge_all(tree: Floats) -> None:
    for node in range(len(tree) // 2 - 1, 0, -1):
        _merge(tree, node)

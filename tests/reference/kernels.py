"""Kernels as K(s, a, s', a'), which broadcast. A continuous state lies along the last axis.

On [state, one-hot action], two actions have inner product 1 or 0, and squared distance 0 or 2.
"""

import numpy as np


def gram(matrix, n_actions):
    return lambda s, a, s2, a2: np.asarray(matrix)[s * n_actions + a, s2 * n_actions + a2]


def linear(scale=1.0, offset=0.0):
    return lambda s, a, s2, a2: scale * ((s * s2).sum(axis=-1) + (a == a2)) + offset


def gaussian(eta):
    return lambda s, a, s2, a2: np.exp(-eta * (((s - s2) ** 2).sum(axis=-1) + 2 * (a != a2)))

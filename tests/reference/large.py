"""MDPs of any size, whose structures pull a solver in different directions."""

import numpy as np
from scipy import sparse

from gammaregret.mdps import TabularMDP


def from_successors(successors, chances, rewards, gamma):
    """`successors` is [S, A, branch], and `chances` broadcasts to it."""
    n_states, n_actions, branches = successors.shape
    entries = np.broadcast_to(chances, successors.shape).ravel()
    starts = np.arange(0, successors.size + 1, branches, dtype=np.int32)
    matrix = sparse.csr_array(
        (entries, successors.ravel().astype(np.int32), starts), (n_states * n_actions, n_states)
    )
    return TabularMDP(matrix, rewards, gamma)


def dense(states, gamma, rng, actions=10):
    return TabularMDP(rng.dirichlet(np.ones(states), (states, actions)), rng.random((states, actions)), gamma)


def scattered(states, gamma, rng, chances=None):
    branches = 5 if chances is None else len(chances)
    chances = rng.dirichlet(np.ones(5), (states, 4)) if chances is None else np.array(chances)
    return from_successors(
        rng.integers(states, size=(states, 4, branches)), chances, rng.random((states, 4)), gamma
    )


def ring(states, gamma, rng, one_reward=False):
    """An action goes left or right, and slips the other way one time in ten."""
    successors = (np.arange(states)[:, None, None] + np.array([[-1, 1], [1, -1]])) % states
    rewards = np.eye(states, 1) * np.ones(2) if one_reward else rng.random((states, 2))
    return from_successors(successors, np.array([0.9, 0.1]), rewards, gamma)


def random_ring(states, gamma, rng, reach=2):
    """Each of 4 actions leads to 3 random states nearby, which may coincide."""
    successors = (np.arange(states)[:, None, None] + rng.integers(-reach, reach + 1, (states, 4, 3))) % states
    return from_successors(successors, rng.dirichlet(np.ones(3), (states, 4)), rng.random((states, 4)), gamma)


def torus(states, gamma, rng):
    """Each action goes one way on a grid, or stays put one time in five."""
    side = int(states**0.5)
    row, column = np.divmod(np.arange(side**2), side)
    moves = [(row + i) % side * side + (column + j) % side for i, j in ((0, 1), (0, -1), (1, 0), (-1, 0))]
    successors = np.stack([np.transpose(moves), np.tile(row * side + column, (4, 1)).T], axis=2)
    return from_successors(successors, np.array([0.8, 0.2]), rng.random((side**2, 4)), gamma)


def islands(states, gamma, rng):
    """Two halves that each mix fast, and never meet."""
    half = states // 2
    successors = (
        rng.integers(half, size=(2 * half, 2, 4)) + (np.arange(2 * half) // half * half)[:, None, None]
    )
    return from_successors(
        successors, 0.25, rng.random((2 * half, 2)) * np.arange(2 * half)[:, None] / states, gamma
    )


def densified(mdp):
    return TabularMDP(mdp.transitions, mdp.rewards, mdp.gamma)


STRUCTURES = {
    "scattered": scattered,
    "deterministic": lambda *size: scattered(*size, chances=[1.0]),
    "nearly deterministic": lambda *size: scattered(*size, chances=[0.99, 0.01]),
    "ring": ring,
    "ring with one reward": lambda *size: ring(*size, one_reward=True),
    "random ring": random_ring,
    "wide random ring": lambda *size: random_ring(*size, reach=8),
    "torus": torus,
    "islands": islands,
}

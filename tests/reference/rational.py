"""Q* in exact rational arithmetic, by policy iteration."""

from fractions import Fraction

import numpy as np

exactly = np.vectorize(Fraction, otypes=[object])


def exact_q_values(transitions, rewards, gamma):
    """The arguments and the result hold Fractions."""
    states = np.arange(len(rewards))
    policy = np.zeros_like(states)
    while True:
        system = np.eye(len(states), dtype=int) - gamma * transitions[states, policy]
        q = rewards + gamma * (transitions @ eliminate(system, rewards[states, policy]))
        if (q[states, policy] == q.max(axis=1)).all():
            return q
        policy = q.argmax(axis=1)


def eliminate(matrix, vector):
    """Gauss–Jordan elimination. I − γP is diagonally dominant, so no pivot is 0."""
    rows = np.column_stack([matrix, vector])
    for i in range(len(rows)):
        pivot = rows[i] / rows[i, i]
        rows = rows - np.outer(rows[:, i], pivot)
        rows[i] = pivot
    return rows[:, -1]

"""Values, gains, biases and diameters in exact rational arithmetic. Arrays hold Fractions."""

import itertools
import math
from fractions import Fraction

import numpy as np

exactly = np.vectorize(Fraction, otypes=[object])


def exact_q_values(transitions, rewards, gamma):
    """Discounted, by policy iteration."""
    states = np.arange(len(rewards))
    policy = np.zeros_like(states)
    while True:
        system = np.eye(len(states), dtype=int) - gamma * transitions[states, policy]
        q = rewards + gamma * (transitions @ eliminate(system, rewards[states, policy]))
        if (q[states, policy] == q.max(axis=1)).all():
            return q
        policy = q.argmax(axis=1)


def eliminate(matrix, right):
    """Gauss–Jordan elimination, for a vector or a matrix on the right."""
    rows = np.column_stack([matrix, right])
    for i in range(len(rows)):
        other = i + np.flatnonzero(rows[i:, i])[0]
        rows[[i, other]] = rows[[other, i]]
        pivot = rows[i] / Fraction(rows[i, i])
        rows = rows - np.outer(rows[:, i], pivot)
        rows[i] = pivot
    return rows[:, len(rows) :].reshape(np.shape(right))


def rescaled(transitions):
    """Doubles as Fractions, with each row made to sum to exactly 1."""
    stored = exactly(transitions)
    return stored / stored.sum(axis=-1, keepdims=True)


def exact_stage_q_values(transitions, rewards, horizon):
    """Episodic, as [H, S, A]. Either table may have a first axis of stages."""
    transitions = np.broadcast_to(transitions, (horizon, *transitions.shape[-3:]))
    rewards = np.broadcast_to(rewards, transitions.shape[:-1])
    tables = [rewards[-1]]
    for stage in reversed(range(horizon - 1)):
        tables.append(rewards[stage] + transitions[stage] @ tables[-1].max(axis=1))
    return np.array(tables[::-1])


def reaches(chain):
    """Whether the row's state can lead to the column's, in any number of steps or none."""
    return np.linalg.matrix_power((chain != 0) | np.eye(len(chain), dtype=bool), len(chain))


def long_run(chain):
    """P*, the limit of the mean of the first n powers of P."""
    reach, generator = reaches(chain), np.eye(len(chain), dtype=int) - chain
    recurrent, shares = (reach <= reach.T).all(axis=1), 0 * chain
    for members in map(np.flatnonzero, np.unique(reach[recurrent], axis=0)):
        block = np.ix_(members, members)
        shares[block] = eliminate(generator[block].T + 1, np.ones(len(members), int))
    return eliminate(np.where(recurrent[:, None], np.eye(len(chain), dtype=int), generator), shares)


def exact_gain_and_bias(transitions, rewards, policy):
    states = np.arange(len(rewards))
    chain, paid = transitions[states, policy], rewards[states, policy]
    limit = long_run(chain)
    gain = limit @ paid
    return gain, eliminate(np.eye(len(states), dtype=int) - chain + limit, paid - gain)


def every_policy(transitions):
    return map(list, itertools.product(range(transitions.shape[1]), repeat=len(transitions)))


def exact_optimum(transitions, rewards):
    """The best gain of any policy, and the best bias of those that have it."""
    pairs = [exact_gain_and_bias(transitions, rewards, policy) for policy in every_policy(transitions)]
    best = np.max([gain for gain, _ in pairs], axis=0)
    return best, np.max([bias for gain, bias in pairs if (gain == best).all()], axis=0)


def exact_diameter(transitions):
    """For each target, the least times of all the policies that reach it from every state."""
    states, longest = np.arange(len(transitions)), 0
    for target in states:
        away, times = (states != target).astype(int), []
        for policy in every_policy(transitions):
            if policy[target] == 0 and reaches(chain := transitions[states, policy])[:, target].all():
                times.append(eliminate(np.eye(len(states), dtype=int) - away[:, None] * chain, away))
        if not times:
            return math.inf
        longest = max(longest, np.min(times, axis=0).max())
    return longest

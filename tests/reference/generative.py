"""Yeh (2024) with J × J matrices, refitting for every pick and every round."""

import numpy as np


def variances(gram, picks, noise):
    columns = gram[:, picks]
    solved = np.linalg.solve(columns[picks] + noise**2 * np.eye(len(picks)), columns.T)
    return gram.diagonal() - (columns * solved.T).sum(axis=1)


def greedy_picks(gram, points, noise):
    picks = []
    for _ in range(points):
        left = variances(gram, picks, noise)
        picks.append(int(np.argmax(left >= left.max() * (1 - 1e-10))))
    return picks


def q_values(gram, rewards, successors, gamma, picks, rounds, noise):
    """For a deterministic MDP, in which pair z leads to `successors[z]`."""

    def proxy(targets):
        weights = np.linalg.solve(gram[np.ix_(picks, picks)] + noise**2 * np.eye(len(picks)), targets)
        return rewards + gamma * (gram[:, picks] @ weights).reshape(rewards.shape)

    targets = np.zeros(len(picks))
    for _ in range(rounds):
        q = proxy(targets)
        targets = np.array([min(max(q[successors[z]].max(), 0), 1 / (1 - gamma)) for z in picks])
    return proxy(targets)

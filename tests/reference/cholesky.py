"""Two more ways to run Algorithm 3 on continuous states, as one would write them with no compiler."""

import numpy as np
from scipy.linalg import solve_triangular
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF


class CholeskyKernelQ:
    """L grows a row at a time, and L⁻¹k is cached for every next state and action."""

    def __init__(self, task, kernel, ridge, beta):
        self.kernel, self.ridge, self.beta, self.gamma = kernel, ridge, beta, task.gamma
        steps, self.all_actions, self.n = task.steps, np.arange(task.n_actions), 0
        self.states, self.next_states = np.zeros((2, steps, task.state_dim))
        self.actions, self.rewards = np.zeros(steps, int), np.zeros(steps)
        self.lower, self.whitened_targets = np.zeros((steps, steps)), np.zeros(0)
        self.solves = np.zeros((steps * task.n_actions, steps))
        self.estimates, self.variances = np.zeros((2, steps * task.n_actions))

    def solve(self, state):
        n, a = self.n, self.all_actions
        k = self.kernel(state, a[:, None], self.states[:n], self.actions[:n])
        solves = solve_triangular(self.lower[:n, :n], k.T, lower=True, check_finite=False).T
        return (
            solves,
            solves @ self.whitened_targets,
            self.kernel(state, a, state, a) - (solves**2).sum(axis=1),
        )

    def at(self, state):
        if self.n and np.array_equal(state, self.next_states[self.n - 1]):
            rows = slice((self.n - 1) * len(self.all_actions), self.n * len(self.all_actions))
            return self.solves[rows, : self.n], self.estimates[rows], self.variances[rows]
        return self.solve(state)

    def optimistic(self, estimates, variances):
        widths = np.sqrt(np.maximum(variances, 0) / self.ridge)
        return np.clip(estimates + self.beta * widths, 0, 1 / (1 - self.gamma))

    def q_values(self, state):
        return self.optimistic(*self.at(state)[1:])

    def observe(self, state, action, reward, next_state):
        n, size = self.n, len(self.all_actions)
        solves, _, variances = self.at(state)
        row, pivot = solves[action].copy(), np.sqrt(variances[action] + self.ridge)
        new, rows = slice(n * size, (n + 1) * size), slice((n + 1) * size)
        self.solves[new, :n], self.estimates[new], self.variances[new] = self.solve(next_state)
        self.states[n], self.actions[n], self.rewards[n], self.next_states[n] = (
            state,
            action,
            reward,
            next_state,
        )
        values = self.optimistic(self.estimates[rows], self.variances[rows]).reshape(-1, size).max(axis=1)
        self.n, self.lower[n, :n], self.lower[n, n] = n + 1, row, pivot
        k = self.kernel(self.next_states[: n + 1, None], self.all_actions, state, action).ravel()
        self.solves[rows, n] = (k - self.solves[rows, :n] @ row) / pivot
        self.variances[rows] -= self.solves[rows, n] ** 2
        targets = self.rewards[: n + 1] + self.gamma * values
        self.whitened_targets = solve_triangular(
            self.lower[: n + 1, : n + 1], targets, lower=True, check_finite=False
        )
        self.estimates[rows] = self.solves[rows, : n + 1] @ self.whitened_targets


class RefittingKernelQ:
    """scikit-learn's Gaussian process, fitted afresh at each step."""

    def __init__(self, task, eta, ridge, beta):
        self.ridge, self.beta, self.gamma, self.one_hot = ridge, beta, task.gamma, np.eye(task.n_actions)
        self.process = GaussianProcessRegressor(RBF((2 * eta) ** -0.5), alpha=ridge, optimizer=None)
        self.points, self.rewards, self.next_pairs = [], [], []

    def pairs(self, state):
        return [np.append(state, action) for action in self.one_hot]

    def optimistic(self, pairs):
        estimates, deviations = self.process.predict(np.array(pairs), return_std=True)
        return np.clip(estimates + self.beta * deviations / np.sqrt(self.ridge), 0, 1 / (1 - self.gamma))

    def q_values(self, state):
        return self.optimistic(self.pairs(state))

    def observe(self, state, action, reward, next_state):
        self.points.append(self.pairs(state)[action])
        self.rewards.append(reward)
        self.next_pairs += self.pairs(next_state)
        values = self.optimistic(self.next_pairs).reshape(len(self.rewards), -1).max(axis=1)
        self.process.fit(np.array(self.points), np.array(self.rewards) + self.gamma * values)

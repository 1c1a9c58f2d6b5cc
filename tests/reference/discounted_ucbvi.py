"""UCBVI-γ of He, Zhou and Gu (2021), in plain numpy."""

from math import log

import numpy as np


class LiteralDiscountedUCBVI:
    """The paper's rewards are sure. Here r is the mean of those observed. `horizon` is 1/(1 − γ)."""

    def __init__(self, task, delta=0.05, scale=1.0):
        self.task, self.delta, self.scale = task, delta, scale
        self.gamma, self.horizon = task.gamma, 1 / (1 - task.gamma)
        self.q = np.full((task.n_states, task.n_actions), self.horizon)
        self.visits, self.totals = np.zeros((2, task.n_states, task.n_actions))
        self.moves = np.zeros((task.n_states, task.n_actions, task.n_states))
        self.u = self.logarithm(max(task.steps, 2))
        self.beta = self.q.size**2 * self.u**5

    def logarithm(self, steps):
        return log(40 * self.q.size * steps**3 * self.horizon**2 * log(steps) ** 2 / self.delta)

    def variance(self, transitions, values):
        return (transitions * (values - (transitions @ values)[..., None]) ** 2).sum(axis=2)

    def correction(self):
        state_visits = np.maximum(self.visits.sum(axis=1), 1)
        return np.minimum(100 * self.beta * self.horizon**5 / state_visits, self.horizon**2)

    def bonus(self, transitions, values, visits):
        return (
            np.sqrt(8 * self.u * self.variance(transitions, values) / visits)
            + 8 * self.u * self.horizon / visits
            + np.sqrt(8 * (transitions @ self.correction()) / visits)
        )

    def backup(self, rewards, next_values, bonus):
        return rewards + self.gamma * next_values + self.gamma * bonus

    def clip(self, old, backup):
        return np.minimum(old, backup)

    def q_values(self, state):
        return self.q[state]

    def act(self, state):
        return int(self.q_values(state).argmax())

    def observe(self, state, action, reward, next_state):
        self.visits[state, action] += 1
        self.totals[state, action] += reward
        self.moves[state, action, next_state] += 1
        visits, values = np.maximum(self.visits, 1), self.q.max(axis=1)
        transitions = self.moves / visits[..., None]
        bonus = self.scale * self.bonus(transitions, values, visits)
        backup = self.backup(self.totals / visits, transitions @ values, bonus)
        self.q = np.where(self.visits > 0, self.clip(self.q, backup), self.q)

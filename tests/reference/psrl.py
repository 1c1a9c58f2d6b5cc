"""Posterior sampling, of Osband, Russo and Van Roy (2013), in plain numpy."""

import numpy as np


class LiteralPSRL:
    """The posterior is Dirichlet(`moves`) for each row, and Beta(`successes`, `failures`) for each reward."""

    def __init__(self, task, prior=1.0):
        self.task, self.rng = task, task.rng
        self.horizon, self.stage = task.setting.horizon, 0
        self.moves = np.full((task.n_states, task.n_actions, task.n_states), float(prior))
        self.successes, self.failures = np.ones((2, task.n_states, task.n_actions))
        self.q = np.zeros((self.horizon, task.n_states, task.n_actions))
        self.values = np.zeros((self.horizon + 1, task.n_states))
        self.plan()

    def draw(self):
        transitions = np.array([[self.rng.dirichlet(row) for row in rows] for rows in self.moves])
        return transitions, self.rng.beta(self.successes, self.failures)

    def succeeds(self, reward):
        return self.rng.random() < reward

    def plan(self):
        self.transitions, self.rewards = self.draw()
        for stage in reversed(range(self.horizon)):
            self.q[stage] = self.rewards + self.transitions @ self.values[stage + 1]
            self.values[stage] = self.q[stage].max(axis=1)

    def q_values(self, state):
        return self.q[self.stage, state]

    def act(self, state):
        return int(self.q_values(state).argmax())

    def observe(self, state, action, reward, next_state):
        self.moves[state, action, next_state] += 1
        (self.successes if self.succeeds(reward) else self.failures)[state, action] += 1
        self.stage = (self.stage + 1) % self.horizon
        if self.stage == 0:
            self.plan()

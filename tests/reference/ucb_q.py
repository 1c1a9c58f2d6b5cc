"""Q-learning with a Hoeffding bonus, of Jin, Allen-Zhu, Bubeck and Jordan (2018), in plain numpy."""

from math import log, sqrt

import numpy as np


class LiteralUCBQ:
    """Stages count from 0, so `values[horizon]` is the paper's V_{H+1} = 0."""

    def __init__(self, task, c=2**0.5, delta=0.05):
        self.task, self.c, self.delta = task, c, delta
        self.horizon, self.stage = task.setting.horizon, 0
        self.q = np.full((self.horizon, task.n_states, task.n_actions), float(self.horizon))
        self.values = np.vstack([self.q.max(axis=2), np.zeros(task.n_states)])
        self.visits = np.zeros(self.q.shape, int)

    def iota(self):
        return log(self.task.n_states * self.task.n_actions * self.task.steps / self.delta)

    def count(self, state, action):
        self.visits[self.stage, state, action] += 1
        return int(self.visits[self.stage, state, action])

    def step_size(self, visits):
        return (self.horizon + 1) / (self.horizon + visits)

    def bonus(self, visits):
        return self.c * sqrt(self.horizon**3 * self.iota() / visits)

    def next_value(self, state, next_state):
        return self.values[self.stage + 1, next_state]

    def value(self, q):
        return min(self.horizon, q.max())

    def q_values(self, state):
        return self.q[self.stage, state]

    def act(self, state):
        return int(self.q_values(state).argmax())

    def observe(self, state, action, reward, next_state):
        q, visits = self.q[self.stage, state], self.count(state, action)
        alpha = self.step_size(visits)
        target = reward + self.next_value(state, next_state) + self.bonus(visits)
        q[action] = (1 - alpha) * q[action] + alpha * target
        self.values[self.stage, state] = self.value(q)
        self.stage = (self.stage + 1) % self.horizon

"""UCBVI with the Hoeffding bonus, of Azar, Osband and Munos (2017), in plain numpy."""

import numpy as np


class LiteralUCBVI:
    """The paper's rewards are sure. Here r is the mean of those observed."""

    def __init__(self, task, c=7.0, delta=0.05):
        self.task, self.c, self.delta = task, c, delta
        self.horizon, self.stage = task.setting.horizon, 0
        self.q = np.full((self.horizon, task.n_states, task.n_actions), float(self.horizon))
        self.values = np.vstack([self.q.max(axis=2), np.zeros(task.n_states)])
        self.visits, self.totals = np.zeros((2, task.n_states, task.n_actions))
        self.moves = np.zeros((task.n_states, task.n_actions, task.n_states))

    def logarithm(self):
        return np.log(5 * self.visits.size * self.task.steps / self.delta)

    def bonus(self, visits):
        return self.c * self.horizon * self.logarithm() / np.sqrt(visits)

    def next_value(self, transitions, stage):
        return transitions @ self.values[stage + 1]

    def clip(self, old, backup):
        return np.minimum(np.minimum(old, self.horizon), backup)

    def plan(self):
        visits = np.maximum(self.visits, 1)
        rewards, transitions, bonus = self.totals / visits, self.moves / visits[..., None], self.bonus(visits)
        for stage in reversed(range(self.horizon)):
            backup = rewards + self.next_value(transitions, stage) + bonus
            self.q[stage] = np.where(self.visits > 0, self.clip(self.q[stage], backup), self.horizon)
            self.values[stage] = self.q[stage].max(axis=1)

    def count(self, state, action, reward, next_state):
        self.visits[state, action] += 1
        self.totals[state, action] += reward
        self.moves[state, action, next_state] += 1

    def q_values(self, state):
        return self.q[self.stage, state]

    def act(self, state):
        return int(self.q_values(state).argmax())

    def observe(self, state, action, reward, next_state):
        self.count(state, action, reward, next_state)
        self.stage = (self.stage + 1) % self.horizon
        if self.stage == 0:
            self.plan()

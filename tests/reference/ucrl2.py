"""UCRL2 of Jaksch, Ortner and Auer (2010), in plain numpy."""

import numpy as np


class LiteralUCRL2:
    """`frozen` is N, the visits as the episode began, and `values` is u."""

    def __init__(self, task, delta=0.05, scale=1.0):
        self.task, self.delta, self.scale = task, delta, scale
        self.visits, self.totals = np.zeros((2, task.n_states, task.n_actions))
        self.moves = np.zeros((task.n_states, task.n_actions, task.n_states))
        self.step, self.episodes = 1, 0
        self.plan()

    def reward_radius(self, visits):
        return np.sqrt(7 * np.log(2 * visits.size * self.step / self.delta) / (2 * visits))

    def transition_radius(self, visits):
        n_states, n_actions = visits.shape
        return np.sqrt(14 * n_states * np.log(2 * n_actions * self.step / self.delta) / visits)

    def clip(self, rewards):
        return np.minimum(1, rewards)

    def tolerance(self):
        return 1 / np.sqrt(self.step)

    def best_transitions(self, transitions, radius, values):
        """The inner maximum, for every pair at once. Mass past a total of 1 is cut from the worst states."""
        order, rows = np.argsort(-values, kind="stable"), transitions.copy()
        best = order[0]
        rows[..., best] = np.where(self.frozen > 0, np.minimum(1, rows[..., best] + radius / 2), 1)
        rows[..., order] = np.diff(np.minimum(1, rows[..., order].cumsum(axis=2)), prepend=0)
        return rows

    def plan(self):
        self.frozen, self.episodes = self.visits.copy(), self.episodes + 1
        visits = np.maximum(self.frozen, 1)
        rewards = self.clip(self.totals / visits + self.scale * self.reward_radius(visits))
        transitions, radius = self.moves / visits[..., None], self.scale * self.transition_radius(visits)
        self.values = np.zeros(self.task.n_states)
        while True:
            rows, top = self.best_transitions(transitions, radius, self.values), self.values.max()
            self.q = rewards + top - rows @ (top - self.values)  # r + pᵀu, in a form that keeps ties exact
            if np.ptp(self.q.max(axis=1) - self.values) < self.tolerance():
                break
            self.values = self.q.max(axis=1)
        self.policy = self.q.argmax(axis=1)

    def episode_is_over(self, state):
        pair = state, self.policy[state]
        return self.visits[pair] - self.frozen[pair] >= max(1, self.frozen[pair])

    def q_values(self, state):
        return self.q[state]

    def act(self, state):
        return int(self.policy[state])

    def observe(self, state, action, reward, next_state):
        """A run is never reset, so the next step will be taken in `next_state`."""
        self.visits[state, action] += 1
        self.totals[state, action] += reward
        self.moves[state, action, next_state] += 1
        self.step += 1
        if self.episode_is_over(next_state):
            self.plan()

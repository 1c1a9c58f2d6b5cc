"""LSVI-UCB of Jin, Yang, Wang and Jordan (2020), in plain numpy, from the whole history."""

import numpy as np

from tests.reference.features import features_of


class LiteralLSVIUCB:
    """`history` has a row (s, a, r, s′) for each episode and stage."""

    def __init__(self, task, features=None, c=1.0, ridge=1.0, delta=0.05):
        self.task, self.c, self.ridge, self.delta = task, c, ridge, delta
        self.features = features_of(task, features)
        self.horizon, self.dimension = task.setting.horizon, self.features.shape[-1]
        self.episode, self.stage = 0, 0
        self.history = np.zeros((task.steps // self.horizon + 1, self.horizon, 4))
        self.q, self.estimates = np.zeros((2, self.horizon, task.n_states, task.n_actions))
        self.values = np.zeros((self.horizon + 1, task.n_states))
        self.plan()

    def beta(self):
        iota = np.log(2 * self.dimension * max(self.task.steps, 1) / self.delta)
        return self.c * self.dimension * self.horizon * np.sqrt(iota)

    def samples(self, stage):
        return self.history[: self.episode, stage]

    def next_values(self, stage, states, next_states):
        return self.values[stage + 1, next_states]

    def widths(self, inverse):
        return np.sqrt((self.features @ inverse * self.features).sum(axis=-1))

    def clip(self, q, stage):
        return np.minimum(q, self.horizon)

    def plan(self):
        for stage in reversed(range(self.horizon)):
            samples = self.samples(stage)
            states, actions, _, next_states = samples.T.astype(int)
            seen = self.features[states, actions]
            inverse = np.linalg.inv(self.ridge * np.eye(self.dimension) + seen.T @ seen)
            targets = samples[:, 2] + self.next_values(stage, states, next_states)
            self.estimates[stage] = self.features @ (inverse @ (seen.T @ targets))
            self.q[stage] = self.clip(self.estimates[stage] + self.beta() * self.widths(inverse), stage)
            self.values[stage] = self.q[stage].max(axis=1)

    def q_values(self, state):
        return self.q[self.stage, state]

    def act(self, state):
        return int(self.q_values(state).argmax())

    def observe(self, state, action, reward, next_state):
        self.history[self.episode, self.stage] = state, action, reward, next_state
        self.stage = (self.stage + 1) % self.horizon
        if self.stage == 0:
            self.episode += 1
            self.plan()

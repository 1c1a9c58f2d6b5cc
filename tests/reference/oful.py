"""OFUL of Abbasi-Yadkori, Pál and Szepesvári (2011), in plain numpy."""

import numpy as np

from tests.reference.features import features_of


class LiteralOFUL:
    """`design` is V, `moment` is Σxy, and the radius is β."""

    def __init__(self, task, features=None, ridge=None, noise=0.5, norm=None, delta=0.05):
        self.task, self.noise, self.delta = task, noise, delta
        self.features = features_of(task, features)
        dimension = self.features.shape[-1]
        self.ridge = max(1, (self.features**2).sum(axis=-1).max()) if ridge is None else ridge
        self.norm = np.sqrt(dimension) if norm is None else norm
        self.design, self.moment = self.ridge * np.eye(dimension), np.zeros(dimension)

    def log_determinant(self):
        return np.linalg.slogdet(self.design / self.ridge).logabsdet

    def radius(self):
        spread = np.sqrt(self.log_determinant() + 2 * np.log(1 / self.delta))
        return self.noise * spread + self.norm * np.sqrt(self.ridge)

    def widths(self, arms, inverse):
        return np.sqrt((arms @ inverse * arms).sum(axis=-1))

    def q_values(self, state):
        arms, inverse = self.features[state], np.linalg.inv(self.design)
        return arms @ (inverse @ self.moment) + self.radius() * self.widths(arms, inverse)

    def act(self, state):
        return int(self.q_values(state).argmax())

    def observe(self, state, action, reward, next_state):
        arm = self.features[state, action]
        self.design += np.outer(arm, arm)
        self.moment += reward * arm

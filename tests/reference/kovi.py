"""KOVI of Yang, Jin, Wang, Wang and Jordan (2020), in plain numpy, from the Gram matrix of the history."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from gammaregret.mdps.kernels import finite_gram
from tests.reference.features import features_of


class LiteralKOVI:
    """`kernel` is k on all pairs, with (s, a) in row s·A + a. A row of `history` is (s, a, r, s′)."""

    def __init__(self, task, kernel=None, ridge=None, beta=None, norm=None):
        self.task, self.pairs = task, task.n_states * task.n_actions
        self.horizon, self.episode, self.stage = task.setting.horizon, 0, 0
        self.episodes = max(1, -(-task.steps // self.horizon))
        if kernel is None:
            features = features_of(task).reshape(self.pairs, -1)
            self.kernel = features @ features.T
        else:
            self.kernel = finite_gram(kernel, task.n_states, task.n_actions).matrix
        self.ridge = 1 + 1 / self.episodes if ridge is None else ridge
        self.norm = 2 * np.sqrt(self.pairs) if norm is None else norm
        self.beta = self.least_beta() if beta is None else beta
        self.history = np.zeros((self.episodes, self.horizon, 4))
        self.q, self.estimates = np.zeros((2, self.horizon, task.n_states, task.n_actions))
        self.values = np.zeros((self.horizon + 1, task.n_states))
        self.plan()

    def least_beta(self):
        gain = self.pairs / 2 * np.log(1 + self.episodes / (self.pairs * self.ridge))
        log_cover = self.pairs * np.log(1 + self.episodes)
        square = 8 * gain + 8 * log_cover + 16 * np.log(2 * max(self.task.steps, 1)) + 22 + 2 * self.norm**2
        return self.horizon * np.sqrt(square)

    def samples(self, stage):
        return self.history[: self.episode, stage]

    def next_values(self, stage, states, next_states):
        return self.values[stage + 1, next_states]

    def regress(self, seen, targets):
        """Q̂ and k(z, z) − k_zᵀ(G + λI)⁻¹k_z, for every pair z."""
        across = self.kernel[seen]
        solved = cho_solve(cho_factor(across[:, seen] + self.ridge * np.eye(len(seen))), across)
        return targets @ solved, self.kernel.diagonal() - (across * solved).sum(axis=0)

    def widths(self, variances):
        return np.sqrt(np.maximum(variances, 0) / self.ridge)

    def clip(self, q, stage):
        return np.clip(q, 0, self.horizon - stage)

    def plan(self):
        for stage in reversed(range(self.horizon)):
            samples = self.samples(stage)
            states, actions, _, next_states = samples.T.astype(int)
            targets = samples[:, 2] + self.next_values(stage, states, next_states)
            estimates, variances = self.regress(states * self.task.n_actions + actions, targets)
            self.estimates[stage].flat = estimates
            self.q[stage].flat = self.clip(estimates + self.beta * self.widths(variances), stage)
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

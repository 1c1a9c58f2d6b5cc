"""Kernelized Q-learning by Liu (2022), Fact 5.3.1, solved afresh from the whole history at every step.

With G the Gram matrix of the visited pairs and k their kernel with z, Ŵ = (Σ K_τ ⊗ K_τ + λI)⁻¹ gives

    Q̂(z) = kᵀ(G + λI)⁻¹y,    ‖K_z‖² in the norm of Ŵ = (K(z, z) − kᵀ(G + λI)⁻¹k)/λ.
"""

import numpy as np


class ClosedFormKernelQ:
    """`kernel` is one of `tests.reference.kernels`. States are integers or vectors, to suit it."""

    def __init__(self, task, kernel, ridge, beta):
        self.kernel, self.ridge, self.beta, self.gamma = kernel, ridge, beta, task.gamma
        self.all_actions = np.arange(task.n_actions)
        self.states = np.empty(0 if task.state_dim is None else (0, task.state_dim), int)
        self.next_states = self.states.copy()
        self.actions, self.rewards, self.targets = np.empty(0, int), np.empty(0), np.empty(0)

    def posterior(self, states):
        """Q̂ and the widths at `states`, as [state, action]: parts (1) and (2)."""
        s, a, visited = np.asarray(states)[:, None], self.all_actions, (self.states, self.actions)
        gram = self.kernel(self.states[:, None], self.actions[:, None], *visited)
        k = self.kernel(s[:, None], a[:, None], *visited)
        weights = np.linalg.solve(gram + self.ridge * np.eye(len(gram)), k.mT).mT
        return weights @ self.targets, np.sqrt((self.kernel(s, a, s, a) - (weights * k).sum(-1)) / self.ridge)

    def optimistic(self, states):
        """Q̃ at `states`: part (3)."""
        estimates, widths = self.posterior(states)
        return np.clip(estimates + self.beta * widths, 0, 1 / (1 - self.gamma))

    def q_values(self, state):
        return self.optimistic([state])[0]

    def act(self, state):
        return int(self.q_values(state).argmax())

    def observe(self, state, action, reward, next_state):
        self.rewards = np.append(self.rewards, reward)
        self.next_states = np.concatenate([self.next_states, [next_state]])
        self.targets = self.rewards + self.gamma * self.optimistic(self.next_states).max(axis=1)
        self.states, self.actions = np.concatenate([self.states, [state]]), np.append(self.actions, action)

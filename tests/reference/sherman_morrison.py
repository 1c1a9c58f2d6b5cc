"""Liu (2022), Algorithm 3, line by line on continuous states, with numpy for the loops over τ and a.

A function is its coefficients on the K_τ, and Ŵ = I/λ + Σ w_ij K_i ⊗ K_j. Each kernel value is computed once,
as the thesis's running time assumes. Line 23 needs Q̃_t at s_{t+1}, so lines 6 and 7 run there too.
This form loses accuracy at small λ.
"""

import numpy as np


class ShermanMorrisonKernelQ:
    """`kernel` is one of `tests.reference.kernels`. Each step must start where the last one ended."""

    def __init__(self, task, kernel, ridge, beta):
        self.kernel, self.ridge, self.beta, self.gamma = kernel, ridge, beta, task.gamma
        steps, self.all_actions = task.steps, np.arange(task.n_actions)
        self.t = 1
        self.states, self.actions = np.zeros((steps, task.state_dim)), np.zeros(steps, int)
        self.rewards, self.next_states = np.zeros(steps), np.zeros((steps, task.state_dim))
        self.gram = np.zeros((steps, steps))  # K((s_τ, a_τ), (s_i, a_i))
        self.cross = np.zeros((steps, task.n_actions, steps))  # K((s_{τ+1}, a), (s_i, a_i))
        self.widths = np.zeros((steps, task.n_actions))  # Γ̂[τ + 1][a]
        self.w, self.q_hat = np.zeros((steps, steps)), np.zeros(0)  # Line 2

    def q_values(self, state):
        k, widths = self.line_6(np.asarray(state))
        return self.clip(k @ self.q_hat + self.beta * widths)  # Line 7

    def act(self, state):
        return int(self.q_values(state).argmax())  # Line 9

    def observe(self, state, action, reward, next_state):
        t, state = self.t, np.asarray(state)
        self.states[t - 1], self.actions[t - 1] = state, action
        self.rewards[t - 1], self.next_states[t - 1] = reward, next_state
        w, gram, cross, widths = self.w[:t, :t], self.gram[:t, :t], self.cross[:t, :, :t], self.widths[:t]
        cross[-1, :, :-1], widths[-1] = self.line_6(self.next_states[t - 1])
        cross[:, :, -1] = self.kernel(self.next_states[:t, None], self.all_actions, state, action)
        gram[-1] = gram[:, -1] = self.kernel(self.states[:t], self.actions[:t], state, action)

        q_tilde = self.clip(cross[:, :, :-1] @ self.q_hat + self.beta * widths)  # Lines 10 to 14
        u = w @ gram[-1]  # Line 15
        u[-1] += 1 / self.ridge
        s = u @ gram[-1]  # Line 16
        w -= np.outer(u, u / (1 + s))  # Line 17
        widths[:] = np.sqrt(np.maximum(widths**2 - (cross @ u) ** 2 / (1 + s), 0))  # Lines 18 to 22
        targets = self.rewards[:t] + self.gamma * q_tilde.max(axis=1)  # Line 23
        self.q_hat = targets / self.ridge + w @ (gram @ targets)
        self.t += 1

    def line_6(self, state):
        """The kernel of each (state, a) with the visited pairs, and its width."""
        n, a = self.t - 1, self.all_actions
        k = self.kernel(state, a[:, None], self.states[:n], self.actions[:n])
        squares = self.kernel(state, a, state, a) / self.ridge + ((k @ self.w[:n, :n]) * k).sum(axis=1)
        return k, np.sqrt(np.maximum(squares, 0))

    def clip(self, values):
        return np.clip(values, 0, 1 / (1 - self.gamma))

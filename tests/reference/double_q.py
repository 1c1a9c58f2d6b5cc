"""Liu (2022), Algorithm 2, line by line in plain Python."""

from math import log, pi, sqrt


class LiteralDoubleQ:
    """The step size is the proof's, (2 − γ)/(1 + t(1 − γ))."""

    def __init__(self, task, p=0.05):
        self.gamma, self.p, self.pairs = task.gamma, p, task.n_states * task.n_actions
        states = range(task.n_states)
        self.q = [[[1 / (1 - task.gamma)] * task.n_actions for _ in states] for _ in range(2)]
        self.visits = [[[0] * task.n_actions for _ in states] for _ in range(2)]
        self.h = 1

    def q_values(self, state):
        return self.q[self.h % 2][state]

    def act(self, state):
        values = self.q[self.h % 2][state]
        return values.index(max(values))

    def observe(self, state, action, reward, next_state):
        gamma, turn = self.gamma, self.h % 2
        q, other = self.q[turn], self.q[1 - turn]
        self.visits[turn][state][action] += 1
        t = self.visits[turn][state][action]
        bonus = 2 / (1 - gamma) * sqrt(log(pi**2 * self.pairs * t**2 / self.p) / ((1 - gamma) * t))
        alpha = (2 - gamma) / (1 + t * (1 - gamma))
        target = reward + bonus + gamma * max(other[next_state])
        q[state][action] = (1 - alpha) * q[state][action] + alpha * target
        self.h += 1

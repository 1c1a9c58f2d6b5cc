"""Liu (2022), (1.1), (1.3), (1.4) and §4.1 in plain Python, with a pass over every action at every step."""

from itertools import accumulate
from math import exp


def splitmix64(state):
    while True:
        word = state = (state + 0x9E3779B97F4A7C15) % 2**64
        word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        word = (word ^ word >> 27) * 0x94D049BB133111EB % 2**64
        yield word ^ word >> 31


def uniforms(task):
    return ((word >> 11) / 2**53 for word in splitmix64(int(task.rng.integers(2**64, dtype="uint64"))))


def zeros(task):
    return [[0.0] * task.n_actions for _ in range(task.n_states)]


class LiteralUniform:
    def __init__(self, task):
        self.n_actions, self.uniforms = task.n_actions, uniforms(task)

    def act(self, state):
        return int(next(self.uniforms) * self.n_actions)

    def observe(self, state, action, reward, next_state):
        pass


class LiteralQLearning:
    def __init__(self, task, epsilon, alpha):
        self.gamma, self.epsilon, self.alpha = task.gamma, epsilon, alpha
        self.q, self.uniforms = zeros(task), uniforms(task)

    def q_values(self, state):
        return self.q[state]

    def act(self, state):
        values = self.q_values(state)
        if next(self.uniforms) < self.epsilon:
            return int(next(self.uniforms) * len(values))
        return values.index(max(values))

    def observe(self, state, action, reward, next_state):
        q, alpha = self.q, self.alpha
        q[state][action] = (1 - alpha) * q[state][action] + alpha * (reward + self.gamma * max(q[next_state]))


class LiteralHasselt(LiteralQLearning):
    def __init__(self, task, epsilon, alpha):
        super().__init__(task, epsilon, alpha)
        self.q_a, self.q_b = zeros(task), zeros(task)

    def q_values(self, state):
        return [(a + b) / 2 for a, b in zip(self.q_a[state], self.q_b[state], strict=True)]

    def observe(self, state, action, reward, next_state):
        q, other = (self.q_a, self.q_b) if next(self.uniforms) < 0.5 else (self.q_b, self.q_a)
        target = reward + self.gamma * max(other[next_state])
        q[state][action] = (1 - self.alpha) * q[state][action] + self.alpha * target


class LiteralActorCritic:
    def __init__(self, task, critic_rate, actor_rate):
        self.gamma, self.critic_rate, self.actor_rate = task.gamma, critic_rate, actor_rate
        self.q, self.logits, self.uniforms = zeros(task), zeros(task), uniforms(task)

    def q_values(self, state):
        return self.q[state]

    def policy(self, state):
        weights = [exp(logit - max(self.logits[state])) for logit in self.logits[state]]
        return [weight / sum(weights) for weight in weights]

    def value(self, state):
        return sum(chance * q for chance, q in zip(self.policy(state), self.q[state], strict=True))

    def act(self, state):
        level = next(self.uniforms)
        return next(action for action, total in enumerate(accumulate(self.policy(state))) if level < total)

    def observe(self, state, action, reward, next_state):
        error = reward + self.gamma * self.value(next_state) - self.q[state][action]
        self.logits[state][action] += self.actor_rate * (self.q[state][action] - self.value(state))
        self.q[state][action] += self.critic_rate * error

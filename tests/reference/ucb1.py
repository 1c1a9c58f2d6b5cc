"""UCB1 of Auer, Cesa-Bianchi and Fischer (2002), in plain numpy."""

import numpy as np


class LiteralUCB1:
    """An arm that was never played has an infinite index, so each is played once, in order."""

    def __init__(self, task, c=2.0):
        self.task, self.c = task, c
        self.visits, self.totals = np.zeros((2, task.n_actions))

    def bonus(self, plays, visits):
        return np.sqrt(self.c * np.log(plays) / visits)

    def mean(self, totals, visits):
        return totals / visits

    def q_values(self, state):
        visits = np.maximum(self.visits, 1)
        indices = self.mean(self.totals, visits) + self.bonus(max(self.visits.sum(), 1), visits)
        return np.where(self.visits > 0, indices, np.inf)

    def act(self, state):
        return int(self.q_values(state).argmax())

    def observe(self, state, action, reward, next_state):
        self.visits[action] += 1
        self.totals[action] += reward

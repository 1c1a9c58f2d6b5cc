"""Liu (2022), Algorithm 3 on a finite MDP, as a researcher would write it: with slips, and with variations.

Every class is called as `Class(gram, ridge, beta, task)`, and is to be compared with
`KernelQ(gram, ridge, beta)`. With N the diagonal matrix of visits, (KN + λI)⁻¹K holds the products
⟨ŴK_z, K_z'⟩. Its diagonal is the squared widths, and it maps each pair's sum of targets to Q̂.
"""

from collections import deque
from typing import ClassVar

import numpy as np


class Silent:
    """Algorithm 3 by a linear solve, with no `q_values`."""

    def __init__(self, gram, ridge, beta, task):
        self.gram, self.ridge, self.beta = gram, ridge, beta
        self.n_states, self.n_actions = task.n_states, task.n_actions
        self.gamma, self.rng = task.gamma, task.rng
        self.kernel = self.kernel_matrix()
        self.identity = np.eye(len(self.kernel))
        self.start()
        self.refit(np.zeros(len(self.kernel)))

    def kernel_matrix(self):
        return self.gram.matrix

    def start(self):
        pairs = len(self.kernel)
        self.visits, self.earned = np.zeros(pairs), np.zeros(pairs)
        self.arrivals = np.zeros((pairs, self.n_states))

    def pair(self, state, action):
        return state * self.n_actions + action

    def record(self, pair, reward, next_state):
        self.visits[pair] += 1
        self.earned[pair] += reward
        self.arrivals[pair, next_state] += 1

    def values(self):
        return self.q.max(axis=1)

    def totals(self):
        return self.earned + self.gamma * (self.arrivals @ self.values())

    def regularizer(self):
        return self.ridge

    def products(self):
        return np.linalg.solve(self.kernel * self.visits + self.regularizer() * self.identity, self.kernel)

    def bonus(self, squared_widths):
        return self.beta * np.sqrt(squared_widths)

    def optimistic(self, estimates, bonus):
        return (estimates + bonus).clip(0, 1 / (1 - self.gamma))

    def refit(self, totals):
        products = self.products()
        self.estimates = products @ totals
        bonus = self.bonus(np.maximum(products.diagonal(), 0))
        self.q = self.optimistic(self.estimates, bonus).reshape(self.n_states, self.n_actions)

    def act(self, state):
        return int(self.q[state].argmax())

    def observe(self, state, action, reward, next_state):
        self.record(self.pair(state, action), reward, next_state)
        self.refit(self.totals())


class Correct(Silent):
    """Algorithm 3 by a linear solve."""

    def q_values(self, state):
        return self.q[state].copy()


# Legal variations


class ByInverse(Correct):
    """The system is inverted, not solved."""

    def products(self):
        return np.linalg.inv(self.kernel * self.visits + self.ridge * self.identity) @ self.kernel


class InFeatureSpace(Correct):
    """The products are Φ(ΦᵀNΦ + λI)⁻¹Φᵀ."""

    def products(self):
        features = self.gram.features
        covariance = (features.T * self.visits) @ features + self.ridge * np.eye(features.shape[1])
        return features @ np.linalg.solve(covariance, features.T)


class ShermanMorrison(Correct):
    """Each step changes the products by a matrix of rank one."""

    def start(self):
        super().start()
        self.running = self.kernel / self.ridge

    def record(self, pair, reward, next_state):
        super().record(pair, reward, next_state)
        column = self.running[pair]
        self.running = self.running - np.outer(column, column) / (1 + column[pair])

    def products(self):
        return self.running


class HighestTie(Correct):
    """Ties go to the highest action."""

    def act(self, state):
        return self.n_actions - 1 - self.q[state, ::-1].argmax()


class RandomTie(Correct):
    """Ties are broken by `task.rng`."""

    def act(self, state):
        tied = np.flatnonzero(self.q[state] == self.q[state].max())
        return tied[self.rng.integers(len(tied))]


# A wrong ridge or kernel


class SquaredRidge(Correct):
    """λ is squared, as if it were a standard deviation, which is right at λ = 1."""

    def regularizer(self):
        return self.ridge**2


class RidgeGrows(Correct):
    """λ is multiplied by the number of samples, as for a mean squared error."""

    def regularizer(self):
        return self.ridge * max(self.visits.sum(), 1)


class Jitter(Correct):
    """0.001 is added to λ, for stability."""

    def regularizer(self):
        return self.ridge + 0.001


class DiagonalKernel(Correct):
    """Only the kernel's diagonal is used, so that nothing generalizes."""

    def kernel_matrix(self):
        return np.diag(self.gram.matrix.diagonal())


class ActionMajorKernel(Correct):
    """Pair (s, a) is looked up in row a·S + s of the Gram matrix."""

    def kernel_matrix(self):
        rows = np.arange(len(self.gram.matrix)).reshape(self.n_actions, self.n_states).T.ravel()
        return self.gram.matrix[np.ix_(rows, rows)]


# A wrong bonus


class NoBonus(Correct):
    """The bonus is never added."""

    def bonus(self, squared_widths):
        return 0.0


class VarianceBonus(Correct):
    """The width lacks its square root."""

    def bonus(self, squared_widths):
        return self.beta * squared_widths


class PosteriorWidth(Correct):
    """The width is a Gaussian process's standard deviation, which lacks the factor 1/√λ."""

    def bonus(self, squared_widths):
        return super().bonus(self.ridge * squared_widths)


class BonusOnePercentOff(Correct):
    """The bonus is 1% too small."""

    def bonus(self, squared_widths):
        return 0.99 * super().bonus(squared_widths)


class VarianceFloor(Correct):
    """The squared width never falls below 0.001, which shows after about 1,000 visits."""

    def bonus(self, squared_widths):
        return super().bonus(np.maximum(squared_widths, 0.001))


# A wrong clip or initial value


class NoClip(Correct):
    """Values are not clipped at H."""

    def optimistic(self, estimates, bonus):
        return np.maximum(estimates + bonus, 0)


class ClipAtOne(Correct):
    """Values are clipped to the range of a reward, which is right at γ = 0."""

    def optimistic(self, estimates, bonus):
        return (estimates + bonus).clip(0, 1)


class ClipBeforeBonus(Correct):
    """The estimate is clipped, and the bonus added afterwards."""

    def optimistic(self, estimates, bonus):
        return super().optimistic(estimates, 0) + bonus


class CappedHorizon(Correct):
    """Values never pass 50, which shows only for γ above 0.98."""

    def optimistic(self, estimates, bonus):
        return np.minimum(super().optimistic(estimates, bonus), 50)


class StartsAtHorizon(Correct):
    """The first values are H, as in tabular Q-learning, which shows only when β·width is less."""

    def __init__(self, gram, ridge, beta, task):
        super().__init__(gram, ridge, beta, task)
        self.q[:] = 1 / (1 - self.gamma)


# A wrong target


class Undiscounted(Correct):
    """The target lacks its γ."""

    def totals(self):
        return self.earned + self.arrivals @ self.values()


class TargetLacksBonus(Correct):
    """The target reads Q̂ in place of Q̃."""

    def values(self):
        return self.optimistic(self.estimates, 0).reshape(self.q.shape).max(axis=1)


class StaleTargets(Correct):
    """A target is computed once, and not again as the values change."""

    def record(self, pair, reward, next_state):
        super().record(pair, reward + self.gamma * self.q[next_state].max(), next_state)

    def totals(self):
        return self.earned


class TwoActionMaximum(Correct):
    """The target looks at the first two actions only, which shows with three or more."""

    def values(self):
        return self.q[:, :2].max(axis=1)


class SelfLoopEnds(Correct):
    """A self-loop is taken for the end of an episode."""

    def record(self, pair, reward, next_state):
        super().record(pair, reward, next_state)
        self.arrivals[pair, pair // self.n_actions] = 0


class LastSuccessor(Correct):
    """A pair's latest successor stands for all earlier ones, which shows only with random transitions."""

    def record(self, pair, reward, next_state):
        super().record(pair, reward, next_state)
        self.arrivals[pair] = 0
        self.arrivals[pair, next_state] = self.visits[pair]


class LastReward(Correct):
    """A pair's latest reward stands for all earlier ones, which shows only with random rewards."""

    def record(self, pair, reward, next_state):
        super().record(pair, reward, next_state)
        self.earned[pair] = reward * self.visits[pair]


# A wrong history


class WrongStride(Correct):
    """A step is filed under s·S + a, wrapped around, which shows only when S differs from A."""

    def pair(self, state, action):
        return (state * self.n_states + action) % len(self.kernel)


class SlidingWindow(Correct):
    """Only the last 1,000 steps are kept."""

    def start(self):
        super().start()
        self.window = deque()

    def record(self, pair, reward, next_state):
        super().record(pair, reward, next_state)
        self.window.append((pair, reward, next_state))
        if len(self.window) > 1000:
            pair, reward, next_state = self.window.popleft()
            self.visits[pair] -= 1
            self.earned[pair] -= reward
            self.arrivals[pair, next_state] -= 1


class EightBitArrivals(Correct):
    """Transitions are counted in a byte, which wraps at 256."""

    def record(self, pair, reward, next_state):
        super().record(pair, reward, next_state)
        self.arrivals[pair, next_state] %= 256


class ClassLevelHistory(Correct):
    """The counts are a class attribute, so that only the first learner of each shape is right."""

    histories: ClassVar = {}

    def start(self):
        super().start()
        fresh = self.visits, self.earned, self.arrivals
        self.visits, self.earned, self.arrivals = self.histories.setdefault(self.arrivals.shape, fresh)


# Faults that show only in the actions


class ActsOnEstimates(Correct):
    """The action maximizes Q̂, though `q_values` rightly gives Q̃."""

    def act(self, state):
        return int(self.estimates.reshape(self.q.shape)[state].argmax())


class SilentRootBeta(Silent):
    """β is under the square root, as in GP-UCB, and there are no `q_values`."""

    def bonus(self, squared_widths):
        return np.sqrt(self.beta * squared_widths)


LEGAL = {
    "silent": Silent,
    "correct": Correct,
    "by-inverse": ByInverse,
    "in-feature-space": InFeatureSpace,
    "sherman-morrison": ShermanMorrison,
    "highest-tie": HighestTie,
    "random-tie": RandomTie,
}

FAULTS = {
    "squared-ridge": SquaredRidge,
    "ridge-grows": RidgeGrows,
    "jitter": Jitter,
    "diagonal-kernel": DiagonalKernel,
    "action-major-kernel": ActionMajorKernel,
    "no-bonus": NoBonus,
    "variance-bonus": VarianceBonus,
    "posterior-width": PosteriorWidth,
    "bonus-one-percent-off": BonusOnePercentOff,
    "variance-floor": VarianceFloor,
    "no-clip": NoClip,
    "clip-at-one": ClipAtOne,
    "clip-before-bonus": ClipBeforeBonus,
    "capped-horizon": CappedHorizon,
    "starts-at-horizon": StartsAtHorizon,
    "undiscounted": Undiscounted,
    "target-lacks-bonus": TargetLacksBonus,
    "stale-targets": StaleTargets,
    "two-action-maximum": TwoActionMaximum,
    "self-loop-ends": SelfLoopEnds,
    "last-successor": LastSuccessor,
    "last-reward": LastReward,
    "wrong-stride": WrongStride,
    "sliding-window": SlidingWindow,
    "eight-bit-arrivals": EightBitArrivals,
    "class-level-history": ClassLevelHistory,
    "acts-on-estimates": ActsOnEstimates,
    "silent-root-beta": SilentRootBeta,
}

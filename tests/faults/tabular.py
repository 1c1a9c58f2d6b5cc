"""Liu (2022), Algorithm 2, as a researcher would write it: with slips, and with harmless variations.

Every class is called with a `Task`, and is to be compared with `DoubleQ(p=0.05)`.
"""

from collections import Counter, defaultdict
from math import log, log2, pi, sqrt
from typing import ClassVar

import numpy as np

P = 0.05


class Silent:
    """Algorithm 2, with no `q_values`."""

    def __init__(self, task):
        self.n_states, self.n_actions = task.n_states, task.n_actions
        self.gamma, self.rng = task.gamma, task.rng
        self.q = self.tables(self.initial_value())
        self.visits = self.tables(0)
        self.turn = 1

    def table(self, value):
        return [[value] * self.n_actions for _ in range(self.n_states)]

    def tables(self, value):
        return [self.table(value), self.table(value)]

    def initial_value(self):
        return 1 / (1 - self.gamma)

    def count(self, state, action):
        row = self.visits[self.turn][state]
        row[action] += 1
        return row[action]

    def step_size(self, t):
        return (2 - self.gamma) / (1 + t * (1 - self.gamma))

    def pairs(self):
        return self.n_states * self.n_actions

    def log_term(self, t):
        return log(pi**2 * self.pairs() * t**2 / P)

    def bonus(self, t):
        return 2 / (1 - self.gamma) * sqrt(self.log_term(t) / ((1 - self.gamma) * t))

    def future(self, state, next_state):
        return max(self.q[1 - self.turn][next_state])

    def target(self, reward, bonus, future):
        return reward + bonus + self.gamma * future

    def blend(self, old, target, alpha):
        return (1 - alpha) * old + alpha * target

    def next_turn(self):
        return 1 - self.turn

    def act(self, state):
        row = self.q[self.turn][state]
        return row.index(max(row))

    def observe(self, state, action, reward, next_state):
        t = self.count(state, action)
        target = self.target(reward, self.bonus(t), self.future(state, next_state))
        row = self.q[self.turn][state]
        row[action] = self.blend(row[action], target, self.step_size(t))
        self.turn = self.next_turn()


class Correct(Silent):
    """Algorithm 2."""

    def q_values(self, state):
        return list(self.q[self.turn][state])


# Legal variations


class HighestTie(Correct):
    """Ties go to the highest action."""

    def act(self, state):
        return max(reversed(range(self.n_actions)), key=self.q[self.turn][state].__getitem__)


class SilentRandomTie(Silent):
    """Ties are broken by `task.rng`, and there are no `q_values`."""

    def act(self, state):
        row = self.q[self.turn][state]
        best = max(row)
        tied = [action for action, value in enumerate(row) if value == best]
        return tied[self.rng.integers(len(tied))] if len(tied) > 1 else tied[0]


class RandomTie(SilentRandomTie, Correct):
    """Ties are broken by `task.rng`."""


class Incremental(Correct):
    """The update is q += α(target − q), which rounds differently."""

    def blend(self, old, target, alpha):
        return old + alpha * (target - old)


class InTermsOfHorizon(Correct):
    """The step size and the bonus are written with H = 1/(1 − γ)."""

    def step_size(self, t):
        horizon = 1 / (1 - self.gamma)
        return (horizon + 1) / (horizon + t)

    def bonus(self, t):
        return 2 * sqrt((1 / (1 - self.gamma)) ** 3 * self.log_term(t) / t)


class NumpyActions(Correct):
    """Actions are numpy integers."""

    def act(self, state):
        return np.int32(super().act(state))


class DictTables(Correct):
    """A state gets its row when it is first seen."""

    def table(self, value):
        return defaultdict(lambda: [value] * self.n_actions)


class LiveArray(Correct):
    """The tables are arrays, and `q_values` returns a view that later steps overwrite."""

    def table(self, value):
        return np.full((self.n_states, self.n_actions), value)

    def q_values(self, state):
        return self.q[self.turn][state]

    def act(self, state):
        return self.q_values(state).argmax()


class SwappedTables(Correct):
    """Table 0 has the first turn."""

    def __init__(self, task):
        super().__init__(task)
        self.turn = 0


# A wrong step size


class LiteralStepSize(Correct):
    """The step size lacks its brackets: (2 − γ)/(1 + t − γ)."""

    def step_size(self, t):
        return (2 - self.gamma) / (1 + t - self.gamma)


class HarmonicStepSize(Correct):
    """The step size is the textbook's 1/t."""

    def step_size(self, t):
        return 1 / t


class ConstantStepSize(Correct):
    """The step size is the customary 0.1."""

    def step_size(self, t):
        return 0.1


class StepSizeFloor(Correct):
    """The step size never falls below 0.001, which shows after 2,000 visits at the earliest."""

    def step_size(self, t):
        return max(super().step_size(t), 0.001)


class SwappedWeights(Correct):
    """The step size weighs the old value in place of the target."""

    def blend(self, old, target, alpha):
        return alpha * old + (1 - alpha) * target


# A wrong bonus


class NoBonus(Correct):
    """The bonus is never added."""

    def target(self, reward, bonus, future):
        return reward + self.gamma * future


class BonusOnePercentOff(Correct):
    """The bonus is 1% too small."""

    def bonus(self, t):
        return 0.99 * super().bonus(t)


class BonusLacksHorizon(Correct):
    """The factor 1 − γ under the root is missing."""

    def bonus(self, t):
        return 2 / (1 - self.gamma) * sqrt(self.log_term(t) / t)


class BinaryLogarithm(Correct):
    """The logarithm is to base 2."""

    def log_term(self, t):
        return log2(pi**2 * self.pairs() * t**2 / P)


class UnsquaredCount(Correct):
    """The logarithm has t for t²."""

    def log_term(self, t):
        return log(pi**2 * self.pairs() * t / P)


class StatesSquared(Correct):
    """The bonus has S·S for S·A, which shows only when S differs from A."""

    def pairs(self):
        return self.n_states * self.n_states


# A wrong initial value or clip


class ZeroStart(Correct):
    """The tables start at 0."""

    def initial_value(self):
        return 0.0


class RoundedStart(Correct):
    """The tables start at H rounded to a whole number, which is right at γ = 0, 0.5, 0.9 and 0.99."""

    def initial_value(self):
        return float(round(super().initial_value()))


class CappedStart(Correct):
    """The tables start no higher than 50, which shows only for γ above 0.98."""

    def initial_value(self):
        return min(super().initial_value(), 50.0)


class ClippedValues(Correct):
    """Values are clipped at H, which Algorithm 2 does not do."""

    def blend(self, old, target, alpha):
        return min(super().blend(old, target, alpha), 1 / (1 - self.gamma))


class ClippedFuture(Correct):
    """The next state's value is clipped at H, as in episodic Q-learning."""

    def future(self, state, next_state):
        return min(super().future(state, next_state), 1 / (1 - self.gamma))


# A wrong table


class NeverSwitches(Correct):
    """The turn never passes to the other table."""

    def next_turn(self):
        return self.turn


class AliasedRows(Correct):
    """A table is made as `[row] * S`, so that all states share one row."""

    def table(self, value):
        return [[value] * self.n_actions] * self.n_states


class OwnTable(Correct):
    """The target reads the table that is being updated."""

    def future(self, state, next_state):
        return max(self.q[self.turn][next_state])


class VanHasselt(Correct):
    """One table chooses the next action and the other values it, as in the better-known double Q-learning."""

    def future(self, state, next_state):
        return self.q[1 - self.turn][next_state][self.act(next_state)]


# A wrong count


class CountOffByOne(Correct):
    """The count starts at 1 and is raised before its first use."""

    def count(self, state, action):
        return super().count(state, action) + 1


class PooledCounts(Correct):
    """The two tables share their counts."""

    def count(self, state, action):
        return super().count(state, action) + self.visits[1 - self.turn][state][action]


class EightBitCount(Correct):
    """Earlier visits are counted in a byte, which wraps after 256."""

    def count(self, state, action):
        return (super().count(state, action) - 1) % 256 + 1


class CappedCount(Correct):
    """The count stops at 1,000, like an index into a table of precomputed step sizes and bonuses."""

    def count(self, state, action):
        return min(super().count(state, action), 1000)


class WrongStride(Correct):
    """Counts are indexed by s·S + a, so that pairs collide when 1 < S < A."""

    def __init__(self, task):
        super().__init__(task)
        self.flat_visits = Counter()

    def count(self, state, action):
        key = self.turn, state * self.n_states + action
        self.flat_visits[key] += 1
        return self.flat_visits[key]


class ClassLevelCounts(Correct):
    """The counts are a class attribute, so that only the first learner of a process is right."""

    all_visits: ClassVar = Counter()

    def count(self, state, action):
        self.all_visits[self.turn, state, action] += 1
        return self.all_visits[self.turn, state, action]


# A wrong target


class Undiscounted(Correct):
    """The target lacks its γ."""

    def target(self, reward, bonus, future):
        return reward + bonus + future


class BootstrapsFromState(Correct):
    """The target reads the state in place of the next state."""

    def future(self, state, next_state):
        return super().future(state, state)


class SelfLoopEnds(Correct):
    """A self-loop is taken for the end of an episode."""

    def future(self, state, next_state):
        return 0.0 if next_state == state else super().future(state, next_state)


class TwoActionMaximum(Correct):
    """The target looks at the first two actions only, which shows with three or more."""

    def future(self, state, next_state):
        return max(self.q[1 - self.turn][next_state][:2])


class IntegerReward(Correct):
    """The reward is stored as an integer, which shows only when it is neither 0 nor 1."""

    def target(self, reward, bonus, future):
        return super().target(int(reward), bonus, future)


class MeanReward(Correct):
    """The pair's mean reward so far replaces the sampled one, which shows only with random rewards."""

    def __init__(self, task):
        super().__init__(task)
        self.means, self.samples = self.table(0.0), self.table(0)

    def observe(self, state, action, reward, next_state):
        means, samples = self.means[state], self.samples[state]
        samples[action] += 1
        means[action] += (reward - means[action]) / samples[action]
        super().observe(state, action, means[action], next_state)


class CachedSuccessor(Correct):
    """A pair's first successor stands for all later ones, which shows only with random transitions."""

    def __init__(self, task):
        super().__init__(task)
        self.successors = {}

    def observe(self, state, action, reward, next_state):
        super().observe(state, action, reward, self.successors.setdefault((state, action), next_state))


# Right values and a wrong action


class ActsOnSum(Correct):
    """The action maximizes the sum of both tables."""

    def act(self, state):
        sums = [first + second for first, second in zip(self.q[0][state], self.q[1][state], strict=True)]
        return sums.index(max(sums))


class LeftoverEpsilon(Correct):
    """One action in 200 is still drawn at random."""

    def act(self, state):
        return self.rng.integers(self.n_actions) if self.rng.random() < 0.005 else super().act(state)


class LooseTies(Correct):
    """Values within 0.001 of the best count as tied."""

    def act(self, state):
        row = self.q[self.turn][state]
        enough = max(row) - 0.001
        return next(action for action, value in enumerate(row) if value >= enough)


# Faults that show only in the actions


class SilentHalfBonus(Silent):
    """The bonus lacks its factor 2, and there are no `q_values`."""

    def bonus(self, t):
        return super().bonus(t) / 2


class SilentOwnTable(Silent):
    """The target reads the table that is being updated, and there are no `q_values`."""

    future = OwnTable.future


class SilentCappedCount(Silent):
    """The count stops at 500, and there are no `q_values`."""

    def count(self, state, action):
        return min(super().count(state, action), 500)


LEGAL = {
    "silent": Silent,
    "correct": Correct,
    "highest-tie": HighestTie,
    "silent-random-tie": SilentRandomTie,
    "random-tie": RandomTie,
    "incremental": Incremental,
    "in-terms-of-horizon": InTermsOfHorizon,
    "numpy-actions": NumpyActions,
    "dict-tables": DictTables,
    "live-array": LiveArray,
    "swapped-tables": SwappedTables,
}

FAULTS = {
    "literal-step-size": LiteralStepSize,
    "harmonic-step-size": HarmonicStepSize,
    "constant-step-size": ConstantStepSize,
    "step-size-floor": StepSizeFloor,
    "swapped-weights": SwappedWeights,
    "no-bonus": NoBonus,
    "bonus-one-percent-off": BonusOnePercentOff,
    "bonus-lacks-horizon": BonusLacksHorizon,
    "binary-logarithm": BinaryLogarithm,
    "unsquared-count": UnsquaredCount,
    "states-squared": StatesSquared,
    "zero-start": ZeroStart,
    "rounded-start": RoundedStart,
    "capped-start": CappedStart,
    "clipped-values": ClippedValues,
    "clipped-future": ClippedFuture,
    "never-switches": NeverSwitches,
    "aliased-rows": AliasedRows,
    "own-table": OwnTable,
    "van-hasselt": VanHasselt,
    "count-off-by-one": CountOffByOne,
    "pooled-counts": PooledCounts,
    "eight-bit-count": EightBitCount,
    "capped-count": CappedCount,
    "wrong-stride": WrongStride,
    "class-level-counts": ClassLevelCounts,
    "undiscounted": Undiscounted,
    "bootstraps-from-state": BootstrapsFromState,
    "self-loop-ends": SelfLoopEnds,
    "two-action-maximum": TwoActionMaximum,
    "integer-reward": IntegerReward,
    "mean-reward": MeanReward,
    "cached-successor": CachedSuccessor,
    "acts-on-sum": ActsOnSum,
    "leftover-epsilon": LeftoverEpsilon,
    "loose-ties": LooseTies,
    "silent-half-bonus": SilentHalfBonus,
    "silent-own-table": SilentOwnTable,
    "silent-capped-count": SilentCappedCount,
}

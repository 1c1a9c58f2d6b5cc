"""The deterministic standard agents with a student's slips. Each is its literal form with one method changed.

`FAULTS[name]` are to be compared with `gammaregret.algorithms.<name>()`, which `FAULTLESS[name]` is like.
"""

import numpy as np

from tests.reference.discounted_ucbvi import LiteralDiscountedUCBVI
from tests.reference.kovi import LiteralKOVI
from tests.reference.lsvi_ucb import LiteralLSVIUCB
from tests.reference.oful import LiteralOFUL
from tests.reference.ucb1 import LiteralUCB1
from tests.reference.ucb_q import LiteralUCBQ
from tests.reference.ucbvi import LiteralUCBVI
from tests.reference.ucrl2 import LiteralUCRL2


class MergedKOVI(LiteralKOVI):
    """n samples of one pair count as their mean, with a ridge of λ/n. It is the same regression.

    The literal form takes K⁴ operations for K episodes, which is too many for the runs of `check_agent`.
    """

    def regress(self, seen, targets):
        counts, totals = np.bincount(seen, minlength=self.pairs), np.bincount(seen, targets, self.pairs)
        [tried] = counts.nonzero()
        across = self.kernel[tried]
        solved = np.linalg.solve(across[:, tried] + np.diag(self.ridge / counts[tried]), across)
        return totals[tried] / counts[tried] @ solved, self.kernel.diagonal() - (across * solved).sum(axis=0)


FAULTLESS = {
    "UCB1": LiteralUCB1,
    "OFUL": LiteralOFUL,
    "UCBQ": LiteralUCBQ,
    "UCBVI": LiteralUCBVI,
    "LSVIUCB": LiteralLSVIUCB,
    "KOVI": MergedKOVI,
    "UCRL2": LiteralUCRL2,
    "DiscountedUCBVI": LiteralDiscountedUCBVI,
}
FAULTS = {agent: {} for agent in FAULTLESS}


def fault(name):
    def register(faulty):
        [agent] = (agent for agent, literal in FAULTLESS.items() if issubclass(faulty, literal))
        FAULTS[agent][name] = faulty
        return faulty

    return register


@fault("bonus too large: log to base 2")
class UCB1BaseTwo(LiteralUCB1):
    def bonus(self, plays, visits):
        return np.sqrt(self.c * np.log2(plays) / visits)


@fault("log of the arm's own plays")
class UCB1OwnPlays(LiteralUCB1):
    def bonus(self, plays, visits):
        return super().bonus(visits, visits)


@fault("the coming play is counted")
class UCB1OneMorePlay(LiteralUCB1):
    def bonus(self, plays, visits):
        return super().bonus(plays + 1, visits)


@fault("mean over one play too many")
class UCB1ShrunkMean(LiteralUCB1):
    def mean(self, totals, visits):
        return totals / (visits + 1)


@fault("bonus too large: log det counted twice")
class OFULWholeDeterminant(LiteralOFUL):
    def log_determinant(self):
        return 2 * super().log_determinant()


@fault("radius without the norm of theta")
class OFULNoPrior(LiteralOFUL):
    def radius(self):
        return super().radius() - self.norm * np.sqrt(self.ridge)


@fault("width without its root")
class OFULSquaredWidth(LiteralOFUL):
    def widths(self, arms, inverse):
        return super().widths(arms, inverse) ** 2


@fault("bonus too large: H^4 for H^3")
class UCBQFourthPower(LiteralUCBQ):
    def bonus(self, visits):
        return super().bonus(visits) * self.horizon**0.5


@fault("step size 1/t")
class UCBQPlainMean(LiteralUCBQ):
    def step_size(self, visits):
        return 1 / visits


@fault("V not clipped")
class UCBQNoClip(LiteralUCBQ):
    def value(self, q):
        return q.max()


@fault("counts pooled over stages")
class UCBQPooled(LiteralUCBQ):
    def count(self, state, action):
        super().count(state, action)
        return int(self.visits[:, state, action].sum())


@fault("next value of the present state")
class UCBQStays(LiteralUCBQ):
    def next_value(self, state, next_state):
        return super().next_value(state, state)


@fault("bonus too large: T taken for the number of episodes")
class UCBVIStepsAsEpisodes(LiteralUCBVI):
    def logarithm(self):
        return super().logarithm() + np.log(self.horizon)


@fault("log inside the root")
class UCBVILogInside(LiteralUCBVI):
    def bonus(self, visits):
        return self.c * self.horizon * np.sqrt(self.logarithm() / visits)


@fault("no min with the old Q")
class UCBVIMayRise(LiteralUCBVI):
    def clip(self, old, backup):
        return np.minimum(self.horizon, backup)


@fault("next value of the same stage")
class UCBVISameStage(LiteralUCBVI):
    def next_value(self, transitions, stage):
        return super().next_value(transitions, stage - 1)


@fault("next value of the present state")
class UCBVIStays(LiteralUCBVI):
    def count(self, state, action, reward, next_state):
        super().count(state, action, reward, state)


@fault("bonus too large: log outside the root")
class LSVIUCBLogOutside(LiteralLSVIUCB):
    def beta(self):
        return super().beta() ** 2 / (self.c * self.dimension * self.horizon)


@fault("Q not clipped")
class LSVIUCBNoClip(LiteralLSVIUCB):
    def clip(self, q, stage):
        return q


@fault("samples pooled over stages")
class LSVIUCBPooled(LiteralLSVIUCB):
    def samples(self, stage):
        return self.history[: self.episode].reshape(-1, 4)


@fault("next value of the present state")
class LSVIUCBStays(LiteralLSVIUCB):
    def next_values(self, stage, states, next_states):
        return super().next_values(stage, states, states)


@fault("bonus too large: width not divided by the ridge")
class KOVIPosteriorWidth(MergedKOVI):
    def widths(self, variances):
        return super().widths(variances) * np.sqrt(self.ridge)


@fault("clipped to H at every stage")
class KOVIOneCeiling(MergedKOVI):
    def clip(self, q, stage):
        return super().clip(q, 0)


@fault("width without its root")
class KOVISquaredWidth(MergedKOVI):
    def widths(self, variances):
        return super().widths(variances) ** 2


@fault("next value of the present state")
class KOVIStays(MergedKOVI):
    def next_values(self, stage, states, next_states):
        return super().next_values(stage, states, states)


@fault("bonus too large: reward radius without its 2")
class UCRL2WideRewards(LiteralUCRL2):
    def reward_radius(self, visits):
        return super().reward_radius(visits) * np.sqrt(2)


@fault("bonus too large: the best state gains the whole radius")
class UCRL2WholeRadius(LiteralUCRL2):
    def best_transitions(self, transitions, radius, values):
        return super().best_transitions(transitions, 2 * radius, values)


@fault("reward not clipped")
class UCRL2NoClip(LiteralUCRL2):
    def clip(self, rewards):
        return rewards


@fault("episodes end one step late")
class UCRL2EndsLate(LiteralUCRL2):
    def episode_is_over(self, state):
        pair = state, self.policy[state]
        return self.visits[pair] - self.frozen[pair] > max(1, self.frozen[pair])


@fault("moves counted from the next state to the present one")
class UCRL2Backwards(LiteralUCRL2):
    def best_transitions(self, transitions, radius, values):
        moves = self.moves.transpose(2, 1, 0)
        backwards = moves / np.maximum(moves.sum(axis=2, keepdims=True), 1)
        return super().best_transitions(backwards, radius, values)


@fault("bonus too large: not discounted")
class DiscountedUCBVIWholeBonus(LiteralDiscountedUCBVI):
    def backup(self, rewards, next_values, bonus):
        return rewards + self.gamma * next_values + bonus


@fault("second moment for the variance")
class DiscountedUCBVISecondMoment(LiteralDiscountedUCBVI):
    def variance(self, transitions, values):
        return transitions @ values**2


@fault("no min with the old Q")
class DiscountedUCBVIMayRise(LiteralDiscountedUCBVI):
    def clip(self, old, backup):
        return np.minimum(self.horizon, backup)


@fault("next value of the present state")
class DiscountedUCBVIStays(LiteralDiscountedUCBVI):
    def observe(self, state, action, reward, next_state):
        super().observe(state, action, reward, state)

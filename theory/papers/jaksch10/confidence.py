"""UCRL2's estimates of an MDP, and the radii round them."""

from typing import NamedTuple

import numpy as np
from sympy import Symbol, log, sqrt

from ...._base.checks import Floats
from ....algorithms import UCRL2, Stretch, watch
from ....mdps import AverageReward, TabularMDP
from ...statements import Bound, Budget, Comparison, all_of, at_most, claim
from ...strategies.regimes import moves_at_random
from ..symbols import USUAL, A, S, delta, n
from .instances import DELTAS, MDPS, up_to

t = Symbol("t", positive=True)
REWARD_RADIUS = Bound(sqrt(7 * log(2 * S * A * t / delta) / (2 * n)), where=USUAL)
ROW_RADIUS = Bound(sqrt(14 * S * log(2 * A * t / delta) / n), where=USUAL)
OUTSIDE = Bound(delta / (15 * t**6), where=USUAL)

COINS = TabularMDP(np.full((2, 1, 2), 0.5), [[0.5], [0.5]], setting=AverageReward(), bernoulli=True)


class Counts:
    """What a run has seen of each pair."""

    def __init__(self, mdp: TabularMDP):
        self.arrivals, self.earned = np.zeros(mdp.transitions.shape), np.zeros(mdp.rewards.shape)

    def add(self, run: Stretch, start: int = 0, stop: int | None = None) -> None:
        pairs = run.states[start:stop], run.actions[start:stop]
        np.add.at(self.arrivals, (*pairs, run.next_states[start:stop]), 1.0)
        np.add.at(self.earned, pairs, run.rewards[start:stop])

    def estimates(self, delta: float, scale: float = 1.0) -> "Estimates":
        """As the next step finds them."""
        visits = self.arrivals.sum(axis=-1)
        n = np.maximum(visits, 1)
        at = {"S": n.shape[0], "A": n.shape[1], "t": visits.sum() + 1, "n": n, "delta": delta}
        radii = scale * REWARD_RADIUS(**at), scale * ROW_RADIUS(**at)
        return Estimates(visits > 0, self.earned / n, self.arrivals / n[..., None], *radii)


class Estimates(NamedTuple):
    tried: np.typing.NDArray[np.bool_]
    rewards: Floats
    rows: Floats
    reward_radii: Floats
    row_radii: Floats

    def errors(self, mdp: TabularMDP) -> tuple[Floats, Floats]:
        return np.abs(self.rewards - mdp.rewards), np.abs(self.rows - mdp.transitions).sum(axis=-1)


def largest_errors(mdp: TabularMDP) -> tuple[Floats, Floats]:
    """Those that a pair can have once it was tried. What is sure is then known."""
    coins = mdp.bernoulli & (mdp.rewards % 1 > 0)
    rarest = np.where(mdp.transitions > 0, mdp.transitions, 1).min(axis=-1)
    return np.where(coins, np.maximum(mdp.rewards, 1 - mdp.rewards), 0), 2 * (1 - rarest)


@claim(
    "jaksch10/lem-17",
    source="Jaksch, Ortner and Auer (2010), Lemma 17",
    seen="read at second hand",
    over={"mdp": MDPS, "steps": up_to(4.3), "delta": DELTAS},
    bound=OUTSIDE,
    regimes={
        "random rewards": lambda mdp: mdp.bernoulli,
        "sure rewards, random moves": lambda mdp: not mdp.bernoulli and moves_at_random(mdp),
    },
    examples=[{"mdp": COINS, "steps": 1000, "delta": 1.0}],
    budget=Budget(instances=300, trials=1200, steps=6_000_000),
    uses=["toolbox/hoeffding", "toolbox/weissman"],
    note="No radius says anything before t = 13, where the chance allowed is below 2·10⁻⁸. Trials cannot "
    "confirm so small a chance, so this tests the radii and not the power of t.",
)
def inside_the_radii(mdp: TabularMDP, steps: int, delta: float, rng: np.random.Generator) -> Comparison:
    """At any one step t, the true MDP is outside UCRL2's radii with probability below δ/(15t⁶).

    The MDP has S states, A actions and rewards in [0, 1]. Let n be the visits to a pair before step t, or 1
    if there were none. The MDP is inside if, at every pair, the mean reward seen is within
    √(7 ln(2SAt/δ)/(2n)) of the true one, and the shares of the next states seen are within
    √(14S ln(2At/δ)/n) of their probabilities, as a sum of absolute differences.
    """
    counts = Counts(mdp)
    for run in watch(UCRL2(delta), mdp, steps, rng, tables=False):
        counts.add(run)
    seen = counts.estimates(delta)
    (rewards, rows), (free_rewards, free_rows) = seen.errors(mdp), largest_errors(mdp)
    return all_of(
        at_most(rewards, seen.reward_radii, trivial=np.where(seen.tried, free_rewards, 1), label="rewards"),
        at_most(rows, seen.row_radii, trivial=np.where(seen.tried, free_rows, 1), label="transitions"),
    ).with_probability(1 - float(OUTSIDE(t=steps + 1, delta=delta)))

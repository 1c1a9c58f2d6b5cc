"""The prior of `PSRL`, from which its theorems draw the true MDP too."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ...._base.checks import Floats
from ....mdps import Episodic, TabularMDP

SAMPLES = 4000  # They give a loss to within about 2%.


class Losses(NamedTuple):
    """What a step loses, on average over the prior."""

    worst: float  # Under the worst policy of each MDP
    random: float


def _tables(S: int, A: int, prior: float, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    return rng.dirichlet(np.full(S, prior), (count, S, A)), rng.random((count, S, A))


def drawn_mdp(S: int, A: int, H: int, prior: float, rng: np.random.Generator) -> TabularMDP:
    """Each row is Dirichlet(`prior`, …, `prior`), and each reward is a coin of uniform bias."""
    transitions, rewards = _tables(S, A, prior, 1, rng)
    return TabularMDP(transitions[0], rewards[0], Episodic(H), bernoulli=True)


@cache
def losses(S: int, A: int, H: int, prior: float) -> Losses:
    """An estimate, which decides only whether an instance counts as informative."""
    transitions, rewards = _tables(S, A, prior, SAMPLES, np.random.default_rng(0))
    earned = []
    for choose in (np.max, np.min, np.mean):
        values = np.zeros((SAMPLES, S))
        for _ in range(H):
            values = choose(rewards + np.einsum("msat,mt->msa", transitions, values), axis=-1)
        earned.append(float(values[:, 0].mean()) / H)
    best, worst, random = earned
    return Losses(best - worst, best - random)

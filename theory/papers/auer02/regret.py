"""How often UCB1 plays a poor arm, and what that costs."""

from collections.abc import Callable

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st
from sympy import Symbol, log, pi

from ...._base.checks import Floats
from ....algorithms import UCB1, rollout, watch
from ....mdps import AverageReward, TabularMDP
from ...quantities import worst_regret
from ...statements import Bound, Budget, Comparison, at_most, claim
from ...strategies import reals
from ..symbols import A, n

gap, hardness, total_gap = (Symbol(name, positive=True) for name in ("gap", "hardness", "total_gap"))

PULLS = Bound(8 * log(n) / gap**2 + 1 + pi**2 / 3, trivial=n, horizon=n)
REGRET = Bound(
    8 * hardness * log(n) + (1 + pi**2 / 3) * total_gap,
    trivial=n * gap,
    horizon=n,
    where={hardness: (A - 1) / gap, total_gap: (A - 1) * gap},
    from_mdp={
        gap: lambda mdp: gaps_of(mdp).max(),
        hardness: lambda mdp: sum(1 / each for each in gaps_of(mdp) if each > 0),
        total_gap: lambda mdp: gaps_of(mdp).sum(),
    },
    hypotheses={"c = 2": lambda mdp, agent: agent.c == 2},
)

AGENT = UCB1()
NOTE = "Rewards are sure, or else 0 or 1. Out of reach: a gap of 0.005 says nothing before n = 4.9 million."


def bandit(means: list[float], coins: bool) -> TabularMDP:
    return TabularMDP(np.ones((1, len(means), 1)), [means], setting=AverageReward(), bernoulli=coins)


def gaps_of(mdp: TabularMDP) -> Floats:
    return np.asarray(mdp.rewards.max() - mdp.rewards[0])


def poor_arms(mdp: TabularMDP) -> st.SearchStrategy[int]:
    return st.sampled_from(np.flatnonzero(gaps_of(mdp)).tolist())


MEANS = st.lists(reals(), min_size=2, max_size=6).filter(lambda means: min(means) < max(means))
BANDITS = st.builds(bandit, MEANS, st.booleans())
STEPS = reals(0, 5).map(lambda power: round(10**power))
BUDGET = Budget(instances=300, trials=1500, steps=40_000_000)


def regret_bound(mdp: TabularMDP, steps: int) -> float:
    return float(REGRET.at(steps, mdp))


def random_play_fails(fits: Callable[[TabularMDP], bool]) -> Callable[[TabularMDP, int], bool]:
    return lambda mdp, steps: fits(mdp) and steps * gaps_of(mdp).mean() >= 1.2 * regret_bound(mdp, steps)


def noisy(mdp: TabularMDP) -> bool:
    return mdp.bernoulli and 0.1 <= mdp.rewards.max() <= 0.9


@claim(
    "auer02/pulls",
    source="Auer, Cesa-Bianchi and Fischer (2002), proof of Theorem 1",
    seen="read at second hand",
    over={"mdp": BANDITS, "arm": poor_arms, "steps": STEPS},
    bound=PULLS,
    regimes={
        "the best arm is noisy": noisy,
        "four arms or more": lambda mdp: mdp.n_actions >= 4,
        "a gap of at most 0.2": lambda mdp, arm: gaps_of(mdp)[arm] <= 0.2,
    },
    examples=[{"mdp": bandit([0.4, 0.6], coins), "arm": 0, "steps": 100_000} for coins in (False, True)],
    budget=BUDGET,
    uses=["toolbox/hoeffding", "toolbox/inverse-squares"],
    note=NOTE,
)
def pulls(mdp: TabularMDP, arm: int, steps: int, rng: np.random.Generator) -> Comparison:
    """In n plays, UCB1 plays an arm with gap Δ > 0 at most 8 ln n/Δ² + 1 + π²/3 times, on average.

    Each arm pays independent rewards in [0, 1], and its gap is the best arm's mean less its own. UCB1 plays
    each arm once. After t plays, n_j of them on arm j, it takes the largest mean so far plus √(2 ln t/n_j).
    """
    assume(mdp.n_states == 1)
    plays = sum(np.count_nonzero(run.actions == arm) for run in watch(AGENT, mdp, steps, rng, tables=False))
    return at_most(plays, PULLS(n=steps, gap=gaps_of(mdp)[arm]), trivial=steps).in_expectation((0, steps))


@claim(
    "auer02/thm-1",
    source="Auer, Cesa-Bianchi and Fischer (2002), Theorem 1",
    seen="read at second hand",
    over={"mdp": BANDITS, "steps": STEPS},
    bound=REGRET,
    regimes={
        "the best arm is noisy, random play fails": random_play_fails(noisy),
        "four arms or more, random play fails": random_play_fails(lambda mdp: mdp.n_actions >= 4),
        "no gap above 0.2, random play fails": random_play_fails(lambda mdp: gaps_of(mdp).max() <= 0.2),
    },
    examples=[{"mdp": bandit([0.4, 0.6], coins), "steps": 100_000} for coins in (False, True)],
    budget=BUDGET,
    uses=["auer02/pulls"],
    note=NOTE,
)
def regret(mdp: TabularMDP, steps: int, rng: np.random.Generator) -> Comparison:
    """After any number n of plays, UCB1's expected regret is at most 8 ln n · Σ 1/Δ_j + (1 + π²/3) ΣΔ_j.

    Each arm pays independent rewards in [0, 1]. Its gap Δ_j is the best arm's mean less its own, and the
    regret adds up the gaps of the arms that were played. Both sums are over the arms with Δ_j > 0. In the
    formula they are `hardness` and `total_gap`. Unless those are given, A − 1 arms have the same `gap`.
    """
    assume(mdp.n_states == 1)
    lost = rollout(AGENT, mdp, steps, rng).pseudo_regret
    comparison = at_most(lost, regret_bound(mdp, steps), trivial=worst_regret(mdp, steps))
    return comparison.in_expectation((0, steps))

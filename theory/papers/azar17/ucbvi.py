"""UCBVI with the Hoeffding bonus: it is optimistic, and so has little regret."""

from functools import partial

import numpy as np
from hypothesis import assume
from sympy import Rational, log, sqrt

from ....algorithms import UCBVI
from ....algorithms.running.traits import has_random_rewards, varies_by_stage
from ....mdps import TabularMDP, solve
from ...quantities import worst_regret
from ...statements import Bound, Budget, Comparison, at_most, claim
from ..jin18 import episodes
from ..jin18.episodes import HALF_RANDOM, MYOPIC, RANDOM
from ..symbols import A, H, S, T, delta

LOG = log(5 * H * S * A * T / delta)
REGRET = Bound(
    20 * H ** Rational(3, 2) * LOG * sqrt(S * A * T / H) + 250 * H**2 * S**2 * A * LOG**2,
    trivial=T,
    horizon=T,
    where={delta: Rational(1, 20)},
    hypotheses={
        "c = 7": lambda mdp, agent: agent.c == 7,
        "rewards that are not random": lambda mdp, agent: not has_random_rewards(mdp),
        "the same transitions and rewards at every stage": lambda mdp, agent: not varies_by_stage(mdp),
    },
)


def fits(mdp: TabularMDP) -> bool:
    return not (mdp.staged or mdp.bernoulli)


@claim(
    "azar17/lem-18",
    source="Azar et al. (2017), Lemma 18",
    seen="read at second hand",
    over={
        "mdp": episodes.small_mdps(staged=False, bernoulli=False),
        "steps": partial(episodes.whole_episodes, least=20_000, most=1_000_000),
        "delta": episodes.DELTAS,
    },
    regimes=episodes.GAMBLE,
    examples=[{"mdp": episodes.coin_toss(), "steps": 100_000, "delta": 0.05}],
    budget=Budget(instances=100, trials=200, steps=40_000_000),
    uses=["toolbox/hoeffding"],
    note="The bonus 7HL/√N is hundreds of times the noise, so only a far smaller one would fail.",
)
def optimism(mdp: TabularMDP, steps: int, delta: float, rng: np.random.Generator) -> Comparison:
    """With probability 1 − δ, `UCBVI` has V_h(s) ≥ V*_h(s) in every episode, at every stage and state.

    Rewards are sure and in [0, 1], and all stages share their transitions and rewards. The values start at H,
    so a run counts only once that of the start state has fallen.
    """
    assume(fits(mdp))
    starts = episodes.episode_starts(UCBVI(delta=delta), mdp, steps, rng)
    lowest = np.min([tables["values"].min(axis=0) for tables in starts], axis=0)
    return episodes.stays_above(lowest[:-1], solve(mdp).values[:-1], mdp).with_probability(1 - delta)


def most(mdp: TabularMDP, steps: int) -> float:
    return float(REGRET(**episodes.sizes(mdp), T=steps))


@claim(
    "azar17/thm-1",
    source="Azar et al. (2017), Theorem 1",
    seen="read at second hand",
    over=episodes.runs_that_bite(most, episodes.costly_mdps(staged=False, bernoulli=False), 60_000_000),
    regimes=episodes.regimes(most, RANDOM, HALF_RANDOM, MYOPIC) | episodes.MOVES,
    bound=REGRET,
    examples=[
        {"mdp": episodes.two_arms(), "steps": 2_000_000},
        {"mdp": episodes.carousel(slip=0.2), "steps": 12_000_000},
        {"mdp": episodes.detour(), "steps": 45_000_000},
    ],
    budget=Budget(instances=200, trials=100, steps=140_000_000),
    uses=["azar17/lem-18", "toolbox/azuma", "toolbox/bernstein", "toolbox/pigeonhole", "toolbox/compounding"],
    note="Runs with random moves are too long to repeat. Out of reach: S = A = H = 3 needs T ≥ 8.5·10⁷.",
)
def regret(mdp: TabularMDP, steps: int, rng: np.random.Generator) -> Comparison:
    """With probability 1 − δ, `UCBVI` has Regret ≤ 20H^1.5·L√(SAK) + 250H²S²AL², with L = ln(5HSAT/δ).

    The run has K episodes of H steps, and T = KH. Rewards are sure and in [0, 1], and all stages share their
    transitions and rewards. Regret is Σ_k (V*_1 − V^{π_k}_1)(s_1), what the policies of the episodes lose in
    expectation, and is computed exactly. It is checked at δ = 0.05.
    """
    assume(fits(mdp))
    lost = episodes.regret(UCBVI(), mdp, steps, rng)
    return at_most(lost, most(mdp, steps), trivial=worst_regret(mdp, steps)).with_probability(0.95)

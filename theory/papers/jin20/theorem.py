"""Lemma B.5 and Theorem 3.1: LSVI-UCB is optimistic, and its regret depends on d and not on S or A."""

from functools import partial

import numpy as np
from sympy import Rational, log, sqrt

from ....algorithms import LSVIUCB
from ....mdps import TabularMDP, solve
from ...quantities import worst_regret
from ...statements import Bound, Budget, Comparison, at_most, claim
from ...strategies.planning import any_of
from ..jin18 import episodes
from ..jin18.episodes import HALF_RANDOM, MYOPIC, NOISE, RANDOM
from ..symbols import A, H, S, T, beta, c, d, delta
from .linear import FEW, assume_linear, dimension, is_linear, mixtures, signed_mdps, two_kinds

IOTA = log(2 * d * T / delta)
REGRET = Bound(
    2 * H * sqrt(T * IOTA) + 2 * beta * H * sqrt(2 * d * T / H * IOTA),
    trivial=T,
    horizon=T,
    where={beta: c * d * H * sqrt(IOTA), c: 1, d: S * A, delta: Rational(1, 20)},
    hypotheses={
        "c ≥ 1": lambda mdp, agent: agent.c >= 1,
        "ridge = 1": lambda mdp, agent: agent.ridge == 1,
        "the MDP's own features": lambda mdp, agent: agent.features is None,
        "an MDP that is linear in them, with ‖φ‖ ≤ 1 and weights of norm at most √d": lambda mdp, agent: (
            mdp.features is None or is_linear(mdp)
        ),
    },
)
CONSTANT = "The paper names no c. Beyond one-hot features, a failure would refute only our c = 1."


@claim(
    "jin20/lem-b.5",
    source="Jin et al. (2020), Lemma B.5",
    seen="recalled",
    over={
        "mdp": any_of(episodes.small_mdps(staged=True, bernoulli=True), mixtures(), signed_mdps(3)),
        "steps": partial(episodes.whole_episodes, least=100, most=50_000),
        "delta": episodes.DELTAS,
    },
    regimes=episodes.GAMBLE | episodes.STAGES | FEW,
    examples=[{"mdp": episodes.coin_toss(), "steps": 5000, "delta": 0.05}],
    budget=Budget(instances=200, trials=800, steps=8_000_000),
    uses=["jin20/lem-b.1", "jin20/lem-b.2", "toolbox/self-normalised"],
    note=CONSTANT,
)
def optimism(mdp: TabularMDP, steps: int, delta: float, rng: np.random.Generator) -> Comparison:
    """With probability 1 − δ, `LSVIUCB` has Q_h(s, a) ≥ Q*_h(s, a) in every episode, at every stage and pair.

    The MDP is linear, as in `jin20/lem-b.1`. The ridge is 1, and the bonus has β = c·dH√ln(2dT/δ) for a large
    enough constant c. Q is capped at H, so a run counts only once Q has left that cap at the start state.
    """
    assume_linear(mdp)
    starts = episodes.episode_starts(LSVIUCB(delta=delta), mdp, steps, rng)
    lowest = np.min([tables["q"].min(axis=0) for tables in starts], axis=0)
    return episodes.stays_above(lowest, solve(mdp).q_values, mdp).with_probability(1 - delta)


def most(mdp: TabularMDP, steps: int) -> float:
    return float(REGRET(d=dimension(mdp), H=episodes.horizon(mdp), T=steps))


ONE_HOT = episodes.costly_mdps(staged=True, bernoulli=True)


@claim(
    "jin20/thm-3.1",
    source="Jin et al. (2020), Theorem 3.1, with our constants",
    seen="read",
    over=episodes.runs_that_bite(most, any_of(ONE_HOT, ONE_HOT, mixtures(), signed_mdps(3)), 20_000_000),
    regimes=episodes.regimes(most, RANDOM, HALF_RANDOM, NOISE, MYOPIC) | FEW,
    bound=REGRET,
    examples=[
        {"mdp": episodes.two_arms(), "steps": 150_000},
        {"mdp": two_kinds(), "steps": 1_500_000},
        {"mdp": episodes.detour(), "steps": 14_000_000},
    ],
    budget=Budget(instances=300, trials=300, steps=90_000_000),
    uses=["jin20/lem-b.5", "toolbox/azuma", "toolbox/elliptical-potential"],
    note=f"{CONSTANT} The other constants are ours too. Out of reach: d = 10 and H = 5 need T ≥ 7·10⁸.",
)
def regret(mdp: TabularMDP, steps: int, rng: np.random.Generator) -> Comparison:
    """With probability 1 − δ, `LSVIUCB` has Regret ≤ 2H√(Tι) + 2βH√(2dKι), with ι = ln(2dT/δ), β = c·dH√ι.

    The paper states this as O(√(d³H³Tι²)). The MDP is linear in d features, as in `jin20/lem-b.1`, and
    one-hot ones have d = SA. The run has K episodes of H steps, and T = KH. Regret is Σ_k (V*_1 −
    V^{π_k}_1)(s_1), what their policies lose in expectation, and is computed exactly. It is checked at
    δ = 0.05 and c = 1.
    """
    assume_linear(mdp)
    lost = episodes.regret(LSVIUCB(), mdp, steps, rng)
    return at_most(lost, most(mdp, steps), trivial=worst_regret(mdp, steps)).with_probability(0.95)

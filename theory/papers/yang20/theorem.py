"""KOVI is optimistic, and so has little regret. Its kernel is the product of the MDP's features."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
from hypothesis import assume, reject
from hypothesis import strategies as st
from sympy import Symbol, log, sqrt

from ....algorithms import KOVI
from ....mdps import Gram, TabularMDP, solve
from ...quantities import worst_regret
from ...statements import Bound, Budget, Comparison, all_of, at_most, claim
from ...strategies import gram_matrices, reals
from ...strategies.planning import any_of
from ..jin18 import episodes
from ..jin18.episodes import HALF_RANDOM, RANDOM
from ..jin20.linear import mixtures, norms
from ..symbols import A, Gamma, H, S, T, beta, ridge

K, norm = Symbol("K", positive=True), Symbol("norm", positive=True)
LOG_COVERING = S * A * log(1 + K)
REGRET = Bound(
    5 * beta * H * sqrt(K * Gamma),
    trivial=T,
    horizon=T,
    where={
        beta: H * sqrt(8 * Gamma + 8 * LOG_COVERING + 16 * log(2 * T) + 22 + 2 * norm**2),
        Gamma: S * A / 2 * log(1 + K / (S * A * ridge)),
        norm: 2 * sqrt(S * A),
        ridge: 1 + 1 / K,
        K: T / H,
    },
    hypotheses={
        "the default kernel, ridge and beta": lambda mdp, agent: (
            agent.kernel is agent.ridge is agent.beta is None
        ),
        "k(z, z) ≤ 1, and backups whose RKHS norm is at most norm · H": lambda mdp, agent: _within_norm(
            mdp, agent.norm
        ),
    },
)
KERNEL = {"a kernel that is not I": lambda mdp: mdp.features is not None}


@st.composite
def with_a_kernel(draw: st.DrawFn, mdps: st.SearchStrategy[TabularMDP]) -> TabularMDP:
    """A linear or Gaussian kernel, mixed with I so that every function of the pairs has a finite norm."""
    mdp, own = draw(mdps), draw(reals(0.05, 0.9))
    pairs = mdp.n_states * mdp.n_actions
    gram = Gram((1 - own) * draw(gram_matrices(pairs, min_size=pairs)) + own * np.eye(pairs))
    phi = gram.features.reshape(mdp.n_states, mdp.n_actions, pairs)
    return TabularMDP(mdp.transitions, mdp.rewards, mdp.setting, bernoulli=mdp.bernoulli, features=phi)


def backup_norm(mdp: TabularMDP) -> float:
    """An R with ‖r + PV‖ ≤ RH in the RKHS for every V in [0, H]. It is the agent's default if that serves."""
    found, default = norms(mdp) or reject(), 2 * math.sqrt(mdp.n_states * mdp.n_actions)
    return max(found.rewards / episodes.horizon(mdp) + found.parts, default)


def _within_norm(mdp: TabularMDP, given: float | None) -> bool:
    default = 2 * math.sqrt(mdp.n_states * mdp.n_actions)
    if mdp.features is None:
        return given is None or given >= default
    return norms(mdp) is not None and (default if given is None else given) >= backup_norm(mdp)


SMALL = episodes.small_mdps(staged=True, bernoulli=True)


@claim(
    "yang20/optimism",
    source="Yang et al. (2020), in the proof of Theorem 4.2",
    seen="recalled",
    over={
        "mdp": any_of(SMALL, with_a_kernel(SMALL), mixtures()),
        "steps": partial(episodes.whole_episodes, least=10_000, most=300_000),
    },
    regimes=episodes.GAMBLE | episodes.STAGES | KERNEL,
    examples=[{"mdp": episodes.coin_toss(), "steps": 40_000}],
    budget=Budget(instances=100, trials=200, steps=10_000_000),
    uses=["toolbox/self-normalised"],
    note="No affordable number of runs confirms a probability of 1 − 1/T².",
)
def optimism(mdp: TabularMDP, steps: int, rng: np.random.Generator) -> Comparison:
    """With probability 1 − 1/T², `KOVI` has 0 ≤ Q_h − (r + PV_{h+1}) ≤ 2βb, and so Q_h ≥ Q*_h.

    This holds in every episode, at every stage and pair. V is the agent's own max_a Q, b is the pair's width,
    and the kernel and β are as in `yang20/thm-4.2`. In words, the error of the regression is never more than
    the bonus βb. Q starts at its cap, so a run counts only once it has left that at the start state.
    """
    length, radius, best = episodes.horizon(mdp), backup_norm(mdp), solve(mdp).q_values
    assume(steps % length == 0)
    scale = REGRET.evaluate(beta, **episodes.sizes(mdp), T=steps, norm=radius)
    caps = length - np.arange(length)[:, None, None]

    def stretches() -> Iterator[Comparison]:
        for tables in episodes.episode_starts(KOVI(norm=radius), mdp, steps, rng):
            # With the episodes last, numpy finds the extremes several times as fast.
            q, widths = (np.moveaxis(tables[name], 0, -1).copy() for name in ("q", "widths"))
            later = [*q[1:].max(axis=2), np.zeros((mdp.n_states, len(tables)))]
            due = np.array([episodes.backups(mdp, h, v.T).transpose(1, 2, 0) for h, v in enumerate(later)])
            bonuses = (q - due) / (scale * widths)
            fallen = q.max(axis=-1) < caps
            free = episodes.only_where(fallen & fallen[0, mdp.start].all())
            yield at_most(1 - bonuses.min(axis=-1), 1, trivial=free, label="share of the bonus used up")
            yield at_most(bonuses.max(axis=-1), 2, trivial=free, label="surplus, in bonuses")
            yield at_most(best - q.min(axis=-1), 0, trivial=0, label="Q* − Q")

    return all_of(stretches()).with_probability(1 - 1 / steps**2)


def most(mdp: TabularMDP, steps: int) -> float:
    return float(REGRET(**episodes.sizes(mdp), T=steps, norm=backup_norm(mdp)))


COSTLY = episodes.costly_mdps(staged=True, bernoulli=True)


@claim(
    "yang20/thm-4.2",
    source="Yang et al. (2020), Theorem 4.2",
    seen="recalled",
    over=episodes.runs_that_bite(most, any_of(COSTLY, with_a_kernel(COSTLY)), 12_000_000),
    regimes=episodes.regimes(most, RANDOM, HALF_RANDOM) | episodes.MOVES | KERNEL,
    bound=REGRET,
    examples=[
        {"mdp": episodes.two_arms(), "steps": 1_200_000},
        {"mdp": episodes.carousel(slip=0.2), "steps": 7_000_000},
    ],
    budget=Budget(instances=200, trials=100, steps=100_000_000),
    uses=["yang20/optimism", "yang20/widths", "toolbox/azuma"],
    note="No affordable number of runs confirms a probability of 1 − 1/T². Out of reach: on two states with "
    "H = 2, myopic play fails only from about T = 3·10⁷.",
)
def regret(mdp: TabularMDP, steps: int, rng: np.random.Generator) -> Comparison:
    """With probability 1 − 1/T², `KOVI` has Regret ≤ 5βH√(KΓ) over K episodes of H steps, where T = KH.

    The kernel has k(z, z) ≤ 1, and r + PV has an RKHS norm of at most RH for every V in [0, H]. The ridge is
    λ = 1 + 1/K, and (β/H)² = 8Γ + 8 ln 𝒩 + 16 ln(2T) + 22 + 2R². On n = SA pairs, Γ = (n/2) ln(1 + K/(nλ))
    bounds the information gain, and ln 𝒩 = n ln(1 + K) the log covering number of the Q_h. R is `norm`, and
    2√n serves for Gram = I. Regret is Σ_k (V*_1 − V^{π_k}_1)(s_1), and is computed exactly.
    """
    lost = episodes.regret(KOVI(norm=backup_norm(mdp)), mdp, steps, rng)
    comparison = at_most(lost, most(mdp, steps), trivial=worst_regret(mdp, steps))
    return comparison.with_probability(1 - 1 / steps**2)

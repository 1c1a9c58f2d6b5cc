"""Lemmas B.1 and B.2: the weights of every policy, and those that LSVI-UCB fits, are short."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from hypothesis import strategies as st
from sympy import Symbol, sqrt

from ...._base.checks import Floats, Ints
from ....algorithms import LSVIUCB
from ....mdps import Episodic, TabularMDP
from ...quantities import policy_q_values
from ...statements import Bound, Budget, Comparison, at_most, claim, equal
from ...strategies import policies, ridges
from ...strategies.planning import any_of
from ..jin18.episodes import episode_starts, horizon, small_mdps, whole_episodes
from ..symbols import H, d, ridge
from .linear import FEW, assume_linear, dimension, features, mixtures, shortest_weights, signed_mdps

K = Symbol("K", positive=True)
OF_A_POLICY = Bound(2 * H * sqrt(d))
FITTED = Bound(2 * H * sqrt(d * K / ridge), trivial=2 * H * K / ridge, horizon=K, where={ridge: 1})

ONE_HOT = small_mdps(staged=True, bernoulli=True)


def faint_feature() -> TabularMDP:
    """The first state pays 1, and action a leads to state a. Only a feature of size 1/20 tells the action."""
    phi = [[[2 / 3, 2 / 3 * (-1) ** s, (-1) ** a / 20] for a in (0, 1)] for s in (0, 1)]
    return TabularMDP([np.eye(2)] * 2, [[1, 1], [0, 0]], Episodic(2), features=phi)


def short_weights(mdp: TabularMDP, policy: Ints | Floats) -> Iterator[Comparison]:
    q = policy_q_values(mdp, policy).reshape(horizon(mdp), -1)
    weights = shortest_weights(mdp, q)
    yield equal(weights @ features(mdp).T, q, trivial=q, tolerance=1e-7, label="Q is linear")
    yield at_most(np.linalg.norm(weights, axis=1), OF_A_POLICY(H=horizon(mdp), d=dimension(mdp)), label="‖w‖")


@claim(
    "jin20/lem-b.1-literal",
    source="Jin et al. (2020), Lemma B.1",
    seen="read at second hand",
    expected="refuted",
    over={"mdp": any_of(ONE_HOT, mixtures(), signed_mdps(every_part=False)), "policy": policies},
    bound=OF_A_POLICY,
    examples=[{"mdp": faint_feature(), "policy": np.zeros((2, 2), np.int64)}],
    budget=Budget(instances=4000),
)
def policy_weights_as_read(mdp: TabularMDP, policy: Ints) -> Iterator[Comparison]:
    """In a linear MDP with ‖φ‖ ≤ 1 and ‖θ_h‖, ‖Σ_s μ_h(s)‖ ≤ √d, each Q^π_h is φᵀw for some ‖w‖ ≤ 2H√d.

    This reading limits only the total of μ. But μ has signs, so large entries can cancel in that total and
    yet not in Σ_s V(s)μ(s), which is a part of w. `jin20/lem-b.1` has the hypothesis that is needed.
    """
    assume_linear(mdp, every_part=False)
    return short_weights(mdp, policy)


@claim(
    "jin20/lem-b.1",
    source="Jin et al. (2020), Lemma B.1, with the hypothesis of Agarwal et al. (2020)",
    seen="read at second hand",
    over={
        "mdp": any_of(ONE_HOT, mixtures(), signed_mdps()),
        "policy": lambda mdp: policies(mdp) | policies(mdp, stochastic=True),
    },
    regimes=FEW,
    bound=OF_A_POLICY,
    budget=Budget(instances=300),
)
def policy_weights(mdp: TabularMDP, policy: Ints | Floats) -> Iterator[Comparison]:
    """In a linear MDP, every policy has Q^π_h(s, a) = φ(s, a)ᵀw at each stage, for some w with ‖w‖ ≤ 2H√d.

    Linear means P_h(s′ | s, a) = φ(s, a)ᵀμ_h(s′) and r_h(s, a) = φ(s, a)ᵀθ_h in dimension d, with ‖φ‖ ≤ 1,
    ‖θ_h‖ ≤ √d, and ‖Σ_s g(s)μ_h(s)‖ ≤ √d for every g with values in [0, 1]. The shortest w is checked.
    """
    assume_linear(mdp)
    return short_weights(mdp, policy)


@claim(
    "jin20/lem-b.2",
    source="Jin et al. (2020), Lemma B.2",
    seen="read at second hand",
    over={
        "mdp": any_of(ONE_HOT, mixtures(), signed_mdps()),
        "steps": partial(whole_episodes, least=2, most=1000),
        "ridge": ridges(),
        "c": st.sampled_from([1.0, 0.0, 0.1]),
    },
    regimes=FEW,
    bound=FITTED,
    examples=[{"mdp": TabularMDP([[[1]]], [[1]], Episodic(2)), "steps": 100, "ridge": 5.0, "c": 1.0}],
    budget=Budget(instances=200, trials=400),
)
def fitted_weights(
    mdp: TabularMDP, steps: int, ridge: float, c: float, rng: np.random.Generator
) -> Iterator[Comparison]:
    """In episode K, the weights of `LSVIUCB` have ‖w_h‖ ≤ 2H√(dK/λ), if no target exceeds 2H in size.

    The features have dimension d and ‖φ‖ ≤ 1, λ is the ridge, and a target is r + max_a Q_{h+1}(s′, a). It
    holds on every run, whatever the bonus. Adding up the K − 1 terms of w_h gives 2H(K − 1)/λ for free.
    """
    assume_linear(mdp)
    length = horizon(mdp)
    tables = np.concatenate(list(episode_starts(LSVIUCB(c=c, ridge=ridge), mdp, steps, rng)))
    # A target is at most 1 + H. It could be far below 0, since Q has no floor.
    (earlier,) = np.nonzero(tables["q"].max(axis=-1).min(axis=(1, 2)) >= -2 * length)
    # The agent's w is a combination of features, so it is the shortest that gives its estimates.
    weights = shortest_weights(mdp, tables["estimates"][earlier].reshape(len(earlier) * length, -1))
    yield at_most(
        np.linalg.norm(weights, axis=1).reshape(-1, length).max(axis=1),
        FITTED(H=length, d=dimension(mdp), K=earlier + 1, ridge=ridge),
        trivial=2 * length * earlier / ridge,
        steps=earlier * length + 1,
    )

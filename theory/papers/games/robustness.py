"""The worst case over distributions near a given one, and over transitions near those of an MDP."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ...._base.checks import Floats
from ....mdps import TabularMDP
from ...quantities import robust_values, worst_case
from ...statements import Budget, Comparison, at_least, at_most, claim, equal
from ...strategies import arrays, distributions, magnitudes, reals, tabular_mdps, value_vectors
from ..instances import FAR_SIGHTED, GAMMAS, random_policies

BALL: dict[str, Any] = {
    "q": distributions(),
    "v": lambda q: arrays(len(q), low=-1.0),
    "radius": reals(0, 2.5),
}


def clipped(v: Floats) -> Floats:
    """min(v, α), with a row for each entry α of v. Each is v − m for some m ≥ 0."""
    return np.minimum(v, v[:, None])


@claim(
    "iyengar05/lem-6-literal",
    source="Iyengar (2005), (57) in the report of 2004",
    seen="recalled",
    expected="refuted",
    over=BALL,
    examples=[{"q": np.array([0.5, 0.5]), "v": np.array([0.0, 1.0]), "radius": 0.5}],
)
def dual_as_it_reads(q: Floats, v: Floats, radius: float) -> Comparison:
    """The least pᵀv over distributions with ‖p − q‖₁ ≤ c is qᵀv − (c/2)·min_{m≥0} span(v − m).

    The least span is 0, so this is always qᵀv. With q = (½, ½), v = (0, 1) and c = ½, the least pᵀv is ¼, and
    not ½. A transcription reports the slip without printing the formula, and we have not seen the journal's
    version. The form that holds is `iyengar05/lem-6`.
    """
    return equal(worst_case(q, v, radius) @ v, q @ v - radius / 2 * np.ptp(clipped(v), axis=1).min())


@claim(
    "iyengar05/lem-6",
    source="Iyengar (2005), the end of the proof of Lemma 6 in the report of 2004",
    seen="read at second hand",
    over=BALL | {"m": lambda q: arrays(len(q), high=2.0)},
    budget=Budget(instances=1000),
)
def dual(q: Floats, v: Floats, radius: float, m: Floats) -> Iterator[Comparison]:
    """The worst case over an L1 ball is a mean less a span, after the best values are clipped.

    The least pᵀv over distributions with ‖p − q‖₁ ≤ c is the largest qᵀ(v − m) − (c/2)·span(v − m) over
    vectors m ≥ 0. As we recall, it is enough to try v − m = min(v, α), with α an entry of v.
    """
    least, tried = worst_case(q, v, radius) @ v, np.vstack([v - m, clipped(v)])
    duals = tried @ q - radius / 2 * np.ptp(tried, axis=1)
    yield at_least(least, duals[0], trivial=v.min(), label="any m")
    yield equal(least, duals[1:].max(), trivial=v.min(), label="the best m")


@claim(
    "shi23/span",
    source="Iyengar (2005), and after Shi, Li, Wei, Chen, Geist and Chi (2023)",
    seen="recalled",
    over={
        "mdp": tabular_mdps(4, 2, min_states=2, gammas=GAMMAS),
        "policy": random_policies,
        "sigma": reals() | magnitudes(1e-3, 1),
        "vectors": lambda mdp: st.tuples(value_vectors(mdp), value_vectors(mdp)),
    },
    regimes=FAR_SIGHTED,
    budget=Budget(instances=500),
)
def robust_span(
    mdp: TabularMDP, policy: Floats, sigma: float, vectors: tuple[Floats, Floats]
) -> Iterator[Comparison]:
    """An adversary who may move the transitions brings the values of the states close together.

    Take rewards in [0, 1] and γ > 0, and let each row of P move by σ ≤ 1 in total variation. The backup
    max_a [r + γ min_p pᵀV] contracts by γ. The worst-case value of every policy has a span of at most
    1/(1 − γ(1 − σ)), which is our form, and so at most 1/(γ·max(1 − γ, σ)).
    """
    gamma, horizon = mdp.gamma, 1 / (1 - mdp.gamma)
    one, other = (
        (mdp.rewards + gamma * worst_case(mdp.transitions, v, 2 * sigma) @ v).max(1) for v in vectors
    )
    yield at_most(
        abs(one - other), gamma * abs(vectors[0] - vectors[1]).max(), scale=horizon, label="the backup"
    )
    span, most = np.ptp(robust_values(mdp, policy, 2 * sigma)), 1 / (1 - gamma * (1 - sigma))
    yield at_most(span, most, trivial=horizon, scale=horizon, label="the span")
    yield at_most(most, 1 / (gamma * max(1 - gamma, sigma)), trivial=horizon, label="the published form")

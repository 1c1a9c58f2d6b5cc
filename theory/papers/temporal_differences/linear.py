"""Linear TD on an irreducible chain, which is an MDP with one action.

D holds its stationary distribution, and ‖v‖²_D = vᵀDv. The rows of Φ lie in the unit ball, and ω is the least
eigenvalue of ΦᵀDΦ. The mean update is −Me, where M = ΦᵀD(I − γP)Φ and e = θ − θ*.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ...._base.checks import Floats
from ....mdps import TabularMDP
from ...quantities import linear_td, policy_matrix, policy_values
from ...statements import Budget, Comparison, at_least, at_most, claim
from ...strategies import (
    arrays,
    distributions,
    ergodic_mdps,
    magnitudes,
    positive,
    reals,
    state_features,
    tabular_mdps,
)
from ..instances import FAR_SIGHTED, GAMMAS, ROUNDING, counts

CHAINS: dict[str, Any] = {
    "mdp": ergodic_mdps(4, 1, gammas=GAMMAS, bernoulli=False),
    "features": state_features,
}


def only_policy(mdp: TabularMDP) -> Floats:
    return np.ones((mdp.n_states, 1))


def first_errors(features: Floats) -> st.SearchStrategy[Floats]:
    return st.builds(np.multiply, magnitudes(0.01, 100), arrays(features.shape[1], low=-1.0))


@claim(
    "tsitsiklis97/thm-1",
    source="Tsitsiklis and Van Roy (1997), Lemma 1, and Theorem 1 with its footnote",
    seen="read at second hand",
    over=CHAINS | {"v": lambda mdp: arrays(mdp.n_states, low=-1.0), "trace": st.just(0.0) | reals()},
    regimes={
        "fewer features than states, γ ≥ 0.9": lambda mdp, features: (
            mdp.gamma >= 0.9 and features.shape[1] < mdp.n_states
        )
    },
    budget=Budget(instances=800),
)
def projected_fixed_point(mdp: TabularMDP, features: Floats, v: Floats, trace: float) -> Iterator[Comparison]:
    """The limit of TD(λ) is nearly as good as the best that the features can do.

    In the norm of the stationary distribution, ‖Pv‖ ≤ ‖v‖ for every v. Let Π project on the features, and
    κ = γ(1 − λ)/(1 − γλ). The fixed point of TD(λ) has ‖Φθ* − V‖ ≤ ‖ΠV − V‖/√(1 − κ²). For λ > 0 this is
    recalled.
    """
    policy, gamma = only_policy(mdp), mdp.gamma
    td, values = linear_td(mdp, policy, features, trace=trace), policy_values(mdp, policy)
    yield at_most(td.norm(policy_matrix(mdp, policy) @ v), td.norm(v), trivial=np.abs(v).max(), label="P")
    error, least = td.norm(features @ td.fixed_point - values), td.norm(td.project(values) - values)
    kappa = gamma * (1 - trace) / (1 - gamma * trace)
    free = np.inf if least > ROUNDING else 0
    yield at_most(
        error, least / np.sqrt(1 - kappa**2), trivial=free, scale=1 / (1 - gamma), label="the limit"
    )


@claim(
    "bhandari18/thm-1",
    source="Bhandari, Russo and Singal (2018), Lemmas 3 and 4 and Theorem 1",
    seen="read at second hand",
    over=CHAINS | {"error": first_errors, "steps": counts(1500)},
    regimes={"γ ≥ 0.9, T > 4H²": lambda mdp, steps: mdp.gamma >= 0.9 and steps * (1 - mdp.gamma) ** 2 > 4},
    uses=["tsitsiklis97/thm-1"],
    budget=Budget(instances=500),
    note="The bound on the mean of the iterates says nothing before T = 4H².",
)
def mean_path(mdp: TabularMDP, features: Floats, error: Floats, steps: int) -> Iterator[Comparison]:
    """The mean update of TD(0) behaves like a step of gradient descent.

    Let H = 1/(1 − γ). Every e has ‖Φe‖²_D/H ≤ eᵀMe and ‖Me‖₂ ≤ (1 + γ)‖Φe‖_D. Along
    e_{t+1} = e_t − Me_t/(4H), the mean ē of the first T has ‖Φē‖²_D ≤ 4H²‖e_0‖₂²/T, and
    ‖e_T‖₂² ≤ exp(−ωT/(4H²))‖e_0‖₂².
    """
    td, horizon, first = linear_td(mdp, only_policy(mdp), features), 1 / (1 - mdp.gamma), error @ error
    size, pull = td.norm(features @ error), td.matrix @ error
    yield at_least(error @ pull, size**2 / horizon, trivial=0, scale=first, label="the direction")
    yield at_most(np.linalg.norm(pull), (1 + mdp.gamma) * size, trivial=2 * first**0.5, label="the size")
    step, errors, times = np.eye(len(error)) - td.matrix / (4 * horizon), [error], np.arange(1, steps + 1)
    for _ in times:
        errors.append(step @ errors[-1])
    means = td.norm(np.cumsum(errors[:-1], axis=0) / times[:, None] @ features.T) ** 2
    yield at_most(means, 4 * horizon**2 * first / times, trivial=first, scale=first, label="the mean")
    decay = np.exp(-td.omega * times / (4 * horizon**2))
    yield at_most(
        np.square(errors[1:]).sum(axis=1), decay * first, trivial=first, scale=first, label="the last"
    )


@claim(
    "bhandari18/thm-2",
    source="Bhandari, Russo and Singal (2018), Theorem 2 (b) and (c)",
    seen="read at second hand",
    over=CHAINS | {"error": first_errors, "share": st.just(1.0) | reals(0.01, 1), "steps": counts(1000)},
    regimes=FAR_SIGHTED,
    uses=["bhandari18/thm-1"],
    budget=Budget(instances=300),
    note="The bounds fall by a fixed factor only in about 8(H/ω)² steps. A run here has 1,000 at most.",
)
def independent_moves(
    mdp: TabularMDP, features: Floats, error: Floats, share: float, steps: int
) -> Iterator[Comparison]:
    """On independent moves, TD(0) has the rates of stochastic gradient descent.

    Let H = 1/(1 − γ), c = ω/H, and let σ² be the mean square of the update at θ*. A constant step
    α = share·c/8 gives E‖e_T‖₂² ≤ exp(−αcT)‖e_0‖₂² + 2ασ²/c. With w = 16H/c, the steps 2/(c(w + t)) give
    E‖e_T‖₂² ≤ max(8σ²/c², w‖e_0‖₂²)/(w + T). The left sides are computed exactly.
    """
    td, horizon, first = linear_td(mdp, only_policy(mdp), features), 1 / (1 - mdp.gamma), error @ error
    c, theta, times = td.omega / horizon, td.fixed_point + error, np.arange(steps + 1)
    alpha, w = share * c / 8, 16 * horizon / c
    most = np.exp(-alpha * c * times) * first + 2 * alpha * td.noise / c
    yield at_most(
        td.mean_squared_errors(theta, [alpha] * steps), most, trivial=first, label="a constant step"
    )
    squares = td.mean_squared_errors(theta, 2 / (c * (w + times[:-1])))
    yield at_most(
        squares, max(8 * td.noise / c**2, w * first) / (w + times), trivial=first, label="falling steps"
    )


ONWARD = TabularMDP([[[0, 1]], [[0, 1]]], [[0], [0]], gamma=0.9)


@claim(
    "folklore/off-policy-td",
    source="A common belief, refuted by Baird (1995) and by Tsitsiklis and Van Roy (1997)",
    seen="recalled",
    expected="refuted",
    over={
        "mdp": tabular_mdps(3, 1, min_states=2, gammas=GAMMAS),
        "features": state_features,
        "weights": lambda mdp: positive(distributions(mdp.n_states)),
    },
    examples=[{"mdp": ONWARD, "features": np.array([[0.5], [1]]), "weights": np.array([0.5, 0.5])}],
)
def off_policy(mdp: TabularMDP, features: Floats, weights: Floats) -> Comparison:
    """Linear TD(0) is stable whatever distribution the states are drawn from.

    It would be if no eigenvalue of M had a negative real part. Let both of two states lead to the second,
    with φ = (½, 1), equal weights and γ = 0.9. Then M = −0.05, so the mean of θ grows at every step. With the
    stationary distribution it is stable: `bhandari18/thm-1`.
    """
    return at_least(
        np.linalg.eigvals(linear_td(mdp, only_policy(mdp), features, weights=weights).matrix).real, 0
    )

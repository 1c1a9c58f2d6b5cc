"""How fast the two classic methods solve a finite discounted MDP."""

from collections.abc import Iterator

import numpy as np
from hypothesis import assume
from sympy import Symbol, ceiling, log

from ...._base.checks import Floats, Ints
from ....mdps import TabularMDP, solve
from ...quantities import policy_values
from ...statements import Bound, Comparison, at_least, at_most, claim
from ...strategies import policies, tabular_mdps
from ..symbols import A, H, S, gamma
from .draws import counts
from .values import BUDGET, DISCOUNTED, GAMMAS, leaking, several_states

k = Symbol("k", nonnegative=True)

ERROR = Bound(gamma**k * H, trivial=H, horizon=k, where=DISCOUNTED)
CHANGES = Bound(S * (A - 1) * ceiling(H * log(H)), trivial=A**S - 1, where=DISCOUNTED)

TIE = 1e-13  # Action values are tied if they differ by less than this share of H.


@claim(
    "toolbox/value-iteration",
    source="Puterman (1994), Theorems 6.3.1 and 6.3.3",
    seen="recalled",
    over={"mdp": tabular_mdps(gammas=GAMMAS), "k": counts(1, 200)},
    regimes={
        "several states and actions, γ ≥ ½, k ≥ 10": lambda mdp, k: (
            several_states(mdp) and mdp.n_actions > 1 and k >= 10
        )
    },
    examples=[{"mdp": leaking(0), "k": 20}],
    bound=ERROR,
    budget=BUDGET,
    uses=["toolbox/maxima", "toolbox/perturbed-contraction"],
)
def value_iteration(mdp: TabularMDP, k: int) -> Iterator[Comparison]:
    """Value iteration converges geometrically, and its last change tells how far it has to go.

    Take rewards in [0, 1] and H = 1/(1 − γ). Let V_0 = 0 and V_{k+1} = max_a (r + γPV_k). With ‖·‖ for the
    largest size of an entry, ‖V_k − V*‖ ≤ γ^k·H, which is the bound, and ‖V_k − V*‖ ≤ H‖V_{k+1} − V_k‖.
    """
    horizon, values = 1 / (1 - mdp.gamma), np.zeros(mdp.n_states)
    for _ in range(k):
        values = mdp.backup(values).max(axis=1)
    best = solve(mdp).values
    error, change = np.abs(values - best).max(), np.abs(mdp.backup(values).max(axis=1) - values).max()
    yield at_most(error, ERROR(gamma=mdp.gamma, k=k), trivial=best.max(), scale=horizon, label="in advance")
    yield at_most(error, horizon * change, trivial=best.max(), scale=horizon, label="from the last change")


def howard(mdp: TabularMDP, policy: Ints) -> Iterator[Floats]:
    """The values of each policy in turn. If it went round in a circle, it would stop after A^S changes."""
    for _ in range(mdp.n_actions**mdp.n_states + 1):
        yield (values := policy_values(mdp, policy))
        q_values = mdp.backup(values)
        better = q_values.max(axis=1) > q_values[np.arange(mdp.n_states), policy] + TIE / (1 - mdp.gamma)
        if not better.any():
            return
        policy = np.where(better, q_values.argmax(axis=1), policy)


# Action 1 moves on, and pays only in the last state. So each round mends one state.
CORRIDOR = TabularMDP(np.eye(4)[[[0, 1], [1, 2], [2, 3], [3, 3]]], [[0, 0]] * 3 + [[0, 1]], gamma=0.4)


@claim(
    "toolbox/policy-iteration",
    source="Howard (1960), and Scherrer (2016), Lemma 2 and Theorem 3",
    seen="recalled",
    over={"mdp": tabular_mdps(5, 3, min_actions=2, gammas=GAMMAS), "policy": policies},
    regimes={
        "several states, γ ≥ ½": several_states,
        "fewer changes allowed than there are policies": lambda mdp: (
            0 < most_changes(mdp) < mdp.n_actions**mdp.n_states - 1
        ),
    },
    examples=[{"mdp": CORRIDOR, "policy": np.zeros(4, dtype=int)}],
    bound=CHANGES,
    uses=["toolbox/performance-difference", "toolbox/effective-horizon"],
    budget=BUDGET,
    note="On five states and three actions, the count of changes says nothing once γ is above about 0.9.",
)
def policy_iteration(mdp: TabularMDP, policy: Ints) -> Iterator[Comparison]:
    """Policy iteration never gets worse, converges geometrically, and soon stops.

    Take rewards in [0, 1], γ > 0 and H = 1/(1 − γ). From any π_0, let π_{k+1} be greedy for V^{π_k}, and keep
    its action on a tie. Then no state's value ever falls, and V* − V^{π_k} ≤ γ^k·H in every state. The policy
    changes at most S(A − 1)⌈H ln H⌉ times, which is the bound.
    """
    assume(mdp.gamma > 0)
    horizon, values = 1 / (1 - mdp.gamma), np.array(list(howard(mdp, policy)))
    changes, gaps = len(values) - 1, (solve(mdp).values - values).max(axis=1)
    yield at_least(np.diff(values, axis=0), 0, scale=horizon, label="the rises")
    most = ERROR(gamma=mdp.gamma, k=np.arange(changes + 1))
    yield at_most(gaps, most, trivial=gaps[0], scale=horizon, label="the gaps")
    others = mdp.n_actions**mdp.n_states - 1 if changes else 0
    yield at_most(changes, most_changes(mdp), trivial=others, label="the changes")


def most_changes(mdp: TabularMDP) -> float:
    return float(CHANGES(S=mdp.n_states, A=mdp.n_actions, gamma=mdp.gamma))

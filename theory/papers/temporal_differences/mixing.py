"""What the mixing time of a chain bounds."""

from collections.abc import Iterator

import numpy as np

from ....mdps import AverageReward, TabularMDP, solve
from ...quantities import mixing_time, policy_matrix, total_variation
from ...quantities.chains import stationary
from ...statements import Budget, Comparison, at_most, claim
from ...strategies import ergodic_mdps
from .linear import only_policy


@claim(
    "toolbox/mixing",
    source="Levin and Peres (2017), §4.5, and after Wei, Jafarnia-Jahromi, Luo, Sharma and Jain (2020)",
    seen="recalled",
    over={"mdp": ergodic_mdps(4, 1, min_states=2, settings=AverageReward)},
    regimes={"m ≥ 10": lambda mdp: mixing_time(mdp, only_policy(mdp)) >= 10},
    budget=Budget(instances=400),
)
def mixing(mdp: TabularMDP) -> Iterator[Comparison]:
    """Each mixing time halves the distance from the stationary distribution, so the bias has a small span.

    Take an irreducible, aperiodic chain with the stationary distribution ν and rewards in [0, 1]. Let δ(t) be
    the largest TV(P^t(s, ·), ν), and m the least t with δ(t) ≤ ¼. Then δ(km) ≤ 2^(−k) for k ≥ 1, and every
    solution of h = r − νᵀr + Ph has a span of at most 2m. That constant is ours.
    """
    chain, m, k = policy_matrix(mdp, only_policy(mdp)), mixing_time(mdp, only_policy(mdp)), np.arange(1, 9)
    powers = np.array([np.linalg.matrix_power(chain, each) for each in k * m])
    yield at_most(total_variation(powers, stationary(chain)).max(axis=1), 0.5**k, trivial=0.25, label="δ")
    yield at_most(solve(mdp).span, 2 * m, label="the span")

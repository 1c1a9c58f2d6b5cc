"""The best policy among those that earn enough of a second reward: the linear program of Altman (1999).

Its variables are the expected, discounted visits x(s, a). They are those of some policy just if the visits to
each state equal the flow into it, and that policy is x(s, a)/Σ_a x(s, a).
"""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ..._base.checks import Floats, finite_array
from ..._base.errors import InputError
from ..settings import AverageReward
from ..tabular import TabularMDP
from . import solve

EXACTLY = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10, "presolve": False}


@dataclass(frozen=True, eq=False)
class ConstrainedSolution:
    """`multiplier` is a λ ≥ 0 that minimises max_π V^π + λ(U^π − threshold). The policy may be random."""

    value: float
    multiplier: float
    policy: Floats


def solve_constrained(mdp: TabularMDP, utilities: ArrayLike, threshold: float) -> ConstrainedSolution:
    """The largest V^π with U^π ≥ threshold, where U is the value of `utilities`, from `mdp.start`."""
    if isinstance(mdp.setting, AverageReward):
        raise InputError(
            "solve_constrained is made for discounted and episodic MDPs, and not for average reward"
        )
    second, least = mdp.with_rewards(utilities), float(finite_array("threshold", threshold))
    sparse, stages = scipy.sparse, mdp.setting.horizon or 1
    shape = (stages, mdp.n_states, mdp.n_actions)
    leaving = sparse.kron(sparse.eye_array(stages * mdp.n_states), np.ones((1, mdp.n_actions)))
    moves = sparse.block_diag([sparse.csr_array(mdp.at_stage(stage)[0]).T for stage in range(stages)])
    onward = sparse.eye_array(stages * mdp.n_states, k=-mdp.n_states) @ moves if mdp.gamma is None else moves
    found = scipy.optimize.linprog(  # type: ignore[call-overload]
        -np.broadcast_to(mdp.rewards, shape).ravel(),
        -np.broadcast_to(second.rewards, shape).reshape(1, -1),
        [-least],
        leaving - (1 if mdp.gamma is None else mdp.gamma) * onward,
        1.0 * (np.arange(stages * mdp.n_states) == mdp.start),
        method="highs-ds",
        options=EXACTLY,
    )
    if not found.success:
        if least > (most := np.atleast_2d(solve(second).values)[0, mdp.start]):
            raise InputError(f"no policy reaches the threshold {least:.10g}: the most is {most:.10g}")
        raise ArithmeticError(f"the linear program was not solved: {found.message}")
    visits = found.x.clip(0).reshape(shape if mdp.setting.horizon else shape[1:])
    visits[visits.sum(axis=-1) == 0, 0] = 1
    policy = visits / visits.sum(axis=-1, keepdims=True)
    return ConstrainedSolution(-float(found.fun), abs(float(found.ineqlin.marginals[0])), policy)

"""Optimal values, with a module for each setting. Each certifies its error."""

from ..._base.checks import positive
from ..settings import AverageReward, Discounted, Episodic
from ..tabular import TabularMDP
from . import average_reward, discounted, episodic
from .solution import Solution

_SOLVERS = {Discounted: discounted.solve, Episodic: episodic.solve, AverageReward: average_reward.solve}


def solve(mdp: TabularMDP, tolerance: float | None = None) -> Solution:
    """Solve `mdp` to within `tolerance`, or as closely as rounding allows. If it falls short, it warns.

    Among actions that tie to within rounding, the policy takes the lowest that the state has.
    """
    return _SOLVERS[type(mdp.setting)](mdp, None if tolerance is None else positive("tolerance", tolerance))

"""Jaksch, Ortner and Auer (2010), "Near-optimal regret bounds for reinforcement learning"."""

from ...statements import Paper
from . import confidence, counting, planning, regret

PAPER = Paper(
    "Jaksch et al. (2010)",
    [confidence, planning, counting, regret],
    bounds={"ucrl2": regret.ucrl2_regret},
    library=True,
)

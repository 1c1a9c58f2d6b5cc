"""Azar, Osband and Munos (2017), Minimax regret bounds for reinforcement learning."""

from ...statements import Paper
from . import ucbvi

MODULES = (ucbvi,)

PAPER = Paper("Azar et al. (2017)", MODULES, bounds={"ucbvi": ucbvi.regret}, library=True)

"""Azar, Osband and Munos (2017), Minimax regret bounds for reinforcement learning."""

from ...statements import Paper
from . import ucbvi

PAPER = Paper("Azar et al. (2017)", (ucbvi,), bounds={"ucbvi": ucbvi.regret}, library=True)

"""Jin, Yang, Wang and Jordan (2020), on reinforcement learning with linear function approximation."""

from ...statements import Paper
from . import theorem, weights

PAPER = Paper("Jin et al. (2020)", (weights, theorem), bounds={"lsvi-ucb": theorem.regret}, library=True)

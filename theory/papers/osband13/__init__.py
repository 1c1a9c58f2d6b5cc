"""Osband, Russo and Van Roy (2013), (More) efficient reinforcement learning via posterior sampling."""

from ...statements import Paper
from . import sampling, theorem

PAPER = Paper(
    "Osband et al. (2013)", (sampling, theorem), bounds={"psrl": theorem.bayesian_regret}, library=True
)

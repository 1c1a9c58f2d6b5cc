"""He, Zhou and Gu (2021), "Nearly minimax optimal reinforcement learning for discounted MDPs"."""

from ...statements import Paper
from . import optimism, regret

PAPER = Paper("He et al. (2021)", [optimism, regret], library=True)

"""What an MDP is. Nothing here knows an agent."""

from .families import FAMILIES, bandit, chain, crossing, garnet, riverswim, two_state
from .kernels import Gaussian, Gram, Linear
from .rkhs import KernelMDP
from .solver import Solution, solve
from .tabular import TabularMDP

__all__ = [
    "FAMILIES",
    "Gaussian",
    "Gram",
    "KernelMDP",
    "Linear",
    "Solution",
    "TabularMDP",
    "bandit",
    "chain",
    "crossing",
    "garnet",
    "riverswim",
    "solve",
    "two_state",
]

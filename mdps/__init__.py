"""What an MDP is. Nothing here knows an agent."""

from .families import two_state
from .kernels import Gaussian, Gram, Linear
from .rkhs import KernelMDP
from .solver import Solution, solve
from .tabular import TabularMDP

__all__ = ["Gaussian", "Gram", "KernelMDP", "Linear", "Solution", "TabularMDP", "solve", "two_state"]

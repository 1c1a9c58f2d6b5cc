"""What an MDP is. Nothing here knows an agent."""

from .environment import Environment
from .families import (
    FAMILIES,
    bandit,
    chain,
    combination_lock,
    crossing,
    garnet,
    jaksch,
    linear_mdp,
    riverswim,
    two_state,
)
from .formats.arrays import from_pymdptoolbox, from_quantecon
from .formats.reading import ReadingWarning, read_mdp, write_mdp
from .kernels import Gaussian, Gram, Linear, Matern, NeuralTangent
from .rkhs import KernelMDP
from .settings import AverageReward, Discounted, Episodic
from .simulator import Simulator
from .solvers import solve
from .solvers.diameter import diameter
from .solvers.solution import Solution
from .tabular import TabularMDP

__all__ = [
    "FAMILIES",
    "AverageReward",
    "Discounted",
    "Environment",
    "Episodic",
    "Gaussian",
    "Gram",
    "KernelMDP",
    "Linear",
    "Matern",
    "NeuralTangent",
    "ReadingWarning",
    "Simulator",
    "Solution",
    "TabularMDP",
    "bandit",
    "chain",
    "combination_lock",
    "crossing",
    "diameter",
    "from_pymdptoolbox",
    "from_quantecon",
    "garnet",
    "jaksch",
    "linear_mdp",
    "read_mdp",
    "riverswim",
    "solve",
    "two_state",
    "write_mdp",
]

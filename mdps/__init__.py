"""What an MDP is. Nothing here knows an agent."""

from typing import TYPE_CHECKING

from .._base.lazy import on_first_use
from .environment import Environment
from .families import FAMILIES, bandit, chain, crossing, garnet, riverswim, two_state
from .formats.layouts import from_pymdptoolbox, from_quantecon
from .formats.reading import ReadingWarning, read_mdp, write_mdp
from .kernels import Gaussian, Gram, Linear, Matern, NeuralTangent
from .rkhs import KernelMDP
from .simulator import Simulator
from .solvers.discounted import Solution, solve
from .tabular import TabularMDP

__all__ = [
    "FAMILIES",
    "Environment",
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
    "crossing",
    "from_pymdptoolbox",
    "from_quantecon",
    "garnet",
    "read_mdp",
    "riverswim",
    "solve",
    "two_state",
    "write_mdp",
]

if not TYPE_CHECKING:
    __getattr__ = on_first_use(__name__, {})  # For the modules that have moved.

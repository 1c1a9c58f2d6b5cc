"""Agents, and the one loop that runs them. Nothing here knows a theorem."""

from .actor_critic import ActorCritic
from .bases import Fourier, LowRank
from .blind import Uniform
from .double_q import DoubleQ
from .episodes import evaluate, train
from .generative import GenerativeKernelQ
from .kernel_q import KernelQ
from .loop import Run, Stretch, rollout, watch
from .named import AGENTS
from .planner import KernelPlanner
from .protocol import Agent, Learner, Task
from .q_learning import HasseltDoubleQ, QLearning

__all__ = [
    "AGENTS",
    "ActorCritic",
    "Agent",
    "DoubleQ",
    "Fourier",
    "GenerativeKernelQ",
    "HasseltDoubleQ",
    "KernelPlanner",
    "KernelQ",
    "Learner",
    "LowRank",
    "QLearning",
    "Run",
    "Stretch",
    "Task",
    "Uniform",
    "evaluate",
    "rollout",
    "train",
    "watch",
]

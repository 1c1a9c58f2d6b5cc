"""Agents, and the one loop that runs them. Nothing here knows a theorem."""

from .actor_critic import ActorCritic
from .blind import Uniform
from .double_q import DoubleQ
from .generative import GenerativeKernelQ
from .kernel_q import KernelQ
from .loop import Run, Stretch, rollout, watch
from .named import AGENTS
from .protocol import Agent, Learner, Task
from .q_learning import HasseltDoubleQ, QLearning

__all__ = [
    "AGENTS",
    "ActorCritic",
    "Agent",
    "DoubleQ",
    "GenerativeKernelQ",
    "HasseltDoubleQ",
    "KernelQ",
    "Learner",
    "QLearning",
    "Run",
    "Stretch",
    "Task",
    "Uniform",
    "rollout",
    "watch",
]

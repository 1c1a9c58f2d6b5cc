"""Agents, and the one loop that runs them. Nothing here knows a theorem."""

from .double_q import DoubleQ
from .kernel_q import KernelQ
from .loop import Run, Stretch, rollout, watch
from .protocol import Agent, Learner, Task

__all__ = ["Agent", "DoubleQ", "KernelQ", "Learner", "Run", "Stretch", "Task", "rollout", "watch"]

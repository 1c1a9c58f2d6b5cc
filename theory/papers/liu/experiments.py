"""§5.5: Algorithm 3 with the settings of the experiments, and the returns of Table 5.1."""

import math
from functools import partial

import numpy as np

from ...._base.checks import non_negative, positive, require_memory
from ....algorithms import Agent, KernelQ, Learner, Task
from ....mdps import Discounted, Gram
from ....mdps.settings import require_setting

_TASKS = ("MountainCar-v0", "Pendulum-v1", "Acrobot-v1", "CartPole-v0")
TABLE_5_1 = {
    agent: dict(zip(_TASKS, returns, strict=True))
    for agent, returns in {
        "dqn": (-200.0, -274.6, -161.3, 149.6),
        "linear": (-200.0, -1413.5, -500.0, 9.3),
        "gaussian": (-132.5, -167.0, -107.2, 200.0),
    }.items()
}


def tabular_kernel_q(ridge: float | None = None, beta: float | None = None) -> Agent:
    """Algorithm 3 with Gram = I. Unless they are given, λ = 1/(10T) and β = √λ/(1 − γ)."""
    ridge = None if ridge is None else positive("ridge", ridge)
    return partial(_on_pairs, ridge, None if beta is None else non_negative("beta", beta))


def _on_pairs(ridge: float | None, beta: float | None, task: Task) -> Learner:
    require_setting("kernel-q", Discounted, task.setting)
    pairs = (task.n_states or 0) * task.n_actions
    require_memory(8 * pairs**2, f"kernel-q on {pairs:,} pairs")
    ridge = ridge or 1 / (10 * task.steps)
    beta = math.sqrt(ridge) / (1 - task.gamma) if beta is None else beta
    return KernelQ(Gram(np.eye(pairs)), ridge, beta)(task)

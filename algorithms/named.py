"""The tabular agents, by their names on the command line. Each can be made with no arguments."""

from collections.abc import Callable

from .actor_critic import ActorCritic
from .blind import Uniform
from .double_q import DoubleQ
from .protocol import Agent
from .q_learning import HasseltDoubleQ, QLearning

AGENTS: dict[str, Callable[..., Agent]] = {
    "double-q": DoubleQ,
    "q-learning": QLearning,
    "hasselt": HasseltDoubleQ,
    "actor-critic": ActorCritic,
    "uniform": Uniform,
}

"""The tabular agents, by their names on the command line. Each can be made with no arguments."""

from collections.abc import Callable

from .running.protocol import Agent
from .tabular.actor_critic import ActorCritic
from .tabular.double_q import DoubleQ
from .tabular.fixed_policies import Uniform
from .tabular.q_learning import HasseltDoubleQ, QLearning

AGENTS: dict[str, Callable[..., Agent]] = {
    "double-q": DoubleQ,
    "q-learning": QLearning,
    "hasselt": HasseltDoubleQ,
    "actor-critic": ActorCritic,
    "uniform": Uniform,
}

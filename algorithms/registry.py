"""The agents for finite MDPs, by their names on the command line. Each can be made with no arguments."""

from collections.abc import Callable

from .bandits.oful import OFUL
from .bandits.ucb1 import UCB1
from .kernel.kovi import KOVI
from .kernel.lsvi_ucb import LSVIUCB
from .running.protocol import Agent
from .tabular.actor_critic import ActorCritic
from .tabular.discounted_ucbvi import DiscountedUCBVI
from .tabular.double_q import DoubleQ
from .tabular.fixed_policies import Uniform
from .tabular.psrl import PSRL
from .tabular.q_learning import HasseltDoubleQ, QLearning
from .tabular.ucb_q import UCBQ
from .tabular.ucbvi import UCBVI
from .tabular.ucrl2 import UCRL2

SHIPPED: dict[str, Callable[..., Agent]] = {
    "double-q": DoubleQ,
    "q-learning": QLearning,
    "hasselt": HasseltDoubleQ,
    "actor-critic": ActorCritic,
    "uniform": Uniform,
    "discounted-ucbvi": DiscountedUCBVI,
    "ucbq": UCBQ,
    "ucbvi": UCBVI,
    "psrl": PSRL,
    "lsvi-ucb": LSVIUCB,
    "kovi": KOVI,
    "ucrl2": UCRL2,
    "ucb1": UCB1,
    "oful": OFUL,
}

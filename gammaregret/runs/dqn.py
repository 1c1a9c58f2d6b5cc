"""Stable-Baselines3's DQN, set as in Liu (2022), §5.5.1. It sees scaled states and unscaled rewards."""

from dataclasses import dataclass
from typing import Any

from .._base.checks import Floats
from .._base.errors import InputError
from ..mdps import Environment

THESIS = {
    "batch_size": 64,
    "learning_starts": 100,
    "target_update_interval": 10,
    "train_freq": 1,
    "gradient_steps": 32,
}


def _zoo(learning_rate: float, exploration_fraction: float, exploration_final_eps: float) -> dict[str, Any]:
    return {
        "learning_rate": learning_rate,
        "exploration_fraction": exploration_fraction,
        "exploration_final_eps": exploration_final_eps,
        "policy_kwargs": {"net_arch": [256, 256]},
    }


# What the thesis keeps of RL Baselines3 Zoo's overrides. The Zoo has none for Pendulum.
ZOO = {
    "MountainCar": _zoo(4e-3, 0.2, 0.07),
    "Acrobot": _zoo(6.3e-4, 0.12, 0.1),
    "CartPole": _zoo(2.3e-3, 0.16, 0.04),
}


@dataclass(frozen=True)
class Network:
    model: Any

    def greedy_batch(self, states: Floats) -> list[int]:
        return list(self.model.predict(states, deterministic=True)[0])


def train_dqn(name: str, environment: Environment, *, gamma: float, steps: int, seed: int) -> Network:
    try:
        from stable_baselines3 import DQN
    except ImportError:
        raise InputError(
            "Stable-Baselines3 is not installed: it is in the extra `dqn`, pip install '.[dqn]'"
        ) from None
    import torch

    torch.set_num_threads(1)
    with environment.make() as env:
        model = DQN("MlpPolicy", env, gamma=gamma, seed=seed, device="cpu", **THESIS, **ZOO.get(name, {}))
        model.learn(steps)
    return Network(model)

"""Agents on control tasks over many seeds, beside the returns that papers publish."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from .._base import limits
from .._base.files import Json
from .._base.specs import build
from .._base.text import printable
from .._base.threads import one_thread
from .._base.workers import run_all
from ..algorithms import Agent, KernelPlanner, KernelQ, Learner, Task, evaluate, train
from ..algorithms.registry import SHIPPED
from ..algorithms.running.protocol import Greedy
from ..collection.agents import as_the_users, named_agent
from ..collection.catalogue import papers_of
from ..collection.loading import unload
from ..mdps import Environment, Gaussian, Linear
from ..mdps.kernels import Kernel
from .dqn import train_dqn

GAMMA, STEPS, EPISODES = 0.95, 1000, 100
LAST_DQN_SEED = 2**32 - 1  # Stable-Baselines3 seeds numpy's global generator.

TASKS = ("MountainCar-v0", "Pendulum-v1", "Acrobot-v1", "CartPole-v0")
ADAPTERS: dict[str, dict[str, Any]] = {
    "MountainCar": {"rewards": (-1, 0)},
    "Pendulum": {"rewards": (-16.2736045, 0), "actions": (-2, 0, 2)},
    "Acrobot": {"rewards": (-1, 0)},
}
TUNED: dict[str, dict[str, Any]] = {  # Chosen on seeds below 100.
    "MountainCar": {"eta": 2, "ridge": 0.05, "hold": 6},
    "Pendulum": {"eta": 3, "ridge": 0.005, "hold": 3, "beta": 0.3},
    "Acrobot": {"eta": 0.1, "ridge": 0.005, "hold": 2, "gamma": 0.99},
    "CartPole": {"eta": 0.1, "ridge": 0.1, "hold": 4},
}


@dataclass(frozen=True)
class Returns:
    agent: str
    seeds: range
    returns: dict[str, list[float]]  # In each environment, the mean evaluation return of each seed.
    published: dict[str, Mapping[str, float]]  # By paper and agent, and then by environment.

    def to_json(self) -> Json:
        protocol = {"gamma": GAMMA, "steps": STEPS, "episodes": EPISODES, "seeds": list(self.seeds)}
        return {"format": 1, "agent": self.agent, **protocol, "returns": self.returns}


def control(ids: Sequence[str], agent: str, seeds: range, workers: int | None) -> Returns:
    ids = list(dict.fromkeys(map(_full_id, ids or TASKS)))
    limits.require_at_most(len(ids) * len(seeds), limits.RUNS, "--seeds times the number of environments")
    if agent.partition(":")[0].strip() == "dqn":
        limits.require_at_most(seeds[-1], LAST_DQN_SEED, "the last seed of dqn")
    for id in ids:  # Bad input is refused before the work.
        with as_the_users(agent):
            _trainer(agent, id)(_environment(id), gamma=GAMMA, steps=1, seed=0)
    unload()
    jobs = [(id, seed) for id in ids for seed in seeds]
    returns = run_all(printable(agent), partial(_mean_return, agent), jobs, workers)
    means = np.reshape(returns, (len(ids), -1)).tolist()
    return Returns(agent, seeds, dict(zip(ids, means, strict=True)), published(agent))


def published(agent: str) -> dict[str, Mapping[str, float]]:
    return {
        f"{paper.title}, {name}": paper.returns[name]
        for paper in papers_of(None)
        if (name := agent if agent in paper.returns else "gaussian") in paper.returns
    }


def _mean_return(agent: str, job: tuple[str, int]) -> float:
    id, seed = job
    environment, trainer = _environment(id), _trainer(agent, id)  # The limit misses what is imported later.
    with as_the_users(agent), one_thread():  # So that the number of workers changes no result.
        learner = trainer(environment, gamma=GAMMA, steps=STEPS, seed=seed)
        return float(evaluate(learner, environment, episodes=EPISODES, seed=seed).mean())


def _trainer(spec: str, id: str) -> Callable[..., Learner | Greedy]:
    if "::" in spec:
        return partial(train, named_agent(spec))
    name = _name(id)
    makers: dict[str, Callable[..., Any]] = {
        "dqn": lambda: None,  # No agent: it has a training loop of its own.
        "linear": lambda: _linear,
        "gaussian": lambda: partial(_algorithm_3, Gaussian(eta=1.0 if name == "Pendulum" else 0.02)),
        "tuned": partial(KernelPlanner, **TUNED.get(name, {})),
    }
    agent: Agent | None = build("agent", spec, makers | SHIPPED)
    if isinstance(agent, KernelPlanner):
        limits.require_at_most(agent.hold, STEPS, "hold")
    return partial(train_dqn, name) if agent is None else partial(train, agent)


def _linear(task: Task) -> Learner:
    return _algorithm_3(Linear(scale=1 / (2 * (task.state_dim or task.n_states or 1)), offset=0.5), task)


def _algorithm_3(kernel: Kernel, task: Task) -> Learner:
    ridge = 1 / (10 * task.steps)
    return KernelQ(kernel, ridge, beta=math.sqrt(ridge) / (1 - task.gamma))(task)


def _environment(id: str) -> Environment:
    return Environment(id, **ADAPTERS.get(_name(id), {}))


def _name(id: str) -> str:
    return id.rpartition("-v")[0] or id


def _full_id(id: str) -> str:
    """A task of the thesis may be named without its version."""
    return next((task for task in TASKS if _name(task).lower() == id.lower()), id)

"""What an agent is: anything that can be called with a `Task` and returns a learner."""

import operator
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

import numpy as np

from ..._base.checks import Floats, finite_array, whole
from ..._base.errors import InputError
from ...mdps import TabularMDP
from ...mdps.settings import Gamma, Setting, require_setting, setting_of

State = Any  # An int in a finite MDP, and else a vector. Each learner takes one of the two, as its task says.


@dataclass(frozen=True, kw_only=True)
class Task:
    """All that an agent knows in advance. States are integers below `n_states` or vectors of `state_dim`.

    An agent that needs randomness takes it from `rng`, so that a seed settles the run. `gamma` is short for a
    discounted `setting`, and is None in any other. `features`, [S, A, d], are those of a linear MDP.
    """

    n_actions: int
    gamma: Gamma = None
    steps: int
    n_states: int | None = None
    state_dim: int | None = None
    rng: np.random.Generator | None = None
    setting: Setting | Any = None
    features: Floats | None = field(default=None, repr=False, compare=False)
    _was: Setting | None = field(default=None, repr=False, compare=False)
    _start: int | None = field(default=None, repr=False, compare=False)  # For an environment's `reset`.

    def __post_init__(self) -> None:
        gamma, setting = self.gamma, self.setting
        if self._was is not None:  # `dataclasses.replace` passes both, and the one that it changed counts.
            gamma = None if gamma == self._was.gamma else gamma
            setting = None if gamma is not None and setting == self._was else setting
        setting = setting_of(gamma, setting)
        for name, value in {"gamma": setting.gamma, "setting": setting, "_was": setting}.items():
            object.__setattr__(self, name, value)
        whole("n_actions", self.n_actions)
        whole("steps", self.steps, least=0)
        for name in ("n_states", "state_dim"):
            if getattr(self, name) is not None:
                whole(name, getattr(self, name))


class Learner(Protocol):
    """A learner may also have these:

    q_values(state): the values that `act` would maximize now.
    greedy(state): the action to evaluate, with no bonus and no learning.
    greedy_batch(states): the same for each row, where that is quicker.
    observe_end(state, action, reward, final_value): in place of `observe`, where an episode truly ends.
    """

    def act(self, state: State, /) -> int: ...

    def observe(self, state: State, action: int, reward: float, next_state: State, /) -> None: ...


class ValuedLearner(Learner, Protocol):
    def q_values(self, state: State, /) -> Floats: ...


@runtime_checkable
class Greedy(Protocol):
    """All that evaluation needs, of a learner or of a model that was trained elsewhere."""

    def greedy_batch(self, states: Floats, /) -> Iterable[int]: ...


Agent = Callable[[Task], Learner]


def task_for(mdp: TabularMDP, steps: int, rng: np.random.Generator | None = None) -> Task:
    states, actions = mdp.available.shape
    return Task(
        n_states=states,
        n_actions=actions,
        setting=mdp.setting,
        steps=steps,
        rng=rng,
        features=mdp.features,
        _start=mdp.start,
    )


def name_of(agent: object) -> str:
    return str(getattr(agent, "__name__", type(agent).__name__))


def made_for(agent: object) -> type[Setting] | None:
    """An agent may name its kind of setting in an attribute, as in `made_for = Episodic`."""
    kind = getattr(agent, "made_for", None)
    return kind if isinstance(kind, type) and issubclass(kind, Setting) else None


def require_its_setting(agent: object, setting: Setting) -> None:
    if kind := made_for(agent):
        require_setting(name_of(agent), kind, setting)


def cannot_learn(agent: object, mdp: TabularMDP) -> str:
    """Why not, as the agent's own method of this name says, or "" if it can."""
    return str(agent.cannot_learn(mdp) or "") if hasattr(agent, "cannot_learn") else ""


def require_learnable(agent: object, mdp: TabularMDP) -> None:
    mdp.require_unit_rewards("an agent needs rewards in [0, 1]")
    require_its_setting(agent, mdp.setting)
    if why := cannot_learn(agent, mdp):
        raise InputError(f"{name_of(agent)} cannot learn this MDP: {why}")


@contextmanager
def explaining_none(setting: Setting, finite: bool = True) -> Iterator[None]:
    """An agent that does not name its setting, and needs γ or a horizon, fails on None in another one."""
    try:
        yield
    except TypeError as error:
        if "NoneType" in str(error) and not finite:
            error.add_note("task.n_states is None, since these states are vectors of task.state_dim")
        elif "NoneType" in str(error):
            lacking = "task.gamma" if setting.gamma is None else "task.setting.horizon"
            error.add_note(f"{lacking} is None in the {setting.kind} setting: is the agent made for another?")
        raise


def table_shape(task: Task, agent: object) -> tuple[int, int]:
    """(S, A), if the task is one that this tabular agent can take."""
    require_its_setting(agent, task.setting)
    if task.n_states is None:
        raise InputError(f"{type(agent).__name__} needs a finite MDP, and this task has no n_states")
    return task.n_states, task.n_actions


def index(name: str, value: Any, size: int) -> int:
    """A state or an action, checked, since compiled code checks no bounds."""
    try:
        if 0 <= (number := operator.index(value)) < size:  # An array or a tensor with no axis will do.
            return int(number)
    except TypeError:
        pass
    raise InputError(f"the {name} must be an integer from 0 to {size - 1}, not {value!r}")


def state_vector(name: str, state: State, length: int) -> Floats:
    vector = np.atleast_1d(finite_array(name, state))
    if vector.shape != (length,):
        raise InputError(f"a {name} must have shape [{length}], not {list(vector.shape)}")
    return vector


def unit_reward(reward: float) -> float:
    if not 0 <= reward <= 1:
        raise InputError(f"the reward is {reward}: an agent needs rewards in [0, 1]")
    return float(reward)


def last_reward(reward: float, final_value: float, gamma: float | None) -> float:
    """What a step is worth when nothing follows but `final_value`."""
    if gamma is None:
        raise InputError("observe_end is for the discounted setting: an episode ends after its horizon")
    if not np.isfinite(final_value):
        raise InputError(f"final_value must be finite, not {final_value}")
    return unit_reward(reward) + gamma * float(final_value)

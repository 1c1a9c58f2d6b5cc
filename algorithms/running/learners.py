"""From an agent, however it is written, to a learner with `act` and `observe`."""

import copy
import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from ..._base.errors import InputError
from .generators import Globals
from .protocol import Agent, Learner, Task, explaining_none, require_its_setting


def learner_for(agent: Agent, task: Task) -> Learner:
    require_its_setting(agent, task.setting)
    with explaining_none(task.setting, finite=task.n_states is not None):
        made = _made(agent, task)
        if (learn := own_loop(made)) is None:
            return made  # type: ignore[no-any-return]
        try:
            from .own_loop import OwnLoopLearner
        except ImportError:
            raise InputError("an agent with learn(env) needs the extra `gym`: pip install '.[gym]'") from None
        return OwnLoopLearner(made, learn, task)


def own_loop(learner: object) -> Callable[..., object] | None:
    """Its `learn` or `fit`, if that is the only way in."""
    if hasattr(learner, "act") and hasattr(learner, "observe"):
        return None
    return getattr(learner, "learn", None) or getattr(learner, "fit", None)


def _made(agent: Any, task: Task) -> Any:
    """What has a loop of its own need not take a task, since its environment holds one."""
    if own_loop(agent) and not callable(agent):
        return copy.deepcopy(agent)
    if own_loop(agent) and isinstance(agent, type) and not takes_a_task(agent):
        return agent()
    return agent(task)


def takes_a_task(given: Any) -> bool:
    """Whether it is an agent already, and not what makes one from options."""
    if not (isinstance(given, type) or inspect.isfunction(given)) or hasattr(given, "observe"):
        return True
    first = next(iter(inspect.signature(given).parameters.values()), None)
    return first is not None and (
        first.name.strip("_") in ("task", "t", "") or first.annotation in (Task, "Task")
    )


def seeding(agent: object, rng: np.random.Generator) -> Callable[[], AbstractContextManager[None]]:
    """The context in which the agent's code runs. Ours use no global generator, and are spared the cost."""
    runs_a_users_loop = getattr(agent, "acts_alone", False)
    ours = type(agent).__module__.startswith("gammaregret.") and not runs_a_users_loop
    return nullcontext if ours else Globals(rng).in_force

"""An agent with a loop of its own, `learn(env)` or `fit(env)`, as a learner that our loop can call.

Its loop runs as a coroutine, which waits inside `env.step` until ours has the outcome.
"""

import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any
from weakref import finalize

import numpy as np
from greenlet import GreenletExit, getcurrent, greenlet
from gymnasium import Env, spaces

from ..._base.errors import InputError
from .protocol import State, Task, last_reward

RESET = object()  # What the coroutine hands over in place of an action, when it asks for a state.


class OwnLoopLearner:
    acts_alone = True  # So it cannot be fed another's steps.

    def __init__(self, owner: object, learn: Callable[..., object], task: Task):
        self._task, self._name = task, f"{type(owner).__name__}.{learn.__name__}"
        self._steps = 0
        self._outcome: tuple[State, float, bool] | None = None  # Of the last step, until the agent is told.
        wanted = [p for p in inspect.signature(learn).parameters.values() if p.default is p.empty]
        counted = len(wanted) > 1 and wanted[1].kind == wanted[1].POSITIONAL_OR_KEYWORD
        self._coroutine = greenlet(partial(learn, _RunAsEnv(task), *[task.steps] * counted))
        finalize(self, _end, self._coroutine).atexit = False
        self._request: Any = None
        self._resume()
        for name in ("q_values", "greedy", "greedy_batch"):
            if hasattr(owner, name):
                setattr(self, name, partial(self._ask, getattr(owner, name)))

    def greedy(self, state: State) -> int:
        """The best action by its `q_values`. An agent's own `greedy` takes the place of this one."""
        if not hasattr(self, "q_values"):
            raise InputError(f"to evaluate what {self._name} has learned, add a method greedy(self, state)")
        return int(np.argmax(self.q_values(state)))

    def act(self, state: State) -> Any:
        self._tell(cut_short=self._outcome is not None and not np.array_equal(state, self._outcome[0]))
        if self._request is RESET:
            self._resume(state)
        if self._coroutine.dead:
            raise InputError(
                f"{self._name} returned after {self._steps:,} of {self._task.steps:,} steps: "
                "let it go on for env.task.steps"
            )
        return self._request

    def observe(self, state: State, action: int, reward: float, next_state: State) -> None:
        self._steps += 1
        horizon = self._task.setting.horizon
        self._outcome = next_state, reward, horizon is not None and self._steps % horizon == 0

    def observe_end(self, state: State, action: int, reward: float, final_value: float) -> None:
        self._steps += 1
        self._outcome = state, last_reward(reward, final_value, self._task.gamma), True

    def _ask(self, method: Callable[[State], Any], state: State) -> Any:
        self._tell(cut_short=False)
        return method(state)

    def _tell(self, cut_short: bool) -> None:
        """Only the next `act` shows whether a time limit ended the episode, so the agent is told late."""
        if outcome := self._outcome:
            self._outcome = None
            self._resume(*outcome, cut_short and not outcome[2], {})

    def _resume(self, *answer: object) -> None:
        self._coroutine.parent = getcurrent()
        self._request = self._coroutine.switch(*answer)


def _end(coroutine: greenlet) -> None:
    """A waiting coroutine is never collected, and would keep all that the agent holds."""
    if coroutine:
        with suppress(Exception):  # Such as that it belongs to another thread.
            coroutine.parent = getcurrent()
            coroutine.throw(GreenletExit)


class _RunAsEnv(Env[Any, Any]):
    """A run is one unbroken path, so a `reset` before the end of an episode gives the present state."""

    def __init__(self, task: Task):
        self.task, self._state = task, task._start
        self.action_space = spaces.Discrete(task.n_actions)
        self.observation_space = (
            spaces.Discrete(task.n_states)
            if task.n_states
            else spaces.Box(-np.inf, np.inf, (task.state_dim or 1,), np.float64)
        )
        self.np_random = np.random.default_rng(task.rng and task.rng.integers(2**63))
        for space in (self.action_space, self.observation_space):
            space.seed(int(self.np_random.integers(2**63)))

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[State, dict[str, Any]]:
        if self._state is None:
            self._state = _hand_over(RESET)
        return self._state, {}

    def step(self, action: Any) -> Any:
        state, _, terminated, truncated, _ = outcome = _hand_over(action)
        self._state = self.task._start if terminated or truncated else state
        return outcome

    def __deepcopy__(self, memo: object) -> "_RunAsEnv":
        return self  # Some libraries train on a copy.


def _hand_over(request: object) -> Any:
    if (loop := getcurrent().parent) is None:
        raise InputError("the environment can be played only inside learn or fit, and on their thread")
    return loop.switch(request)

"""A tabular MDP as a Gymnasium environment."""

from typing import Any

import numpy as np
from gymnasium import Env, spaces
from gymnasium.error import ResetNeeded

from ..._base.errors import InputError
from ...mdps import TabularMDP
from .dynamics import dynamics_of, respond
from .protocol import index


class RegretEnv(Env[Any, Any]):
    """It adds up `steps`, `regret` and `pseudo_regret`, as `rollout` counts them, over all its episodes.

    An episodic MDP terminates after its horizon, and the others never do. `reset` goes to the start.
    """

    def __init__(self, mdp: TabularMDP, seed: int | None = 0):
        self.mdp = mdp
        self.observation_space = spaces.Discrete(mdp.n_states, seed=seed)
        self.action_space = spaces.Discrete(mdp.n_actions, seed=seed)
        # With `seed` alone, it would draw the same numbers as the spaces do.
        self.np_random = np.random.default_rng(None if seed is None else [seed, 1])
        self.steps, self._regrets, self._stage, self._copied = 0, np.zeros(2), 0, False
        self._state: int | None = None

    regret = property(lambda self: self._total(0))
    pseudo_regret = property(lambda self: self._total(1))

    def _total(self, which: int) -> float:
        if self._copied and not self.steps:
            raise InputError(
                "this RegretEnv was copied and never played: read the sums from the library's copy"
            )
        return float(self._regrets[which])

    def __getstate__(self) -> dict[str, Any]:
        self._copied = True
        return vars(self) | {"_copied": False}

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self._stage, self._state = 0, self.mdp.start
        return self._state, {"stage": 0}

    def step(self, action: Any) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if self._state is None:
            raise ResetNeeded("call reset before the first step, and after an episode has ended")
        dynamics, (due, ahead, gaps) = dynamics_of(self.mdp)
        stage, state = self._stage, self._state
        action = index("action", action, self.mdp.n_actions)
        reward, next_state, self._stage, _ = respond(
            dynamics, stage, state, action, *self.np_random.random(2)
        )
        self.steps += 1
        lost = due[stage, state] - reward - ahead[stage, next_state]
        self._regrets = np.add(self._regrets, (lost, gaps[stage, state, action]))
        ended = stage + 1 == dynamics.horizon
        self._state = None if ended else next_state
        return next_state, reward, ended, False, {"stage": self._stage}

"""Algorithm 3 on continuous states. The history is kept, and a regressor tracks every next state."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ..._base.checks import Floats
from ..._base.errors import InputError
from ..regression.pairs import Regressor
from ..running.compiled import jit
from ..running.protocol import Task, index, last_reward, state_vector, unit_reward
from .optimism import optimistic, raised


class HistoryLearner:
    def __init__(self, task: Task, regressor: Regressor, beta: float):
        self._task, self._regressor, self._beta, self._gamma = task, regressor, beta, float(task.gamma)
        self._steps = 0
        self._arrival = np.empty(0)  # Where the last step led. The regressor tracks it, and it is likely s_t.
        self._arrival_list: list[float] | None = None
        self._rewards, self._discounts, self._targets = np.empty((3, task.steps))

    def q_values(self, state: ArrayLike) -> Floats:
        """Lines 5 to 8."""
        vector, regressor, q = self._state(state), self._regressor, np.empty((3, 1, self._task.n_actions))
        if vector is self._arrival:
            _raise(regressor.estimates, regressor.squares, self._steps - 1, self._beta, self._gamma, q)
        else:
            _raise(*regressor.predict(vector), 0, self._beta, self._gamma, q)
        return np.asarray(q[2, 0])

    def act(self, state: ArrayLike) -> int:
        return int(self.q_values(state).argmax())  # Line 9

    def greedy(self, state: ArrayLike) -> int:
        return int(self._regressor.estimate(self._state(state)).argmax())

    def observe(self, state: ArrayLike, action: int, reward: float, next_state: ArrayLike) -> None:
        self._learn(self._state(state), action, unit_reward(reward), self._gamma, self._state(next_state))

    def observe_end(self, state: ArrayLike, action: int, reward: float, final_value: float) -> None:
        last = self._state(state)
        self._learn(last, action, last_reward(reward, final_value, self._gamma), 0.0, last)

    def _learn(self, state: Floats, action: int, reward: float, discount: float, next_state: Floats) -> None:
        action, t, regressor = index("action", action, self._task.n_actions), self._steps + 1, self._regressor
        if t > self._task.steps:
            raise InputError(f"this learner was made for {self._task.steps} steps, and has had them")
        regressor.track(next_state)
        self._steps, self._rewards[t - 1], self._discounts[t - 1] = t, reward, discount
        self._arrival, self._arrival_list, targets = next_state, next_state.tolist(), self._targets[:t]
        _targets(
            regressor.estimates,
            regressor.squares,
            self._beta,
            self._gamma,
            self._rewards,
            self._discounts,
            targets,
        )
        regressor.update(state, action, targets)  # Lines 15 to 23

    def _state(self, state: ArrayLike) -> Floats:
        if isinstance(state, np.ndarray) and state.tolist() == self._arrival_list:
            return self._arrival
        return state_vector("state", state, self._task.state_dim or 0)


@jit
def _raise(estimates: Floats, squares: Floats, column: int, beta: float, gamma: float, out: Floats) -> None:
    """Q̂, the widths and Q̃ at the state of one column."""
    for action in range(len(estimates)):
        out[0, 0, action] = estimates[action, column]
        out[1, 0, action] = math.sqrt(max(squares[action, column], 0.0))
    optimistic(out[0], out[1], beta, gamma, out[2])


@jit
def _targets(
    estimates: Floats,
    squares: Floats,
    beta: float,
    gamma: float,
    rewards: Floats,
    discounts: Floats,
    out: Floats,
) -> None:
    """Lines 10 to 14, and r_τ + γ max_a Q̃_t(s_{τ+1}, a) of line 23."""
    for tau in range(len(out)):
        out[tau] = 0.0
    for action in range(len(estimates)):
        estimate, square = estimates[action], squares[action]
        for tau in range(len(out)):
            out[tau] = max(out[tau], raised(estimate[tau], math.sqrt(max(square[tau], 0.0)), beta, gamma))
    for tau in range(len(out)):
        out[tau] = rewards[tau] + discounts[tau] * out[tau]

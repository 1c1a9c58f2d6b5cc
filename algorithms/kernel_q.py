"""Kernelized Q-learning: Liu (2022), Algorithm 3, with the closed forms of Fact 5.3.1.

    Q̃_t = clip(Q̂_t + β · width_t) to [0, 1/(1 − γ)],   a_t = argmax Q̃_t(s_t, ·),
    Q̂_{t+1} = the ridge regression of r_τ + γ max_a Q̃_t(s_{τ+1}, a) on the pairs (s_τ, a_τ), τ ≤ t.

Line 23 needs Q̃_t at s_{t+1}, which lines 5 to 14 leave out. Fact 5.3.1 says what it is.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..mdps._inputs import Floats, non_negative, positive
from ..mdps.kernels import Gram, Kernel, finite_gram, require_kernel
from .compiled import END, CompiledLearner, allocate, argmax, jit, maximum
from .pair_regression import ExactRegressor
from .protocol import Task, index, last_reward, state_vector, table_shape, unit_reward
from .regression import absorb, estimate

TIE = 1e-12  # A value this close to the best, relatively, differs from it only by rounding.


@dataclass(frozen=True)
class KernelQ:
    """Algorithm 3 with ridge λ and bonus weight β.

    On a finite MDP a watcher sees `q` (Q̃), `estimates` (Q̂) and `widths`, all [S, A], and `root`, whose
    rows have the inner products ⟨ŴK_z, K_z'⟩.
    """

    kernel: Gram | Kernel
    ridge: float
    beta: float

    def __post_init__(self) -> None:
        require_kernel(self.kernel)
        positive("ridge (λ)", self.ridge)
        non_negative("beta", self.beta)

    def __call__(self, task: Task) -> "CompiledLearner | HistoryLearner":
        if task.state_dim is None:
            return _from_counts(self, task)
        if isinstance(self.kernel, Gram):
            raise ValueError("a Gram matrix needs a finite MDP: give continuous states a kernel of points")
        return HistoryLearner(task, ExactRegressor(self.kernel, self.ridge, task), float(self.beta))


@jit
def optimistic(estimates: Floats, widths: Floats, beta: float, gamma: float, q: Floats) -> None:
    """Lines 7 and 12. Ties with the best action are made exact, or rounding would choose among them."""
    for state in range(q.shape[0]):
        for action in range(q.shape[1]):
            raised = estimates[state, action] + beta * widths[state, action]
            q[state, action] = min(max(raised, 0.0), 1 / (1 - gamma))
        best = maximum(q[state])
        for action in range(q.shape[1]):
            if q[state, action] >= best * (1 - TIE):
                q[state, action] = best


# On a finite MDP, counts stand in for the history, so a step costs the same at any t.


class Tables(NamedTuple):
    q: Floats  # Q̃, [S, A]
    estimates: Floats  # Q̂
    widths: Floats  # Γ̂
    flat: Floats  # Q̂ and Γ̂ again, as two rows over the pairs
    root: Floats  # Ŵ^½
    earned: Floats  # Σ r_τ, for each pair
    arrivals: Floats  # How often each pair led to each state, [S, S·A]
    totals: Floats
    scratch: Floats
    beta: float
    gamma: float


@jit
def act(tables: Tables, state: int) -> int:
    return argmax(tables.q[state])  # Line 9


@jit
def observe(tables: Tables, state: int, action: int, reward: float, next_state: int) -> None:
    q, estimates, widths, flat, root, earned, arrivals, totals, scratch, beta, gamma = tables
    pair = state * q.shape[1] + action
    earned[pair] += reward
    if next_state != END:
        arrivals[next_state, pair] += 1
    absorb(root, pair, flat[1], scratch)  # Lines 15 to 22
    for z in range(len(totals)):  # Line 23
        totals[z] = earned[z]
    for successor in range(len(q)):
        future = gamma * maximum(q[successor])
        for z in range(len(totals)):
            totals[z] += arrivals[successor, z] * future
    estimate(root, totals, flat[0], scratch)
    optimistic(estimates, widths, beta, gamma, q)


def _q_values(tables: Tables, state: int) -> Floats:
    return np.asarray(tables.q[state])


def _estimates(tables: Tables, state: int) -> Floats:
    return np.asarray(tables.estimates[state])


def _from_counts(agent: KernelQ, task: Task) -> CompiledLearner:
    shape = table_shape(task, agent)
    features = finite_gram(agent.kernel, *shape).features
    pairs, rank = features.shape
    memory = allocate(estimates=shape, widths=shape, q=shape, root=features.shape)
    memory["root"] = features / np.sqrt(agent.ridge)  # Line 2
    memory["widths"] = np.linalg.norm(memory["root"], axis=1).reshape(shape)
    tables = Tables(
        q=memory["q"],
        estimates=memory["estimates"],
        widths=memory["widths"],
        flat=np.frombuffer(memory.data, count=2 * pairs).reshape(2, pairs),
        root=memory["root"],
        earned=np.zeros(pairs),
        arrivals=np.zeros((shape[0], pairs)),
        totals=np.zeros(pairs),
        scratch=np.zeros(rank),
        beta=float(agent.beta),
        gamma=float(task.gamma),
    )
    optimistic(tables.estimates, tables.widths, tables.beta, tables.gamma, tables.q)
    work = pairs * (4 * rank + shape[0])
    return CompiledLearner(task, tables, memory, act, observe, _q_values, _estimates, work)


# On continuous states the history is kept, and the regressor tracks every next state.


class HistoryLearner:
    def __init__(self, task: Task, regressor: ExactRegressor, beta: float):
        self._task, self._regressor, self._beta = task, regressor, beta
        self._steps = 0
        self._rewards, self._discounts = np.empty(task.steps), np.empty(task.steps)

    def q_values(self, state: ArrayLike) -> Floats:
        estimates, widths = self._regressor.predict(self._state(state))
        return np.asarray(self._optimistic(estimates[None], widths[None])[0])  # Lines 5 to 8

    def act(self, state: ArrayLike) -> int:
        return int(self.q_values(state).argmax())  # Line 9

    def greedy(self, state: ArrayLike) -> int:
        return int(self._regressor.predict(self._state(state))[0].argmax())

    def observe(self, state: ArrayLike, action: int, reward: float, next_state: ArrayLike) -> None:
        self._learn(
            self._state(state), action, unit_reward(reward), self._task.gamma, self._state(next_state)
        )

    def observe_end(self, state: ArrayLike, action: int, reward: float, final_value: float) -> None:
        last = self._state(state)
        self._learn(last, action, last_reward(reward, final_value, self._task.gamma), 0.0, last)

    def _learn(self, state: Floats, action: int, reward: float, discount: float, next_state: Floats) -> None:
        action, t = index("action", action, self._task.n_actions), self._steps + 1
        if t > self._task.steps:
            raise ValueError(f"this learner was made for {self._task.steps} steps, and has had them")
        self._steps, self._rewards[t - 1], self._discounts[t - 1] = t, reward, discount
        self._regressor.track(next_state)
        values = self._optimistic(*self._regressor.tracked()).max(axis=1)  # Lines 10 to 14
        self._regressor.update(state, action, self._rewards[:t] + self._discounts[:t] * values)  # 15 to 23

    def _optimistic(self, estimates: Floats, widths: Floats) -> Floats:
        q = np.empty(estimates.shape)
        optimistic(estimates, widths, self._beta, float(self._task.gamma), q)
        return q

    def _state(self, state: ArrayLike) -> Floats:
        return state_vector("state", state, self._task.state_dim or 0)

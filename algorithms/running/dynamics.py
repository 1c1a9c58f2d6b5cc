"""An MDP as compiled code sees it: how it responds to an action, and what a run has lost against the best."""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..._base.checks import Floats, Ints
from ...mdps import TabularMDP, solve
from .compiled import jit


class Dynamics(NamedTuple):
    starts: Ints  # Row z of the matrix leads to successors[starts[z]:starts[z + 1]]
    successors: Ints
    cumulative: Floats  # with these cumulative probabilities.
    stride: int  # Rows from one stage to the next: 0 if one kernel serves them all.
    rewards: Floats  # [stage, S, A]
    bernoulli: bool
    horizon: int  # 0 if there are no episodes.
    start: int


class Optimum(NamedTuple):
    """A step adds due[h, s] − r − ahead[h, s′] to the regret, and gaps[h, s, a] to the pseudo-regret.

    Discounted, (1 − γ)V*(s) is due, and for average reward the gain of the start. In an episode V*_h(s) is
    due and V*_{h+1}(s′) lies ahead. So a whole one adds V*_1(start) − Σr, and part of one what it has lost.
    """

    due: Floats
    ahead: Floats
    gaps: Floats  # V* − Q*


class Path(NamedTuple):
    """A stretch of a run. `states`, the two regrets and `snapshots` start with what the last one left."""

    first_stage: int
    noise: Floats  # Two uniform numbers for each step.
    states: Ints
    actions: Ints
    rewards: Floats
    next_states: Ints
    regrets: Floats
    pseudo_regrets: Floats
    snapshots: Floats


_known: WeakKeyDictionary[TabularMDP, tuple[Dynamics, Optimum]] = WeakKeyDictionary()


def dynamics_of(mdp: TabularMDP) -> tuple[Dynamics, Optimum]:
    if mdp not in _known:
        matrix, horizon = mdp.matrix, mdp.setting.horizon or 0
        starts, successors, cumulative = _rows(matrix)
        _accumulate_rows(starts, cumulative)
        optimum, pairs = _optimum(mdp), mdp.available.size
        rewards = np.broadcast_to(mdp.rewards, optimum.gaps.shape).copy()
        moves = starts, successors, cumulative, pairs * (matrix.shape[0] > pairs)
        _known[mdp] = Dynamics(*moves, rewards, mdp.bernoulli, horizon, mdp.start), optimum
    return _known[mdp]


def _rows(matrix: Any) -> tuple[Ints, Ints, Floats]:
    """The three arrays of its compressed sparse rows."""
    if not isinstance(matrix, np.ndarray):
        return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64), matrix.data.copy()
    rows, columns = matrix.nonzero()
    starts = rows.searchsorted(np.arange(len(matrix) + 1))
    return starts.astype(np.int64), columns.astype(np.int64, order="C"), matrix[rows, columns]


def _optimum(mdp: TabularMDP) -> Optimum:
    best = solve(mdp)
    gaps = (best.q_values.max(axis=-1, keepdims=True) - best.q_values).reshape(-1, *mdp.available.shape)
    if mdp.setting.horizon:
        return Optimum(best.values[:-1], best.values[1:], gaps)
    due = (1 - mdp.gamma) * best.values if best.gain is None else np.full(mdp.n_states, best.gain[mdp.start])
    return Optimum(due[None], np.zeros((1, mdp.n_states)), gaps)


@jit
def _accumulate_rows(starts: Ints, probabilities: Floats) -> None:
    for row in range(len(starts) - 1):
        for entry in range(starts[row] + 1, starts[row + 1]):
            probabilities[entry] += probabilities[entry - 1]


@jit
def respond(
    dynamics: Dynamics, stage: int, state: int, action: int, for_reward: float, for_state: float
) -> tuple[float, int, int, int]:
    """r ~ R(s, a) and s′ ~ P(s, a), from two uniform numbers, and the next step's stage and state."""
    mean = dynamics.rewards[stage, state, action]
    reward = (1.0 if for_reward < mean else 0.0) if dynamics.bernoulli else mean
    row = stage * dynamics.stride + state * dynamics.rewards.shape[2] + action
    entry, count = dynamics.starts[row], dynamics.starts[row + 1] - dynamics.starts[row]
    while count > 1:  # A binary search with no branch on the random number, which none could predict.
        half = count // 2
        entry += half * (dynamics.cumulative[entry + half - 1] <= for_state)
        count -= half
    next_state = dynamics.successors[entry]
    if stage + 1 == dynamics.horizon:
        return reward, next_state, 0, dynamics.start
    return reward, next_state, stage + (dynamics.horizon > 0), next_state


@jit
def count_regrets(optimum: Optimum, path: Path, t: int, stage: int) -> None:
    """Of step t, which the path already holds."""
    due, ahead, gaps = optimum
    state = path.states[t]
    lost = due[stage, state] - path.rewards[t] - ahead[stage, path.next_states[t]]
    path.regrets[t + 1] = path.regrets[t] + lost
    path.pseudo_regrets[t + 1] = path.pseudo_regrets[t] + gaps[stage, state, path.actions[t]]


@jit
def count_all_regrets(optimum: Optimum, path: Path) -> None:
    for t in range(len(path.actions)):
        count_regrets(optimum, path, t, (path.first_stage + t) % len(optimum.due))

"""UCRL2: Jaksch, Ortner and Auer (2010), Figure 1, with the extended value iteration of their Figure 2.

An episode here is a stretch of the run with one policy. Nothing is reset.
"""

import math
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from ..._base.checks import Floats, Ints, rate, within
from ...mdps import AverageReward
from ..running.compiled import CompiledLearner, allocate, argmax, jit, maximum
from ..running.protocol import Task, table_shape
from .counts import Counts, no_counts, record, require_room_for_a_model


class Tables(NamedTuple):
    q: Floats  # The last iterate, before the maximum over the actions
    values: Floats  # u, from which it came
    counts: Counts
    frozen: Floats  # N_k, the visits as the episode found them
    episodes: Floats  # k
    policy: Ints  # π̃_k
    order: Ints  # The states, by falling u
    step: Ints  # t, from 1
    delta: float
    scale: float


@jit
def act(tables: Tables, state: int) -> int:
    return int(tables.policy[state])


@jit
def observe(tables: Tables, state: int, action: int, reward: float, next_state: int) -> None:
    record(tables.counts, state, action, reward, next_state)
    tables.step[0] += 1
    tables.policy[state] = action  # So it can follow another agent's run, which may break ties otherwise.
    pair = next_state, tables.policy[next_state]
    if tables.counts.visits[pair] - tables.frozen[pair] >= max(1.0, tables.frozen[pair]):  # Step 6
        begin_episode(tables)


@jit
def begin_episode(tables: Tables) -> None:
    extended_value_iteration(tables)  # Steps 3 to 5
    tables.episodes[0] += 1
    for s in range(len(tables.q)):
        tables.policy[s] = argmax(tables.q[s])
        for a in range(tables.q.shape[1]):
            tables.frozen[s, a] = tables.counts.visits[s, a]


@jit
def extended_value_iteration(tables: Tables) -> None:
    q, u, (visits, earned, arrivals), _, _, _, order, step, delta, scale = tables
    (n_states, n_actions), t = q.shape, step[0]
    reward_radius = scale * math.sqrt(7 * math.log(2.0 * q.size * t / delta) / 2)  # (3), times √N⁺
    row_radius = scale * math.sqrt(14 * n_states * math.log(2.0 * n_actions * t / delta))  # (4), likewise
    for s in range(n_states):
        u[s] = 0.0
    while True:
        _sort(order, u)
        low, high = math.inf, -math.inf
        for s in range(n_states):
            for a in range(n_actions):
                n = max(1.0, visits[s, a])
                reward = min(1.0, earned[s, a] / n + reward_radius / math.sqrt(n))
                q[s, a] = reward + inner_maximum(
                    arrivals[s, a], visits[s, a], row_radius / math.sqrt(n), u, order
                )
            rise = maximum(q[s]) - u[s]
            low, high = min(low, rise), max(high, rise)
        if high - low < 1 / math.sqrt(t):
            return
        for s in range(n_states):
            u[s] = maximum(q[s])


@jit
def inner_maximum(arrivals: Floats, visits: float, radius: float, u: Floats, order: Ints) -> float:
    """The largest pᵀu with ‖p − p̂‖₁ ≤ radius. The best state gains radius/2, from the worst ones."""
    best = total = u[order[0]]
    left = 0.0 if visits == 0 else max(0.0, 1 - arrivals[order[0]] / visits - radius / 2)
    for rank in range(1, len(order)):
        if left > 0:
            share = min(arrivals[order[rank]] / visits, left)
            total, left = total - share * (best - u[order[rank]]), left - share
    return float(total)


@jit
def _sort(order: Ints, u: Floats) -> None:
    """By insertion, since the order changes little from one iterate to the next."""
    for end in range(1, len(order)):
        rank = end
        while rank > 0 and u[order[rank]] > u[order[rank - 1]]:
            order[rank], order[rank - 1] = order[rank - 1], order[rank]
            rank -= 1


@dataclass(frozen=True)
class UCRL2:
    """`scale` multiplies both radii. The narrower they are, the longer the iteration takes on a periodic MDP.

    A watcher sees `visits` and `episodes`, and the last iterate: `values` (u) and `q`, whose maximum is u′.
    """

    delta: float = 0.05
    scale: float = 1.0
    made_for: ClassVar = AverageReward

    def __post_init__(self) -> None:
        rate("delta", self.delta)
        within("scale", self.scale, 0.01, 100)

    def __call__(self, task: Task) -> CompiledLearner[Tables]:
        states, actions = shape = table_shape(task, self)
        require_room_for_a_model(self, states, actions)
        memory = allocate(q=shape, values=(states,), visits=shape, episodes=())
        tables = Tables(
            q=memory["q"],
            values=memory["values"],
            counts=no_counts(memory["visits"]),
            frozen=np.zeros(shape),
            episodes=memory["episodes"].reshape(1),
            policy=np.zeros(states, np.int64),
            order=np.arange(states),
            step=np.ones(1, np.int64),
            delta=float(self.delta),
            scale=float(self.scale),
        )
        begin_episode(tables)
        return CompiledLearner(task, tables, memory, act, observe, work=states**2 * actions)

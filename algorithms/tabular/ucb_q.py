"""Q-learning with UCB-Hoeffding: Jin, Allen-Zhu, Bubeck and Jordan (2018), Algorithm 1."""

import math
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from ..._base.checks import Floats, Ints, non_negative, rate
from ...mdps import Episodic
from ..running.compiled import CompiledLearner, allocate, jit, maximum
from ..running.protocol import Task
from ..running.stages import act, advance, first_stage, q_values, staged_shape


class Tables(NamedTuple):
    q: Floats  # Q_h
    values: Floats  # V_h, [H + 1, S]
    visits: Floats  # N_h
    stage: Ints  # h − 1
    first_bonus: float  # b_1 = c √(H³ι)


@jit
def observe(tables: Tables, state: int, action: int, reward: float, next_state: int) -> None:
    q, values, visits, stage, first_bonus = tables
    h, horizon = stage[0], len(q)
    visits[h, state, action] += 1
    t = visits[h, state, action]
    bonus = first_bonus / math.sqrt(t)
    alpha = (horizon + 1) / (horizon + t)
    target = reward + values[h + 1, next_state] + bonus
    q[h, state, action] = (1 - alpha) * q[h, state, action] + alpha * target
    values[h, state] = min(horizon, maximum(q[h, state]))
    advance(tables)


@dataclass(frozen=True)
class UCBQ:
    """The bonus is c √(H³ι/t), with ι = ln(SAT/δ). The paper names no `c`, and its proof supports √2.

    A watcher sees `q` and `visits`, [H, S, A], and `values`, [H + 1, S].
    """

    c: float = math.sqrt(2)
    delta: float = 0.05
    made_for: ClassVar = Episodic

    def __post_init__(self) -> None:
        non_negative("c", self.c)
        rate("delta", self.delta)

    def __call__(self, task: Task) -> CompiledLearner[Tables]:
        horizon, states, actions = shape = staged_shape(task, self)
        memory = allocate(q=shape, values=(horizon + 1, states), visits=shape)
        memory["q"] = memory["values"][:-1] = horizon
        iota = math.log(states * actions * max(task.steps, 1) / self.delta)
        first_bonus = self.c * math.sqrt(horizon**3 * iota)
        tables = Tables(memory["q"], memory["values"], memory["visits"], first_stage(), first_bonus)
        return CompiledLearner(task, tables, memory, act, observe, q_values, work=actions)

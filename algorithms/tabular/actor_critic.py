"""A tabular softmax actor-critic: Liu (2022), (1.3) and (1.4), one sample at a time.

With V(s) = Σ_a π(a|s)Q(s, a), the gradient (1.4) in the logit θ(s, a) is π(a|s)(Q(s, a) − V(s)). The action
is drawn from π, so moving its logit alone, by Q(s, a) − V(s), follows that gradient in expectation.
"""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from ..._base.checks import Floats, positive, rate
from ...mdps import Discounted
from ..running import softmax
from ..running.compiled import END, CompiledLearner, allocate, jit
from ..running.protocol import Task, table_shape
from ..running.splitmix import Stream, new_stream, uniform


class Tables(NamedTuple):
    q: Floats  # Q_ω, [S, A]
    logits: Floats  # θ
    policy: Floats  # π_θ, as a tree for each state
    stream: Stream
    gamma: float
    critic_rate: float
    actor_rate: float


@jit
def act(tables: Tables, state: int) -> int:
    return softmax.quantile(tables.policy[state], uniform(tables.stream))


@jit
def observe(tables: Tables, state: int, action: int, reward: float, next_state: int) -> None:
    q, logits, policy, _, gamma, critic_rate, actor_rate = tables
    future = 0.0 if next_state == END else softmax.mean(policy[next_state])
    error = reward + gamma * future - q[state, action]
    advantage = q[state, action] - softmax.mean(policy[state])
    q[state, action] += critic_rate * error  # (1.3)
    logits[state, action] += actor_rate * advantage  # (1.4)
    softmax.assign(policy[state], action, logits[state, action], q[state, action])


def _logits(tables: Tables, state: int) -> Floats:
    return np.asarray(tables.logits[state])


@dataclass(frozen=True)
class ActorCritic:
    """Both tables start at 0, and a watcher sees them: `q` and `logits`.

    `q_values` gives the critic's, and `greedy` the likeliest action.
    """

    critic_rate: float = 0.1
    actor_rate: float = 0.1
    made_for: ClassVar = Discounted

    def __post_init__(self) -> None:
        rate("critic_rate", self.critic_rate)
        positive("actor_rate", self.actor_rate)

    def __call__(self, task: Task) -> CompiledLearner[Tables]:
        shape = table_shape(task, self)
        memory = allocate(q=shape, logits=shape)
        policy, stream = softmax.all_even(*shape), new_stream(task, self)
        constants = float(task.gamma), float(self.critic_rate), float(self.actor_rate)
        tables = Tables(memory["q"], memory["logits"], policy, stream, *constants)
        return CompiledLearner(task, tables, memory, act, observe, estimates=_logits)

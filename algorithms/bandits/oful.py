"""OFUL: Abbasi-Yadkori, Pál and Szepesvári (2011), with the confidence set of their Theorem 2.

    V = λI + Σ xxᵀ,   θ̂ = V⁻¹ Σ xy,   β = R √(ln det(V/λ) + 2 ln(1/δ)) + B √λ.

Play the arm x with the largest xᵀθ̂ + β‖x‖, where the norm is that of V⁻¹.
"""

import math
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..._base.checks import Floats, non_negative, positive, rate
from ...mdps import AverageReward, TabularMDP
from ..regression.pair_features import checked_features, pair_features
from ..regression.precision import first_root
from ..regression.ridge import absorb, estimate
from ..running.compiled import CompiledLearner, act_greedily, allocate, jit
from ..running.protocol import Task, table_shape
from ..running.traits import actions_steer
from .ucb1 import require_one_state


class Tables(NamedTuple):
    q: Floats  # [S, A]
    estimates: Floats  # xᵀθ̂, for each pair
    widths: Floats  # ‖x‖ in the norm of V⁻¹
    root: Floats  # Of V⁻¹, as `ridge` keeps it
    earned: Floats  # Σ y, for each pair
    logarithms: Floats  # ln det(V/λ) + 2 ln(1/δ)
    scratch: Floats
    noise: float  # R
    prior: float  # B √λ


@jit
def observe(tables: Tables, state: int, action: int, reward: float, next_state: int) -> None:
    q, estimates, widths, root, earned, logarithms, scratch, _, _ = tables
    arm = state * q.shape[1] + action
    logarithms[0] += math.log1p(widths[arm] ** 2)  # det(V + xxᵀ) = det(V)(1 + ‖x‖²)
    absorb(root, arm, widths, scratch)
    earned[arm] += reward
    estimate(root, earned, estimates, scratch)
    add_bonuses(tables)


@jit
def add_bonuses(tables: Tables) -> None:
    q, estimates, widths, _, _, logarithms, _, noise, prior = tables
    beta = noise * math.sqrt(logarithms[0]) + prior
    for state in range(len(q)):
        for action in range(q.shape[1]):
            arm = state * q.shape[1] + action
            q[state, action] = estimates[arm] + beta * widths[arm]


def _estimates(tables: Tables, state: int) -> Floats:
    return np.asarray(tables.estimates.reshape(tables.q.shape)[state])


@dataclass(frozen=True, eq=False)
class OFUL:
    """`features` are the arms x, [A, d]. Unless given they are the bandit's, or else one-hot.

    As [S, A, d] they make each state a set of arms on offer. `ridge` is λ, max(1, L²) unless given, where L
    is the length of the longest arm. `noise` is R, and `norm` is B ≥ ‖θ‖, √d unless given. A watcher sees
    `q`, `estimates` and `widths`, all [S, A].
    """

    features: ArrayLike | None = None
    ridge: float | None = None
    noise: float = 0.5
    norm: float | None = None
    delta: float = 0.05
    made_for: ClassVar = AverageReward

    def __post_init__(self) -> None:
        object.__setattr__(self, "features", checked_features(self.features))
        positive("ridge (λ)", 1 if self.ridge is None else self.ridge)
        non_negative("noise", self.noise)
        non_negative("norm", 0 if self.norm is None else self.norm)
        rate("delta", self.delta)

    def cannot_learn(self, mdp: TabularMDP) -> str:
        why = "its actions change the next state, and a bandit agent weighs only their rewards"
        by_state = self.features is not None and np.ndim(self.features) == 3
        return why if by_state and actions_steer(mdp) else ""

    def __call__(self, task: Task) -> CompiledLearner[Tables]:
        if self.features is None or np.ndim(self.features) == 2:
            require_one_state(task, self, ". For arms that change with the state, give features as [S, A, d]")
        shape = table_shape(task, self)
        arms = pair_features(self.features, task, shape)
        lengths, d = np.linalg.norm(arms, axis=1), arms.shape[1]
        ridge = max(1, lengths.max() ** 2) if self.ridge is None else self.ridge
        root = first_root(arms, ridge, task.steps)
        memory = allocate(q=shape, estimates=shape, widths=shape)
        memory["widths"] = lengths.reshape(shape) / math.sqrt(ridge)
        tables = Tables(
            q=memory["q"],
            estimates=memory["estimates"].reshape(-1),
            widths=memory["widths"].reshape(-1),
            root=root,
            earned=np.zeros(len(arms)),
            logarithms=np.array([2 * math.log(1 / self.delta)]),
            scratch=np.zeros(d),
            noise=float(self.noise),
            prior=(math.sqrt(d) if self.norm is None else self.norm) * math.sqrt(ridge),
        )
        add_bonuses(tables)
        return CompiledLearner(
            task, tables, memory, act_greedily, observe, estimates=_estimates, work=4 * arms.size
        )

"""Kernelized Q-learning: Liu (2022), Algorithm 3, with the closed forms of Fact 5.3.1.

    Q̃_t = clip(Q̂_t + β · width_t) to [0, 1/(1 − γ)],   a_t = argmax Q̃_t(s_t, ·),
    Q̂_{t+1} = the ridge regression of r_τ + γ max_a Q̃_t(s_{τ+1}, a) on the pairs (s_τ, a_τ), τ ≤ t.

Line 23 needs Q̃_t at s_{t+1}, which lines 5 to 14 leave out. Fact 5.3.1 says what it is.
"""

import math
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from ..._base.checks import Floats, non_negative, positive
from ..._base.errors import InputError
from ...mdps import Discounted
from ...mdps.kernels import Gram, Kernel, Linear, finite_gram, require_kernel
from ..regression.bases import Fourier, LinearBasis, LowRank
from ..regression.exact import ExactRegressor
from ..regression.features import FeatureRegressor
from ..regression.pairs import Pairs
from ..regression.precision import KERNEL, ROOT, WIDTHS, first_root, largest, mixes, require_sound_gram
from ..regression.ridge import absorb, estimate
from ..running.compiled import END, CompiledLearner, allocate, argmax, jit, maximum
from ..running.protocol import Task, require_its_setting, table_shape
from .kernel_q_continuous import ExactLearner, FeatureLearner, HistoryLearner
from .optimism import optimistic

RAN_OUT = (  # Compiled code can put no number into a message.
    "the precision ran out: ridge (λ) is too small for a kernel that fits this MDP so poorly; "
    f"{KERNEL:.0e} times the steps times the kernel's largest value would do"
)


@dataclass(frozen=True)
class KernelQ:
    """Algorithm 3 with ridge λ and bonus weight β.

    On a finite MDP a watcher sees `q` (Q̃), `estimates` (Q̂) and `widths`, all [S, A], and `root`, whose
    rows have the inner products ⟨ŴK_z, K_z'⟩. On continuous states, `approximation` cheapens long runs.
    """

    kernel: Gram | Kernel
    ridge: float
    beta: float
    approximation: LowRank | Fourier | None = None
    made_for: ClassVar = Discounted

    def __post_init__(self) -> None:
        if not isinstance(self.approximation, LowRank | Fourier | None):
            raise InputError(
                f"approximation must be LowRank(), Fourier() or None, not {self.approximation!r}"
            )
        require_kernel(self.kernel)
        positive("ridge (λ)", self.ridge)
        non_negative("beta", self.beta)

    def __call__(self, task: Task) -> "CompiledLearner[Tables] | HistoryLearner":
        require_its_setting(self, task.setting)
        if task.state_dim is None:
            return _from_counts(self, task)
        if isinstance(self.kernel, Gram):
            raise InputError("a Gram matrix needs a finite MDP: give continuous states a kernel of points")
        kernel, ridge, beta = self.kernel, float(self.ridge), float(self.beta)
        pairs = Pairs(kernel, task.state_dim, task.n_actions)
        if self.approximation is not None:
            basis = self.approximation.basis(kernel, pairs)
        elif isinstance(kernel, Linear):  # Its features are few, and exact.
            basis = LinearBasis(kernel, pairs)
        else:
            return ExactLearner(task, ExactRegressor(kernel, pairs, ridge, task), beta)
        return FeatureLearner(task, FeatureRegressor(basis, pairs, ridge, task), beta)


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
    visits: Floats
    most_misfit: float  # See `_most_misfit`.
    beta: float
    gamma: float


@jit
def act(tables: Tables, state: int) -> int:
    return argmax(tables.q[state])  # Line 9


@jit
def observe(tables: Tables, state: int, action: int, reward: float, next_state: int) -> None:
    q, estimates, widths, flat, root, earned, arrivals, totals, scratch, visits, most_misfit, beta, gamma = (
        tables
    )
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
    visits[pair] += 1
    if most_misfit < math.inf:
        misfit = 0.0
        for z in range(len(totals)):
            misfit += abs(totals[z] - visits[z] * flat[0, z])
        if misfit > most_misfit:
            raise InputError(RAN_OUT)


def _most_misfit(features: Floats, ridge: float, task: Task) -> float:
    """Rounding reaches Q̂ in proportion to what the kernel cannot fit, so that is watched, not the steps.

    Theorem 5.4.17 needs λ = 1/T for 10⁸ steps, on MDPs that the kernel fits exactly.
    """
    least = ROOT * largest(features) * mixes(features)  # For each step.
    return math.inf if ridge >= least * task.steps else float(ridge / least / (1 - task.gamma))


def _estimates(tables: Tables, state: int) -> Floats:
    return np.asarray(tables.estimates[state])


def _from_counts(agent: KernelQ, task: Task) -> CompiledLearner[Tables]:
    shape = table_shape(task, agent)
    features = finite_gram(agent.kernel, *shape).features
    require_sound_gram(features, agent.ridge, task.steps)
    pairs, rank = features.shape
    memory = allocate(estimates=shape, widths=shape, q=shape, root=features.shape)
    memory["root"] = first_root(features, agent.ridge, task.steps, WIDTHS)  # Line 2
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
        visits=np.zeros(pairs),
        most_misfit=_most_misfit(features, agent.ridge, task),
        beta=float(agent.beta),
        gamma=float(task.gamma),
    )
    optimistic(tables.estimates, tables.widths, tables.beta, tables.gamma, tables.q)
    work = pairs * (4 * rank + shape[0])
    return CompiledLearner(task, tables, memory, act, observe, estimates=_estimates, work=work)

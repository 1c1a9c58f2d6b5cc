"""A finite MDP in an RKHS, with the constants of Liu (2022), §5.2 computed from the instance.

With K = ΦΦᵀ, the RKHS holds the functions f = Φθ, and ‖f‖² = fᵀK⁺f = ‖θ‖². The reward and the columns of P
are projected onto it, which gives the thesis's r and M.
"""

import itertools
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._base.checks import Floats, positive, refuse_entries, whole
from .._base.errors import InputError
from .kernels import Gram, finite_gram
from .settings import Discounted, require_setting
from .tabular import TabularMDP
from .transitions import successor_counts

MAX_STATES = 16  # ‖M‖ is a maximum over 2^S sign vectors.
ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class KernelMDP:
    """An MDP with deterministic rewards, and a kernel on its pairs whose diagonal lies in [¼, 1]."""

    mdp: TabularMDP
    gram: Gram

    def __post_init__(self) -> None:
        require_setting("KernelMDP", Discounted, self.mdp.setting)
        finite_gram(self.gram, self.mdp.n_states, self.mdp.n_actions)
        matrix = self.gram.matrix
        outside = np.diag((np.diag(matrix) < 0.25 - ROUNDING) | (np.diag(matrix) > 1 + ROUNDING))
        refuse_entries("Gram matrix", matrix, outside, "§5.2 needs a diagonal in [1/4, 1]")
        self.mdp.require_unit_rewards("§5.2 needs rewards in [0, 1]")
        if self.mdp.bernoulli:
            raise InputError("§5.2 needs deterministic rewards, and this MDP's are Bernoulli")
        if self.mdp.n_states > MAX_STATES:
            raise InputError(f"ρ can be computed for at most {MAX_STATES} states, not {self.mdp.n_states}")

    @cached_property
    def rho(self) -> float:
        """ρ = max(‖r‖, ‖M‖, 1 − γ). A norm is convex, so ‖Mv‖ over ‖v‖∞ ≤ 1 peaks at a sign vector."""
        signs = np.array(list(itertools.product((-1, 1), repeat=self.mdp.n_states)))
        reward, operator = self._weights[:, 0], self._weights[:, 1:]
        operator_norm = np.linalg.norm(operator @ signs.T, axis=0).max()
        return max(float(np.linalg.norm(reward)), float(operator_norm), 1 - self.mdp.gamma)

    @cached_property
    def epsilon(self) -> float:
        """ε, the larger of the reward's error and the largest L1 error of a row of P."""
        errors = np.abs(self._model - self.gram.features @ self._weights)
        error = float(max(errors[:, 0].max(), errors[:, 1:].sum(axis=1).max()))
        return 0.0 if error < ROUNDING or self.d_lambda == len(errors) else error

    @property
    def sigma(self) -> float:
        """σ, which is 0 for a deterministic MDP. Otherwise 1 serves."""
        return float(successor_counts(self.mdp.matrix).max() > 1)

    @property
    def d_lambda(self) -> int:
        """d_λ. The rank of K bounds the effective dimension of any run, at any λ."""
        return int(self.gram.features.shape[1])

    def c_lambda(self, ridge: float, steps: int) -> float:
        """c_λ of (5.3), by Lemma 5.4.14 in d_λ dimensions."""
        functions, operators = covering_radii(positive("ridge", ridge), whole("steps", steps), self.mdp.gamma)
        return float(self.d_lambda * np.log1p(2 / functions) + self.d_lambda**2 * np.log1p(2 / operators))

    @cached_property
    def _model(self) -> Floats:
        """The reward and then the columns of P, as functions of the pair."""
        pairs = self.mdp.rewards.size
        return np.column_stack([self.mdp.rewards.ravel(), self.mdp.transitions.reshape(pairs, -1)])

    @cached_property
    def _weights(self) -> Floats:
        return self.gram.weights(self._model)


def covering_radii(ridge: float, steps: int, gamma: float) -> tuple[float, float]:
    """The radii at which (5.3) covers the functions and the operators of the RKHS."""
    return ridge**2 * (1 - gamma) / (4 * steps**2), ridge**3 * (1 - gamma) / (32 * (steps + ridge) ** 3)

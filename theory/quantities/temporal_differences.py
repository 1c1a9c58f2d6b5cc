"""Linear TD, as in Tsitsiklis and Van Roy (1997) and Bhandari, Russo and Singal (2018).

A move from s to s′ that pays r gives the update u(θ) = (r + γφ(s′)ᵀθ − φ(s)ᵀθ)φ(s). With D = diag(weights)
for the distribution of s, its mean is −M(θ − θ*), where M = ΦᵀD(I − γP)Φ. TD(λ) has D(I − γλP)⁻¹ for D.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..._base.checks import Floats, Ints, finite_array, refuse_entries, within
from ..._base.errors import InputError
from ...mdps import Discounted, TabularMDP
from ...mdps.settings import require_setting
from .chains import stationary
from .values import as_probabilities, policy_matrix


@dataclass(frozen=True, eq=False)
class LinearTD:
    mdp: TabularMDP
    policy: Floats
    features: Floats
    trace: float
    weights: Floats

    @cached_property
    def _system(self) -> tuple[Floats, Floats]:
        chain, identity = self.mdp.gamma * policy_matrix(self.mdp, self.policy), np.eye(self.mdp.n_states)
        traces = self.features.T * self.weights @ np.linalg.inv(identity - self.trace * chain)
        return traces @ (identity - chain) @ self.features, traces @ (self.policy * self.mdp.rewards).sum(
            axis=1
        )

    @property
    def matrix(self) -> Floats:
        """M."""
        return self._system[0]

    @cached_property
    def fixed_point(self) -> Floats:
        """θ*, at which the mean update is 0."""
        return np.asarray(np.linalg.solve(*self._system), np.float64)

    @property
    def omega(self) -> float:
        """The least eigenvalue of ΦᵀDΦ."""
        return float(np.linalg.eigvalsh(self.features.T * self.weights @ self.features)[0])

    def norm(self, values: Floats) -> Floats:
        """‖v‖_D, along the last axis."""
        return np.asarray(np.sqrt(np.square(values) @ self.weights))[()]

    def project(self, values: Floats) -> Floats:
        """Πv, the Φθ that is nearest to v in that norm."""
        roots = np.sqrt(self.weights)
        return np.asarray(self.features @ np.linalg.lstsq(roots[:, None] * self.features, roots * values)[0])

    @cached_property
    def _moves(self) -> tuple[Floats, Floats]:
        """The chance of each, and the B with which it adds αBz to z = (θ − θ*, 1)."""
        if self.trace:
            raise InputError("the noise and the mean squared errors are those of TD(0): leave trace at 0")
        mdp, phi = self.mdp, self.features
        means = np.broadcast_to(mdp.rewards[..., None, None], (*mdp.transitions.shape, 1))
        paid, odds = ([0.0, 1.0], np.concatenate([1 - means, means], -1)) if mdp.bernoulli else (means, 1)
        chances = ((self.weights[:, None] * self.policy)[..., None] * mdp.transitions)[..., None] * odds
        states, _, successors, _ = at = chances.nonzero()
        slopes = mdp.gamma * phi[successors] - phi[states]
        errors = np.column_stack(
            [slopes, np.broadcast_to(paid, chances.shape)[at] + slopes @ self.fixed_point]
        )
        return chances[at], np.pad(phi[states], ((0, 0), (0, 1)))[:, :, None] * errors[:, None, :]

    @property
    def noise(self) -> float:
        """σ² = E‖u(θ*)‖₂²."""
        chances, updates = self._moves
        return float(chances @ np.square(updates[:, :, -1]).sum(axis=1))

    def mean_squared_errors(self, theta: Floats, step_sizes: ArrayLike) -> Floats:
        """E‖θ_t − θ*‖₂² from θ_0 = theta on, with independent moves, by the linear recursion of E zzᵀ."""
        chances, updates = self._moves
        z = np.append(theta - self.fixed_point, 1)
        mean, identity = np.tensordot(chances, updates, 1), np.eye(len(z))
        first = np.kron(mean, identity) + np.kron(identity, mean)
        second = np.einsum("m,mij,mkl->ikjl", chances, updates, updates).reshape(first.shape)
        moments = [np.outer(z, z).ravel()]
        for step in finite_array("step_sizes", step_sizes).tolist():
            moments.append(moments[-1] + step * ((first + step * second) @ moments[-1]))
        return np.asarray(np.array(moments)[:, : -1 : len(z) + 1].sum(axis=1))


def linear_td(
    mdp: TabularMDP,
    policy: Ints | Floats,
    features: ArrayLike,
    *,
    trace: float = 0,
    weights: ArrayLike | None = None,
) -> LinearTD:
    """TD(`trace`) for π, with a row of `features` for each state. `weights` are stationary unless given."""
    require_setting("linear_td", Discounted, mdp.setting)
    phi, states = finite_array("features", features), mdp.n_states
    if phi.ndim != 2 or len(phi) != states or phi.size == 0:
        raise InputError(f"features must have shape [S, d], with S = {states}, not {list(phi.shape)}")
    shares = stationary(policy_matrix(mdp, policy)) if weights is None else finite_array("weights", weights)
    if shares.shape != (states,):
        raise InputError(f"weights must have one entry for each of {states} states, not {list(shares.shape)}")
    refuse_entries("weights", shares, shares < 0, "a probability cannot be negative")
    return LinearTD(mdp, as_probabilities(mdp, policy), phi, within("trace", trace, 0, 1), shares)

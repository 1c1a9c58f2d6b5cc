"""The operators F_t and G_t of the proof, in closed form from the visits so far.

A function of the pairs is a row of S·A numbers. Leading axes, such as one of steps, are carried through.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from hypothesis import assume

from ...._base.checks import Floats
from ....algorithms import KernelQ, Stretch, watch
from ....mdps import KernelMDP
from ..liu.kernel_q_setting import Generator, Maker, visits


@dataclass(frozen=True)
class Setting:
    """σ = ε = 0, and β = 3b."""

    world: KernelMDP
    rho: float
    ridge: float

    def __post_init__(self) -> None:
        assume(self.world.sigma == self.world.epsilon == 0 and self.rho >= self.world.rho)

    @property
    def gamma(self) -> float:
        return self.world.mdp.gamma

    @property
    def horizon(self) -> float:
        return 1 / (1 - self.gamma)

    @property
    def b(self) -> float:
        return float(self.rho * self.horizon * np.sqrt(self.ridge))

    def backup(self, v: Floats) -> Floats:
        """r + γPv, which is also the target of every visit to a pair."""
        mdp = self.world.mdp
        return np.asarray(mdp.rewards.ravel() + self.gamma * v @ mdp.transitions.reshape(-1, mdp.n_states).T)

    def distance(self, v: Floats, other: Floats) -> Floats:
        """Δ(v, v′) = max |ln((H + v)/(H + v′))|."""
        return np.asarray(np.abs(np.log1p((v - other) / (self.horizon + other))).max(axis=-1))

    def play(self, steps: int, rng: Generator, agent: Maker = KernelQ) -> "Played":
        (run,) = watch(agent(self.world.gram, self.ridge, 3 * self.b), self.world.mdp, steps, rng)
        return Played(self, run)


class History:
    """What the regression knows after so many visits to each pair."""

    def __init__(self, setting: Setting, counts: Floats):
        self._setting, features = setting, setting.world.gram.features
        self._roots = np.sqrt(counts)
        # A_t has the eigenvalues λ + singular². Forming it would square the rounding error.
        self._left, self._singular, right = np.linalg.svd(
            self._roots[..., None] * features, full_matrices=False
        )
        self._features, self._eigenvalues = features @ right.mT, setting.ridge + self._singular**2

    @property
    def widths(self) -> Floats:
        """w_t."""
        return np.asarray(np.sqrt(np.einsum("...zk,...k->...z", self._features**2, 1 / self._eigenvalues)))

    @property
    def effective_dimension(self) -> Floats:
        return np.asarray((self._singular**2 / self._eigenvalues).sum(axis=-1))

    @property
    def pseudo_dimension(self) -> Floats:
        return np.asarray(np.log1p(self._singular**2 / self._setting.ridge).sum(axis=-1))

    def regression(self, v: Floats) -> Floats:
        """F_t v without its bonus."""
        targets = np.einsum("...zk,...z->...k", self._left, self._roots * self._setting.backup(v))
        return np.asarray(
            np.einsum("...zk,...k->...z", self._features, targets * self._singular / self._eigenvalues)
        )

    def step(self, v: Floats) -> Floats:
        """G_t v = max_a clip(F_t v)."""
        setting = self._setting
        q = (self.regression(v) + 3 * setting.b * self.widths).clip(0, setting.horizon)
        return np.asarray(q.reshape(*q.shape[:-1], *setting.world.mdp.rewards.shape).max(axis=-1))


@dataclass(frozen=True)
class Played:
    """A run of the agent itself. Each array has a row for every t from 1 to T."""

    setting: Setting
    run: Stretch

    @cached_property
    def values(self) -> Floats:
        """V_t."""
        return np.asarray(self.run.before["q"].max(axis=2))

    @cached_property
    def _visit(self) -> Floats:
        return visits(self.setting.world.mdp, self.run)

    @cached_property
    def before(self) -> History:
        return History(self.setting, self._visit.cumsum(axis=0) - self._visit)

    @cached_property
    def after(self) -> History:
        return History(self.setting, self._visit.cumsum(axis=0))

    @cached_property
    def x(self) -> Floats:
        """x_t = w_t(s_t, a_t)²."""
        return np.asarray((self.before.widths**2 * self._visit).sum(axis=1))

    @cached_property
    def jumps(self) -> Floats:
        """j_t = Δ(G_{t+1}V_t, G_t V_t)."""
        return self.setting.distance(self.after.step(self.values), self.before.step(self.values))

    @cached_property
    def drift(self) -> Floats:
        """Σ_{τ<t} |V_{τ+1} − V_τ|."""
        return np.append(0, np.abs(np.diff(self.values, axis=0)).max(axis=1).cumsum())

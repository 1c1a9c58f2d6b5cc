"""The runs of Algorithm 3 that the lemmas of §5.4.3 speak of. Arrays are indexed [step, state, action]."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from hypothesis import assume

from ...._base.checks import Floats
from ....algorithms import Agent, KernelQ, Stretch, watch
from ....mdps import Gram, KernelMDP, TabularMDP
from ...statements import Budget
from ...strategies import discounts, embeddings, kernel_mdps, lengths, reals, ridges
from ...strategies.planning import plain_planning_mdps
from ...strategies.regimes import RUN_REGIMES
from .kernel_q_constants import REGRET, beta, constants

Generator = np.random.Generator
Maker = Callable[..., Agent]  # Of a kernel, λ and β, as `KernelQ` is.

BUDGET = Budget(instances=250, trials=300, steps=2_000_000)
RUNS: dict[str, Any] = {
    # With noise, the bonus stays above H for thousands of visits, which only a small MDP gets.
    "world": kernel_mdps() | kernel_mdps(2, 1, min_states=2, gammas=discounts(0.5)),
    # Any bound on the norms serves.
    "rho": lambda world: reals(1.0, 2.0).map(lambda slack: slack * world.rho),
    "ridge": ridges(low=1e-8),
    "steps": lambda world: lengths(20_000 if world.sigma and world.d_lambda <= 2 else 2000),
}


def _of_its_mdp(test: Callable[[TabularMDP, int], bool]) -> Callable[[KernelMDP, int], bool]:
    return lambda world, steps: test(world.mdp, steps)


REGIMES = {name: _of_its_mdp(test) for name, test in RUN_REGIMES.items()} | {
    "misspecified": lambda world, steps: steps > 1 and world.epsilon > 0
}
PLANNING = plain_planning_mdps().flatmap(embeddings)  # Few random MDPs mislead a myopic policy.
# So that even a quick run has an informative instance with noise, and one without.
EXAMPLES = [
    {"world": KernelMDP(TabularMDP(rows, [[0.1], [0.3]], 0.2), Gram(np.eye(2))), "rho": 2.0} | length
    for rows, length in (
        ([[[0.5, 0.5]], [[0.3, 0.7]]], {"ridge": 1.0, "steps": 20_000}),
        ([[[0.0, 1.0]], [[1.0, 0.0]]], {"ridge": 0.01, "steps": 100}),
    )
]


def visits(mdp: TabularMDP, run: Stretch) -> Floats:
    """One-hot, as [step, pair]."""
    return np.asarray(np.eye(mdp.rewards.size)[run.states * mdp.n_actions + run.actions])


@dataclass(frozen=True)
class Setting:
    """A run with β = min(Φ + Ψ_p, factor · H√(T + λ))."""

    world: KernelMDP
    rho: float
    ridge: float
    steps: int
    factor: int = 3

    def __post_init__(self) -> None:
        assume(self.rho >= self.world.rho)

    @property
    def horizon(self) -> float:
        return 1 / (1 - self.world.mdp.gamma)

    @property
    def values(self) -> dict[str, float]:
        return constants(self.world) | {"rho": self.rho, "ridge": self.ridge, "T": self.steps}

    @cached_property
    def beta(self) -> float:
        return beta(REGRET, self.factor, **self.values)

    def watch(self, rng: Generator, agent: Maker = KernelQ) -> Iterator[tuple[Stretch, Floats]]:
        """Each stretch, with Ṽ_{t−1} at its steps. Ṽ_0 is 0."""
        last = np.zeros(self.world.mdp.n_states)
        for run in watch(agent(self.world.gram, self.ridge, self.beta), self.world.mdp, self.steps, rng):
            values = np.vstack([last, run.before["q"].max(axis=2)])
            last = values[-1]
            yield run, values[:-1]

    def true_widths(self) -> Callable[[Stretch], Floats]:
        """A function that gives w_t for one stretch after another, from the trajectory alone."""
        features, counts = self.world.gram.features, np.zeros((1, self.world.mdp.rewards.size))

        def widths(run: Stretch) -> Floats:
            nonlocal counts
            counts = np.cumsum(np.vstack([counts[-1:], visits(self.world.mdp, run)]), axis=0)
            covariances = (features.T * counts[:-1, None]) @ features + self.ridge * np.eye(features.shape[1])
            squares = (features.T * np.linalg.solve(covariances, features.T[None])).sum(axis=1)
            return np.asarray(np.sqrt(squares).reshape(-1, *self.world.mdp.rewards.shape))

        return widths

    def backup(self, values: Floats) -> Floats:
        """r + γPV for each row V."""
        mdp = self.world.mdp
        return np.asarray(mdp.rewards + mdp.gamma * np.tensordot(values, mdp.transitions, (1, 2)))

    def drift(self, run: Stretch) -> Floats:
        """2εH²(1 − γ^t), the error of the model summed over t backups."""
        decay = self.world.mdp.gamma ** run.steps[:, None, None]
        return np.asarray(2 * self.world.epsilon * self.horizon**2 * (1 - decay))

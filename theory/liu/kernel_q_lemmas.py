"""§5.3 and §5.4.3: what Algorithm 3 maintains, and its optimism, at every step, state and action.

w_t(z) is ‖K_z‖ in the norm of Ŵ_t. Arrays are indexed [step, state, action].
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

from ...algorithms import Agent, KernelQ, Stretch, watch
from ...mdps import Gram, KernelMDP, solve
from ...mdps._inputs import Floats
from ...mdps.families import deterministic
from ..checking import Budget, Comparison, all_of, at_least, at_most, claim, equal
from ..quantities import discounted_sums
from ..strategies import kernel_mdps, magnitudes, reals, ridges
from ..symbols import P
from .kernel_q_constants import cap, confidence, constants

Generator = np.random.Generator
Maker = Callable[..., Agent]

BUDGET = Budget(instances=300, trials=600)
RUNS: dict[str, Any] = {
    "world": kernel_mdps(),
    "rho": lambda world: reals(1.0, 2.0).map(
        lambda slack: slack * world.rho
    ),  # Any bound on the norms serves.
    "ridge": ridges(),
    "steps": magnitudes(1, 3000).map(round),
}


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

    @property
    def beta(self) -> float:
        return min(confidence(**self.values), cap(self.factor, **self.values))

    def watch(self, rng: Generator, agent: Maker = KernelQ) -> Iterator[tuple[Stretch, Floats]]:
        """Each stretch, with Ṽ_{t−1} at its steps. Ṽ_0 is 0."""
        last = np.zeros(self.world.mdp.n_states)
        for run in watch(agent(self.world.gram, self.ridge, self.beta), self.world.mdp, self.steps, rng):
            values = np.vstack([last, run.before["q"].max(axis=2)])
            last = values[-1]
            yield run, values[:-1]

    def backup(self, values: Floats) -> Floats:
        """r + γPV for each row V."""
        mdp = self.world.mdp
        return np.asarray(mdp.rewards + mdp.gamma * np.tensordot(values, mdp.transitions, (1, 2)))

    def drift(self, run: Stretch) -> Floats:
        """2εH²(1 − γ^t), the error of the model summed over t backups."""
        decay = self.world.mdp.gamma ** run.steps[:, None, None]
        return 2 * self.world.epsilon * self.horizon**2 * (1 - decay)


@claim(
    "liu/fact-5.3.1",
    source="Liu (2022), Fact 5.3.1",
    over={
        "world": kernel_mdps(),
        "ridge": ridges(),
        "beta": magnitudes(1e-3, 10),
        "steps": st.integers(1, 60),
    },
    budget=BUDGET,
)
def closed_forms(
    world: KernelMDP, ridge: float, beta: float, steps: int, rng: Generator, agent: Maker = KernelQ
) -> Comparison:
    """Algorithm 3's Ŵ, Q̂ and Q̃ equal their closed forms, solved afresh, and it acts greedily on Q̃."""
    mdp, gram, horizon = world.mdp, world.gram.matrix, 1 / (1 - world.mdp.gamma)
    (run,) = watch(agent(world.gram, ridge, beta), mdp, steps, rng)
    visited = np.eye(len(gram))[run.states * mdp.n_actions + run.actions]  # [τ, pair]
    # Row t has r_τ + γṼ_t(s_{τ+1}) for τ ≤ t.
    targets = np.tril(run.rewards + mdp.gamma * run.before["q"].max(axis=2)[:, run.next_states])
    system = gram * visited.cumsum(axis=0)[:, None] + ridge * np.eye(len(gram))
    products = np.linalg.solve(system, gram[None])  # ⟨Ŵ_{t+1}K_z, K_z'⟩
    estimates = np.linalg.solve(system, (targets @ visited @ gram)[..., None]).reshape(run.after["q"].shape)
    widths = np.sqrt(products.diagonal(axis1=1, axis2=2)).reshape(estimates.shape)
    root, size = run.after["root"], max(horizon, np.abs(estimates).max())
    seen, after = run.before["q"][np.arange(steps), run.states], run.steps + 1
    return all_of(
        equal(ridge * root @ root.mT, ridge * products, steps=after, label="λŴ"),
        equal(run.after["estimates"], estimates, scale=size, steps=after, label="Q̂"),
        equal(
            run.after["q"], (estimates + beta * widths).clip(0, horizon), scale=size, steps=after, label="Q̃"
        ),
        equal(
            seen[np.arange(steps), run.actions], seen.max(axis=1), steps=run.steps, label="Q̃ of the action"
        ),
    )


def optimism(setting: Setting, rng: Generator, agent: Maker = KernelQ) -> Comparison:
    optimal = solve(setting.world.mdp).q_values
    return all_of(
        at_least(
            run.before["q"],
            optimal - setting.drift(run),
            trivial=np.where(
                run.before["q"] < setting.horizon, 0, np.inf
            ),  # The clip at H is optimistic for free.
            steps=run.steps,
        )
        for run, _ in setting.watch(rng, agent)
    ).with_probability(1 - P)


@claim(
    "liu/lem-5.4.22-lower",
    source="Liu (2022), Lemma 5.4.22",
    over=RUNS,
    budget=BUDGET,
    uses=["liu/fact-5.3.1"],
)
def optimistic(
    world: KernelMDP, rho: float, ridge: float, steps: int, rng: Generator, agent: Maker = KernelQ
) -> Comparison:
    """With probability 1 − p and β = min(Φ + Ψ_p, 3H√(T + λ)), always Q̃_t ≥ Q* − 2εH²(1 − γ^t)."""
    return optimism(Setting(world, rho, ridge, steps), rng, agent)


@claim("liu/lem-5.4.22-upper", source="Liu (2022), (5.4)", over=RUNS, budget=BUDGET, uses=["liu/fact-5.3.1"])
def one_step_upper_bound(
    world: KernelMDP, rho: float, ridge: float, steps: int, rng: Generator, agent: Maker = KernelQ
) -> Comparison:
    """With probability 1 − p, always Q̃_t ≤ r + γPṼ_{t−1} + 2βw_t + 2εH."""
    setting = Setting(world, rho, ridge, steps)
    beta, horizon = setting.beta, setting.horizon
    return all_of(
        at_most(
            run.before["q"],
            setting.backup(previous) + 2 * beta * run.before["widths"] + 2 * world.epsilon * horizon,
            trivial=horizon,
            steps=run.steps,
        )
        for run, previous in setting.watch(rng, agent)
    ).with_probability(1 - P)


def unrolled(
    setting: Setting, rng: Generator, weigh: Callable[[Stretch, Floats], Floats]
) -> Iterator[Comparison]:
    """Q̃_t ≤ Q* + 2β·sums + 2εH²(1 − γ^t), where `weigh` carries the sums of the widths through a stretch."""
    optimal = solve(setting.world.mdp).q_values
    sums = np.zeros((1, *optimal.shape))
    for run, _ in setting.watch(rng):
        sums = weigh(run, sums[-1])
        bound = optimal + 2 * setting.beta * sums + setting.drift(run)
        yield at_most(run.before["q"], bound, trivial=setting.horizon, steps=run.steps)


@claim(
    "liu/lem-5.4.22-upper-as-used",
    source="Liu (2022), Lemma 5.4.22 in the proof of Theorem 5.4.17",
    expected="refuted",
    over=RUNS,
    examples=[
        {
            "world": KernelMDP(deterministic([[1], [0]], [[0], [0]], gamma=1 / 20), Gram(np.eye(2))),
            "rho": 1.5,
            "ridge": 1 / 39999,
            "steps": 3,
        }
    ],
    budget=BUDGET,
)
def upper_bound_as_used(world: KernelMDP, rho: float, ridge: float, steps: int, rng: Generator) -> Comparison:
    """With probability 1 − p, always Q̃_t(z) ≤ Q*(z) + 2β Σ_{τ≤t} γ^(t−τ) w_τ(z) + 2εH²(1 − γ^t).

    The induction needs the widths at the successors of z, and takes those at z.
    """

    def weigh(run: Stretch, start: Floats) -> Floats:
        return discounted_sums(run.before["widths"], world.mdp.gamma, start)

    return all_of(unrolled(Setting(world, rho, ridge, steps), rng, weigh)).with_probability(1 - P)

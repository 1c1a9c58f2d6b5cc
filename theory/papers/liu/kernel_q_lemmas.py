"""Fact 5.3.1 and Lemmas 5.4.18 to 5.4.21: what Algorithm 3 maintains, at every step of a run."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ...._base.checks import Floats, Ints
from ....algorithms import KernelQ, watch
from ....mdps import Gram, KernelMDP
from ....mdps.families import deterministic
from ...statements import Comparison, all_of, at_least, at_most, claim, equal
from ...statements.claims import Strategies
from ...strategies import arrays, kernel_mdps, lengths, magnitudes, ridges
from .kernel_q_setting import BUDGET, REGIMES, Generator, Maker, visits

RUNS: Strategies = {
    "world": kernel_mdps(),
    "ridge": ridges(),
    "beta": magnitudes(1e-3, 10),
    "steps": lengths(2000),
}
ON_ANY_RUN: dict[str, Any] = {"over": RUNS, "regimes": REGIMES, "budget": BUDGET}


@claim(
    "liu/fact-5.3.1",
    source="Liu (2022), Fact 5.3.1",
    over=RUNS | {"steps": st.integers(1, 60)},
    regimes=REGIMES,
    budget=BUDGET,
)
def closed_forms(
    world: KernelMDP, ridge: float, beta: float, steps: int, rng: Generator, agent: Maker = KernelQ
) -> Comparison:
    """Algorithm 3's Ŵ, Q̂ and Q̃ equal their closed forms, solved afresh, and it acts greedily on Q̃."""
    mdp, gram, horizon = world.mdp, world.gram.matrix, 1 / (1 - world.mdp.gamma)
    (run,) = watch(agent(world.gram, ridge, beta), mdp, steps, rng)
    visited = visits(mdp, run)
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


def spectra(
    world: KernelMDP, ridge: float, beta: float, steps: int, rng: Generator
) -> Iterator[tuple[Ints, Floats]]:
    """The eigenvalues of each Ŵ_t, as [step, dimension]."""
    features, counts = world.gram.features, np.zeros((1, world.mdp.rewards.size))
    for run in watch(KernelQ(world.gram, ridge, beta), world.mdp, steps, rng, tables=False):
        counts = np.cumsum(np.vstack([counts[-1:], visits(world.mdp, run)]), axis=0)
        singular = np.linalg.svd(np.sqrt(counts[:-1, :, None]) * features, compute_uv=False)
        yield run.steps, 1 / (singular**2 + ridge)


def has_learned(ridge: float, times: Ints) -> Any:
    """Until the data outweigh the ridge, Ŵ_t is nearly I/λ, and a bound is attained for that reason alone."""
    return times > 10 * max(ridge, 1)


SHORT_RUNS = RUNS | {"steps": lengths(300)}


@claim(
    "liu/lem-5.4.18",
    source="Liu (2022), Lemma 5.4.18",
    over=RUNS | {"weights": lambda world: arrays(world.mdp.rewards.size, low=-1.0)},
    regimes=REGIMES,
    budget=BUDGET,
)
def norms_are_equivalent(
    world: KernelMDP, ridge: float, beta: float, steps: int, weights: Floats, rng: Generator
) -> Iterator[Comparison]:
    """For every f = Σ_z m_z K_z, ‖f‖/√(λ + T) ≤ ‖f‖ under Ŵ_t ≤ ‖f‖/√λ."""
    norm = np.linalg.norm(weights @ world.gram.features)
    for run in watch(KernelQ(world.gram, ridge, beta), world.mdp, steps, rng):
        norms = np.linalg.norm(weights @ run.before["root"], axis=1)
        counts = has_learned(ridge, run.steps) & (norm > 0)
        least, most = norm / np.sqrt(ridge + steps), norm / np.sqrt(ridge)
        yield at_least(norms, least, np.where(counts, 0, np.inf), steps=run.steps, label="lower side")
        yield at_most(norms, most, np.where(counts, np.inf, 0), steps=run.steps, label="upper side")


@claim("liu/cor-5.4.19", source="Liu (2022), Corollary 5.4.19", uses=["liu/lem-5.4.18"], **ON_ANY_RUN)
def widths_stay_positive(
    world: KernelMDP, ridge: float, beta: float, steps: int, rng: Generator, agent: Maker = KernelQ
) -> Iterator[Comparison]:
    """Always w_t(z) ≥ 1/(2√(T + λ))."""
    for run in watch(agent(world.gram, ridge, beta), world.mdp, steps, rng):
        free = np.where(has_learned(ridge, run.steps), 0, np.inf)[:, None, None]
        yield at_least(run.before["widths"], 0.5 / np.sqrt(steps + ridge), trivial=free, steps=run.steps)


@claim("liu/lem-5.4.20", source="Liu (2022), Lemma 5.4.20", over=SHORT_RUNS, regimes=REGIMES, budget=BUDGET)
def operator_norm(
    world: KernelMDP, ridge: float, beta: float, steps: int, rng: Generator
) -> Iterator[Comparison]:
    """‖Ŵ_t − I/λ‖_HS ≤ √(t − 1)/λ."""
    for times, eigenvalues in spectra(world, ridge, beta, steps, rng):
        norms = np.linalg.norm(eigenvalues - 1 / ridge, axis=1)
        yield at_most(norms, np.sqrt(times - 1) / ridge, trivial=np.sqrt(world.d_lambda) / ridge, steps=times)


@claim(
    "liu/lem-5.4.20-literal",
    source="Liu (2022), Lemma 5.4.20",
    expected="refuted",
    over=SHORT_RUNS,
    examples=[
        {
            "world": KernelMDP(deterministic([[0, 0]], [[0, 0]], gamma=0), Gram(np.eye(2))),
            "ridge": 1.0,
            "beta": 1.0,
            "steps": 1,
        }
    ],
    budget=BUDGET,
)
def operator_norm_as_it_reads(
    world: KernelMDP, ridge: float, beta: float, steps: int, rng: Generator
) -> Iterator[Comparison]:
    """‖Ŵ_t‖_HS ≤ √T/λ. The proof leaves out the eigenvalues 1/λ of directions that no data have reached."""
    for times, eigenvalues in spectra(world, ridge, beta, steps, rng):
        norms = np.linalg.norm(eigenvalues, axis=1)
        yield at_most(norms, np.sqrt(steps) / ridge, trivial=np.sqrt(world.d_lambda) / ridge, steps=times)


@claim("liu/lem-5.4.21", source="Liu (2022), Lemma 5.4.21", uses=["liu/lem-5.4.18"], **ON_ANY_RUN)
def estimate_norm(
    world: KernelMDP, ridge: float, beta: float, steps: int, rng: Generator, agent: Maker = KernelQ
) -> Iterator[Comparison]:
    """‖Q̂_t‖ ≤ TH/λ, in the norm of the RKHS."""
    bound = steps / (ridge * (1 - world.mdp.gamma))
    for run in watch(agent(world.gram, ridge, beta), world.mdp, steps, rng):
        weights = world.gram.weights(run.before["estimates"].reshape(len(run.steps), -1).T)
        free = np.where(has_learned(ridge, run.steps), np.inf, 0)
        yield at_most(np.linalg.norm(weights, axis=0), bound, trivial=free, steps=run.steps)

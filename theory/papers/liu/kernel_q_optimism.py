"""Lemmas 5.4.22 to 5.4.24: Q̃ stays near Q*, at every step, state and action. w_t(z) is ‖K_z‖ under Ŵ_t."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ...._base.checks import Floats
from ....algorithms import KernelQ, Stretch
from ....mdps import Gram, KernelMDP, solve
from ....mdps.families import deterministic
from ...quantities import discounted_sums
from ...statements import Budget, Comparison, all_of, at_least, at_most, claim
from ...strategies import arrays
from ...strategies.regimes import SEVERAL
from ..symbols import P
from .kernel_q_constants import CONFIDENCE, PSI, REGRET
from .kernel_q_setting import BUDGET, EXAMPLES, PLANNING, REGIMES, RUNS, Generator, Maker, Setting, visits

IN_EVERY_REGIME: dict[str, Any] = {
    "over": RUNS | {"world": RUNS["world"] | PLANNING},
    "regimes": REGIMES,
    "examples": EXAMPLES,
    "budget": BUDGET,
}
# Two states share a feature, and only the one that is never visited pays. There Q̃ needs the term in ε.
_ALIASED = KernelMDP(deterministic([[0], [0]], [[0], [1]], gamma=0), Gram(np.ones((2, 2))))
_EXAMPLES: Any = [*EXAMPLES, {"world": _ALIASED, "rho": 1.0, "ridge": 1.0, "steps": 100}]


@claim(
    "liu/lem-5.4.22-lower",
    source="Liu (2022), Lemma 5.4.22",
    uses=["liu/lem-5.4.24", "liu/cor-5.4.19"],
    **IN_EVERY_REGIME | {"examples": _EXAMPLES},
)
def optimistic(
    world: KernelMDP, rho: float, ridge: float, steps: int, rng: Generator, agent: Maker = KernelQ
) -> Comparison:
    """With probability 1 − p and β = min(Φ + Ψ_p, 3H√(T + λ)), always Q̃_t ≥ Q* − 2εH²(1 − γ^t).

    Q̃_t tends to Q*, so their ratio says nothing. What is compared is the part of the bonus that is used up.
    """
    setting, optimal = Setting(world, rho, ridge, steps), solve(world.mdp).q_values
    widths = setting.true_widths()

    def stretch(run: Stretch) -> Comparison:
        q, bonus = run.before["q"], setting.beta * widths(run)
        used = optimal - setting.drift(run) - q + bonus
        free = np.where(q < setting.horizon, used + q, 0)  # Q̃ is never below 0, and at H it is optimistic.
        return at_most(used, bonus, free, scale=np.maximum(q, 1), steps=run.steps, label="the bonus used up")

    return all_of(stretch(run) for run, _ in setting.watch(rng, agent)).with_probability(1 - P)


@claim(
    "liu/lem-5.4.22-upper",
    source="Liu (2022), (5.4)",
    uses=["liu/lem-5.4.24", "liu/cor-5.4.19"],
    **IN_EVERY_REGIME,
)
def one_step_upper_bound(
    world: KernelMDP, rho: float, ridge: float, steps: int, rng: Generator, agent: Maker = KernelQ
) -> Comparison:
    """With probability 1 − p, always Q̃_t ≤ r + γPṼ_{t−1} + 2βw_t + 2εH."""
    setting = Setting(world, rho, ridge, steps)
    beta, horizon, widths = setting.beta, setting.horizon, setting.true_widths()

    def stretch(run: Stretch, previous: Floats) -> Comparison:
        q, backup = run.before["q"], setting.backup(previous)
        most = 2 * world.epsilon * horizon + 2 * beta * widths(run)
        size = np.maximum(backup + most, 1)
        return at_most(q - backup, most, horizon - backup, scale=size, steps=run.steps, label="Q̃ − r − γPṼ")

    return all_of(stretch(*step) for step in setting.watch(rng, agent)).with_probability(1 - P)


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


@claim(
    "liu/lem-5.4.22-upper-literal",
    source="Liu (2022), Lemma 5.4.22",
    expected="vacuous",
    over=RUNS,
    budget=BUDGET,
)
def upper_bound_as_it_reads(
    world: KernelMDP, rho: float, ridge: float, steps: int, rng: Generator
) -> Comparison:
    """With probability 1 − p, always Q̃_t(z) ≤ Q*(z) + 2β Σ_{τ≤t} γ^(τ−1) w_τ(z) + 2εH²(1 − γ^t).

    What τ = 1 adds to the two sums already exceeds H, at which Q̃ is clipped.
    """

    def weigh(run: Stretch, start: Floats) -> Floats:
        decay = world.mdp.gamma ** (run.steps[:, None, None] - 1)
        return np.asarray(start + np.cumsum(decay * run.before["widths"], axis=0))

    return all_of(unrolled(Setting(world, rho, ridge, steps), rng, weigh)).with_probability(1 - P)


_OPPOSED = np.array([[1, 0], [-0.5, 0.01]])


@claim(
    "liu/lem-5.4.22-lower-literal",
    source="Liu (2022), Lemma 5.4.22",
    expected="refuted",
    over=RUNS,
    examples=[
        {
            "world": KernelMDP(deterministic([[0, 0]], [[1, 1]], gamma=0), Gram(_OPPOSED @ _OPPOSED.T)),
            "rho": 151.0,
            "ridge": 1.0,
            "steps": 2,
        }
    ],
    budget=Budget(instances=1500, trials=3000, steps=20_000_000),  # Its violations are few and far apart.
)
def optimistic_as_it_reads(
    world: KernelMDP, rho: float, ridge: float, steps: int, rng: Generator
) -> Comparison:
    """With probability 1 − p and β = min(Φ + Ψ_p, 2H√(T + λ)), always Q̃_t ≥ Q* − 2εH²(1 − γ^t).

    That cap makes the bonus at least H, which is too little where Q̂ is negative.
    """
    setting, optimal = Setting(world, rho, ridge, steps, factor=2), solve(world.mdp).q_values
    return all_of(
        at_least(
            q := run.before["q"],
            optimal - setting.drift(run),
            np.where(q < setting.horizon, 0, np.inf),
            steps=run.steps,
        )
        for run, _ in setting.watch(rng)
    ).with_probability(1 - P)


@claim(
    "liu/lem-5.4.23",
    source="Liu (2022), Lemma 5.4.23",
    over=RUNS | {"member": lambda world: arrays(world.mdp.rewards.size + 1, low=-1.0)},
    regimes={name: REGIMES[name] for name in (SEVERAL, "noise")},
    examples=[example | {"member": np.array([0.5, 0.5, -0.5])} for example in EXAMPLES],
    budget=BUDGET,
    uses=["liu/lem-5.4.11", "liu/lem-5.4.13", "liu/lem-5.4.18"],
)
def uniform_noise_bound(
    world: KernelMDP, rho: float, ridge: float, steps: int, member: Floats, rng: Generator
) -> Comparison:
    """With probability 1 − p, always ‖Σ_{τ<t} (v(s_{τ+1}) − Pv) K_τ‖ under Ŵ_t is at most √λ + Ψ_p.

    That is for every v of the class. It is tried on each Ṽ_{t−1} of the run, and on the member with
    f = Σ_z m_z K_z and W = m₀²I, both scaled to fit.
    """
    setting, mdp, gram = Setting(world, rho, ridge, steps), world.mdp, world.gram.matrix
    norm = float(np.linalg.norm(member[1:] @ world.gram.features))
    weights = member[1:] * setting.horizon / max(1, norm * ridge / steps)
    q = gram @ weights + abs(member[0]) * np.sqrt(gram.diagonal() / np.sqrt(world.d_lambda))
    drawn = q.reshape(mdp.rewards.shape).clip(0, setting.horizon).max(axis=1)
    bound = np.sqrt(ridge) + REGRET.evaluate(PSI, **setting.values)

    def stretches() -> Iterator[Comparison]:
        noise = np.zeros((1, len(gram), mdp.n_states))  # Arrivals less their means, before each step.
        for run, previous in setting.watch(rng):
            surprises = np.eye(mdp.n_states)[run.next_states] - mdp.transitions[run.states, run.actions]
            noise = np.cumsum(
                np.vstack([noise[-1:], visits(mdp, run)[..., None] * surprises[:, None]]), axis=0
            )
            values = np.stack([previous, np.broadcast_to(drawn, previous.shape)], axis=2)
            norms = np.linalg.norm(run.before["root"].mT @ (noise[:-1] @ values), axis=1)
            free = world.sigma * setting.horizon * np.sqrt(run.steps[:, None] - 1)
            yield at_most(norms, bound, trivial=free, steps=run.steps)

    return all_of(stretches()).with_probability(1 - P)


@claim(
    "liu/lem-5.4.24",
    source="Liu (2022), Lemma 5.4.24",
    uses=[
        "liu/fact-5.3.1",
        "liu/lem-5.4.4",
        "liu/lem-5.4.5",
        "liu/lem-5.4.18",
        "liu/lem-5.4.20",
        "liu/lem-5.4.20-literal",
        "liu/lem-5.4.21",
        "liu/lem-5.4.23",
    ],
    **IN_EVERY_REGIME,
)
def good_event(
    world: KernelMDP, rho: float, ridge: float, steps: int, rng: Generator, agent: Maker = KernelQ
) -> Comparison:
    """With probability 1 − p, always |Q̂_t − Q* − γP(Ṽ_{t−1} − V*)| ≤ (Φ + Ψ_p)w_t + 2εH."""
    setting = Setting(world, rho, ridge, steps)
    confidence, horizon = REGRET.evaluate(CONFIDENCE, **setting.values), setting.horizon

    def stretch(run: Stretch, previous: Floats) -> Comparison:
        estimates = run.before["estimates"]
        errors = np.abs(estimates - setting.backup(previous))  # Q* + γP(Ṽ − V*) is r + γPṼ, in [0, H].
        errors[run.steps == 1] = setting.backup(np.full_like(previous[:1], horizon))  # The worst Ṽ_0.
        allowed = confidence * run.before["widths"] + 2 * world.epsilon * horizon
        return at_most(errors, allowed, trivial=np.maximum(estimates, horizon - estimates), steps=run.steps)

    return all_of(stretch(*step) for step in setting.watch(rng, agent)).with_probability(1 - P)

"""Lemmas 1 to 6, and their proofs. Here b = ρH√λ, β = 3b, and |v| is the largest size of an entry of v.

Features φ are ½ to 1 long, r has norm at most ρ, and Pv at most ρ|v|. A_t = λI + Σ_{τ<t} φ_τ ⊗ φ_τ. F_t v is
the regression of r + γv(s′) plus βw_t, and G_t v its clipped maximum, so V_t = G_t V_{t−1}, with V_0 = V_1.

1. Every target is a value of θ = r + γPv. The regression misses θ by λA_t⁻¹θ, and so by at most √λ·w_t‖θ‖ at
   a pair, by Cauchy–Schwarz. For v in [0, H] that is at most bw_t.
2. The constant 1 = P1 has norm at most ρ, so ‖φ‖ ≥ 1/ρ, the first bonus is at least H, and V_1 = H. The bonus
   outweighs the miss, so V_{t−1} ≥ V* gives F_t V_{t−1} ≥ Q*, and the clip keeps that.
3. Let 1 + δ = exp Δ(v, v′), and u = v + (v − v′)/δ, which lies in [−H, 3H]. The bonus covers its miss, so
   F_t u ≥ −γH = 1 − H. As F_t is affine, F_t v′ − F_t v = δ(F_t v − F_t u) ≤ δ(F_t v + H − 1). So a clipped
   value q rises by at most αδ(H + q), with α = 1 − 1/(2H). By symmetry Δ(G_t v, G_t v′) ≤ α(exp Δ − 1). Apply
   that to n equal pieces of the line from ln(H + v) to ln(H + v′), and let n grow.
4. Let y = √(1 + x_t), and w be a pair's new width. Its bonus falls by at most 3b(y − 1)w, and its regression
   moves by at most b√x_t · w√x_t/y = b(y − 1/y)w. If the clipped values differ, the smaller is q ≥ 2bw, so
   bw ≤ (H + q)/4 and exp j_t ≤ y + (1 − 1/y)/4 ≤ y^(5/4). For the sum, let B_t = λA_t⁻¹. The regression is
   θ − B_t θ and the bonus 3ρH‖√B_t φ‖, so j_t ≤ ρ‖B_t − B_{t+1}‖ + 3ρ‖√B_t − √B_{t+1}‖. Both differences are
   positive semidefinite, so their norms are at most their traces, and each sum telescopes to at most d_eff.
5. Δ(V_{t+1}, V_t) ≤ j_t + αΔ(V_t, V_{t−1}), so a jump counts at most 2H times. And |v − v′| ≤ 2HΔ(v, v′).
6. V_t(s_t) ≤ r_t + γV_{t−1}(s_{t+1}) + 4b√x_t, so by Lemma 2 step t has a regret of at most 4b√x_t +
   γ(V_{t−1}(s_{t+1}) − V_t(s_t)). In the sum, V_{t−1}(s_{t+1}) − V_{t+1}(s_{t+1}) is two steps of drift, and
   the two ends add at most 0, since V_1 = H.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ...._base.checks import Floats
from ....algorithms import KernelQ
from ....mdps import KernelMDP, solve
from ...quantities import worst_regret
from ...statements import Budget, Comparison, at_most, claim, equal
from ...strategies import (
    arrays,
    discounts,
    embeddings,
    kernel_mdps,
    lengths,
    planning_mdps,
    reals,
    ridges,
    value_vectors,
)
from ...strategies.regimes import MYOPIC_LOSES, SEVERAL
from ..liu.kernel_q_setting import REGIMES as ALL_REGIMES
from ..liu.kernel_q_setting import Generator, Maker
from .operators import History, Setting

SOURCE = "The mended proof (model-written), Lemma "
BUDGET = Budget(instances=150, steps=2_000_000)

SETTINGS: dict[str, Any] = {
    "world": (
        kernel_mdps(deterministic=True)
        | kernel_mdps(min_states=2, gammas=discounts(0.9), deterministic=True)
        | planning_mdps(deterministic=True).flatmap(embeddings)
    ).filter(lambda world: world.epsilon == 0),
    "rho": lambda world: reals(1.0, 2.0).map(lambda slack: slack * world.rho),
    "ridge": ridges(low=1e-6),
}
RUNS = SETTINGS | {"steps": lengths(1000)}
REGIMES = {name: ALL_REGIMES[name] for name in (SEVERAL, MYOPIC_LOSES)}
ON_ANY_RUN: dict[str, Any] = {"over": RUNS, "regimes": REGIMES, "budget": BUDGET}

# Any history will do for the operators, and only its counts matter.
HISTORIES = SETTINGS | {
    "visits": lambda world: st.tuples(*[st.just(0) | lengths(10**6)] * world.mdp.rewards.size)
}
PLANNING = {SEVERAL: lambda world: world.mdp.n_states > 1 and world.mdp.gamma >= 0.5}


@claim(
    "mend/fit",
    source=SOURCE + "1",
    over=HISTORIES
    | {
        "v": lambda world: arrays(world.mdp.n_states, low=-3.0, high=3.0).map(
            lambda v: v / (1 - world.mdp.gamma)
        )
    },
    regimes=PLANNING,
    budget=BUDGET,
)
def fit(world: KernelMDP, rho: float, ridge: float, visits: tuple[int, ...], v: Floats) -> Comparison:
    """If σ = ε = 0, then for any history, v and pair, |F_t v − βw_t − r − γPv| ≤ ρ√λ(1 + γ|v|)w_t."""
    setting = Setting(world, rho, ridge)
    history, size = History(setting, np.array(visits, np.float64)), 1 + setting.gamma * np.abs(v).max()
    errors = np.abs(history.regression(v) - setting.backup(v))
    # With no data the error is the target, and the bound is Cauchy–Schwarz. So it counts once it halves that.
    return at_most(errors, rho * np.sqrt(ridge) * size * history.widths, trivial=size / 2, scale=rho * size)


@claim("mend/optimism", source=SOURCE + "2", uses=["mend/fit"], **ON_ANY_RUN)
def optimism(
    world: KernelMDP, rho: float, ridge: float, steps: int, rng: Generator, agent: Maker = KernelQ
) -> Iterator[Comparison]:
    """If σ = ε = 0, then V_1 = H, and V_t ≥ V* at every step."""
    setting, optimal = Setting(world, rho, ridge), solve(world.mdp)
    played, horizon = setting.play(steps, rng, agent), setting.horizon
    yield equal(played.values[0], horizon, trivial=horizon, label="V_1")
    # V_t tends to V*, so what is compared is the part of the best action's bonus that is used up.
    best = np.arange(world.mdp.n_states) * world.mdp.n_actions + optimal.policy
    bonus = 3 * setting.b * played.before.widths[:, best]
    used = optimal.values - played.values + bonus
    free = np.where(played.values < horizon, optimal.values + bonus, 0)  # The clip keeps V_t in [0, H].
    yield at_most(used, bonus, free, scale=horizon, steps=played.run.steps, label="the bonus used up")


@claim(
    "mend/contraction",
    source=SOURCE + "3",
    over=HISTORIES | dict.fromkeys(["v", "other"], lambda world: value_vectors(world.mdp)),
    regimes=PLANNING,
    budget=Budget(instances=400),
    uses=["mend/fit"],
)
def contraction(
    world: KernelMDP, rho: float, ridge: float, visits: tuple[int, ...], v: Floats, other: Floats
) -> Comparison:
    """If σ = ε = 0, then for any history and v, v′ into [0, H], Δ(G_t v, G_t v′) ≤ (1 − 1/(2H))Δ(v, v′).

    Here Δ(v, v′) = max |ln((H + v)/(H + v′))|.
    """
    setting = Setting(world, rho, ridge)
    history, most = History(setting, np.array(visits, np.float64)), 1 - 1 / (2 * setting.horizon)
    images = history.step(v), history.step(other)
    clipped = np.min(images) == setting.horizon  # Then both are the constant H.
    return at_most(
        setting.distance(*images), most * setting.distance(v, other), trivial=0 if clipped else np.log(2)
    )


@claim("mend/one-more-sample", source=SOURCE + "4", uses=["mend/fit"], **ON_ANY_RUN)
def one_more_sample(
    world: KernelMDP, rho: float, ridge: float, steps: int, rng: Generator
) -> Iterator[Comparison]:
    """If σ = ε = 0, then j_t = Δ(G_{t+1}V_t, G_t V_t) has j_t ≤ ⅝ ln(1 + x_t), and Σ j_t ≤ 4ρ·d_eff.

    Here x_t = w_t(s_t, a_t)².
    """
    played = Setting(world, rho, ridge).play(steps, rng)
    jumps, times = played.jumps, played.run.steps
    free = np.log(2) * jumps.any()  # No Δ is larger, and values that stay clipped at H never jump.
    yield at_most(jumps, 5 / 8 * np.log1p(played.x), trivial=free, steps=times, label="one jump")
    most = 4 * rho * played.after.effective_dimension
    yield at_most(jumps.cumsum(), most, trivial=free * times, steps=times, label="their sum")


@claim("mend/drift", source=SOURCE + "5", uses=["mend/contraction", "liu/fact-5.3.1"], **ON_ANY_RUN)
def drift(world: KernelMDP, rho: float, ridge: float, steps: int, rng: Generator) -> Comparison:
    """If σ = ε = 0, then Σ_{t<T} |V_{t+1} − V_t| ≤ 4H² Σ_{t<T} j_t."""
    setting = Setting(world, rho, ridge)
    played, horizon = setting.play(steps, rng), setting.horizon
    times, jumps = played.run.steps, played.jumps.cumsum() - played.jumps
    free = horizon * (times - 1) * (played.drift > 0)
    return at_most(played.drift, 4 * horizon**2 * jumps, trivial=free, scale=horizon * times, steps=times)


@claim(
    "mend/regret-by-drift",
    source=SOURCE + "6",
    # Its bound is below what can be lost only with a small ridge, or after many steps.
    over=SETTINGS
    | {"ridge": ridges(1e-6, 1e-3) | SETTINGS["ridge"], "steps": lengths(2000) | st.integers(200, 2000)},
    regimes=REGIMES,
    budget=Budget(instances=150, steps=2_000_000),
    uses=["mend/fit", "mend/optimism"],
)
def regret_by_drift(
    world: KernelMDP, rho: float, ridge: float, steps: int, rng: Generator, agent: Maker = KernelQ
) -> Comparison:
    """If σ = ε = 0, then Regret(T) ≤ 4b Σ √x_t + 2γ Σ_{t<T} |V_{t+1} − V_t|, where b = ρH√λ."""
    setting = Setting(world, rho, ridge)
    played = setting.play(steps, rng, agent)
    times, most = (
        played.run.steps,
        4 * setting.b * np.sqrt(played.x).cumsum() + 2 * setting.gamma * played.drift,
    )
    return at_most(
        played.run.regret, most, trivial=worst_regret(world.mdp, steps) * times / steps, steps=times
    )

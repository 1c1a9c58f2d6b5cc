"""Theorem B, and the thesis's explicit bound as its corollary.

As x_t ≤ 1/λ, x_t ≤ ln(1 + x_t)/(λℓ), so Σ √x_t ≤ √(TD/(λℓ)). Put that and Lemmas 4 and 5 into Lemma 6. If β's
cap 2H√(T + λ) is below 3b, then Corollary 5.4.19 makes the first term at least T, which no regret exceeds.

The explicit bound is 6ρH^2.5·X + 3H, with X = √(TdΛ/ℓ). As D ≤ dΛ, our first term is at most 4ρHX. If that
bound is below T, then X² ≥ Td gives d < X/(6ρH^2.5), so our second is at most (16/3)(H − 1)ρX. And
4H + (16/3)(H − 1) ≤ 6H^2.5.
"""

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st
from sympy import Min, log, sqrt

from ....algorithms import KernelQ, watch
from ....mdps import KernelMDP
from ...quantities import worst_regret
from ...statements import Budget, Comparison, at_most, claim
from ...statements.bounds import Bound
from ...statements.claims import Arguments
from ...strategies import discounts, magnitudes
from ...strategies.regimes import NOISE, REGIMES
from ..liu.kernel_q_constants import REGRET
from ..liu.kernel_q_runs import Problem, general, lengths_that_bite, regimes, worlds
from ..liu.kernel_q_setting import Generator, Maker
from ..symbols import D, H, Lambda, T, d, gamma, rho, ridge
from .operators import History, Setting

SOURCE = "The mended proof (model-written), "

# A claim gives the run's own d_eff as d, and its d_pse as D. Lemma 5.4.11 bounds D before the run.
THEOREM_B = Bound(
    4 * rho * H * sqrt(T * D / log(1 + 1 / ridge)) + gamma * H**2 * Min(5 * D, 32 * rho * d),
    trivial=T,
    horizon=T,
    where={D: d * Lambda} | {symbol: REGRET.where[symbol] for symbol in (H, Lambda, ridge)},
)


def problem(world: KernelMDP) -> Problem:
    return general(world, THEOREM_B)


@st.composite
def runs(draw: st.DrawFn) -> Arguments:
    world = draw(worlds(deterministic=True))
    assume(world.epsilon == 0)
    return {"world": world} | draw(lengths_that_bite(problem(world)))


@claim(
    "mend/thm-b",
    source=SOURCE + "Theorem B",
    over=runs(),
    regimes=regimes(problem, *(name for name in REGIMES if name != NOISE)),
    budget=Budget(instances=140, steps=20_000_000),
    bound=THEOREM_B,
    uses=["mend/regret-by-drift", "mend/drift", "mend/one-more-sample", "liu/eq-5.2"],
)
def theorem_b(
    world: KernelMDP, ridge: float, steps: int, rng: Generator, agent: Maker = KernelQ
) -> Comparison:
    """If σ = ε = 0, then with the β of Theorem 5.4.17, Regret(T) ≤ 4ρH√(TD/ℓ) + γH² min(5D, 32ρ·d_eff).

    Here D is the run's d_pse, and ℓ = ln(1 + 1/λ).
    """
    setting, mdp = Setting(world, world.rho, ridge), world.mdp
    visits, regret = np.zeros(mdp.rewards.size), 0.0
    for run in watch(general(world).agent(agent, ridge, steps), mdp, steps, rng, tables=False):
        visits += np.bincount(run.states * mdp.n_actions + run.actions, minlength=len(visits))
        regret = run.regret[-1]
    history = History(setting, visits)
    dimensions = {"D": history.pseudo_dimension, "d": history.effective_dimension}
    most = THEOREM_B(rho=world.rho, gamma=mdp.gamma, ridge=ridge, T=steps, **dimensions)
    return at_most(regret, most, trivial=worst_regret(mdp, steps))


def past_the_horizon(gamma: float, rho: float, d: float, ridge: float) -> st.SearchStrategy[float]:
    horizon = REGRET.informative_from(gamma=gamma, rho=rho, d=d, ridge=ridge) or 1
    return magnitudes(1, 1e6).map(lambda stretch: float(np.ceil(stretch * horizon)))


@claim(
    "mend/cor-5.4.17",
    source=SOURCE + "Corollary",
    over={
        "gamma": discounts(),
        "rho": magnitudes(1, 1e4),
        "d": magnitudes(1, 1e4),
        "ridge": magnitudes(1e-12, 1e6),
        "steps": past_the_horizon,
    },
    regimes={"γ ≥ ½": lambda gamma: gamma >= 0.5},
    budget=Budget(instances=200),
    uses=["mend/thm-b", "liu/lem-5.4.11"],
)
def implies_the_thesis(gamma: float, rho: float, d: float, ridge: float, steps: float) -> Comparison:
    """If σ = ε = 0 and the explicit bound of Theorem 5.4.17 is below T, that of Theorem B is no larger.

    Theorem B is taken at its largest, with d_eff = d_λ and D = d_λΛ. So the explicit bound holds for every γ.
    """
    values = {"gamma": gamma, "rho": rho, "d": d, "ridge": ridge, "T": steps}
    assume((explicit := REGRET(**values)) < steps)
    return at_most(THEOREM_B(**values), explicit)

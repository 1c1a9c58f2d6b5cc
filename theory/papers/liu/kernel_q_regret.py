"""§5.4.3 and §5.4.4: the regret of Algorithm 3."""

import math
from collections.abc import Iterator

import numpy as np
from hypothesis import strategies as st

from ...._base.checks import Floats
from ....algorithms import KernelQ, rollout
from ....mdps import Gaussian, Gram, KernelMDP, TabularMDP
from ...quantities import worst_regret
from ...quantities.losses import worst_policy
from ...statements import Budget, Comparison, at_most, claim
from ...statements.claims import Arguments
from ...strategies import discounts, lengths, magnitudes, planning_mdps, point_sets, reals, tabular_mdps
from ...strategies.horizons import SHORT_SIGHTED, myopic
from ...strategies.kernels import kinds_of_pairs, nudged
from ...strategies.planning import clear_cut_mdps, trap
from ...strategies.regimes import HALVED, MYOPIC, NOISE, SEVERAL
from ..symbols import P
from .kernel_q_constants import GAUSSIAN, REGRET, constants
from .kernel_q_runs import MISSPECIFIED, Problem, general, lengths_that_bite, regimes, worlds
from .kernel_q_setting import Generator, Maker


def regret_within(
    problem: Problem, ridge: float, steps: int, rng: Generator, agent: Maker = KernelQ
) -> Comparison:
    """β depends on T, so only the last step is compared."""
    mdp = problem.world.mdp
    regret = rollout(problem.agent(agent, ridge, steps), mdp, steps, rng).regret
    comparison = at_most(regret, problem.at(steps, ridge=ridge), trivial=worst_regret(mdp, steps))
    return comparison.with_probability(1 - P)


@st.composite
def runs(draw: st.DrawFn) -> Arguments:
    world = draw(worlds())
    return {"world": world} | draw(lengths_that_bite(general(world)))


_NOISY = general(KernelMDP(trap(0.5, slip=0.01), Gram(np.eye(4))))
_NOISY_NOTE = (
    f"Out of reach: with noise, myopic play on two states at γ = ½ fails {_NOISY.needs(myopic, ridge=10)}."
)


@claim(
    "liu/thm-5.4.17",
    source="Liu (2022), Theorem 5.4.17",
    over=runs(),
    regimes=regimes(general),
    note=_NOISY_NOTE,
    examples=[{"world": KernelMDP(trap(0.5), Gram(np.eye(4))), "ridge": 1 / 250_000, "steps": 250_000}],
    budget=Budget(instances=500, trials=400, steps=150_000_000),
    bound=REGRET,
    uses=[
        "liu/lem-2.3.1",
        "liu/lem-5.4.11",
        "liu/lem-5.4.12-ii",
        "liu/lem-5.4.24",
        "liu/lem-5.4.22-lower",
        "liu/lem-5.4.22-lower-literal",
        "liu/lem-5.4.22-upper-as-used",
    ],
)
def kernel_q_regret(
    world: KernelMDP, ridge: float, steps: int, rng: Generator, agent: Maker = KernelQ
) -> Comparison:
    """With probability 1 − p, the regret of Algorithm 3 is at most the last explicit line of the proof.

    That proof leans on a refuted step. `mend/cor-5.4.17` reaches the bound another way if σ = ε = 0. With
    noise or misspecification it is open for γ > 0, and no violation is known.
    """
    return regret_within(general(world), ridge, steps, rng, agent)


def linear(mdp: TabularMDP, features: Floats) -> Problem:
    world = KernelMDP(mdp, Gram(features @ features.T))
    return Problem(world, REGRET, constants(world) | {"d": features.shape[1]})


@st.composite
def linear_runs(draw: st.DrawFn) -> Arguments:
    """Features of any rank, often fewer than the pairs, in a space that may be larger than they need."""
    world = draw(worlds())
    features = np.pad(world.gram.features, [(0, 0), (0, draw(st.sampled_from([0, 0, 1, 2])))])
    return {"mdp": world.mdp, "features": features} | draw(lengths_that_bite(linear(world.mdp, features)))


@claim(
    "liu/cor-5.4.25",
    source="Liu (2022), Corollary 5.4.25",
    over=linear_runs(),
    regimes=regimes(linear, SEVERAL, NOISE, MYOPIC, HALVED, MISSPECIFIED),
    note=_NOISY_NOTE,
    budget=Budget(instances=90, trials=50, steps=24_000_000),
    bound=REGRET,
    uses=["liu/thm-5.4.17", "liu/lem-5.4.6", "liu/lem-5.4.14"],
)
def linear_regret(mdp: TabularMDP, features: Floats, ridge: float, steps: int, rng: Generator) -> Comparison:
    """For the linear kernel on features in the unit ball of R^d, Theorem 5.4.17's bound holds.

    d_λ is d, and c_λ comes from Lemma 5.4.14.
    """
    return regret_within(linear(mdp, features), ridge, steps, rng)


def gaussian(mdp: TabularMDP, features: Floats, eta: float) -> Problem:
    world = KernelMDP(mdp, Gram(Gaussian(eta)(features, features)))
    values = {name: value for name, value in constants(world).items() if name != "d"}
    return Problem(world, GAUSSIAN, values | {"n": features.shape[1], "eta": eta})


def spread_out(mdp: TabularMDP) -> Floats:
    """Each kind of pair at its own point of [−1, 1], which keeps ρ small."""
    kinds = kinds_of_pairs(mdp)
    return np.linspace(-1, 1, kinds.max() + 1)[kinds, None]


@st.composite
def gaussian_runs(draw: st.DrawFn) -> Arguments:
    """Only a deterministic MDP, with features in R¹ or R², has a horizon within reach."""
    kind = draw(st.sampled_from(["clear", "planning", "misspecified", "random"]))
    eta = draw(reals(1.0, 2.0) if kind == "planning" else magnitudes(0.1, 10))
    if kind == "random":
        mdp = draw(tabular_mdps(2, 2, min_actions=2, gammas=discounts(0.3), deterministic=True))
        features = draw(point_sets(mdp.rewards.size, 2, min_points=mdp.rewards.size))
    else:
        mdp = draw(
            planning_mdps(2, 2, gammas=st.just(0.5), sight=0, deterministic=True)
            if kind == "planning"
            else clear_cut_mdps(
                2, 2, discounts(0.3) | st.just(0.5), deterministic=True, bernoulli=False, least=2
            )
        )
        features = spread_out(mdp)
        mdp = draw(nudged(mdp, 1e-4)) if kind == "misspecified" else mdp
    return {"mdp": mdp, "features": features, "eta": eta} | draw(
        lengths_that_bite(gaussian(mdp, features, eta))
    )


def _out_of_reach() -> str:
    noisy = gaussian(trap(0, slip=0.01), spread_out(trap(0)), eta=1.5)
    planning = TabularMDP(trap(0.5).transitions, [[0.22, 0], [0.79, 1]], 0.5)
    halved = gaussian(planning, spread_out(planning), eta=1.5)
    return (
        "Out of reach, on two states: "
        f"with noise, the worst policy fails {noisy.needs(worst_policy, ridge=10)}. "
        f"Without, planning with γ/2 at γ = ½ fails {halved.needs(SHORT_SIGHTED[0.5])}."
    )


@claim(
    "liu/cor-5.4.27",
    source="Liu (2022), Corollary 5.4.27",
    over=gaussian_runs(),
    regimes=regimes(gaussian, MYOPIC, SEVERAL, MISSPECIFIED),
    note=_out_of_reach(),
    budget=Budget(instances=100, steps=16_000_000),
    bound=GAUSSIAN,
    uses=["liu/thm-5.4.17", "liu/lem-5.4.7", "liu/lem-5.4.15", "liu/lem-5.4.16"],
)
def gaussian_regret(
    mdp: TabularMDP, features: Floats, eta: float, ridge: float, steps: int, rng: Generator
) -> Comparison:
    """For the Gaussian kernel on features in the unit ball of R^n, Theorem 5.4.17's bound holds.

    d_λ comes from Lemma 5.4.7, and c_λ from Lemmas 5.4.15 and 5.4.16.
    """
    return regret_within(gaussian(mdp, features, eta), ridge, steps, rng)


@claim(
    "liu/rem-5.4.26-5.4.28",
    source="Liu (2022), Remarks 5.4.26 and 5.4.28",
    over={
        "steps": lengths(10**15),
        "gamma": discounts(),
        "rho": magnitudes(1, 1e3),
        "dimension": st.integers(1, 8),
        "eta": magnitudes(1e-3, 1e3),
    },
    regimes={"T ≥ 1,000, γ ≥ ½": lambda steps, gamma: steps >= 1000 and gamma >= 0.5},
    budget=Budget(instances=300),
    uses=["liu/cor-5.4.25", "liu/cor-5.4.27"],
)
def logarithms_cancel(
    steps: int, gamma: float = 0.0, rho: float = 1.0, dimension: int = 1, eta: float = 1.0
) -> Iterator[Comparison]:
    """If σ = ε = 0 and λ = 1/T, the bounds of the two corollaries are at most 6ρ√(2.45·Td)·H^2.5 + 3H.

    For the linear kernel d is the dimension. For the Gaussian one on R^n it is 3(41(η + ln(eTH)))^n. The 2.45
    bounds Λ/ln(1 + 1/λ). No agent runs here: the claims of the corollaries run it with this λ.
    """
    horizon, values = 1 / (1 - gamma), {"T": steps, "gamma": gamma, "rho": rho}
    for label, bound, d in (
        ("linear", REGRET(**values, d=dimension), dimension),
        (
            "Gaussian",
            GAUSSIAN(**values, n=dimension, eta=eta),
            3 * (41 * (eta + 1 + math.log(steps * horizon))) ** dimension,
        ),
    ):
        yield at_most(bound - 3 * horizon, 6 * rho * math.sqrt(2.45 * steps * d) * horizon**2.5, label=label)

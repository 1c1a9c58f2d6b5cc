"""Theorem 5.4.17 and its corollaries as the thesis states them, with O(·), in T and in H = 1/(1 − γ)."""

from dataclasses import replace

from hypothesis import strategies as st
from sympy import E, log, sqrt

from ...._base.checks import Floats
from ....algorithms import KernelQ, rollout
from ....mdps import Discounted, KernelMDP, TabularMDP
from ...quantities import worst_regret
from ...statements import Budget, Comparison, at_most, claim
from ...statements.bounds import Bound, Expression
from ...strategies import magnitudes, point_sets, ridges, tabular_mdps
from ..symbols import H, Lambda, P, T, c, d, epsilon, eta, n, p, rho, ridge, sigma
from .kernel_q_constants import REGRET
from .kernel_q_regret import gaussian, linear
from .kernel_q_runs import Problem, general, worlds
from .kernel_q_setting import Generator


def rate(noise: Expression) -> Bound:
    """The three statements differ only in the factor of σ, and in d_λ."""
    error = rho + epsilon * sqrt(d * T / ridge) + sigma * noise / sqrt(ridge)
    return replace(REGRET, expression=sqrt(T * d * Lambda * H**5 / log(1 + 1 / ridge)) * error)


GENERAL = rate(sqrt(d * (Lambda + log(1 / p)) + c))
LINEAR = rate(d * sqrt(Lambda + log(H / p)))
GAUSSIAN = replace(LINEAR, where={**LINEAR.where, d: (eta + log(E * H * (T + ridge) / ridge)) ** n})

GROWING = {"steps": (8, 2**17), "horizon": (1, 16)}
BUDGET = Budget(instances=400, trials=800, steps=6_000_000)
RIDGES = st.none() | ridges(1e-3, 10)  # None stands for 1/T.


def at(horizon: int, mdp: TabularMDP) -> TabularMDP:
    return mdp.with_setting(Discounted(1 - 1 / horizon))


def regret_of_order(
    bound: Bound, problem: Problem, ridge: float | None, steps: int, rng: Generator
) -> Comparison:
    mdp, ridge = problem.world.mdp, ridge or 1 / steps
    regret = rollout(problem.agent(KernelQ, ridge, steps), mdp, steps, rng).regret
    order = bound(**problem.values, ridge=ridge, T=steps)
    return at_most(regret, order, worst_regret(mdp, steps)).with_probability(1 - P).up_to_constant()


@claim(
    "liu/thm-5.4.17-as-stated",
    source="Liu (2022), Theorem 5.4.17",
    growing=GROWING,
    over={"world": worlds(), "ridge": RIDGES},
    budget=BUDGET,
    bound=GENERAL,
    uses=["liu/thm-5.4.17"],
)
def general_rate(
    steps: int, horizon: int, world: KernelMDP, ridge: float | None, rng: Generator
) -> Comparison:
    """With probability 1 − p, the regret of Algorithm 3 is O(√(T·d_λ·Λ·H⁵/ln(1 + 1/λ))) times an error term.

    Λ = ln(e(T + λ)/λ), and the term is ρ + ε√(d_λT/λ) + σ√((d_λ(Λ + ln(1/p)) + c_λ)/λ).
    """
    return regret_of_order(GENERAL, general(KernelMDP(at(horizon, world.mdp), world.gram)), ridge, steps, rng)


@claim(
    "liu/cor-5.4.25-as-stated",
    source="Liu (2022), Corollary 5.4.25",
    growing=GROWING,
    over={"world": worlds(), "ridge": RIDGES},
    budget=BUDGET,
    bound=LINEAR,
    uses=["liu/cor-5.4.25"],
)
def linear_rate(
    steps: int, horizon: int, world: KernelMDP, ridge: float | None, rng: Generator
) -> Comparison:
    """For features in the unit ball of R^d, Theorem 5.4.17's rate holds with d_λ = d.

    The term of the noise is σd√((Λ + ln(H/p))/λ).
    """
    return regret_of_order(LINEAR, linear(at(horizon, world.mdp), world.gram.features), ridge, steps, rng)


@claim(
    "liu/cor-5.4.27-as-stated",
    source="Liu (2022), Corollary 5.4.27",
    growing=GROWING,
    over={
        "tables": tabular_mdps(2, 2, min_actions=2, bernoulli=False),
        "features": lambda tables: point_sets(tables.rewards.size, 2, min_points=tables.rewards.size),
        "eta": magnitudes(0.1, 10),
        "ridge": RIDGES,
    },
    budget=BUDGET,
    bound=GAUSSIAN,
    uses=["liu/cor-5.4.27"],
    note="The constant inside d_λ comes out as its nth power, and n is 1 or 2 here.",
)
def gaussian_rate(
    steps: int,
    horizon: int,
    tables: TabularMDP,
    features: Floats,
    eta: float,
    ridge: float | None,
    rng: Generator,
) -> Comparison:
    """For the Gaussian kernel on the unit ball of R^n, the linear rate holds with d = (η + Λ + ln H)^n."""
    return regret_of_order(GAUSSIAN, gaussian(at(horizon, tables), features, eta), ridge, steps, rng)

"""§5.4.3: the constants of Theorem 5.4.17 and of its proof."""

from dataclasses import replace
from typing import Any

from sympy import E, ceiling, log, sqrt

from ....mdps import KernelMDP
from ....mdps.rkhs import covering_radii
from ...statements.bounds import Bound, Expression
from ..symbols import DEFAULTS, H, Lambda, T, c, d, epsilon, eta, gamma, n, p, rho, ridge, sigma

PHI = H * (3 * rho * sqrt(ridge) + epsilon * sqrt(T * d))
PSI = 2 * sigma * H * sqrt(d * Lambda + log(1 / p) + c)

# What the lemmas give for points in the unit ball of R^n. N is an ε-covering number.
LINEAR_FUNCTIONS = n * log(1 + 2 / epsilon)  # ln N, Lemma 5.4.14
LINEAR_OPERATORS = n**2 * log(1 + 2 / epsilon)
GAUSSIAN_FUNCTIONS = ceiling(2 * (log(2 / epsilon) + E**2 * eta)) ** n * log(1 + 4 / epsilon)  # Lemma 5.4.15
GAUSSIAN_OPERATORS = ceiling(2 * (log(sqrt(8) / epsilon) + E**2 * eta)) ** (2 * n) * log(1 + 4 / epsilon)
GAUSSIAN_DIMENSION = 3 * (6 + 41 * eta / n + 3 * log(T / ridge) / n) ** n  # d_eff of T points, Lemma 5.4.7


def entropy(functions: Expression, operators: Expression) -> Expression:
    """c_λ of (5.3)."""
    radii = covering_radii(ridge, T, gamma)
    return functions.subs(epsilon, radii[0]) + operators.subs(epsilon, radii[1])


# The theorem is stated with O(·), which no run can refute. This is the last explicit line of its proof.
REGRET = Bound(
    (6 * rho * sqrt(ridge) + 2 * epsilon * sqrt(T * d) + 4 * sigma * sqrt(d * Lambda + log(2 / p) + c))
    * sqrt(T * d * Lambda * H**5 / (ridge * log(1 + 1 / ridge)))
    + 6 * epsilon * T * H**2
    + sigma * H * sqrt(2 * T * log(2 / p))
    + 3 * H,
    trivial=T,
    horizon=T,
    where=DEFAULTS
    | {
        Lambda: log(E * (T + ridge) / ridge),
        c: entropy(LINEAR_FUNCTIONS, LINEAR_OPERATORS).subs(n, d),
        ridge: 1 / T,
        epsilon: 0,
        sigma: 0,
    },
)
GAUSSIAN = replace(
    REGRET, where={**REGRET.where, d: GAUSSIAN_DIMENSION, c: entropy(GAUSSIAN_FUNCTIONS, GAUSSIAN_OPERATORS)}
)


def constants(world: KernelMDP) -> dict[str, Any]:
    return {
        "gamma": world.mdp.gamma,
        "rho": world.rho,
        "epsilon": world.epsilon,
        "sigma": world.sigma,
        "d": world.d_lambda,
    }


def beta(bound: Bound, factor: int, **values: float) -> float:
    """min(Φ + Ψ_p, factor · H√(T + λ)). The source's factor is 2, and Lemma 5.4.22 needs 3."""
    return float(min(bound.evaluate(CONFIDENCE, **values), factor * bound.evaluate(_CAP, **values)))


CONFIDENCE, _CAP = PHI + PSI, H * sqrt(T + ridge)

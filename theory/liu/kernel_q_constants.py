"""§5.4.3: the constants of Theorem 5.4.17 and of its proof."""

from typing import Any

from sympy import E, log, sqrt

from ...mdps import KernelMDP
from ...mdps.rkhs import covering_radii
from ..checking.bounds import Bound
from ..symbols import DEFAULTS, H, Lambda, T, c, d, epsilon, gamma, p, rho, ridge, sigma

PHI = H * (3 * rho * sqrt(ridge) + epsilon * sqrt(T * d))
PSI = 2 * sigma * H * sqrt(d * Lambda + log(1 / p) + c)

_FUNCTIONS, _OPERATORS = covering_radii(ridge, T, gamma)

# The theorem is stated with O(·), which no run can contradict. This is the last explicit line of its proof.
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
        c: d * log(1 + 2 / _FUNCTIONS) + d**2 * log(1 + 2 / _OPERATORS),  # Lemma 5.4.14
        ridge: 1 / T,
        epsilon: 0,
        sigma: 0,
    },
)


def constants(world: KernelMDP) -> dict[str, Any]:
    return {
        "gamma": world.mdp.gamma,
        "rho": world.rho,
        "epsilon": world.epsilon,
        "sigma": world.sigma,
        "d": world.d_lambda,
    }


def confidence(**values: float) -> float:
    """Φ + Ψ_p."""
    return float(REGRET.evaluate(PHI + PSI, **values))


def cap(factor: int, **values: float) -> float:
    """The most that β may be. The source's factor is 2, and Lemma 5.4.22 needs 3."""
    return float(factor * REGRET.evaluate(H * sqrt(T + ridge), **values))

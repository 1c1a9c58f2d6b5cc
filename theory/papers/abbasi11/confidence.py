"""The confidence ellipsoid round a ridge estimate."""

import numpy as np
from hypothesis import strategies as st

from ...._base.checks import Floats
from ...statements import Budget, Comparison, at_most, claim
from ...strategies import ridges
from .bandits import DELTAS, RADIUS, Fit, Score, arm_sets, optimism, parameters, play, sizes

RUNS = 100


def rules(theta: Floats, **constants: float) -> dict[str, Score]:
    """The last knows θ, and plays where the next sample is least likely to mend the error."""
    return {
        "optimistic": optimism(**constants),
        "greedy": lambda offer, widths, fit: fit.estimate @ offer.T,
        "widest": lambda offer, widths, fit: widths,
        "spiteful": lambda offer, widths, fit: -np.abs((fit.estimate - theta) @ offer.T),
    }


def distance(fit: Fit, theta: Floats) -> Floats:
    error = fit.estimate - theta
    return np.asarray(np.sqrt(np.einsum("ri,rij,rj->r", error, fit.gram, error)))


def mostly_noise(theta: Floats, ridge: float, noise: float) -> bool:
    return bool(noise > 10 * np.linalg.norm(theta) * np.sqrt(ridge))


@claim(
    "abbasi11/thm-2",
    source="Abbasi-Yadkori, Pál and Szepesvári (2011), Theorem 2",
    seen="read at second hand",
    over={
        "arms": arm_sets(),
        "theta": parameters,
        "ridge": ridges(1e-3, 100),
        "noise": sizes(-2, 1) | st.just(0.0),
        "signs": st.booleans(),
        "rule": st.sampled_from(["optimistic", "greedy", "widest", "spiteful"]),
        "steps": sizes(0, 2).map(round),
        "delta": DELTAS,
    },
    bound=RADIUS,
    regimes={
        "mostly noise, δ ≤ 0.05": lambda theta, ridge, noise, delta: (
            mostly_noise(theta, ridge, noise) and delta <= 0.05
        ),
        "mostly noise, d ≥ 2, 30 steps or more": lambda theta, ridge, noise, steps: (
            mostly_noise(theta, ridge, noise) and len(theta) >= 2 and steps >= 30
        ),
    },
    examples=[
        {"arms": np.array([[[1.0], [-1.0]]]), "theta": np.ones(1), "ridge": 100.0, "noise": 0.0}
        | {"signs": False, "rule": "greedy", "steps": 1, "delta": 0.05},
        {"arms": np.array([[[1.0], [0.1]]]), "theta": np.zeros(1), "ridge": 1.0, "noise": 1.0}
        | {"signs": False, "rule": "widest", "steps": 100, "delta": 0.05},
    ],
    budget=Budget(instances=180, trials=300),
    uses=["toolbox/self-normalised"],
    note="Runs have up to 100 steps. With no noise and a large λ the bound is reached: see the regimes.",
)
def ellipsoid(
    arms: Floats,
    theta: Floats,
    ridge: float,
    noise: float,
    signs: bool,
    rule: str,
    steps: int,
    delta: float,
    rng: np.random.Generator,
) -> Comparison:
    """With probability 1 − δ, after every step, ‖θ̂ − θ‖_V ≤ R√(ln det(V/λ) + 2 ln(1/δ)) + B√λ.

    Each step picks an arm x, in any way that depends only on the past, and sees y = xᵀθ + η, where ‖θ‖ ≤ B.
    Given the past, η is R-sub-Gaussian, as a normal with deviation R is, or a fair choice of ±R. For any
    λ > 0, V = λI + Σxxᵀ, θ̂ = V⁻¹Σxy and ‖v‖_V = √(vᵀVv). In the formula, ln det(V/λ) is `log_det`. Unless
    given it is the most that n arms of length L in d dimensions can make it.
    """
    constants = {"R": noise, "B": float(np.linalg.norm(theta)), "ridge": ridge, "delta": delta}
    normals = rng.standard_normal((steps, RUNS)) if noise else np.zeros((steps, 1))
    noises = noise * (np.sign(normals) if signs else normals)
    fits = [fit for _, fit in play(arms, theta, ridge, noises, rules(theta, **constants)[rule])]
    distances = np.transpose([distance(fit, theta) for fit in fits])
    radii = RADIUS(log_det=np.transpose([fit.log_det for fit in fits]), **constants)
    return at_most(distances, radii).with_probability(1 - delta, independent=noise > 0)

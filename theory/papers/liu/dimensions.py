"""§5.4.1: the effective and the pseudo dimension of points x_1 … x_n with Gram matrix K."""

from collections.abc import Iterator

import numpy as np
from hypothesis import strategies as st

from ...._base.checks import Floats
from ....mdps import Gaussian, Gram
from ...quantities import effective_dimension, pseudo_dimension, squared_widths
from ...statements import Budget, Comparison, at_least, at_most, claim, equal
from ...statements.bounds import evaluate
from ...strategies import discounts, gram_matrices, lengths, magnitudes, point_sets, reals, ridges
from .kernel_q_constants import GAUSSIAN_DIMENSION

GRAMS = {"gram": gram_matrices(), "ridge": ridges()}
FEATURES = {"features": point_sets(max_dimension=6), "ridge": ridges()}
BUDGET = Budget(instances=500)


def prefixes(gram: Floats) -> list[Floats]:
    """The Gram matrices of x_{1:0}, x_{1:1}, …, x_{1:n}."""
    return [gram[:n, :n] for n in range(len(gram) + 1)]


def never_falls(values: list[float]) -> Comparison:
    """By its rises. A ratio of neighbours would be 1 wherever a point adds nothing."""
    earlier = np.array(values[:-1])
    return at_least(np.diff(values), 0, trivial=-earlier, scale=np.maximum(earlier, 1), label="the rise")


@claim("liu/lem-5.4.3", source="Liu (2022), Lemma 5.4.3", over=FEATURES, budget=BUDGET)
def effective_dimension_from_features(features: Floats, ridge: float) -> Comparison:
    """d_eff = tr((Σ + λI)⁻¹Σ), where Σ = Σ_i K_{x_i} ⊗ K_{x_i}."""
    covariance = features.T @ features
    trace = np.trace(np.linalg.solve(covariance + ridge * np.eye(len(covariance)), covariance))
    return equal(effective_dimension(features @ features.T, ridge), trace, trivial=0)


@claim("liu/lem-5.4.4", source="Liu (2022), Lemma 5.4.4", over=GRAMS, budget=BUDGET, uses=["liu/lem-5.4.3"])
def effective_dimension_from_widths(gram: Floats, ridge: float) -> Comparison:
    """d_eff = Σ_i ‖K_{x_i}‖² in the norm of (Σ + λI)⁻¹."""
    features = Gram(gram).features
    return equal(effective_dimension(gram, ridge), squared_widths(features, features, ridge).sum(), trivial=0)


@claim("liu/lem-5.4.5", source="Liu (2022), Lemma 5.4.5", over=GRAMS, budget=BUDGET, uses=["liu/lem-5.4.4"])
def effective_dimension_grows(gram: Floats, ridge: float) -> Comparison:
    """d_eff(x_{1:n}) ≥ d_eff(x_{1:n−1})."""
    effective = [effective_dimension(prefix, ridge) for prefix in prefixes(gram)]
    return never_falls(effective)


@claim("liu/eq-5.2", source="Liu (2022), (5.2)", over=GRAMS, budget=BUDGET)
def width_is_a_ratio_of_determinants(gram: Floats, ridge: float) -> Comparison:
    """1 + w_i(x_i)² = exp(d_pse(x_{1:i}) − d_pse(x_{1:i−1})).

    The middle line of our copy has K/λ for K/√λ.
    """
    features = Gram(gram).features
    squares = np.array([squared_widths(features, features[:i], ridge)[i] for i in range(len(gram))])
    growth = np.diff([pseudo_dimension(prefix, ridge) for prefix in prefixes(gram)])
    return equal(1 + squares, np.exp(growth), trivial=1)


def sides_of_5_4_11(gram: Floats, ridge: float) -> tuple[float, float, float]:
    """d_pse, its bound, and the bound that holds for free."""
    log_factor = 1 + np.log1p(len(gram) / ridge)
    free = len(gram) * np.log1p(gram.max() / ridge)
    return pseudo_dimension(gram, ridge), log_factor * effective_dimension(gram, ridge), free


@claim("liu/lem-5.4.11", source="Liu (2022), Lemma 5.4.11", over=GRAMS, budget=BUDGET)
def pseudo_dimension_is_within_a_log_of_effective(gram: Floats, ridge: float) -> Comparison:
    """If K(x, x) ≤ 1, then d_pse ≤ ln(e(n + λ)/λ) · d_eff."""
    pseudo, most, free = sides_of_5_4_11(gram, ridge)
    effective = effective_dimension(gram, ridge)  # At a large λ it is nearly all of both sides.
    return at_most(
        pseudo - effective, most - effective, free - effective, scale=max(most, 1), label="beyond d_eff"
    )


@claim(
    "liu/lem-5.4.12-i", source="Liu (2022), Lemma 5.4.12 (I)", over=GRAMS, budget=BUDGET, uses=["liu/eq-5.2"]
)
def pseudo_dimension_grows(gram: Floats, ridge: float) -> Comparison:
    """d_pse(x_{1:n}) ≥ d_pse(x_{1:n−1})."""
    pseudo = [pseudo_dimension(prefix, ridge) for prefix in prefixes(gram)]
    return never_falls(pseudo)


@claim(
    "liu/lem-5.4.12-ii",
    source="Liu (2022), Lemma 5.4.12 (II)",
    over=GRAMS | {"gamma": discounts()},
    regimes={"several points, γ ≥ ½": lambda gram, gamma: len(gram) > 1 and gamma >= 0.5},
    budget=BUDGET,
    uses=["liu/eq-5.2", "liu/lem-5.4.12-i"],
)
def discounted_widths(gram: Floats, ridge: float, gamma: float) -> Comparison:
    """If K(x, x) ≤ 1, then Σ_i Σ_{τ≤i} γ^(i−τ) w_τ(x_i)² ≤ H² d_pse/(λ ln(1 + 1/λ)).

    The factor 2 in the proof is not needed. The terms with τ = i are moved to the right. Alone they attain
    the bound at γ = 0, and the others are what the factor H² is for.
    """
    features, order = Gram(gram).features, np.arange(len(gram))
    squares = np.array([squared_widths(features, features[:tau], ridge) for tau in order])  # [τ, i]
    weights = np.triu(gamma ** np.abs(order - order[:, None]))
    bound = pseudo_dimension(gram, ridge) / (ridge * np.log1p(1 / ridge) * (1 - gamma) ** 2)
    total, most, free = np.array([(weights * squares).sum(), bound, weights.sum() / ridge]) - squares.trace()
    return at_most(total, most, trivial=free, scale=max(bound, 1), label="the terms with τ < i")


@claim(
    "liu/lem-5.4.11-literal",
    source="Liu (2022), Lemma 5.4.11",
    expected="refuted",
    over=GRAMS | {"scale": magnitudes(1, 1000)},
    examples=[{"gram": np.eye(1), "ridge": 1.0, "scale": 100.0}],
    budget=BUDGET,
)
def within_a_log_for_any_kernel(gram: Floats, ridge: float, scale: float) -> Comparison:
    """For any kernel, d_pse ≤ ln(e(n + λ)/λ) · d_eff."""
    return at_most(*sides_of_5_4_11(scale * gram, ridge))


@claim(
    "liu/rem-5.4.2-5.4.10",
    source="Liu (2022), Remarks 5.4.2, 5.4.9 and 5.4.10",
    over=GRAMS | {"factor": magnitudes(1, 100), "order": lambda gram: st.permutations(range(len(gram)))},
    budget=BUDGET,
)
def shape_of_the_dimensions(
    gram: Floats, ridge: float, factor: float, order: list[int]
) -> Iterator[Comparison]:
    """Both dimensions are non-negative, non-increasing in λ and invariant to order, and d_eff ≤ n."""
    for name, dimension in {"d_eff": effective_dimension, "d_pse": pseudo_dimension}.items():
        value = dimension(gram, ridge)
        yield at_least(value, 0, label=name)
        fall = value - dimension(gram, factor * ridge)
        yield at_least(fall, 0, scale=max(value, 1), label=f"the fall of {name} at a larger λ")
        yield equal(dimension(gram[np.ix_(order, order)], ridge), value, label=f"{name} in another order")
    yield at_least(len(gram) - effective_dimension(gram, ridge), 0, scale=len(gram), label="n − d_eff")


@claim(
    "liu/lem-5.4.6",
    source="Liu (2022), Lemma 5.4.6",
    over={"points": point_sets(max_points=10), "ridge": ridges()},
    regimes={"d ≥ 2, λ ≥ 0.1": lambda points, ridge: points.shape[1] > 1 and ridge >= 0.1},
    budget=BUDGET,
    uses=["liu/lem-5.4.3"],
)
def linear_effective_dimension(points: Floats, ridge: float) -> Comparison:
    """For the linear kernel on R^d, d_eff ≤ d."""
    return at_most(effective_dimension(points @ points.T, ridge), points.shape[1], trivial=len(points))


@claim(
    "liu/lem-5.4.7",
    source="Liu (2022), Lemma 5.4.7",
    over={
        "n": st.integers(1, 400),
        "dimension": st.integers(1, 2),
        "eta": magnitudes(1e-3, 3),
        "ridge": lambda n: ridges(high=n),
    },
    budget=Budget(instances=150, trials=250),
)
def gaussian_effective_dimension(
    n: int, dimension: int, eta: float, ridge: float, rng: np.random.Generator
) -> Comparison:
    """For the Gaussian kernel on the unit ball of R^d and λ ≤ n, d_eff ≤ 3(6 + 41η/d + 3 ln(n/λ)/d)^d."""
    points = rng.uniform(-1.2, 1.2, (n, dimension))  # Some land on the sphere, where they add the most.
    points /= np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1)
    effective = effective_dimension(Gaussian(eta)(points, points), ridge)
    return at_most(effective, evaluate(GAUSSIAN_DIMENSION, T=n, n=dimension, eta=eta, ridge=ridge), trivial=n)


@claim(
    "liu/lem-5.4.13",
    source="Liu (2022), Lemma 5.4.13",
    over=FEATURES | {"steps": lengths(300), "p": reals(0.01, 0.9)},
    budget=Budget(instances=200, trials=4000),
)
def self_normalized_bound(
    features: Floats, ridge: float, steps: int, p: float, rng: np.random.Generator
) -> Comparison:
    """With probability 1 − p, at all T, ‖Σ η_t K_{x_t}‖² under (Σ + λI)⁻¹ is at most 2R²(d_pse + ln(1/p)).

    The noise is ±1, so R = 1. The points adapt to it: each is played until its noise is −1 twice in a row.
    """
    noise, times = rng.choice([-1.0, 1.0], steps), np.arange(1, steps + 1)
    losses = np.append([False, False], noise < 0)
    points = features[np.cumsum(losses[:-2] & losses[1:-1]) % len(features)]
    sums = np.cumsum(noise[:, None] * points, axis=0)
    scaled = np.eye(points.shape[1]) + np.cumsum(points[:, :, None] * points[:, None], axis=0) / ridge
    squares = (sums * np.linalg.solve(scaled, sums[..., None])[..., 0]).sum(axis=1) / ridge
    bound = 2 * (np.linalg.slogdet(scaled)[1] + np.log(1 / p))
    return at_most(squares, bound, trivial=times, steps=times).with_probability(1 - p)

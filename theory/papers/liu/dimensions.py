"""§5.4.1: the effective and the pseudo dimension of points x_1 … x_n with Gram matrix K.

Finitely many points span finitely many dimensions of the RKHS, so a formula may take each as a vector.
"""

from collections.abc import Iterator

import numpy as np
from hypothesis import strategies as st

from ...._base.checks import Floats
from ....mdps import Gaussian, Gram
from ...quantities import effective_dimension, pseudo_dimension, squared_widths
from ...statements import Budget, Comparison, at_least, at_most, claim, equal, formula
from ...statements.bounds import evaluate
from ...strategies import discounts, gram_matrices, lengths, magnitudes, point_sets, reals, ridges
from .kernel_q_constants import GAUSSIAN_DIMENSION

GRAMS = {"gram": gram_matrices(), "ridge": ridges()}
FEATURES = {"features": point_sets(max_dimension=6), "ridge": ridges()}
BUDGET = Budget(instances=500)


OF_A_MATRIX = [r"\lambda > 0", r"d_{\mathrm{eff}} := \mathrm{tr}((K + \lambda I)^{-1} K)"]
OF_ROWS = [r"X \in \mathbb{R}^{n \times d}", r"K := X X^\top", *OF_A_MATRIX]
OF_A_KERNEL = [
    r"K \in \mathbb{R}^{n \times n}",
    r"K \succeq 0",
    *OF_A_MATRIX,
    r"d_{\mathrm{pse}} := \ln\det(I + K/\lambda)",
]
# Those of the first n points. K has the eigenvalues of Σ_n, apart from zeros.
POINTS = [r"x_i \in \mathbb{R}^d", r"\lambda > 0", r"\Sigma_n := \sum_{i=1}^n x_i x_i^\top"]
EFFECTIVE = [*POINTS, r"d_{\mathrm{eff}}(n) := \mathrm{tr}((\Sigma_n + \lambda I)^{-1} \Sigma_n)"]
PSEUDO = [*POINTS, r"d_{\mathrm{pse}}(n) := \ln\det(I + \Sigma_n/\lambda)"]
WITHIN_A_LOG = r"d_{\mathrm{pse}} \le \ln(e(n + \lambda)/\lambda) d_{\mathrm{eff}}"

effective_dimension_from_features = formula(
    "liu/lem-5.4.3",
    r"d_{\mathrm{eff}} = \mathrm{tr}((\Sigma + \lambda I)^{-1} \Sigma)",
    [*OF_ROWS, r"\Sigma := X^\top X"],
    says="d_eff = tr((Σ + λI)⁻¹Σ), where Σ = Σ_i K_{x_i} ⊗ K_{x_i}.",
    source="Liu (2022), Lemma 5.4.3",
    budget=BUDGET,
)

effective_dimension_from_widths = formula(
    "liu/lem-5.4.4",
    r"d_{\mathrm{eff}}(n) = \sum_{i=1}^n x_i^\top (\Sigma_n + \lambda I)^{-1} x_i",
    EFFECTIVE,
    says="d_eff = Σ_i ‖K_{x_i}‖² in the norm of (Σ + λI)⁻¹.",
    source="Liu (2022), Lemma 5.4.4",
    uses=["liu/lem-5.4.3"],
    budget=BUDGET,
)

effective_dimension_grows = formula(
    "liu/lem-5.4.5",
    r"d_{\mathrm{eff}}(n) \ge d_{\mathrm{eff}}(n - 1)",
    EFFECTIVE,
    says="d_eff(x_{1:n}) ≥ d_eff(x_{1:n−1}).",
    source="Liu (2022), Lemma 5.4.5",
    uses=["liu/lem-5.4.4"],
    budget=BUDGET,
)

width_is_a_ratio_of_determinants = formula(
    "liu/eq-5.2",
    r"1 + x_n^\top (\Sigma_{n-1} + \lambda I)^{-1} x_n = \exp(d_{\mathrm{pse}}(n) - d_{\mathrm{pse}}(n - 1))",
    PSEUDO,
    says="""1 + w_i(x_i)² = exp(d_pse(x_{1:i}) − d_pse(x_{1:i−1})).

    The middle line of our copy has K/λ for K/√λ.
    """,
    source="Liu (2022), (5.2)",
    budget=BUDGET,
)

pseudo_dimension_is_within_a_log_of_effective = formula(
    "liu/lem-5.4.11",
    WITHIN_A_LOG,
    [*OF_A_KERNEL, r"K_{i,i} \le 1"],
    says="If K(x, x) ≤ 1, then d_pse ≤ ln(e(n + λ)/λ) · d_eff.",
    source="Liu (2022), Lemma 5.4.11",
    budget=BUDGET,
)

pseudo_dimension_grows = formula(
    "liu/lem-5.4.12-i",
    r"d_{\mathrm{pse}}(n) \ge d_{\mathrm{pse}}(n - 1)",
    PSEUDO,
    says="d_pse(x_{1:n}) ≥ d_pse(x_{1:n−1}).",
    source="Liu (2022), Lemma 5.4.12 (I)",
    uses=["liu/eq-5.2"],
    budget=BUDGET,
)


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


within_a_log_for_any_kernel = formula(
    "liu/lem-5.4.11-literal",
    WITHIN_A_LOG,
    OF_A_KERNEL,
    says="For any kernel, d_pse ≤ ln(e(n + λ)/λ) · d_eff.",
    source="Liu (2022), Lemma 5.4.11",
    expected="refuted",
    examples=[{"K": [[100]], "lambda": 1}],
    budget=BUDGET,
)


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


linear_effective_dimension = formula(
    "liu/lem-5.4.6",
    r"d_{\mathrm{eff}} \le d",
    OF_ROWS,
    says="For the linear kernel on R^d, d_eff ≤ d.",
    source="Liu (2022), Lemma 5.4.6",
    uses=["liu/lem-5.4.3"],
    budget=BUDGET,
)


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

"""§5.4.1: the effective and the pseudo dimension of points x_1 … x_n with Gram matrix K."""

import numpy as np

from ...mdps import Gram
from ...mdps._inputs import Floats
from ..checking import Budget, Comparison, at_least, at_most, claim, equal
from ..quantities import effective_dimension, pseudo_dimension, squared_widths
from ..strategies import discounts, gram_matrices, point_sets, ridges

GRAMS = {"gram": gram_matrices(), "ridge": ridges()}
FEATURES = {"features": point_sets(max_dimension=6), "ridge": ridges()}
BUDGET = Budget(instances=500)


def prefixes(gram: Floats) -> list[Floats]:
    """The Gram matrices of x_{1:0}, x_{1:1}, …, x_{1:n}."""
    return [gram[:n, :n] for n in range(len(gram) + 1)]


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
    return at_least(effective[1:], effective[:-1], trivial=0)


@claim("liu/eq-5.2", source="Liu (2022), (5.2)", over=GRAMS, budget=BUDGET)
def width_is_a_ratio_of_determinants(gram: Floats, ridge: float) -> Comparison:
    """1 + w_i(x_i)² = exp(d_pse(x_{1:i}) − d_pse(x_{1:i−1})).

    The middle line of our copy has K/λ for K/√λ.
    """
    features = Gram(gram).features
    squares = np.array([squared_widths(features, features[:i], ridge)[i] for i in range(len(gram))])
    growth = np.diff([pseudo_dimension(prefix, ridge) for prefix in prefixes(gram)])
    return equal(1 + squares, np.exp(growth), trivial=1)


@claim("liu/lem-5.4.11", source="Liu (2022), Lemma 5.4.11", over=GRAMS, budget=BUDGET)
def pseudo_dimension_is_within_a_log_of_effective(gram: Floats, ridge: float) -> Comparison:
    """If K(x, x) ≤ 1, then d_pse ≤ ln(e(n + λ)/λ) · d_eff."""
    log_factor = 1 + np.log1p(len(gram) / ridge)
    return at_most(pseudo_dimension(gram, ridge), log_factor * effective_dimension(gram, ridge))


@claim(
    "liu/lem-5.4.12-i", source="Liu (2022), Lemma 5.4.12 (I)", over=GRAMS, budget=BUDGET, uses=["liu/eq-5.2"]
)
def pseudo_dimension_grows(gram: Floats, ridge: float) -> Comparison:
    """d_pse(x_{1:n}) ≥ d_pse(x_{1:n−1})."""
    pseudo = [pseudo_dimension(prefix, ridge) for prefix in prefixes(gram)]
    return at_least(pseudo[1:], pseudo[:-1], trivial=0)


@claim(
    "liu/lem-5.4.12-ii",
    source="Liu (2022), Lemma 5.4.12 (II)",
    over=GRAMS | {"gamma": discounts()},
    budget=BUDGET,
    uses=["liu/eq-5.2", "liu/lem-5.4.12-i"],
)
def discounted_widths(gram: Floats, ridge: float, gamma: float) -> Comparison:
    """If K(x, x) ≤ 1, then Σ_i Σ_{τ≤i} γ^(i−τ) w_τ(x_i)² ≤ H² d_pse/(λ ln(1 + 1/λ)).

    The factor 2 in the proof is not needed.
    """
    features, order = Gram(gram).features, np.arange(len(gram))
    squares = np.array([squared_widths(features, features[:tau], ridge) for tau in order])  # [τ, i]
    weights = np.triu(gamma ** np.abs(order - order[:, None]))
    bound = pseudo_dimension(gram, ridge) / (ridge * np.log1p(1 / ridge) * (1 - gamma) ** 2)
    return at_most((weights * squares).sum(), bound, trivial=weights.sum() / ridge)

"""Textbook lemmas, each beside a plausible wrong version, to measure how much the checker catches.

`LEMMAS` holds those below and those on MDPs. They were written without sight of the search: keep the
strategies broad, and shape none around its counterexample.
"""

import math

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from scipy.special import entr, rel_entr, softmax

from gammaregret import at_least, at_most
from gammaregret.theory.strategies import distributions, gram_matrices, point_sets, ridges
from tests.faults import mdp_lemmas  # noqa: F401 (importing it registers its pairs)
from tests.faults.lemma_pairs import COUNTEREXAMPLES, LEMMAS, pair

__all__ = ["COUNTEREXAMPLES", "LEMMAS"]

TWO_DISTRIBUTIONS = {"p": distributions(), "q": lambda p: distributions(len(p))}

# Plain Hypothesis, as someone would write it who has not met our strategies.
WEIGHTS = st.floats(0.001, 1)
CHANCES = st.floats(0, 1)
DELTAS = st.floats(0.01, 0.5)
SAMPLES = st.integers(1, 200)
OUTCOMES = st.lists(st.tuples(WEIGHTS, st.floats(-10, 10)), min_size=1, max_size=6)


def normalized(weights):
    return weights / weights.sum()


def total_variation(p, q):
    return np.abs(p - q).sum() / 2


def divergence(p, q):
    return rel_entr(p, q).sum()


def centred(outcomes):
    """The chances, the values less their mean, and the variance."""
    weights, values = np.transpose(outcomes)
    p = normalized(weights)
    deviations = values - p @ values
    return p, deviations, p @ deviations**2


# Distributions


@pair(TWO_DISTRIBUTIONS, {"p": np.array([0.6, 0.4]), "q": np.array([0.5, 0.5])})
def pinsker(p, q, wrong=False):
    """TV ≤ √(KL/2), here squared. Slip: no square root."""
    return at_most(total_variation(p, q) ** (1 if wrong else 2), divergence(p, q) / 2)


@pair(TWO_DISTRIBUTIONS, {"p": np.array([0.9, 0.1]), "q": np.array([0.1, 0.9])})
def bretagnolle_huber(p, q, wrong=False):
    """TV² ≤ 1 − exp(−KL). Slip: KL/2, as in Pinsker's inequality."""
    return at_most(total_variation(p, q) ** 2, 1 - math.exp(-divergence(p, q) / (2 if wrong else 1)))


@pair(TWO_DISTRIBUTIONS, {"p": np.array([1.0, 0.0]), "q": np.array([0.1, 0.9])})
def entropy_continuity(p, q, wrong=False):
    """If θ = ‖p − q‖₁ ≤ ½ on n outcomes, the entropies differ by at most θ·ln(n/θ). Slip: for any θ."""
    theta = np.abs(p - q).sum()
    assume(wrong or theta <= 0.5)
    return at_most(abs(entr(p).sum() - entr(q).sum()), theta * math.log(len(p)) + entr(theta))


@pair(
    {"rows": st.lists(st.tuples(WEIGHTS, WEIGHTS, st.floats(-10, 10)), min_size=1, max_size=6)},
    {"rows": [(0.9, 0.1, 1.0), (0.1, 0.9, -1.0)]},
)
def change_of_measure(rows, wrong=False):
    """|E_p f − E_q f| ≤ 2·TV·max|f|. Slip: half of it."""
    p, q, f = np.transpose(rows)
    p, q = normalized(p), normalized(q)
    return at_most(abs((p - q) @ f), (1 if wrong else 2) * total_variation(p, q) * np.abs(f).max())


@pair(
    {"rows": st.lists(st.tuples(WEIGHTS, WEIGHTS), min_size=1, max_size=6)},
    {"rows": [(0.01, 0.1), (0.99, 0.9)]},
)
def chi_square(rows, wrong=False):
    """KL ≤ χ². Slip: χ²/2, which is only the first term of the expansion."""
    p, q = map(normalized, np.transpose(rows))
    return at_most(divergence(p, q), ((p - q) ** 2 / q).sum() / (2 if wrong else 1))


@pair(
    {"logits": hnp.arrays(float, st.tuples(st.just(2), st.integers(1, 6)), elements=st.floats(-20, 20))},
    {"logits": np.array([[0.1, -0.1], [0.0, 0.0]])},
)
def softmax_is_lipschitz(logits, wrong=False):
    """‖softmax x − softmax y‖₁ ≤ max|x − y|. Slip: half of it, as for total variation."""
    x, y = logits
    return at_most(np.abs(softmax(x) - softmax(y)).sum(), np.abs(x - y).max() / (2 if wrong else 1))


@pair({"outcomes": OUTCOMES, "rate": st.floats(-5, 5)}, {"outcomes": [(0.9, 0.0), (0.1, 1.0)], "rate": 2.0})
def hoeffding_lemma(outcomes, rate, wrong=False):
    """ln E exp(λ(X − EX)) ≤ λ²s²/2, where s is half the range of X. Slip: s is its standard deviation."""
    p, deviations, variance = centred(outcomes)
    proxy = variance if wrong else np.ptp(deviations) ** 2 / 4
    return at_most(math.log(p @ np.exp(rate * deviations)), rate**2 * proxy / 2)


# Kernels and potentials


def information(points, ridge):
    """ln det(I + XᵀX/λ)."""
    return np.linalg.slogdet(np.eye(points.shape[1]) + points.T @ points / ridge).logabsdet


def posterior_variance(gram, seen, ridge):
    """At the last point, given the first `seen`."""
    column = gram[:seen, -1]
    return gram[-1, -1] - column @ np.linalg.solve(gram[:seen, :seen] + ridge * np.eye(seen), column)


@st.composite
def visit_counts(draw):
    """Each episode adds at most as many visits as there were before it, or 1."""
    counts = []
    for _ in range(draw(st.integers(1, 12))):
        counts.append(draw(st.integers(0, max(1, sum(counts)))))
    return counts


@pair({"points": point_sets(), "ridge": ridges()}, {"points": np.array([[1.0]]), "ridge": 0.01})
def elliptical_potential(points, ridge, wrong=False):
    """Σ min(1, xₜᵀVₜ₋₁⁻¹xₜ) ≤ 2·ln(det Vₙ/det V₀), where V₀ = λI. Slip: no minimum."""
    design, total = ridge * np.eye(points.shape[1]), 0
    for x in points:
        width = x @ np.linalg.solve(design, x)
        total += width if wrong else min(1, width)
        design += np.outer(x, x)
    return at_most(total, 2 * information(points, ridge))


@pair({"gram": gram_matrices(min_size=2), "ridge": ridges()}, {"gram": np.ones((2, 2)), "ridge": 1.0})
def variance_after_one_more(gram, ridge, wrong=False):
    """If K(x, x) ≤ 1, one more observation divides a posterior variance by at most 1 + 1/λ.

    Slip: by its square root, as for the standard deviation.
    """
    before, after = (posterior_variance(gram, len(gram) - unseen, ridge) for unseen in (2, 1))
    return at_least(after, before / (1 + 1 / ridge) ** (0.5 if wrong else 1))


@pair({"points": point_sets(), "ridge": ridges()}, {"points": np.eye(2), "ridge": 1.0})
def determinant_trace(points, ridge, wrong=False):
    """For n points of the unit ball, ln det(I + XᵀX/λ) ≤ d·ln(1 + n/(dλ)). Slip: the two d cancel."""
    n, d = len(points), 1 if wrong else points.shape[1]
    return at_most(information(points, ridge), d * math.log1p(n / (d * ridge)))


@pair(
    {
        "old": hnp.arrays(float, st.tuples(st.integers(1, 5), st.just(3)), elements=st.floats(-3, 3)),
        "new": hnp.arrays(float, st.tuples(st.integers(1, 5), st.just(3)), elements=st.floats(-3, 3)),
        "x": hnp.arrays(float, 3, elements=st.floats(-3, 3)),
    },
    {"old": np.zeros((1, 3)), "new": np.array([[1.0, 0.0, 0.0]]), "x": np.array([1.0, 0.0, 0.0])},
)
def determinant_ratio(old, new, x, wrong=False):
    """If A ⪰ B ≻ 0, then xᵀAx ≤ xᵀBx · det A/det B. Slip: the root of the ratio, as for the norms."""
    b = np.eye(3) + old.T @ old
    a = b + new.T @ new
    return at_most(x @ a @ x, x @ b @ x * (np.linalg.det(a) / np.linalg.det(b)) ** (0.5 if wrong else 1))


@pair({"counts": visit_counts()}, {"counts": [1, 1, 2, 4, 8, 16]})
def doubling_episodes(counts, wrong=False):
    """If zₖ ≤ Zₖ₋₁ = max(1, z₁ + … + zₖ₋₁), then Σ zₖ/√Zₖ₋₁ ≤ (1 + √2)√Zₙ. Slip: 2, as for the integral."""
    roots = np.sqrt(np.maximum(1, np.cumsum([0, *counts])))
    return at_most((counts / roots[:-1]).sum(), (2 if wrong else 1 + math.sqrt(2)) * roots[-1])


# Concentration


@pair({"p": CHANCES, "n": SAMPLES, "delta": DELTAS}, {"p": 0.5, "n": 4, "delta": 0.025})
def hoeffding(p, n, delta, rng, wrong=False):
    """The mean of n signs is within √(2·ln(2/δ)/n) of its expectation, with probability 1 − δ.

    Slip: the radius for values in [0, 1], which is half of it.
    """
    error = 2 * abs(rng.binomial(n, p) / n - p)
    radius = (1 if wrong else 2) * math.sqrt(math.log(2 / delta) / (2 * n))
    return at_most(error, radius).with_probability(1 - delta)


@pair(
    {"means": st.lists(CHANCES, min_size=1, max_size=30), "n": SAMPLES, "delta": DELTAS},
    {"means": [0.5] * 30, "n": 100, "delta": 0.1},
)
def union_bound(means, n, delta, rng, wrong=False):
    """None of k coins, tossed n times each, beats its mean by √(ln(k/δ)/(2n)), with probability 1 − δ.

    Slip: no union bound.
    """
    radius = math.sqrt(math.log((1 if wrong else len(means)) / delta) / (2 * n))
    return at_most((rng.binomial(n, means) / n - means).max(), radius).with_probability(1 - delta)


@pair({"p": CHANCES, "n": SAMPLES, "delta": DELTAS}, {"p": 0.08, "n": 1, "delta": 0.01})
def bernstein(p, n, delta, rng, wrong=False):
    """With L = ln(1/δ), p̂ − p ≤ √(2p(1 − p)L/n) + 2L/(3n), with probability 1 − δ. Slip: no second term."""
    rate = math.log(1 / delta) / n
    radius = math.sqrt(2 * p * (1 - p) * rate) + (0 if wrong else 2 * rate / 3)
    return at_most(rng.binomial(n, p) / n - p, radius).with_probability(1 - delta)


@pair({"outcomes": OUTCOMES, "delta": DELTAS}, {"outcomes": [(0.5, 0.0), (0.5, 0.2)], "delta": 0.1})
def chebyshev(outcomes, delta, rng, wrong=False):
    """|X − EX| ≤ σ/√δ, with probability 1 − δ. Slip: σ² for σ."""
    p, deviations, variance = centred(outcomes)
    radius = (variance if wrong else math.sqrt(variance)) / math.sqrt(delta)
    return at_most(abs(rng.choice(deviations, p=p)), radius).with_probability(1 - delta)


@pair({"k": st.integers(1, 50), "n": SAMPLES}, {"k": 1, "n": 3})
def expected_maximum(k, n, rng, wrong=False):
    """Of k means of n fair signs, the largest in size has expectation at most √(2·ln(2k)/n).

    Slip: ln k, as for the largest with its sign.
    """
    largest = np.abs(2 * rng.binomial(n, 0.5, size=k) / n - 1).max()
    return at_most(largest, math.sqrt(2 * math.log(k if wrong else 2 * k) / n)).in_expectation(between=(0, 1))


@pair({"p": distributions(), "n": SAMPLES}, {"p": np.full(5, 0.2), "n": 2})
def empirical_distribution(p, n, rng, wrong=False):
    """With n draws from S outcomes, E‖p̂ − p‖₁ ≤ √(S/n). Slip: √(1/n), as for the Euclidean norm."""
    distance = np.abs(rng.multinomial(n, p) / n - p).sum()
    return at_most(distance, math.sqrt((1 if wrong else len(p)) / n)).in_expectation(between=(0, 2))

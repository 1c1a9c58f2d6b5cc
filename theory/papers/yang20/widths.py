"""The widths of kernel regression add up to little, whichever points are chosen."""

import numpy as np
from hypothesis import strategies as st

from ...._base.checks import Floats
from ...statements import Bound, Budget, Comparison, at_most, claim
from ...strategies import gram_matrices, ridges
from ..symbols import Gamma

WIDTHS = Bound(4 * Gamma)


@claim(
    "yang20/widths",
    source="Yang et al. (2020), in the proof of Theorem 4.2",
    seen="recalled",
    over={
        "gram": gram_matrices(),
        "points": lambda gram: st.lists(st.integers(0, len(gram) - 1), min_size=1, max_size=60),
        "ridge": ridges(1.0, 100.0),
    },
    regimes={
        "20 points or more, 3 of them distinct": lambda points: len(points) >= 20 and len({*points}) >= 3
    },
    bound=WIDTHS,
    examples=[{"gram": np.eye(3), "points": [0, 1, 2] * 7, "ridge": 1.0}],
    budget=Budget(instances=600),
    uses=["toolbox/elliptical-potential"],
)
def squared_widths(gram: Floats, points: list[int], ridge: float) -> Comparison:
    """For any points z_1, …, z_K and λ ≥ 1, Σ_k b(z_k)² ≤ 4Γ, where Γ = ½ ln det(I + G/λ).

    G is the Gram matrix of the points, for a kernel with k(z, z) ≤ 1. The width b of a point is taken before
    it is added: b(z)² = (k(z, z) − k_zᵀ(G′ + λI)⁻¹k_z)/λ, where G′ and k_z cover the earlier points. So
    `KOVI` cannot be unsure for long at any stage. For free, each b(z)² is at most k(z, z)/λ.
    """
    scaled = gram[np.ix_(points, points)] / ridge
    shifted = np.eye(len(points)) + scaled
    total = sum(row[k] - row[:k] @ np.linalg.solve(shifted[:k, :k], row[:k]) for k, row in enumerate(scaled))
    return at_most(total, WIDTHS(Gamma=np.linalg.slogdet(shifted)[1] / 2), trivial=np.trace(scaled))

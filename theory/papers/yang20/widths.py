"""The widths of kernel regression add up to little, whichever points are chosen."""

from ...statements import Bound, Budget, formula
from ..symbols import Gamma
from ..toolbox.least_squares import DESIGN

squared_widths = formula(
    "yang20/widths",
    r"\sum_{k=1}^K x_k^\top V_{k-1}^{-1} x_k \le 4\Gamma",
    [*DESIGN, r"\lambda \ge 1", r"\|x_t\|_2 \le 1", r"\Gamma := \frac{1}{2} \ln\det(V_K/\lambda)"],
    says="""For any points z_1, …, z_K and λ ≥ 1, Σ_k b(z_k)² ≤ 4Γ, where Γ = ½ ln det(I + G/λ).

    G is the Gram matrix of the points, for a kernel with k(z, z) ≤ 1. The width b of a point is taken before
    it is added: b(z)² = (k(z, z) − k_zᵀ(G′ + λI)⁻¹k_z)/λ, where G′ and k_z cover the earlier points. So
    `KOVI` cannot be unsure for long at any stage. The formula has each z_k as its features x_k.
    """,
    source="Yang et al. (2020), in the proof of Theorem 4.2",
    seen="recalled",
    bound=Bound(4 * Gamma),
    uses=["toolbox/elliptical-potential"],
    budget=Budget(instances=500),
)

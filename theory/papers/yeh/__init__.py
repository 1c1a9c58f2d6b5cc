"""Sing-Yuan Yeh (2024), the slides on the sample complexity of kernel-based Q-learning.

The ridge is λ², K(z, z) ≤ 1, H = 1/(1 − γ), and Γ = ½ ln det(I + K_U/λ²) for the chosen points U.
"""

from ...statements import Paper
from . import regression, sample_complexity

PAPER = Paper("Yeh (2024)", (regression, sample_complexity))

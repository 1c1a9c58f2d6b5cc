"""Hypothesis strategies for the objects that lemmas speak of.

They build valid instances and filter none. Numbers have few digits, and everything shrinks towards few
states, self-loops and round numbers.
"""

from .horizons import regret_horizons
from .kernels import embeddings, gram_matrices, kernel_mdps, point_sets
from .linear import linear_mdps
from .planning import planning_mdps, regret_mdps
from .regimes import regret_regimes
from .scalars import arrays, discounts, distributions, lengths, magnitudes, reals, ridges
from .tabular import perturbed_mdps, policies, tabular_mdps, value_vectors

__all__ = [
    "arrays",
    "discounts",
    "distributions",
    "embeddings",
    "gram_matrices",
    "kernel_mdps",
    "lengths",
    "linear_mdps",
    "magnitudes",
    "perturbed_mdps",
    "planning_mdps",
    "point_sets",
    "policies",
    "reals",
    "regret_horizons",
    "regret_mdps",
    "regret_regimes",
    "ridges",
    "tabular_mdps",
    "value_vectors",
]

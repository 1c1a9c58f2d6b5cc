"""Hypothesis strategies for the objects that lemmas speak of.

They build valid instances and filter none. Numbers have few digits, and everything shrinks towards few
states, self-loops and round numbers.
"""

from .games import markov_games
from .horizons import regret_horizons
from .kernels import embeddings, gram_matrices, kernel_mdps, point_sets
from .linear import linear_mdps
from .planning import planning_mdps, regret_mdps
from .regimes import regret_regimes
from .scalars import arrays, discounts, distributions, lengths, magnitudes, reals, ridges
from .tables_and_losses import loss_sequences, positive, state_features, tables
from .tabular import ergodic_mdps, perturbed_mdps, policies, tabular_mdps, value_vectors

__all__ = [
    "arrays",
    "discounts",
    "distributions",
    "embeddings",
    "ergodic_mdps",
    "gram_matrices",
    "kernel_mdps",
    "lengths",
    "linear_mdps",
    "loss_sequences",
    "magnitudes",
    "markov_games",
    "perturbed_mdps",
    "planning_mdps",
    "point_sets",
    "policies",
    "positive",
    "reals",
    "regret_horizons",
    "regret_mdps",
    "regret_regimes",
    "ridges",
    "state_features",
    "tables",
    "tabular_mdps",
    "value_vectors",
]

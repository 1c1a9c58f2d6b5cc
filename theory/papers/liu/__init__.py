"""Shuang Liu (2022), the thesis on γ-regret. H = 1/(1 − γ) throughout.

An id that ends in `-literal` is the statement as our machine-transcribed copy reads. The plain id is the
form that we believe is meant.
"""

from ...statements import Paper
from . import (
    average_reward,
    covering,
    crossing,
    dimensions,
    double_q_lemmas,
    double_q_regret,
    experiments,
    exploration,
    kernel_q_lemmas,
    kernel_q_optimism,
    kernel_q_rates,
    kernel_q_regret,
    lower_bound,
    regret,
    step_sizes,
)

MODULES = (
    crossing,
    regret,
    average_reward,
    lower_bound,
    step_sizes,
    double_q_lemmas,
    double_q_regret,
    exploration,
    dimensions,
    covering,
    kernel_q_lemmas,
    kernel_q_optimism,
    kernel_q_regret,
    kernel_q_rates,
)

PAPER = Paper(
    "Liu (2022)",
    MODULES,
    agents={
        "kernel-q": experiments.tabular_kernel_q,
        "double-q-literal": lambda: double_q_regret.as_it_reads,
    },
    bounds={
        "double-q": double_q_regret.double_q_regret,
        "double-q-literal": double_q_regret.double_q_regret_as_it_reads,
    },
    exponents={"upper bound, Theorem 4.2.1": (0.5, 1.5), "lower bound, Theorem 3.0.1": (0.5, 0.5)},
    returns=experiments.TABLE_5_1,
)

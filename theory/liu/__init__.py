"""Shuang Liu (2022), the thesis on γ-regret. H = 1/(1 − γ) throughout.

An id that ends in `-literal` is the statement as our machine-transcribed copy reads. The plain id is the
form that we believe is meant.
"""

from . import (
    average_reward,
    covering,
    crossing,
    dimensions,
    double_q_lemmas,
    double_q_regret,
    exploration,
    kernel_q_lemmas,
    kernel_q_optimism,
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
)

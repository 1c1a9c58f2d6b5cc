"""Shuang Liu (2022), the thesis on γ-regret. H = 1/(1 − γ) throughout.

An id that ends in `-literal` is the statement as our machine-transcribed copy reads. The plain id is the
form that we believe is meant.
"""

from . import dimensions, double_q_regret, kernel_q_lemmas, kernel_q_regret, lower_bound, regret

MODULES = (regret, lower_bound, double_q_regret, dimensions, kernel_q_lemmas, kernel_q_regret)

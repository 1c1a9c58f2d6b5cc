"""Yang, Jin, Wang, Wang and Jordan (2020), on optimistic value iteration with kernels."""

from ...statements import Paper
from . import theorem, widths

PAPER = Paper("Yang et al. (2020)", (widths, theorem), bounds={"kovi": theorem.regret}, library=True)

"""Jin, Allen-Zhu, Bubeck and Jordan (2018), Is Q-learning provably efficient?"""

from ...statements import Paper
from . import optimism, step_sizes, theorem

PAPER = Paper(
    "Jin et al. (2018)", (step_sizes, optimism, theorem), bounds={"ucbq": theorem.regret}, library=True
)

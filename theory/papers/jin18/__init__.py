"""Jin, Allen-Zhu, Bubeck and Jordan (2018), Is Q-learning provably efficient?"""

from ...statements import Paper
from . import optimism, step_sizes, theorem

MODULES = (step_sizes, optimism, theorem)

PAPER = Paper("Jin et al. (2018)", MODULES, bounds={"ucbq": theorem.regret}, library=True)

"""The lemmas that most proofs about learning in MDPs are built from."""

from ...statements import Paper
from . import counting, divergences, least_squares, martingales, means, numbers, planning, sums, values

MODULES = (numbers, sums, means, martingales, least_squares, values, counting, divergences, planning)
PAPER = Paper("The toolbox", MODULES, library=True)

"""The lemmas that most proofs about learning in MDPs are built from."""

from ...statements import Paper
from . import counting, divergences, least_squares, martingales, means, planning, values

PAPER = Paper(
    "The toolbox", (means, martingales, least_squares, values, counting, divergences, planning), library=True
)

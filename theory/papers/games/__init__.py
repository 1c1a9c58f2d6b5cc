"""Planning against a second player, under a constraint, or against the worst transitions."""

from ...statements import Paper
from . import constraints, robustness, zero_sum

PAPER = Paper("Games, constraints and robustness", (constraints, robustness, zero_sum), library=True)

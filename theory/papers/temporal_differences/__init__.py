"""Linear TD, and the mixing of the chains that it runs on."""

from ...statements import Paper
from . import linear, mixing

PAPER = Paper("Temporal differences", (linear, mixing), library=True)

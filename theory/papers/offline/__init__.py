"""Learning from the data of another policy."""

from ...statements import Paper
from . import estimates, guarantees

PAPER = Paper("Offline data and imitation", (estimates, guarantees), library=True)

"""Policy gradients, mirror descent and trust regions."""

from ...statements import Paper
from . import gradients, rates, surrogates

PAPER = Paper("Policy optimisation", (gradients, rates, surrogates), library=True)

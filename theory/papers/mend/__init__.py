"""Another proof of a regret bound for Algorithm 3 of Liu (2022), for σ = ε = 0: see docs/errata.md.

It is model-written, and no proof checker has seen it. Each step is about every run, so one violation would
refute it.
"""

from ...statements import Paper
from . import lemmas, theorem

PAPER = Paper("The mended theorem", [lemmas, theorem])

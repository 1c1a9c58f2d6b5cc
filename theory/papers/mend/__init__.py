"""Another proof of a regret bound for Algorithm 3 of Liu (2022), for σ = ε = 0: see docs/mended-theorem.md.

It is model-written, and no proof checker has seen it. Each step holds on every run, so one violation refutes it.
"""

from . import lemmas, theorem

MODULES = (lemmas, theorem)

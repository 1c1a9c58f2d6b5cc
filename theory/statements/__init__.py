"""What a user writes: claims, comparisons, bounds, obligations and papers.

Importing it loads neither numba nor sympy. `obligations` needs sympy, so it is left to those who write one.
Each name is imported on first use, so that a bound does not wait for Hypothesis.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)  # Reads __init__.pyi.

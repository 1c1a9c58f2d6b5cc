"""Agents, and the one loop that runs them. Nothing here knows a theorem.

Each name is imported on first use, so that a lemma that runs no agent does not wait for numba.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)  # Reads __init__.pyi.

"""The results of `gammaregret verify` or `gammaregret paper` as one HTML file, which opens offline.

Each name is imported on first use, since the page of a paper without claims needs neither numba nor sympy.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)  # Reads __init__.pyi.

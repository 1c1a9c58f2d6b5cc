"""The theorems of reinforcement learning, as tests that can fail.

Each name is imported on first use, so that `--help` and the pytest plugin load nothing heavy.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)  # Reads __init__.pyi.

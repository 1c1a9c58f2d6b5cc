"""What an MDP is. Nothing here knows an agent."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)  # Reads __init__.pyi.

"""Kernel ridge regression, exact and approximate. Nothing here knows an agent."""

from .ridge import Regression, absorb, estimate

__all__ = ["Regression", "absorb", "estimate"]

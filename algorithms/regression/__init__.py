"""Kernel ridge regression, exact and approximate. Nothing here knows an agent."""

"""Optimal values, with a module for each setting. Each certifies its error."""

"""Calls of a claim on one instance, and the tests of a probability or a mean."""

"""The Hypothesis settings of the tests that compare with a reference: the same examples on every run."""

from hypothesis import settings

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)

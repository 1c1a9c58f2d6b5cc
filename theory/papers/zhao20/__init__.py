"""Zhao, Zhang, Jiang and Zhou (2020), on linear bandits that drift.

The id that ends in `-literal` is the statement as we recall it, and the plain id is its correction.
"""

from ...statements import Paper
from . import partial_sums

PAPER = Paper("Zhao, Zhang, Jiang and Zhou (2020)", (partial_sums,), library=True)

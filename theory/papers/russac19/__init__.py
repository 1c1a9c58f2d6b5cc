"""Russac, Vernade and Cappé (2019), on weighted linear bandits.

The id that ends in `-literal` is the statement as we saw it quoted, and the plain id is its correction.
"""

from ...statements import Paper
from . import discounted_noise

PAPER = Paper("Russac, Vernade and Cappé (2019)", (discounted_noise,), library=True)

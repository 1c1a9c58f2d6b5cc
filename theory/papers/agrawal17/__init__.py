"""Agrawal and Jia (2017), on posterior sampling for average reward.

The id that ends in `-literal` is the statement as we recall it, and the plain id is its correction.
"""

from ...statements import Paper
from . import deviation

PAPER = Paper("Agrawal and Jia (2017)", (deviation,), library=True)

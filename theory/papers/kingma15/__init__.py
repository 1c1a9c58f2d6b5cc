"""Kingma and Ba (2015), on the optimizer Adam.

The id that ends in `-literal` is the statement as we read it, and the plain id is its correction.
"""

from ...statements import Paper
from . import gradients

PAPER = Paper("Kingma and Ba (2015)", (gradients,), library=True)

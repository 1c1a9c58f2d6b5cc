"""What a user writes: claims, comparisons, bounds, obligations and papers.

Importing it loads neither numba nor sympy. `obligations` needs sympy, so it is left to those who write one.
"""

from .bounds import Bound
from .claims import Budget, Claim, Verdict, claim
from .comparison import Comparison, all_of, at_least, at_most, equal
from .paper import Paper

__all__ = [
    "Bound",
    "Budget",
    "Claim",
    "Comparison",
    "Paper",
    "Verdict",
    "all_of",
    "at_least",
    "at_most",
    "claim",
    "equal",
]

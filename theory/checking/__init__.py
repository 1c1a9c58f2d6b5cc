"""How a claim is tried. Nothing here knows a paper."""

from ..statements.claims import Budget, Claim, Verdict, claim
from ..statements.comparison import Comparison, all_of, at_least, at_most, equal
from .pipeline import check, replay
from .results import Result
from .witnesses.witness import Witness, load_witness

__all__ = [
    "Budget",
    "Claim",
    "Comparison",
    "Result",
    "Verdict",
    "Witness",
    "all_of",
    "at_least",
    "at_most",
    "check",
    "claim",
    "equal",
    "load_witness",
    "replay",
]

"""Whether a violation belongs to the mathematics or to floating point. docs/verdicts.md has the method."""

from .judge import Doubt, Judge
from .probes import Trial

__all__ = ["Doubt", "Judge", "Trial"]

"""Whether a violation belongs to the mathematics or to floating point. docs/verdicts.md has the method.

Its modules load mpmath and scipy, so they are imported only when there is something to judge.
"""

from enum import Enum, auto

LONG_RUN = 100_000  # A trial that simulates more steps is too dear to be run dozens of times.


class Doubt(Enum):
    ROUNDING = auto()  # The violation goes away in another arithmetic.
    OPEN = auto()  # It does not go away, but nor can it be told from rounding.

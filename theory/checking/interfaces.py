"""What the checker needs to know of a kind of claim: how to propose, evaluate, shrink, confirm and prove.

`function_claims.py` gives these for a Python function, and `formulas/method.py` for a formula. No stage asks
which kind it has.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from ..statements.claims import Arguments, Verdict
from ..statements.outcome import Entry, Outcome
from .instances.choices import Value
from .instances.instance import Instance

if TYPE_CHECKING:
    from .asymptotics.growth import Growth
    from .search.examiner import Examiner
    from .trials.sample import Sample
    from .witnesses.witness import Witness

LONG_RUN = 100_000  # A trial that simulates more steps is too dear to be run dozens of times.

# It gives instances to the examiner, and returns the random one that looks worst, or a constant's growth.
Search = Callable[["Examiner"], "Sample | Growth | None"]
# It raises `UnsatisfiedAssumption` outside the claim's hypotheses.
Evaluator = Callable[[Instance, np.random.Generator | None], Outcome]


class Proof(NamedTuple):
    """What can be said of a claim beyond its instances, none of which broke it."""

    lines: tuple[str, ...] | None = None  # If it is proved.
    note: str = ""
    verdict: Verdict | None = None  # If it has not even survived.


class Instances(Protocol):
    def examples(self) -> Iterable[Instance]:
        """Those that are always tried."""

    def restore(self, arguments: Arguments, choices: Sequence[Value] | None) -> Instance | None:
        """The instance of a witness, if the claim is still about it."""

    def shrink(self, instance: Instance, fails: Callable[[Instance], bool]) -> None:
        """Offer ever simpler instances to `fails`, going on from each on which it is true."""


class Trial(NamedTuple):
    """One evaluation, and the entry that is in question."""

    instance: Instance
    seed: int
    entry: Entry | None = None
    steps: float = 0  # That it simulates.


class Doubt(Enum):
    """Why a miss is not confirmed."""

    HOLDS = auto()  # In the reals there is none.
    ROUNDING = auto()  # It goes away in another arithmetic.
    LOST = auto()  # It stays, but an overflow or a cutoff lost something that no rounding brings back.
    OPEN = auto()  # It changes too much to be told from rounding.
    STEADY = auto()  # It hardly changes, so rounding does not explain it.


class Judge:
    """Whether what an evaluation shows belongs to the mathematics. This one trusts an exact evaluator."""

    def miss(self, trial: Trial, quickly: bool = False) -> str | Doubt:
        """How the entry's miss was confirmed, or why it was not."""
        return "The arithmetic is exact."

    def other_misses(self, trial: Trial) -> list[Entry]:
        """Broken entries of the same trial. One may be real where the first is not."""
        return []

    def is_steady(self, trial: Trial, by: tuple[float, float]) -> bool:
        """Whether rounding moves the entry's value and its bound by no more than these."""
        return True

    def is_accident(self, trial: Trial, error: Exception | None) -> bool:
        """Whether the arithmetic alone gave the trial its exception or, with none, its NaN."""
        return False

    def look_again(self, trial: Trial, outcome: Outcome) -> Entry | None:
        """A real miss within the tolerance, which the outcome does not show. Any other raises `Restart`."""
        return None

    def widen(self, trial: Trial | None = None) -> None:
        """Raise `Restart`, if another evaluator decides what the present one leaves to the judge."""


class Restart(BaseException):
    """The evaluator gave a wrong outcome, so the check starts again with a better one, from this trial."""

    def __init__(self, evaluate: Evaluator, trial: Trial | None = None, share: float = 1):
        self.evaluate, self.trial, self.share = evaluate, trial, share  # Of the budget's instances.


@dataclass(frozen=True)
class Method:
    instances: Instances
    search: Search
    evaluate: Evaluator
    judge: Callable[[Evaluator], Judge] = lambda _: Judge()
    prove: Callable[[], Proof] = Proof
    annotate: "Callable[[Witness, Trial], Witness]" = lambda witness, _: (
        witness
    )  # With what to print beside it.

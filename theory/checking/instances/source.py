"""The instances of one Hypothesis strategy, from choices that we supply.

So we can draw from any strategy, and change one number of an instance. Hypothesis's own generator is not
used, since that mixes in constants from whatever modules happen to be imported, and so gives other instances
for one seed.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from hypothesis.strategies import SearchStrategy

from ...statements.claims import Arguments
from ..heartbeat import Heartbeat
from .choices import Chooser, Tape, Value
from .instance import Instance

T = TypeVar("T")

NO_DICT = "`over` must be a dict of strategies, or a strategy of dicts, keyed by parameter"
DRAWS_BY_CHANCE = (
    "st.data(), st.randoms() or st.functions() was asked for more than on the first call with "
    "this instance: what a claim draws from them must not depend on `rng`"
)


class EnoughShrinking(Exception):
    """Raised during shrinking to settle for the smallest instance so far."""


@dataclass(eq=False)
class Source(ABC):
    """`st.data()`, `st.randoms()` and `st.functions()` go on drawing while the claim runs. So a draw of
    one of them ends with a call of `rehearse`, which completes the instance's choices."""

    strategy: SearchStrategy[Arguments]
    rehearse: Callable[[Arguments], object]
    heartbeat: Heartbeat

    @abstractmethod
    def draw(self, choose: Chooser) -> tuple[Instance | None, Tape]:
        """An instance, unless the strategy rejects these choices, and the choices by address."""

    @abstractmethod
    def rebuild(self, choices: Sequence[Value]) -> Instance | None: ...

    @abstractmethod
    def tape_of(self, instance: Instance) -> Tape: ...

    @abstractmethod
    def shrink(
        self, instance: Instance, fails: Callable[[Instance], bool], spend: Callable[[int], object]
    ) -> Instance:
        """One with simpler choices on which `fails` is true. `spend` hears how many each proposal has."""

    @staticmethod
    @abstractmethod
    def run(instance: Instance, body: Callable[[Arguments], T], notes: list[str] | None = None) -> T:
        """`body` gets its own arguments, and `assume` and `note` work in it as they do under `@given`.

        Arguments that cannot be copied, such as an iterator or `st.data()`, are built anew from the choices.
        """

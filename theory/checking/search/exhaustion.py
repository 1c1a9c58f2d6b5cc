"""Whether search has drawn every instance that a strategy has, as it soon has from `st.integers(0, 9)`."""

import math

from ..instances.choices import Tape, ends

MOST = 10_000  # Instances. No budget would exhaust more.


class Exhaustion:
    """None is left once each combination of some bounded choices was drawn, and led to no other choice."""

    def __init__(self) -> None:
        self._form: object = None
        self._size: float = 0
        self._drawn: set[tuple[int, ...]] = set()

    @property
    def complete(self) -> bool:
        return 0 < len(self._drawn) == self._size

    def count(self, tape: Tape, whole: bool) -> None:
        """A tape is not `whole` if the strategy raised."""
        if self._size > MOST:
            return
        form = [(address, choice.kind, choice.limits) for address, choice in tape.items()]
        if self._form is None:
            self._form, self._size = form, math.prod(_values(kind, limits) for _, kind, limits in form)
        if form != self._form or not whole:
            self._size = math.inf
        self._drawn.add(tuple(choice.value for choice in tape.values()))


def _values(kind: type, limits: object) -> float:
    if kind is not int:
        return 2 if kind is bool else math.inf
    low, high = ends(limits)
    return min(high - low + 1, MOST + 1) if -math.inf < low <= high < math.inf else math.inf

"""A count of simulated steps, by which the checker keeps to a budget without a clock."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class TooLong(BaseException):
    """A run would take the meter past its limit. No `except Exception` in a claim must swallow it."""

    def __init__(self, reading: int):
        self.reading = reading  # What the meter would show afterwards.


class Meter(threading.local):
    """The steps that this thread has simulated, by which a caller can keep to a budget."""

    steps = 0
    limit = math.inf

    def require_room(self, steps: int) -> None:
        if self.steps + steps > self.limit:
            raise TooLong(self.steps + steps)

    @contextmanager
    def at_most(self, steps: float) -> Iterator[None]:
        outer, self.limit = self.limit, self.steps + steps
        try:
            yield
        finally:
            self.limit = outer


meter = Meter()

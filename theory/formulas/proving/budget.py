"""How much work an attempt may do. It is counted, so that a busy machine gives the same answer."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

CHARACTERS = 100  # Of the text of an atom, which take a unit to rebuild.
DEEPEST = 14  # Questions about signs that are open at once.


class Exhausted(Exception):
    pass


@dataclass
class Budget:
    """A unit is about 50 microseconds."""

    limit: float
    deadline: float  # Of `time.monotonic`. It is the backstop, and far off.
    spent: float = 0
    depth: int = 0
    by_clock: bool = False  # Whether a clock has cut something short.

    @property
    def left(self) -> float:
        return self.limit - self.spent

    def spend(self, units: float = 1) -> None:
        self.spent += units
        if self.spent > self.limit:
            raise Exhausted
        if time.monotonic() > self.deadline:
            self.by_clock = True
            raise Exhausted

    @contextmanager
    def share(self, part: float) -> Iterator[None]:
        """The block ends quietly when it has used this part of what is left."""
        limit, self.limit = self.limit, self.spent + part * self.left
        try:
            yield
        except Exhausted:
            pass
        finally:
            self.limit = limit

    @contextmanager
    def deeper(self) -> Iterator[None]:
        self.spend()
        self.depth += 1
        try:
            yield
        finally:
            self.depth -= 1

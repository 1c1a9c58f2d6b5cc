"""The work of `verify`, `replay` and `paper`. It returns records, and the command line prints them."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Protocol

from ..records import Record


@dataclass(frozen=True)
class Options:
    seed: int = 0
    effort: str = "standard"
    workers: int | None = None
    timeout: float = math.inf  # For one call of a claim.
    stored: bool = True


class Progress(Protocol):
    def running(self, job: Hashable, id: str, share: float, seconds: float) -> None: ...

    def reached(self, job: Hashable, record: Record, claims: int) -> None: ...

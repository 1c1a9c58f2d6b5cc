"""Signs of life from a check, for a process that watches it."""

from collections.abc import Callable
from dataclasses import dataclass

Listener = Callable[[float], object] | None  # It hears the share.


@dataclass
class Heartbeat:
    listener: Listener = None
    share: float = 0.0  # Of its budget, that search has used.

    def __call__(self) -> None:
        """A draw or a call of the claim is about to start."""
        if self.listener:
            self.listener(self.share)

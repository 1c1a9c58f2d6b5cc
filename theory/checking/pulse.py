"""Signs of life from the check that is running, for a process that watches this one."""

from collections.abc import Callable

share = 0.0  # Of its budget, that search has used.
listener: Callable[[float], None] | None = None


def beat() -> None:
    """A draw or a call of the claim is about to start."""
    if listener:
        listener(share)

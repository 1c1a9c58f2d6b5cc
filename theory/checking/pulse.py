"""Signs of life from the check that is running, for a process that watches this one."""

from collections.abc import MutableSequence

BEATS, SHARE = 0, 1

signs: MutableSequence[float] = [0.0, 0.0]  # A worker puts shared memory in its place.


def beat() -> None:
    """A draw or a call of the claim is about to start."""
    signs[BEATS] += 1


def spent(share: float) -> None:
    """Search has used this share of its budget."""
    signs[SHARE] = share

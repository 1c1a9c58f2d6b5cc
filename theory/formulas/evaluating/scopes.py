"""What is bound where a tree is evaluated."""

from collections.abc import Mapping
from typing import NamedTuple

from .arithmetic import Array


class Scope(NamedTuple):
    """The indices and parameters that are bound. An index is an array of integers."""

    values: Mapping[str, Array] = {}
    depth: int = 0
    active: Array | None = None  # Where the indices are within their limits, if not everywhere.

    def narrowed(self, within: Array) -> "Scope":
        return self._replace(active=within if self.active is None else within & self.active)

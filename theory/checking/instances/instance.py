"""A value for each parameter of a claim."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...statements.claims import Arguments
from .choices import Value

if TYPE_CHECKING:
    from .source import Source


@dataclass(frozen=True, eq=False)
class Instance:
    arguments: Arguments
    choices: Sequence[Value] | None = None  # If a strategy built it,
    source: "Source | None" = None  # and from which it can do so again.

"""What the reader finds in a paper."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from .source import Place
from .transcript import Transcript


class Extent(NamedTuple):
    """A statement or a proof, by where it stands in the paper's text."""

    start: int
    end: int
    place: Place

    def holds(self, offset: int) -> bool:
        return self.start <= offset < self.end


@dataclass(frozen=True)
class Statement:
    """A theorem, lemma, definition or the like. `line` is that of its `\\begin`, counted from 1."""

    labels: tuple[str, ...]
    parts: tuple[str, ...]  # The labels of the equations and items inside it.
    kind: str
    title: str | None
    file: str  # Relative to the folder of the main file.
    line: int
    text: str
    numbered: bool
    uses: tuple[str, ...]  # The other statements that its proofs cite.
    proofs: tuple[Place, ...] = ()  # The file and line of each that was found.
    asserts: bool = True  # False for a definition, a remark or the like.
    extents: tuple[Extent, ...] = field(default=(), compare=False, repr=False)  # Its own, and its proofs'.

    @property
    def label(self) -> str | None:
        return self.labels[0] if self.labels else None


@dataclass(frozen=True)
class Manuscript:
    statements: tuple[Statement, ...]
    notes: tuple[str, ...]  # What the reader could not settle.
    files: tuple[Path, ...]
    labels: tuple[str, ...]  # All of them, those of sections and figures too.
    offsets: Mapping[str, int] = field(default_factory=dict, compare=False, repr=False)  # Of the labels.
    transcript: Transcript | None = field(default=None, compare=False, repr=False)
    proofs: tuple[Extent, ...] = field(default=(), compare=False, repr=False)  # Also those of no statement.

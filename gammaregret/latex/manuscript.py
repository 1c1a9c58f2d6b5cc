"""What the reader finds in a paper."""

from dataclasses import dataclass
from pathlib import Path

from .source import Place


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

    @property
    def label(self) -> str | None:
        return self.labels[0] if self.labels else None


@dataclass(frozen=True)
class Manuscript:
    statements: tuple[Statement, ...]
    notes: tuple[str, ...]  # What the reader could not settle.
    files: tuple[Path, ...]
    labels: tuple[str, ...]  # All of them, those of sections and figures too.

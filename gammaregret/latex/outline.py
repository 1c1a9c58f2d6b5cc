"""The statements, proofs, headings, labels and references of a paper, by where they stand in its text."""

import math
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter

from .._base.errors import InputError
from .source import Place
from .stream import Stream

REFERENCE = "\0"  # Stands for a reference in the expanded text.
END_OF_PROOF = "\x1f"  # A blank that stands for `\qed`.
PARAGRAPH = 4  # The level of `\paragraph`.
START = attrgetter("start")

# An environment that is not one of these may be verbatim, and hold anything.
ORDINARY = re.compile(
    r"(equation|align|aligned|eqnarray|gather|multline|split|cases|array|.?matrix|itemize|enumerate|description"
    r"|center|figure|table|tabular|minipage|quote|abstract|algorithm|algorithmic)\*?"
)
# A label inside one of these names an equation, an item or a float, and not the statement around it.
_COUNTED = re.compile(
    r".*(equation|align|eqnarray|gather|multline|enum|figure|table|algorithm|displaymath|dmath|empheq).*"
)
_BOXES = re.compile(r"center|minipage|quot.*|small|footnotesize|.*box|.*framed|shaded|samepage|flush.*")
_MATTER = re.compile(r".*(appendi|APPENDI|multicols|supplement).*")  # These hold whole sections.


@dataclass(eq=False)
class Draft:
    """A statement while it is read."""

    kind: str
    numbered: bool
    title: str | None
    place: Place
    start: int
    end: int = 0
    text: str = ""
    titled: bool = False  # The expanded text has its title at `start`, in braces.
    labels: list[str] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)
    family: str | None = None
    asserts: bool = True
    numbers: tuple[str, ...] = ()  # Several, if we cannot know how it is counted.
    typed: bool = False  # Its number is typed, and not counted.
    original: "Draft | None" = None  # The statement that it repeats.
    versions: list["Draft"] = field(default_factory=list)  # The formal ones, if it is informal.

    @property
    def name(self) -> str:
        return self.labels[0] if self.labels else f"the {self.kind} in {self.place}"

    @property
    def listed(self) -> "Draft":
        return self.original or self

    def repeated_at(self, position: int) -> "Draft":
        """A copy with no text of its own, such as a macro of thm-restate prints."""
        copy = replace(self, start=position, end=position, labels=[], parts=[], numbers=(), versions=[])
        copy.original = self.listed
        return copy


@dataclass(eq=False)
class Passage:
    """A proof environment, or what follows a heading (`level`), `\\proof` or a bold "Proof"."""

    start: int
    place: Place
    end: int = 0
    level: float = math.inf  # Finite for a heading.
    name: str = ""  # Of its environment or its heading's command.
    number: str = ""
    title: str = ""  # With its brackets.

    @property
    def is_heading(self) -> bool:
        return self.level < math.inf

    def holds(self, other: "Draft | Passage") -> bool:
        return self.start <= other.start < self.end


def started(items: Sequence[Draft | Passage], position: int) -> int:
    """How many of these, which are in order, start at or before the position."""
    return bisect_right(items, position, key=START)


@dataclass(frozen=True)
class _Open:
    name: str
    place: Place
    sure: bool
    content: Draft | Passage | None
    first_piece: int
    start: int
    unknown: Draft | None  # What it would be, if it is a statement.


class Outline:
    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self._open: list[_Open] = []
        self._names: Counter[str] = Counter()
        self.forget()

    def forget(self) -> None:
        self.close_all()
        self.statements: list[Draft] = []
        self.proofs: list[Passage] = []
        self.headings: list[Passage] = []
        self.references: list[tuple[int, str]] = []
        self.uses: set[int] = set()  # The references of `\uses`, which count in a statement too.
        self.proves: list[int] = []  # Those of `\proves`.
        self.labels: dict[str, tuple[int, Place]] = {}
        self.anchors: dict[str, Passage] = {}  # The labels of headings and of proofs.
        self.repeated_labels: list[tuple[int, str]] = []  # With a note, which a restatement does not get.
        self.unknown: list[Draft] = []  # The environments that have a label, and that we do not know.
        self.moved: list[tuple[int, int]] = []  # Text that a package prints elsewhere.

    def begin(self, name: str, sure: bool, content: Draft | Passage | None = None) -> None:
        """If it is not `sure`, we may have misread it, and it need not be closed."""
        if isinstance(content, Draft):
            self.statements.append(content)
            self.stream.command.source.show()
        elif content:
            self.proofs.append(content)
        if len(self._open) >= 250:  # TeX itself stops at 255 groups.
            self._close(next((n for n, entry in enumerate(self._open) if not entry.sure), None))
        place, offset = self.stream.place, self.stream.offset
        known = (
            content or ORDINARY.fullmatch(name) or _COUNTED.fullmatch(name.lower()) or _MATTER.fullmatch(name)
        )
        unknown = None if known else Draft(name, False, None, place, offset)
        self._open.append(_Open(name, place, sure, content, len(self.stream.written), offset, unknown))
        self._names[name] += 1

    def end(self, name: str, sure: bool) -> bool:
        """Closes the environment, and says whether it was a statement."""
        if not self._names[name]:
            return False
        index = next(n for n in reversed(range(len(self._open))) if self._open[n].name == name)
        if sure and self._open[index].sure:
            self.close_all(index + 1)
        while sure and len(self._open) > index + 1 and not self._open[-1].content:
            self._close(-1)
        statement = isinstance(self._open[index].content, Draft)
        if statement:
            self.stream.command.source.show()
        self._close(index)
        return statement

    def is_open_in(self, file: str) -> bool:
        return bool(self._open) and self._open[-1].place.file == file

    def close_all(self, first: int = 0) -> None:
        while len(self._open) > first:
            self._close(None if self._open[-1].sure else -1)

    def _close(self, index: int | None) -> None:
        if index is None:
            raise InputError(f"{self._open[-1].place}: \\begin{{{self._open[-1].name}}} is never closed")
        entry = self._open.pop(index)
        self._names[entry.name] -= 1
        content = entry.content
        if entry.name in ("toappendix", "textAtEnd"):
            self.moved.append((entry.start, self.stream.offset))
        if (unknown := entry.unknown) and unknown.labels:
            frame = any(x.start >= unknown.start for x in self.statements[-1:] + self.unknown[-1:])
            if not frame:
                self.unknown.append(content := unknown)
        if content:
            content.end = self.stream.offset
        if isinstance(content, Draft):
            text = self.stream.text_since(entry.first_piece)
            content.text = re.sub(r"(?<![ \t])[ \t]+\n", "\n", text).strip()

    def label(self, label: str) -> bool:
        """Records the label, and says whether it is a statement's own."""
        if label in self.labels:
            note = f"{self.stream.place}: the label {label} was already defined in {self.labels[label][1]}."
            self.repeated_labels.append((self.stream.offset, note))
        self.labels.setdefault(label, (self.stream.offset, self.stream.place))
        between: list[str] = []
        for entry in reversed(self._open):
            if isinstance(entry.content, Passage):
                if not (between or self._in_display(entry.first_piece)):
                    self.anchors.setdefault(label, entry.content)
                return False
            if isinstance(statement := entry.content, Draft):
                own = all(map(_BOXES.fullmatch, between)) or not (
                    statement.labels or any(_COUNTED.fullmatch(name.lower()) for name in between)
                )
                own &= not (self._follows_item() if between else self._in_display(entry.first_piece))
                if label not in (labels := statement.labels if own else statement.parts):
                    labels.append(label)
                return own
            between.append(entry.name)
        outer = next((x for x in reversed(self._open) if x.unknown or not _BOXES.fullmatch(x.name)), None)
        if outer and outer.unknown:
            outer.unknown.labels.append(label)
            return True
        if self.headings and all(map(_MATTER.fullmatch, between)):
            self.anchors.setdefault(label, self.headings[-1])
        return False

    def _in_display(self, first_piece: int) -> bool:
        before = self.stream.text_since(max(first_piece, len(self.stream.written) - 200))
        return before.replace("\\$", "").count("$$") % 2 == 1 and bool(re.search(r"\\(l?eqno|tag)", before))

    def _follows_item(self) -> bool:
        return bool(re.search(r"\\item\s*(\[.*\])?\s*$", "".join(self.stream.expanded[-2:])[-100:]))

    def refer(self, labels: list[str]) -> None:
        self.references += [(self.stream.offset, label) for label in labels]
        self.stream.keep(REFERENCE)

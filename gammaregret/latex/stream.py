"""The paper in the order that TeX reads it: a stack of files and expansions, and a record of what passed."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from operator import itemgetter
from typing import NamedTuple, NoReturn

from .._base.errors import InputError
from .source import COMMANDS, NAME, Place, Source, Span, end_of, without_comments

MOST_CHARACTERS = 20_000_000  # With each file counted as often as it is input, and each expansion.
MOST_SOURCES = 100_000
MOST_FROM_ONE_LINE = 5_000  # Stops early a macro that doubles itself again and again.
DEEPEST = 100

_BLANKS = re.compile(r"[ \t]*(?:(?:%.*)?\n[ \t]*(?:%.*\n[ \t]*)*)?")  # An empty line ends them.
_HINT = re.compile(r"%(?:gr\b|%*\s*gr(?=:?\s+(?:given|check|by)\b)):?(?P<text>.*)")
_IN_LISTING = re.compile(r"[^%\n]*%.*\}")  # A { that is closed only if % starts no comment.

Handler = Callable[[str], None]  # Takes the name of a command, and reads its arguments from the stream.


class Piece(NamedTuple):
    text: str
    source: Source
    start: int  # In the source,
    offset: int  # and in the expanded text.
    is_command: bool = False  # One that has a handler, with its arguments.
    expansion: Source | None = None  # What it stands for, if it is a macro's call.


class Branch(NamedTuple):
    """That of a test such as `\\ifx`, until its `\\fi`."""

    holds: bool | None
    unsure: bool  # This test, or one around it, is undecided.
    style: bool


class Stream:
    """Records the text twice: as written, for statements, and with macros expanded, for proofs."""

    def __init__(self) -> None:
        self.sources: list[Source] = []
        self.command = Span(Source("", ""), 0, 0)
        self.written: list[Piece] = []
        self.expanded: list[str] = []
        self.offset = 0  # The length of the expanded text.
        self.notes: list[str] = []
        self.hints: list[Piece] = []  # The comments that start with %gr, without that.
        self.in_preamble = False
        self.branches: list[Branch] = []
        self._origins: list[tuple[int, Source, int]] = []  # Where each piece of expanded text came from.
        self._marks = COMMANDS
        self._taken: list[str] = []
        self._characters = self._pushed = 0
        self._pushed_from: Counter[Place] = Counter()

    @property
    def place(self) -> Place:
        return self.command.source.place(self.command.start)

    @property
    def branch(self) -> Branch | None:
        """The innermost. Those of a package end with it, whose tricks may look like a test with no end."""
        while self.branches and self.branches[-1].style and not self.command.source.style:
            self.branches.pop()
        return self.branches[-1] if self.branches else None

    @property
    def unsure(self) -> bool:
        """Whether TeX may skip the current command."""
        return bool((branch := self.branch) and branch.unsure) or self.command.source.unsure

    def refuse(self, cause: str) -> NoReturn:
        raise InputError(f"{self.place}: {cause}")

    def note(self, remark: str, place: Place | None = None) -> None:
        self.notes.append(f"{place or self.place}: {remark}.")

    def place_at(self, offset: int) -> Place:
        """Where a character of the expanded text was written."""
        first, source, start = self._origins[bisect_right(self._origins, offset, key=itemgetter(0)) - 1]
        return source.place(start + offset - first)

    def push(self, source: Source) -> None:
        self._characters += len(source.text)
        self._pushed += 1
        self._pushed_from[place := self.place] += 1
        if len(self.sources) >= DEEPEST:
            self.refuse(f"files and macros are nested more than {DEEPEST} deep")
        if self._characters > MOST_CHARACTERS:
            self.refuse(f"with its inputs and macros the paper has more than {MOST_CHARACTERS:,} characters")
        if self._pushed > MOST_SOURCES:
            self.refuse(f"the paper inputs files and expands macros more than {MOST_SOURCES:,} times")
        if self._pushed_from[place] > MOST_FROM_ONE_LINE:
            self.refuse(f"this line inputs files and expands macros more than {MOST_FROM_ONE_LINE:,} times")
        self.sources.append(source)

    def insert(self, parts: Iterable[str | Span], macro: str = "", unsure: bool = False) -> Source:
        """Reads `parts` next, in place of the command and the arguments that were taken."""
        caller = self.command.source
        source = Source("", caller.file, None, caller.folders, caller.style, caller.unsure or unsure, False)
        source.call, source.expanding = self.command, self.expanding() | {macro}
        for part in parts:
            if isinstance(part, Span):
                source.pasted.append((len(source.text), part))
            source.text += part.raw if isinstance(part, Span) else part
            if len(source.text) > MOST_CHARACTERS:
                break
        self.keep(expansion=source)
        self.push(source)
        return source

    def expanding(self) -> frozenset[str]:
        """The macros whose definitions led to the current command."""
        return self.command.source.origin(self.command.start)[0].expanding

    def read(self, handler_of: Callable[[str], Handler | None]) -> None:
        """Runs the handler of each command that has one. All else but comments is recorded as text."""
        while self.sources:
            source = self.sources[-1]
            text, start, handler = source.text, source.position, None
            for match in self._marks.finditer(text, start):
                source.reached = match.start()
                if match[0][0] == "%" or (match[1] and (handler := handler_of(match[1]))):
                    passed, source.position = text[start : match.start()], match.end()
                    break
            else:
                self._pass(text[start:], self.sources.pop(), start)
                continue
            if not (handler or text[text.rfind("\n", 0, match.start()) + 1 : match.start()].strip()):
                passed = passed.rstrip(" \t")  # The comment has a line to itself, which goes too.
                source.position = min(match.end() + 1, len(text))
            self._pass(passed, source, start)
            if not source.style and (hint := _HINT.match(match[0])):
                self.hints.append(Piece(hint["text"].strip(), source, match.start(), self.offset))
            if handler:
                self.command, self._taken = Span(source, *match.span()), [match[0]]
                handler(match[1])

    def _pass(self, text: str, source: Source, start: int) -> None:
        if text and not source.style:
            self.written.append(Piece(text, source, start, self.offset))
            self._expand(text, source, start)

    def quote_with(self, character: str) -> None:
        """From here on, what stands between two of this character is verbatim."""
        mark = re.escape(character)
        self._marks = re.compile(rf"{COMMANDS.pattern}|{mark}[^{mark}\n]*{mark}")

    def keep(self, expanded: str = "", expansion: Source | None = None) -> None:
        """Records the command and the arguments that were taken."""
        source, start, _ = self.command
        self.written.append(Piece("".join(self._taken), source, start, self.offset, True, expansion))
        self._taken = []
        self._expand(expanded, self.command.source, self.command.start)

    def _expand(self, text: str, source: Source, start: int) -> None:
        self._origins.append((self.offset, source, start))
        self.expanded.append(text)
        self.offset += len(text)

    def text_since(self, first: int) -> str:
        return "".join(
            piece.text
            for piece in self.written[first:]
            if piece.source.shown and not (piece.expansion and piece.expansion.shown)
        )

    def to_end_of_file(self) -> Iterator[Source]:
        for source in reversed(self.sources):
            yield source
            if source.path:
                return

    def ahead(self) -> tuple[Source, int]:
        """Where the next argument starts. It may follow the macro that the command came from."""
        for source in self.to_end_of_file():
            start = end_of(_BLANKS, source.text, source.position)
            if start < len(source.text):
                break
        return source, start

    def advance(self, source: Source, end: int) -> None:
        for above in self.to_end_of_file():
            if above is source:
                break
            above.position = len(above.text)
        self._taken.append(source.text[source.position : end])
        source.position = end

    def follows(self, pattern: str) -> bool:
        source, start = self.ahead()
        return bool(re.compile(pattern).match(source.text, start))

    def take(self, pattern: str) -> re.Match[str] | None:
        source, start = self.ahead()
        if match := re.compile(pattern).match(source.text, start):
            self.advance(source, match.end())
        return match

    def group(self, opener: str = "{") -> Span | None:
        source, start = self.ahead()
        if not source.text.startswith(opener, start):
            return None
        end = source.closing(start)
        if end is None and opener == "{" and not _IN_LISTING.match(source.text, start):
            if source.path and not source.style:
                self.refuse(f"the {{ after {self.command.raw} is never closed")
            self.advance(source, len(source.text))
        if end is None:
            return None
        self.advance(source, end + 1)
        self._taken[-1] = without_comments(self._taken[-1])
        return Span(source, start + 1, end)

    def argument(self) -> Span | None:
        """A group, or else one token, though none that the paper's structure hangs on."""
        if (group := self.group()) is not None:
            return group
        source, _ = self.ahead()
        match = self.take(rf"(?!\\(?:begin|end|label|fi|else)\b)(?:{NAME}|[^\s{{}}%])")
        return match and Span(source, *match.span())

    def code(self) -> str:
        """The text of an argument, or "" if none follows."""
        return argument.text if (argument := self.argument()) else ""

    def word(self, opener: str = "{") -> str:
        """The text of a group, or "" if none follows."""
        group = self.group(opener)
        return " ".join(group.text.split()) if group else ""

    def skip_past(self, pattern: str, verbatim: bool = False) -> Span | None:
        """Takes all up to the pattern, with no regard to braces. Verbatim text has no comments."""
        marks = re.compile(f"(?P<end>{pattern})" + ("" if verbatim else r"|%.*|\\[\\%]"))
        for source in self.to_end_of_file():
            if match := next((m for m in marks.finditer(source.text, source.position) if m["end"]), None):
                skipped = Span(source, source.position, match.start())
                self.advance(source, match.end())
                if not verbatim:
                    self._taken[-1] = without_comments(self._taken[-1])
                return skipped
        return None

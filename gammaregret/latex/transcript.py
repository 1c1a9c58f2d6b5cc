"""The body of a paper as one text, cut into prose and formulas, with the place of every character."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from .expansion import Token, expanded
from .macros import History
from .source import NAME, Place
from .stream import Piece, Stream

DISPLAYS = "equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|dmath|IEEEeqnarray|empheq"

_MARKS = re.compile(
    rf"\\(?P<edge>begin|end)\s*\{{(?P<name>(?:{DISPLAYS})\*?|math)\}}|\\[][()]|\$\$?|\n[ \t]*\n|\\.|[{{}}]",
    re.DOTALL,
)
_CLOSERS = {r"\[": r"\]", r"\(": r"\)", "$": "$", "$$": "$$"}
_EDGE = re.compile(r"\\(?:begin|end)\s*\{[^{}]*\}")
_KEPT = re.compile(r"[][]|(?:th|z)?label|[A-Za-z]*ref")


class Hint(NamedTuple):
    text: str  # With the paper's macros written out.
    place: Place
    offset: int  # In the expanded text, as an `Extent` has it.


@dataclass(frozen=True, eq=False)
class Math:
    """One formula, in a line of text or displayed."""

    transcript: "Transcript"
    environment: str  # Or the sign that opens it.
    opening: int  # Positions in the transcript: of what opens it,
    start: int  # of its content,
    end: int
    closed: int  # and after what closes it.

    @property
    def is_display(self) -> bool:
        return self.environment not in ("$", r"\(", "math")

    @cached_property
    def offset(self) -> int:
        return self.transcript.offset(self.start)

    @property
    def place(self) -> Place:
        return self.transcript.place(self.opening)

    @cached_property
    def tokens(self) -> list[Token]:
        text = self.transcript.text[self.start : self.end]
        return expanded(text, self.start, self.transcript.history, self.offset)


class Transcript:
    def __init__(self, stream: Stream, history: History, first_piece: int):
        self.history, self._hints, self._written = history, stream.hints, stream.written[first_piece:]

    @cached_property
    def _pieces(self) -> list[Piece]:
        """Without titles, definitions, tests, and the calls of macros that were expanded."""
        kept = []
        for piece in self._written:
            if piece.source.style or piece.expansion or _is_a_title(piece):
                continue
            if not piece.is_command:
                kept.append(piece)
            elif edge := _EDGE.match(piece.text):
                kept.append(piece._replace(text=edge[0]))
            elif (name := re.match(NAME, piece.text)) and (
                name[1] in self.history or _KEPT.fullmatch(name[1])
            ):
                kept.append(piece)
        return kept

    @cached_property
    def _starts(self) -> list[int]:
        starts = [0]
        for piece in self._pieces:
            starts.append(starts[-1] + len(piece.text))
        return starts

    @cached_property
    def text(self) -> str:
        return "".join(piece.text for piece in self._pieces)

    def _at(self, position: int) -> tuple[Piece, int]:
        number = min(bisect_right(self._starts, position), len(self._pieces)) - 1
        return self._pieces[number], position - self._starts[number]

    def place(self, position: int) -> Place:
        piece, within = self._at(position)
        return piece.source.place(piece.start + within)

    def offset(self, position: int) -> int:
        piece, within = self._at(position)
        return piece.offset + within * (not piece.is_command)

    def position(self, offset: int) -> int:
        """The first that is at this offset or after it."""
        return bisect_left(range(len(self.text)), offset, key=self.offset)

    @cached_property
    def files(self) -> dict[str, list[Piece]]:
        """The pieces that are written in each, in their order."""
        found = defaultdict(list)
        for piece in self._written:
            if piece.source.path and not piece.source.style:
                found[piece.source.file].append(piece)
        return found

    def offset_of(self, place: Place) -> int | None:
        """Of the end of this line, as a comment there would have."""
        pieces = [
            each for each in self.files.get(place.file, ()) if each.source is self.files[place.file][0].source
        ]
        lines = pieces[0].source.text.split("\n") if pieces else []
        if not 0 < place.line <= len(lines):
            return None
        end = sum(map(len, lines[: place.line])) + place.line - 1
        piece = pieces[max(bisect_right(pieces, end, key=lambda each: each.start) - 1, 0)]
        return piece.offset + (1 if piece.is_command else min(max(end - piece.start, 0), len(piece.text)))

    def written_out(self, latex: str, offset: int) -> str:
        return "".join(token.text for token in expanded(latex, 0, self.history, offset))

    @cached_property
    def hints(self) -> list[Hint]:
        places = {each.source.place(each.start): each for each in self._hints}
        return [
            Hint(self.written_out(each.text, each.offset), place, each.offset)
            for place, each in places.items()
        ]

    @cached_property
    def formulas(self) -> list[Math]:
        return list(self._formulas())

    def _formulas(self) -> Iterator[Math]:
        """One that a paragraph's end finds open was none, as after a stray $."""
        opener, depth = None, 0
        for mark in _MARKS.finditer(self.text):
            if opener is None:
                opener, depth = mark if mark[0] in _CLOSERS or mark["edge"] == "begin" else None, 0
                continue
            name = opener["name"] or opener[0]
            depth += (mark[0] == "{") - (mark[0] == "}")
            if (mark["edge"], mark["name"]) == ("end", name) or (
                mark[0] == _CLOSERS.get(name) and depth <= 0
            ):
                yield Math(self, name, opener.start(), opener.end(), mark.start(), mark.end())
                opener = None
            elif name == "$" and mark[0] == "$$" and depth <= 0:  # Two formulas that touch.
                yield Math(self, name, opener.start(), opener.end(), mark.start(), mark.start() + 1)
                opener = _MARKS.match(self.text, mark.start() + 1, mark.end())
            elif mark[0].isspace() and not opener["name"]:
                opener = None

    def between(self, start: int, end: int) -> list[str | Math]:
        """The prose and the formulas from one offset to another."""
        position, last, found = self.position(start), self.position(end), list[str | Math]()
        first = bisect_left(self.formulas, position, key=lambda math: math.opening)
        for at in range(first, len(self.formulas)):
            if (math := self.formulas[at]).opening >= last:
                break
            found += [self.text[position : math.opening], math]
            position = math.closed
        return [*found, self.text[position:last]]


def _is_a_title(piece: Piece) -> bool:
    source = piece.source
    while not source.aside and source.call:
        source = source.call.source
    return source.aside

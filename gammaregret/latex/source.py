"""One piece of LaTeX, a file or a macro's expansion, and the places in it."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

NAME = r"\\((?:[^\W\d_]|@)+|[\s\S])"  # Packages use @ as a letter.
COMMANDS = re.compile(rf"{NAME}|%.*")  # And comments, which hide those in them.
INLINE_VERBATIM = {"verb", "Verb", "lstinline", "mintinline", "url", "nolinkurl", "href"}
LONGEST_OPTION = 2000

_BRACKETS = re.compile(rf"\\({'|'.join(INLINE_VERBATIM)})(?![A-Za-z@}}\\])|\\[\\%{{}}\]]|%.*|[{{}}\]]")
_GROUPS = re.compile(r"%.*|(\{|\\begin(?:group)?\b)|(\}|\\end(?:group)?\b(?!\s*\{document))|\\.")
_COMMENT = re.compile(r"(\\.)|%.*\n?[ \t]*")
_QUOTED = re.compile(r"\*?(?:\{(?:[^{}\n]|\{[^{}\n]*\}){0,2000}\}|([^\s{])[^\n]{0,2000}?\1)")
_VERB = re.compile(r"\*?(\S)[^\n]{0,2000}?\1")
_OPTIONS = re.compile(r"(?:\[[^\]\n]{0,200}\])?")


class Place(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}"


class Span(NamedTuple):
    source: "Source"
    start: int
    end: int

    @property
    def raw(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def text(self) -> str:
        return without_comments(self.raw)


@dataclass(eq=False)
class Source:
    text: str
    file: str
    path: Path | None = None  # None for an expansion.
    folders: tuple[Path, ...] = ()  # Where `\import` has said to look first.
    style: bool = False  # Part of a package or a class, from which only declarations are taken.
    unsure: bool = False  # TeX may skip it.
    shown: bool = True  # A statement's text has this expansion, in place of the call.
    aside: bool = False  # A title, which is never part of the text.
    call: Span | None = None
    pasted: list[tuple[int, Span]] = field(default_factory=list)  # The arguments, by where they start.
    expanding: frozenset[str] = frozenset()
    position: int = 0
    reached: int = 0  # The start of the last command that was looked at.

    @cached_property
    def _line_ends(self) -> list[int]:
        return [match.start() for match in re.finditer("\n", self.text)]

    def after_verbatim(self, name: str, start: int) -> int:
        """Where the argument of `\\verb` or `\\url` ends. A % in it starts no comment."""
        if name == "verb":
            return end_of(_VERB, self.text, start)
        start = end_of(_OPTIONS, self.text, start)
        if name == "mintinline":
            start = end_of(_QUOTED, self.text, start)
        return end_of(_QUOTED, self.text, start)

    def closing(self, start: int) -> int | None:
        """The position of what closes the { or [ at `start`."""
        closer, depth, position = "}" if self.text[start] == "{" else "]", 0, start + 1
        limit = len(self.text) if closer == "}" else start + LONGEST_OPTION
        while match := _BRACKETS.search(self.text, position, limit):
            if match[0] == closer and depth == 0:
                return match.start()
            if (depth := depth + (match[0] == "{") - (match[0] == "}")) < 0:
                break
            position = self.after_verbatim(match[1], match.end()) if match[1] else match.end()
        return None

    def group_end(self) -> int | None:
        """Where a group or an environment around the current position ends, if that is near."""
        depth, limit = 0, self.position + LONGEST_OPTION * (1 if self.style else 10)
        for match in _GROUPS.finditer(self.text, self.position, limit):
            if (depth := depth + bool(match[1]) - bool(match[2])) < 0:
                return match.start()
        return None

    def origin(self, position: int) -> tuple["Source", int]:
        """Where the character was written, if it came here as a macro's argument."""
        for start, span in self.pasted:
            if 0 <= position - start < span.end - span.start:
                return span.source.origin(span.start + position - start)
        return self, position

    def place(self, position: int) -> Place:
        source, position = self.origin(position)
        if source.call:
            return source.call.source.place(source.call.start)
        return Place(source.file, bisect_left(source._line_ends, position) + 1)

    def show(self) -> None:
        if not self.aside:
            self.shown = True
            if self.call:
                self.call.source.show()


def end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start


def without_comments(text: str) -> str:
    return _COMMENT.sub(lambda match: match[1] or "", text) if "%" in text else text


def commands_in(text: str) -> list[str]:
    return re.findall(NAME, text)


def items_of(text: str) -> list[str]:
    """Split at the commas that stand in no braces."""
    items, depth = [""], 0
    for piece in re.split(r"(\\.|[{},])", text):
        depth += (piece == "{") - (piece == "}")
        if piece == "," and depth == 0:
            items.append("")
        else:
            items[-1] += piece
    return items


def key_values(options: str) -> dict[str, str]:
    """`name={A, B}, label=x` as a dictionary. A key without a value has the value ""."""
    pairs = (item.partition("=") for item in items_of(options))
    return {key.strip(): _unbraced(value.strip()) for key, _, value in pairs}


def _unbraced(text: str) -> str:
    return text[1:-1] if text[:1] == "{" and Source(text, "").closing(0) == len(text) - 1 else text

"""The statements of Cassandra's format, and what its preamble declares. Line breaks mean nothing in it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...._base.checks import Floats
from ...._base.errors import InputError
from ...tabular import Id
from ..edges import divisors
from ..limits import require_at_most
from ..text import BadWord, Lines, at_line, count, index, probability, quoted
from .wildcards import ALL

ENTRIES = "T", "O", "R"
STARTS = "start", "start include", "start exclude"
KEYWORDS = {"discount", "values", "states", "actions", "observations", *STARTS, *ENTRIES}
NUMBER = re.compile(r"[-+]?\.?\d[-+\d.eE/]*")


class Statement(NamedTuple):
    """`T: go : 0  0.5 0.5` has the keyword T, the fields go and 0, and two words."""

    line: int
    keyword: str
    fields: list[str]
    words: list[str]


@dataclass(frozen=True)
class Axis:
    """The states, the actions or the observations. A number stands for a name, unless a name is a number."""

    kind: str
    size: int
    names: dict[str, int]
    numbered: bool = True

    def place(self, word: str) -> int:
        if word in self.names:
            return self.names[word]
        if word == "*":
            return ALL
        if self.numbered and self.size and word.isdecimal():
            return index(word, self.size, self.kind)
        raise BadWord(word, f"is no {self.kind} that the file declares")

    @property
    def ids(self) -> list[Id] | None:
        return [
            int(name) if re.fullmatch(r"0|[1-9][0-9]{0,17}", name) else name for name in self.names
        ] or None

    def id(self, place: int) -> Id:
        return (self.ids or range(self.size))[place]


def statements(content: str) -> Iterator[Statement]:
    """Between two colons, a single word is a field. Otherwise the last word is the next keyword."""
    line, keyword, fields, words, last = 0, "", list[str](), list[str](), 0
    for text in (lines := Lines(content, "#")):
        here = lines.number
        for colons, piece in enumerate(text.replace("*", " * ").split(":")):
            if colons and keyword in ENTRIES and len(words) == 1:
                fields.append(words.pop())
            elif colons:
                following = words.pop() if words else ":"
                if following in ("include", "exclude") and words[-1:] == ["start"]:
                    following = f"{words.pop()} {following}"
                if following not in KEYWORDS or (words and not keyword):
                    stray = (line, words[0]) if words and not keyword else (last or here, following)
                    _refuse_keyword(*stray)
                if keyword:
                    yield _statement(line, keyword, fields, words)
                line, keyword, fields, words = last, following, [], []
            if more := piece.split():
                words += more
                line, last = line or here, here
    if not line:
        raise InputError("it is empty, or holds only comments")
    if not keyword:
        _refuse_keyword(line, words[0])
    yield _statement(line, keyword, fields, words)


def located(error: InputError, statement: Statement, content: str) -> InputError:
    """With the line of the bad word, if there is one, since a matrix has many lines."""
    if isinstance(error, BadWord):
        for text in (lines := Lines(content, "#")):
            if lines.number >= statement.line and error.word in text.replace(":", " ").split():
                return at_line(lines.number, error)
    return at_line(statement.line, error)


def axis_of(statement: Statement) -> Axis:
    kind, words = statement.keyword.removesuffix("s"), statement.words
    if len(words) == 1 and NUMBER.fullmatch(words[0]):
        size, words = count(words[0]), []
    else:
        size = len(words)
    if not size:
        raise InputError(f"there must be at least one {kind}: give their number or their names")
    require_at_most(size, statement.keyword)
    for word, times in Counter(words).items():
        if times > 1 or word == "*" or not word.isprintable():
            raise BadWord(word, f"names two {kind}s" if times > 1 else "cannot be a name")
    names = {word: place for place, word in enumerate(words)}
    return Axis(kind, size, names, numbered=not any(map(str.isdecimal, words)))


def start_of(statement: Statement, states: Axis) -> Floats:
    """The probability of each state."""
    words, chosen = statement.words, np.zeros(states.size, bool)
    if statement.keyword == "start":
        if words == ["uniform"]:
            return np.full(states.size, 1 / states.size)
        one_state = len(words) == 1 and words[0].isdecimal() and (states.size > 1 or words == ["0"])
        if not one_state and all(map(NUMBER.fullmatch, words)):
            if len(words) != states.size:
                raise InputError(f"start needs a state or {states.size:,} probabilities, not {len(words):,}")
            start = np.array(list(map(probability, words)))
            divisors(start.sum(keepdims=True), lambda _: "the probabilities of the start")
            return start
    places = {states.place(word) for word in words}
    chosen[slice(None) if ALL in places else list(places)] = True
    chosen ^= statement.keyword == "start exclude"
    if not chosen.any():
        raise InputError("no state is left to start in")
    return np.asarray(chosen / chosen.sum())


def _statement(line: int, keyword: str, fields: list[str], words: list[str]) -> Statement:
    if keyword in ENTRIES:
        if not words:
            raise InputError(f"line {line}: this entry ends at a colon")
        fields.append(words.pop(0))
    if "-" in words or "+" in words:  # A sign may stand apart from its number.
        words = re.sub(r"(?<!\S)([-+]) ", r"\1", " ".join(words)).split()
    return Statement(line, keyword, fields, words)


def _refuse_keyword(line: int, word: str) -> None:
    raise InputError(
        f"line {line}: {quoted(word)} starts no statement of Cassandra's format, which has "
        "discount:, values:, states:, actions:, observations:, start:, T:, O: and R:"
    )

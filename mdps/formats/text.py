"""The text of a file, its lines and its words, and errors that say where they are."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Self
from unicodedata import normalize

from ..._base.errors import InputError
from .limits import require_at_most


class BadWord(InputError):
    """It keeps the word, so that its line can be found in an entry of many lines."""

    def __init__(self, word: str, cause: str):
        super().__init__(f"{quoted(word)} {cause}")
        self.word, self.cause = word, cause


def quoted(word: object) -> str:
    return repr(word[:40] + "…" if isinstance(word, str) and len(word) > 40 else word)


def listed(words: Sequence[object]) -> str:
    return ", ".join(map(quoted, words[:5])) + (f" and {len(words) - 5:,} more" if words[5:] else "")


def read_text(path: Path) -> str:
    require_at_most(path.stat().st_size, "bytes")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = len((error.object[: error.start] + b".").splitlines())
        raise InputError(f"line {line}: this is not UTF-8 text: save the file as UTF-8") from None
    require_at_most(text.count("\n"), "lines")
    return text


class Lines:
    """Those that hold more than a comment. In a `with` block, bad input gets the `number` of the latest."""

    def __init__(self, text: str, comment: str):
        self.number = 1
        self._rest = self._stripped(normalize("NFC", text), comment)  # An accent has one spelling.

    def _stripped(self, text: str, comment: str) -> Iterator[str]:
        for number, found in enumerate(re.finditer("^.*", text, re.MULTILINE), 1):
            if bare := found[0].partition(comment)[0].strip():
                self.number = number
                yield bare

    def __iter__(self) -> Iterator[str]:
        return self._rest

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, InputError):
            raise at_line(self.number, error) from None


def at_line(line: int, error: InputError) -> InputError:
    return error if str(error).startswith("line ") else InputError(f"line {line}: {error}")


@contextmanager
def in_source(name: str) -> Iterator[None]:
    """Any bad input becomes one line that starts with this name."""
    try:
        yield
    except (ValueError, OSError, MemoryError) as error:
        cause = getattr(error, "strerror", None) or str(error) or "there is not enough memory"
        message = f"{name}{',' if cause.startswith('line ') else ':'} {cause}"
        kind = type(error) if isinstance(error, InputError) and type(error) is not BadWord else InputError
        raise kind(" ".join(message.splitlines())) from None


def number(word: str) -> float:
    """A decimal, or a fraction such as 1/3."""
    try:
        value = float(word) if "/" not in word else _fraction(word)
    except (ValueError, ArithmeticError):
        value = math.nan
    if math.isfinite(value) and "_" not in word:
        return value
    if word.startswith("["):
        raise BadWord(word, "is an interval, and interval models are not read")
    if re.search(r"[a-z)]\s*[-+*/^]|[-+*/^(]\s*\(*[a-z]", word.lstrip("+-"), re.IGNORECASE):
        raise BadWord(word, "is not a finite number, and parametric models are not read")
    raise BadWord(word, "is not a finite number, such as 0.25 or 1/3")


def probability(word: str) -> float:
    if not 0 <= (value := number(word)) <= 1.001:
        raise BadWord(word, "is not a probability, which is from 0 to 1")
    return value


def count(word: str) -> int:
    if not word.isdecimal():
        raise BadWord(word, "is not a whole number of 0 or more")
    if len(word) > 18:
        raise BadWord(word, "is past the limit of 18 digits")
    return int(word)


def index(word: str, size: int, kind: str = "state") -> int:
    if (value := count(word)) >= size:
        raise BadWord(word, f"is no {kind}: they are numbered from 0 to {size - 1}")
    return value


def _fraction(word: str) -> float:
    above, below = (int(part.strip("() ")) for part in word.split("/"))
    return above / below

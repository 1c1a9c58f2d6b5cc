"""The author's or a reviewer's hints: `given FACTS`, `check` and `by FACTS`, from comments or from a file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from .._base.errors import InputError
from .._base.files import read_at_most
from .._base.specs import nearest
from ..latex import Manuscript
from ..latex.source import Place
from ..theory.formulas.reading.reader import read_facts

LONGEST = 10**7  # Bytes, of a file of hints.
CITATION = re.compile(r"\\(?:eq|c|C|auto)?ref\s*\{([^{}]*)\}")

_HINT = re.compile(r"(given|check|by)\b\s*(.*)", re.DOTALL)
_LINE = re.compile(r"(.+?):\s*(?:%gr\s+)?((?:given|check|by)\b.*)")


@dataclass(frozen=True)
class Hint:
    verb: str
    facts: tuple[str, ...]
    origin: str  # Where it is written, as `file:line`.
    place: Place | None = None  # What it is about: a line, with its offset in the text,
    offset: int = 0
    label: str | None = None  # or a label.

    def refuse(self, cause: str) -> NoReturn:
        raise InputError(f"{self.origin}: {cause}")


def hints_of(paper: Manuscript, file: Path | None) -> list[Hint]:
    assert paper.transcript is not None
    found = [_hint(text, f"{at.file}:{at.line}", at, offset) for text, at, offset in paper.transcript.hints]
    return found + list(_in_a_file(paper, file)) if file else found


def _hint(
    text: str, origin: str, place: Place | None = None, offset: int = 0, label: str | None = None
) -> Hint:
    if not (parts := _HINT.fullmatch(text.strip())):
        raise InputError(f"{origin}: a hint starts with given, check or by, not {text[:40]!r}")
    facts = tuple(
        filter(None, map(str.strip, re.split(r"(?<!\\);(?![^(){}]*[)}])", parts[2].replace("$", ""))))
    )
    if bool(facts) == (parts[1] == "check"):
        advice = "check takes no facts: write by FACT" if facts else f"{parts[1]} needs a fact"
        raise InputError(f"{origin}: {advice}")
    try:
        read_facts([fact for fact in facts if not CITATION.fullmatch(fact)], lenient=True)
    except InputError as error:
        raise InputError(f"{origin}: {error}") from None
    return Hint(parts[1], facts, origin, place, offset, label)


def _in_a_file(paper: Manuscript, file: Path) -> Iterator[Hint]:
    transcript = paper.transcript
    assert transcript is not None
    try:
        text = read_at_most(file, LONGEST).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8: save it as that") from None
    for number, line in enumerate(text.splitlines(), 1):
        origin, line = f"{file}:{number}", line.strip()
        if not line or line.startswith(("%", "#")):
            continue
        if not (parts := _LINE.fullmatch(re.sub(r"(?<!\\)%(?!gr).*", "", line).strip())):
            raise InputError(f"{origin}: expected a label or file:line, a colon, and given, check or by")
        target = parts[1].strip()
        if target in paper.labels:
            place, offset = None, paper.offsets[target]
        elif (place := place_named(paper, target)) is None or (found := transcript.offset_of(place)) is None:
            hint = "" if place else nearest(target, paper.labels)
            raise InputError(f"{origin}: {target!r} is no label and no line of the paper{hint}")
        else:
            offset = found
        yield _hint(
            transcript.written_out(parts[2], offset), origin, place, offset, None if place else target
        )


def place_named(paper: Manuscript, name: str) -> Place | None:
    """From `file:line`. The file's folders may be left out, if its name is enough."""
    assert paper.transcript is not None
    file, _, line = name.replace("\\", "/").removeprefix("./").rpartition(":")
    files = [each for each in paper.transcript.files if each in (file, f"{file}.tex")]
    files = files or [each for each in paper.transcript.files if each.endswith(f"/{file}")]
    return Place(files[0], int(line)) if len(files) == 1 and line.isdecimal() else None

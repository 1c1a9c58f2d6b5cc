"""Ids in a CSV file: which cells are the same id, their order, and how a name stays text in a spreadsheet."""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from unicodedata import normalize

import numpy as np

from ...._base.checks import Ints
from ...._base.errors import InputError
from ...tabular import Id
from ..text import BadWord

INTEGER = re.compile(r"0|-?[1-9][0-9]{0,99}")
NUMBER = re.compile(r"[-+]?[0-9]+([.,][0-9]+)?([eE][-+][0-9]{1,3})?")
ZERO_TAIL = re.compile(rf"({INTEGER.pattern})[.,]00?")
THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}([.,'\s][0-9]{3})+")
ROUNDED = re.compile(r"-?[0-9]([.,][0-9]+)?E\+[0-9]+")
MISSING = re.compile(r"na|n/a|<na>|nan|null", re.IGNORECASE)
# What a spreadsheet would take for a formula, a number, a date or a truth value, or we for no name.
ACTIVE = re.compile(
    rf"""'*([-=+@#"].*|[\d.,($€£][^']*|true|false|{MISSING.pattern}"""
    r"|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d[\d\W]*)",
    re.IGNORECASE,
)
AS_TEXT = "if it is a name, put an apostrophe before it"


def cell_of(label: Id) -> Id:
    """What to write for an id. An apostrophe marks text, and `id_of` takes it off."""
    text = str(label)
    if INTEGER.fullmatch(text) and len(text) < 12:  # Spreadsheets round longer numbers.
        return int(text)
    if text != text.strip() or not text or re.search("[\0\r\n]", text):
        raise InputError(f"a CSV cell cannot hold the id {text!r}, but an .npz file can")
    return f"'{text}" if ACTIVE.fullmatch(text) else text


def id_of(cell: str) -> Id:
    text = cell[1:] if cell.startswith("'") and ACTIVE.fullmatch(cell, 1) else cell
    return int(text) if INTEGER.fullmatch(text) else text


def _appearance(name: str) -> str:
    """Without case, the forms of letters and digits, and what does not show."""
    return "".join(filter(str.isprintable, normalize("NFKC", name))).casefold()


def look_alikes(ids: Iterable[Id], form: Callable[[str], str] = _appearance) -> list[Id]:
    """The first two names, if any, that have one form."""
    seen: dict[str, str] = {}
    for name in (label for label in ids if isinstance(label, str)):
        if (twin := seen.setdefault(form(name), name)) != name:
            return [twin, name]
    return []


def _as_integer(cell: str) -> Id:
    """What the cell would be in plain digits and without thousands separators."""
    return id_of(re.sub(r"[^-\d]", "", cell) if THOUSANDS.fullmatch(cell) else _appearance(cell))


def ordered_ids(cells: list[str]) -> tuple[list[Id], Ints]:
    """The ids of distinct cells, numbers by value and then names, and the place of each cell among them."""
    ids = list(map(id_of, cells))
    integers = {label for label in ids if isinstance(label, int)}
    values: dict[Id, Decimal] = {}
    spellings: dict[Decimal, str] = {}
    for index, (cell, label) in enumerate(zip(cells, ids, strict=True)):
        if isinstance(label, int):
            continue
        if not cell or "\0" in cell:
            raise BadWord(cell, "a zero byte is not text" if cell else "every row needs one")
        if cell.startswith("#"):
            raise BadWord(cell, f"that is a comment or an error: {AS_TEXT}")
        if (whole := ZERO_TAIL.fullmatch(cell)) and int(whole[1]) in integers:
            ids[index] = int(whole[1])
        elif cell == label and (plain := _as_integer(cell)) in integers:
            raise BadWord(cell, f"the file also has {plain}: write them alike or, {AS_TEXT}")
        elif NUMBER.fullmatch(label):
            value = values[label] = Decimal(label.replace(",", "."))
            if ROUNDED.fullmatch(cell):
                raise BadWord(cell, "a spreadsheet has rounded it, so ids may have merged: write it in full")
            if cell == label and (value in integers or spellings.setdefault(value, cell) != cell):
                twin = int(value) if value in integers else spellings[value]
                raise BadWord(cell, f"the file also has {twin}: write them alike or, {AS_TEXT}")
    distinct = set(ids)
    names = sorted(label for label in distinct if isinstance(label, str) and label not in values)
    if 0 < len(names) < len(distinct) and all(MISSING.fullmatch(name) and name in cells for name in names):
        raise BadWord(names[0], f"among numbers, that is a missing value: {AS_TEXT}")
    numbers: list[Id] = [*sorted(integers), *sorted(values)]
    if values:
        numbers.sort(key=lambda label: values[label] if isinstance(label, str) else label)
    places = {label: place for place, label in enumerate([*numbers, *names])}
    return list(places), np.array([places[label] for label in ids], np.int64)

"""The named columns of a CSV file as people save it, with the line of each row."""

import io
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ...._base.checks import Ints
from ...._base.errors import InputError
from ..text import quoted
from .headers import find_header, split

TITLE_LINES = 1000  # The header is among this many lines,
LINE_BYTES = 100_000  # and no line is longer than this.


@dataclass(frozen=True)
class Table:
    """`columns` are Arrow arrays of trimmed text. `titles` are the file's names for them."""

    columns: dict[str, Any]
    lines: Ints
    separator: str
    titles: dict[str, str]
    ignored: list[str]

    def where(self, keep: Any) -> "Table":
        if keep.all():
            return self
        columns = {name: cells.filter(keep) for name, cells in self.columns.items()}
        return replace(self, columns=columns, lines=self.lines[keep])

    def refuse(self, name: str, bad: Any, cause: str) -> None:
        if bad.any():
            self.refuse_row(name, np.flatnonzero(bad)[self.lines[bad].argmin()], cause)

    def refuse_row(self, name: str, row: int, cause: str) -> NoReturn:
        cell, title = self.columns[name][row].as_py(), self.titles[name]
        raise InputError(f"line {self.lines[row]}: {title} is {quoted(cell) if cell else 'empty'}: {cause}")


def flags(booleans: pa.Array) -> Any:
    return booleans.to_numpy(zero_copy_only=False)


def read_table(content: str) -> Table:
    stream = io.BytesIO(data := (content if content.endswith("\n") else content + "\n").encode())
    ends = _line_ends(data)
    header = find_header([text.decode() for text in islice(stream, TITLE_LINES)])
    line, separator, names, known = header.line, header.separator, header.names, header.known
    cells, lines = _rows(data, ends, line, separator, names, names[_named(names) - 1] in known)

    blank = [flags(pc.equal(column, "")) for column in cells]
    skipped = np.logical_and.reduce(blank[1:]) & (blank[0] | flags(pc.starts_with(cells[0], "#")))
    for index in range(names.index(known[0]), len(cells)):
        if not any(names[index : index + 1]) and (stray := ~blank[index] & ~skipped).any():
            raise InputError(f"line {lines[stray].min()}: cell {index + 1} is under no column name")
    columns = {name: cells[names.index(name)] for name in known}
    titles = {name: header.cells[names.index(name)] for name in known}
    # Files that were joined end to end repeat their header.
    spellings = pa.array(["reward", titles["reward"].lower()])
    for row in np.flatnonzero(~skipped & flags(pc.is_in(pc.ascii_lower(columns["reward"]), spellings))):
        skipped[row] = all(header.naming(column[row].as_py()) == name for name, column in columns.items())
    if skipped.all():
        raise InputError(f"line {line}: there are no rows below the header")
    ignored = [cell for cell, name in zip(header.cells, names, strict=True) if name and name not in known]
    return Table(columns, lines, separator, titles, ignored).where(~skipped)


def _line_ends(data: bytes) -> Ints:
    ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
    if (long := np.diff(ends, prepend=0) > LINE_BYTES).any():
        raise InputError(f"line {long.argmax() + 1}: it is past the limit of {LINE_BYTES:,} bytes")
    return ends


def _named(names: list[str]) -> int:
    """The number of columns up to the last that has a name."""
    return max(index for index, name in enumerate(names) if name) + 1


def _rows(
    data: bytes, ends: Ints, header: int, separator: str, names: list[str], may_trail: bool
) -> tuple[list[Any], Ints]:
    """The cells below the header, by column, and their lines. Rows of an odd length come last."""
    named, start = _named(names), ends[header - 1] + 1
    if header == len(ends):
        raise InputError(f"line {header}: there are no rows below the header")
    _require_closed_quotes(data, ends[header - 1 :], header, separator)

    def fits(cells: list[str]) -> bool:
        return len(cells) >= named and not any(cells[named:]) and (may_trail or len(cells) <= len(names))

    first = split(data[start : ends[header]].decode(), separator)
    width = len(first) if fits(first) else len(names)
    odd: list[int] = []
    kept: dict[int, list[str]] = {}
    faults: list[str] = []

    def take(row: Any) -> str:
        odd.append(line := header + row.number)
        cells = split(row.text, separator)
        if not any(cells) or (cells[0].startswith("#") and len(cells) < named):
            return "skip"
        if fits(cells) or len(cells) == width:
            kept[line] = cells + [""] * width
            return "skip"
        hint = ": a decimal comma needs quotes around it" if separator == "," and len(cells) > named else ""
        faults.append(f"line {line}: the header has {named} cells, and this row has {len(cells)}{hint}")
        return "error"

    keys = [str(index) for index in range(width)]
    try:
        parsed = pyarrow.csv.read_csv(
            pa.py_buffer(data)[start:],
            pyarrow.csv.ReadOptions(column_names=keys, use_threads=False),  # Threads lose the row's number.
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False, invalid_row_handler=take),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid as error:
        raise InputError(faults[0] if faults else str(error)) from None
    lines = np.delete(np.arange(header + 1, len(ends) + 1), np.array(odd, int) - header - 1)
    columns = [
        pa.chunked_array([*column.chunks, pa.array([cells[index] for cells in kept.values()], pa.string())])
        for index, column in enumerate(parsed.columns)
    ]
    columns = [pc.utf8_trim_whitespace(column) for column in columns]
    if b' "' in data:  # Arrow keeps quotes that follow padding.
        columns = [pc.replace_substring_regex(column, r'^"\s*(.*?)\s*"$', r"\1") for column in columns]
    return columns, np.append(lines, np.array(list(kept), int))


def _require_closed_quotes(data: bytes, ends: Ints, header: int, separator: str) -> None:
    """A quote that stays open would swallow the rows below it."""
    if data.find(b'"', ends[0]) >= 0:
        buffers = [None, pa.py_buffer(ends + 1), pa.py_buffer(data)]
        lines = pa.Array.from_buffers(pa.large_string(), len(ends) - 1, buffers)
        cell = rf'("([^"]|"")*")?([^"{separator}][^{separator}]*)?'
        closed = flags(pc.match_substring_regex(lines, rf"^{cell}([{separator}]{cell})*$"))
        if not closed.all():
            raise InputError(f"line {header + 1 + closed.argmin()}: a quote is not closed on its line")

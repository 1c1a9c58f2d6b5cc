"""Which format a text file is in. An edge list may have any suffix, and the other formats go by theirs."""

import re
from itertools import islice
from pathlib import Path

from ..._base.errors import InputError
from .csv.headers import COLUMNS, MEANINGS
from .text import all_lines, read_text

READ = (
    "We read edge lists (.csv), .npz, Cassandra's .mdp and .pomdp, and the .tra and .drn of PRISM and Storm"
)
OWN = {".mdp": "cassandra", ".pomdp": "cassandra", ".tra": "explicit", ".drn": "drn"}
# Files from which one step leads to a format that we read.
NEAR = {
    ".pm .nm .sm .prism .smg .jani .umb .pexp": "a model that PRISM or Storm must export as .tra or .drn",
    ".srew .trew .rew .rews .rewt .lab .sta .chlab": "a part of a PRISM or Storm model: give its .tra file",
    ".xlsx .xlsm .xls .ods .parquet .feather .arrow": "a spreadsheet or a table: save it as CSV UTF-8",
    ".npy .mat .pkl .pickle .h5 .hdf5": "a file of arrays: save transitions and rewards with np.savez",
    ".gz .xz .bz2 .zst .zip .tar .tgz .7z": "a compressed file or an archive: unpack it first",
}


def format_and_text(path: Path) -> tuple[str, str]:
    """The format is one of edge list, cassandra, explicit and drn."""
    suffix = path.suffix.lower()
    near = next((what for ends, what in NEAR.items() if suffix in ends.split()), None)
    try:
        text = read_text(path)
    except InputError:
        if not near:
            raise
        text = ""
    lines = [line[:100_000] for line in islice(all_lines(text), 1000)]  # Where a header may be.
    if any(map(_is_header, lines)):
        return "edge list", text
    if suffix in OWN:
        return OWN[suffix], text
    if suffix in (".csv", ".tsv") or (not near and any(len(_columns(_cells(line))) > 1 for line in lines)):
        return "edge list", text  # Its reader says what is wrong.
    raise InputError(f"it is {near or 'not in a format that we read, or lacks its suffix'}. {READ}")


def _cells(line: str) -> set[str]:
    if not re.search(r"[,;\t|]", line) or not re.search(r"[aprs]", line := line.lower()):
        return set()
    return set(re.split(r"[,;\t|]", re.sub(r"[^\w,;\t|]|_", "", re.sub(r"\b(s|state)['’′]", "next", line))))


def _columns(cells: set[str]) -> set[str]:
    return {MEANINGS.get(cell, cell) for cell in cells} & set(COLUMNS)


def _is_header(line: str) -> bool:
    """A comment in another format may well say state, action and so on, but not our own names for them."""
    cells = _cells(line)
    return set(COLUMNS) <= cells or (len(_columns(cells)) == len(COLUMNS) and not re.search("#|//", line))

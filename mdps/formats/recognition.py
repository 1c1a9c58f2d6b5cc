"""Which format a text file is in. An edge list may have any suffix, and the other formats go by theirs."""

import re
from pathlib import Path

from ..._base.errors import InputError
from .csv.headers import COLUMNS, best_header
from .text import read_text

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
    if suffix in (".csv", ".tsv"):
        return "edge list", text
    top = [line[:100_000] for line in text[: 10**7].split("\n", 1000)[:1000]]  # Where a header may be.
    header = best_header([line for line in top if re.search("[,;\t|]", line) and re.search("[arAR]", line)])
    # A comment in another format may well say state, action and so on, but not our own names for them.
    comment = re.search("#|//", "".join(header.cells)) and "idstatefrom" not in "".join(header.cells).lower()
    if suffix in OWN and (header.missing or comment):
        return OWN[suffix], text
    if not comment and len(header.missing) < (1 if near else len(COLUMNS) - 1):
        return "edge list", text  # If a column is missing, its reader says which.
    raise InputError(f"it is {near or 'not in a format that we read, or lacks its suffix'}. {READ}")

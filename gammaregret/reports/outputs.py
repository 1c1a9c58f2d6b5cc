"""Where output goes, on the command line and under pytest: files that options name, and `-`, the console."""

import os
import re
import sys
from collections.abc import Iterable, Mapping
from itertools import combinations
from pathlib import Path

from .._base.errors import InputError
from .._base.files import Json, has_content, require_writable, strict_json, write_text
from .._base.text import printable

PICTURES = (".png", ".svg", ".svgz", ".eps", ".ps", ".pgf", ".jpg", ".jpeg", ".tif", ".tiff", ".webp")
BESIDE_A_TRA = (".srew", ".trew", ".rew", ".rews", ".rewt", ".lab", ".sta")  # Rewards, labels and states.
# A later command would read these, so no option writes one even if it is new or empty.
INPUTS = (".py", ".toml", ".csv", ".npz", ".mdp", ".pomdp", ".drn", ".tra", *BESIDE_A_TRA)
LONGEST_COMPLAINT = 2000


def require_outputs(outputs: Mapping[str, Path | None], inputs: Iterable[Path | str | None] = ()) -> None:
    """Refuse, before the work, an option that would replace an input, another output or another kind of file.

    `outputs` maps options such as `--json` to their files.
    """
    files = {option: path for option, path in outputs.items() if path is not None}
    sources = [Path(source).expanduser() for source in inputs if source]
    for option, path in files.items():
        if str(path) == "-":
            if not option.endswith("-json"):
                raise InputError(f"{option} needs a file of its own, not -")
            continue
        if any(_same(path, source) for source in sources):
            raise InputError(f"{option} would write over {path}, which is an input: choose another")
        if {path.suffix.lower(), Path(os.path.realpath(path)).suffix.lower()} & set(INPUTS):
            raise InputError(f"{option} names {path}, which looks like input: choose another")
        require_writable(path)
        if has_content(path) and (cause := _other_kind(option, path)):
            raise InputError(f"{option} would write over {path}, which is {cause}: choose another")
    for (one, path), (other, again) in combinations(files.items(), 2):
        if _same(path, again):
            raise InputError(f"{one} and {other} both name {path}: give each a file of its own")


def _other_kind(option: str, path: Path) -> str | None:
    """A paper has the suffix of our table, and its PDF that of a plot, so there the content decides."""
    match option.rpartition("-")[2], path.suffix.lower():
        case "tex", _:
            from .tex import is_ours

            return None if is_ours(path) else "not just a table of ours"
        case "plot", ".pdf":
            producer = path.read_bytes().rpartition(b"/Producer")[2]  # Earlier ones are of its figures.
            return None if producer.startswith(b" (Matplotlib") else "no plot"
        case "plot", suffix:
            return None if suffix in PICTURES else "no picture"
        case ("json", ".json") | ("html", ".html" | ".htm"):
            return None
        case kind, _:
            return f"no .{kind} file"


def _same(one: Path, other: Path) -> bool:
    both = one.exists() and other.exists()
    return one.samefile(other) if both else os.path.realpath(one) == os.path.realpath(other)


def write_json(path: Path | None, content: Json) -> None:
    if str(path) == "-":
        sys.stdout.write(strict_json(content))
    elif path is not None:
        write_text(path, strict_json(content))


def complain(cause: str) -> None:
    """One line, and any formula with its caret. Of a long line, it is the middle that quotes the input."""
    cause, *quoted = re.split(r"(\n  .*\n  +\^+)(?!\S)", cause, maxsplit=1)
    cause += "".join(quoted[1:])
    line, half = " ".join(cause.split()), LONGEST_COMPLAINT // 2
    line = line if len(line) <= LONGEST_COMPLAINT else f"{line[:half]} … {line[-half:]}"
    print("gammaregret:", printable(line + "".join(quoted[:1])), file=sys.stderr)

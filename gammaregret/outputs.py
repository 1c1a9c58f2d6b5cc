"""The files that options name, on the command line and under pytest. `-` is standard output."""

import sys
from pathlib import Path
from typing import Any

INPUTS = (".py", ".csv", ".npz", ".toml")  # No option writes these, so `--html lemmas.py` is a slip.


def require_outputs(*paths: Path | None, source: str | None = None) -> None:
    """Before the work, so that none of it is lost."""
    from .mdps._storage import require_writable

    for path in paths:
        if path is not None and str(path) != "-":
            require_writable(path)
            if path.suffix.lower() in INPUTS or (source and path.resolve() == Path(source).resolve()):
                raise ValueError(f"{path} is named as a file to write, but looks like input: choose another")


def write_json(path: Path | None, content: dict[str, Any]) -> None:
    from .mdps._storage import strict_json, write_text

    if str(path) == "-":
        sys.stdout.write(strict_json(content))
    elif path is not None:
        write_text(path, strict_json(content))

"""Files that are either whole or absent."""

import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .errors import InputError
from .limits import DEPTH, JSON_BYTES

Json = dict[str, Any]  # An object of a stored format.


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path` only if the block ends well."""
    path = _target(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(8)}{path.suffix}")
    try:
        yield draft
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def _target(path: Path) -> Path:
    """A link is written through, but not to a file of another kind."""
    target = Path(os.path.realpath(path))
    if target.suffix.lower() != path.suffix.lower() and has_content(target):
        raise InputError(f"cannot write {path}: it is a link to {target.name}, which is another kind of file")
    return target


def has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def strict_json(content: Json) -> str:
    return json.dumps(content, indent=1, allow_nan=False) + "\n"


def write_text(path: Path, text: str) -> None:
    with atomically(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="backslashreplace")  # A user's text may not be UTF-8.


def read_at_most(path: Path, most: int) -> bytes:
    """A pipe or a device has no size, so the reading is bounded too."""
    if (size := path.stat().st_size) <= most:
        with path.open("rb") as file:
            if len(content := file.read((size or most) + 1)) <= most:
                return content
    raise InputError(f"it is larger than the limit of {most:,} bytes")


def read_json(path: Path) -> Any:
    """A ValueError gives the cause, and leaves it to the caller to name the file."""
    too_deep = InputError(f"it is nested deeper than the limit of {DEPTH}")
    try:
        level = [content := json.loads(read_at_most(path, JSON_BYTES))]
    except RecursionError:
        raise too_deep from None
    for _ in range(DEPTH):
        parts = (
            each.values() if type(each) is dict else each for each in level if type(each) in (dict, list)
        )
        level = [item for part in parts for item in part if type(item) in (dict, list)]
    if level:
        raise too_deep
    return content


def require_writable(path: Path) -> None:
    folder = next(parent for parent in _target(path).parents if parent.exists())
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if path.exists() and not path.is_file():
        raise InputError(f"cannot write {path}: it is not an ordinary file")
    if path.exists() and not os.access(path, os.W_OK):
        raise InputError(f"cannot write {path}: it is read-only")
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"cannot write {path}: {folder} is not a folder that you may write in")

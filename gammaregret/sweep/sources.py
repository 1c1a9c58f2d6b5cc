"""The Python files of users' agents. They travel with a cell, so that a cluster needs no shared disk."""

import atexit
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from ..algorithms import Agent
from ..collection.agents import as_the_users, named_agent
from ..collection.discovery import files_of, imports
from ..collection.loading import forget, unload

_turn = threading.Lock()  # A worker's threads share its imports and its global generators.
_loaded: list["Sources"] = []


@dataclass(frozen=True)
class Sources:
    folder: Path = Path()  # From which the plan names its files.
    files: tuple[tuple[Path, bytes], ...] = field(default=(), repr=False)
    specs: tuple[tuple[str, str], ...] = ()  # What a name stands for, in a folder of an earlier version.

    @contextmanager
    def agent(self, spec: str) -> Iterator[Agent]:
        if "::" not in spec:
            yield named_agent(dict(self.specs).get(spec, spec))
            return
        with _turn, as_the_users(spec):
            if _loaded != [self]:  # A worker outlives a sweep, and must not run the last one's code.
                forget()
                _loaded[:] = [self]
            place, _, name = spec.rpartition("::")
            if (top := _top(self)) and Path(place).is_absolute():
                place = str(_under(top, Path(place).resolve()))
            yield named_agent(f"{place}::{name}", _under(top, self.folder) if top else self.folder)
            unload()


def with_late_imports(files: set[Path], folder: Path) -> set[Path]:
    """These files and those of the user's that they name in any `import`, even one that has not run yet."""
    found, waiting = set(files), list(files)
    roots = {folder, *(file.parent for file in files)}
    while waiting:
        file = waiting.pop()
        for level, name in imports(file):
            new = set(files_of(name, file.parents[level - 1 : level] if level else roots)) - found
            found |= new
            waiting += new
    return found


@cache
def _top(sources: Sources) -> Path | None:
    """The folder of this machine's copies. None if it has the files themselves, with any data beside them."""
    if all(path.is_file() and path.read_bytes() == content for path, content in sources.files):
        return None
    top = Path(tempfile.mkdtemp(prefix="gammaregret-"))
    atexit.register(shutil.rmtree, top, ignore_errors=True)
    _under(top, sources.folder).mkdir(parents=True, exist_ok=True)
    for path, content in sources.files:
        _under(top, path).parent.mkdir(parents=True, exist_ok=True)
        _under(top, path).write_bytes(content)
    return top


def _under(top: Path, path: Path) -> Path:
    return top / path.relative_to(path.anchor)

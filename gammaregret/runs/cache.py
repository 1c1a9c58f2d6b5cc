"""To import the ledger takes longer than most runs, so the disk cache keeps what `run` asks of it."""

import hashlib
import pickle
from collections.abc import Callable
from functools import cache
from importlib.metadata import entry_points, version
from pathlib import Path
from typing import TypeVar

from .. import algorithms, mdps, theory
from .._base import store

Answer = TypeVar("Answer")


def cached(function: Callable[..., Answer], spec: str, *arguments: object) -> Answer:
    """`function(spec, *arguments)`. Nothing is kept for a user's agent, or beside an installed paper."""
    if "::" in spec or not _version():
        return function(spec, *arguments)
    question = hashlib.sha256(pickle.dumps((spec, arguments))).hexdigest()
    if (content := store.read(key := store.digest(_version(), function.__name__, question))) is None:
        store.write(key, content := pickle.dumps(function(spec, *arguments)))
    answer: Answer = pickle.loads(content)
    return answer


@cache
def _version() -> str:
    if entry_points(group="gammaregret.papers"):
        return ""
    files = algorithms.__file__, mdps.__file__, theory.__file__, Path(__file__).parent
    return store.digest(version("numpy"), [_fingerprint(Path(file).parent) for file in files])


def _fingerprint(folder: Path) -> list[str]:
    """Of its Python files. Their dates would not do: some builds give every release the same one."""
    files = filter(Path.is_file, sorted(folder.rglob("*.py")))  # An editor's lock may be a dead link.
    return [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]

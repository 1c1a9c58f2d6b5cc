"""An MDP from wherever people keep one, and back to a file."""

import inspect
import math
import os
import re
import warnings
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..._base.errors import InputError
from ..._base.files import atomically, require_writable
from ..._base.specs import build
from ..families import FAMILIES
from ..settings import Discounted, Setting, setting_of
from ..tabular import Id, TabularMDP
from .limits import require_at_most, require_size
from .npz.archive import read_archive, write_archive
from .text import in_source

if TYPE_CHECKING:
    from gymnasium import Env

GIVE = "give --gamma with a value in [0, 1), --horizon or --average (in Python, gamma= or setting=)"


class ReadingWarning(UserWarning):
    """Reading changed or assumed something. The MDP's `notes` hold the same lines."""


class NoSetting(InputError):
    """Neither the caller nor the source gave a discount or another setting."""


def read_mdp(
    source: "str | os.PathLike[str] | Env[Any, Any]",
    gamma: float | Setting | None = None,
    outcome: Id | None = None,
    *,
    setting: Setting | None = None,
) -> TabularMDP:
    """The MDP in a CSV edge list, an .npz file, `gym:FrozenLake-v1`, `chain:states=6` or an environment.

    It also reads Cassandra's .mdp and .pomdp, and the .tra and .drn of PRISM and Storm. With no setting
    given, a file's own discount is used. `outcome` chooses among the values of an edge list's `idoutcome`.
    Bad input is an InputError of one line.
    """
    setting = None if gamma is None and setting is None else setting_of(gamma, setting)
    name = os.fspath(source) if isinstance(source, os.PathLike) else str(source)[:1000]
    with in_source(name or repr(name)):
        mdp = _read(source, setting, outcome)
    for note in mdp.notes:
        warnings.warn(f"{name}: {note}", ReadingWarning, stacklevel=2)
    return mdp


def write_mdp(mdp: TabularMDP, path: str | os.PathLike[str]) -> None:
    """Write a .csv edge list or an .npz file, whole or not at all. `read_mdp` is given the setting anew."""
    path = Path(path).expanduser()
    if path.suffix.lower() == ".npz":
        write = write_archive
    elif path.suffix.lower() == ".csv":
        if mdp.staged or mdp.features is not None:
            raise InputError(f"cannot write {path}: an edge list holds no stages or features, so use .npz")
        from .csv.writing import write_edge_list as write
    else:
        raise InputError(f"cannot write {path}: its name must end in .csv or .npz")
    require_writable(path)
    with atomically(path) as draft:
        write(mdp, draft)


def _read(source: object, given: Setting | None, outcome: Id | None) -> TabularMDP:
    # Each reader is imported when it is needed. That of edge lists loads Arrow, which is slow.
    from .recognition import format_and_text

    path = _file(source)
    kind, text = format_and_text(path) if path and path.suffix.lower() != ".npz" else (None, "")
    if outcome is not None and kind != "edge list":
        raise InputError(f"there is no outcome {outcome}, since only a CSV edge list has outcomes")
    if kind == "cassandra":
        from .cassandra.model import read_cassandra

        return read_cassandra(text, partial(_settle, given))
    setting, _ = _settle(given, None)
    if kind == "edge list":
        from .csv.edge_list import read_edge_list

        return read_edge_list(text, setting, outcome)
    if path and kind == "explicit":
        from .prism.bundle import read_explicit

        return read_explicit(text, path, setting)
    if kind == "drn":
        from .prism.drn import read_drn

        return read_drn(text, setting)
    if path:
        return read_archive(path, setting)
    if hasattr(source, "unwrapped") or (isinstance(source, str) and source.startswith("gym:")):
        from .gym.model import read_gym

        return read_gym(source, setting)
    if not isinstance(source, str):
        raise InputError("a source must be a path, a name or a Gymnasium environment")
    if re.fullmatch(r"\w+-v\d+", source):
        raise InputError(f"there is no such file: did you mean gym:{source}?")
    families = {name: _limited(family) for name, family in FAMILIES.items()}
    mdp: TabularMDP = build("file or family", source, families, gamma=None, setting=setting)
    return mdp


def _settle(given: Setting | None, discount: float | None) -> tuple[Setting, list[str]]:
    """The setting, from the caller's and from the source's own discount, and a note if they differ."""
    if given is not None:
        differs = discount not in (None, given.gamma)
        return given, [f"its own discount is {discount}, but it was read with {given}"] * differs
    if discount is None:
        raise NoSetting(f"it states no discount: {GIVE}")
    if discount == 1:
        raise NoSetting(f"its discount is 1, at which a value can be infinite: {GIVE}")
    return Discounted(discount), []


def _file(source: object) -> Path | None:
    """The file that is meant, if any. One that exists goes before a family of the same name."""
    if not isinstance(source, str | os.PathLike):
        return None
    path = Path(os.path.expanduser(source))
    if os.path.isfile(path):
        require_at_most(path.stat().st_size, "bytes")
        return path
    if isinstance(source, str) and re.fullmatch(r"[\w\s-]*(:(?![\\/]).*)?", source):
        return None
    raise InputError("it is not an ordinary file" if path.exists() else "there is no such file")


def _limited(family: Callable[..., TabularMDP]) -> Callable[..., TabularMDP]:
    @wraps(family)
    def make(**options: object) -> TabularMDP:
        given = {key: p.default for key, p in inspect.signature(family).parameters.items()} | options
        sizes = {key: max(value, 0) for key, value in given.items() if isinstance(value, int)}
        shape = sizes.get("states", sizes.get("middle", 1)), sizes.get("actions", 2)
        branching = shape[0] if "dimension" in sizes else sizes.get("branching", 1)
        require_size(*shape, edges=math.prod(shape) * max(branching, sizes.get("dimension", 0)))
        return family(**options)

    return make

"""The theorems that bound an agent's regret, as `run` needs them.

To import the ledger and sympy takes longer than most runs. So the disk cache keeps the numpy code that sympy
makes of our own theorems.
"""

import hashlib
import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial, reduce
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .. import algorithms, mdps
from .._base import store
from .._base.checks import Floats
from ..theory.statements import bounds
from ..theory.statements.bounds import Bound
from .agents import bounding


class Theorem(NamedTuple):
    id: str
    source: str
    seen: str
    bound: Bound


def theorems(spec: str) -> list[Theorem]:
    name = spec.partition(":")[0].strip()
    outlines = None if "::" in spec or not _version() else _cached(_outlines, name)
    if outlines is None:
        return [Theorem(each.id, each.source, each.seen, each.bound) for each in bounding(spec) if each.bound]
    stand_in = partial(_CachedBound, "expression", "trivial", hypotheses={})
    return [
        Theorem(id, source, seen, stand_in(_Symbol(horizon), origin=(name, id), symbols=names))
        for id, source, seen, horizon, names in outlines
    ]


@cache
def _version() -> str:
    """Of the files that the formulas come from. There is none if an installed paper may add some."""
    if entry_points(group="gammaregret.papers"):
        return ""
    folders = [Path(file).parent for file in (__file__, algorithms.__file__, mdps.__file__)]
    return store.digest(np.__version__, list(map(_fingerprint, [*folders, Path(bounds.__file__).parents[1]])))


def _fingerprint(folder: Path) -> list[str]:
    """Of its Python files. Their dates would not do: some builds give every release the same one."""
    files = filter(Path.is_file, sorted(folder.rglob("*.py")))  # An editor's lock may be a dead link.
    return [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]


def _cached(function: Callable[..., Any], *arguments: object) -> Any:
    if (content := store.read(key := store.digest(_version(), function.__name__, arguments))) is None:
        store.write(key, content := json.dumps(function(*arguments)).encode())
    return json.loads(content)


def _outlines(agent: str) -> list[Any] | None:
    """None if a bound is more than a formula."""
    found = [(claim, claim.bound) for claim in bounding(agent) if claim.bound]
    if any(type(bound) is not Bound or bound.from_mdp or bound.hypotheses != {} for _, bound in found):
        return None
    return [(claim.id, claim.source, claim.seen, bound.horizon.name, bound.names) for claim, bound in found]


def _source(agent: str, id: str, part: str, names: tuple[str, ...]) -> str:
    bound: Any = next(claim.bound for claim in bounding(agent) if claim.id == id)
    return inspect.getsource(bounds.as_function(getattr(bound, part), tuple(bound.where.items()), names))


@cache
def _function(*arguments: object) -> Any:
    defined: dict[str, Any] = {}
    exec(_cached(_source, *arguments), vars(np) | {"reduce": reduce}, defined)
    return defined.popitem()[1]


class _Symbol(str):
    """It stands for a sympy symbol."""

    is_Symbol = True
    name = property(str)


@dataclass(frozen=True, eq=False, kw_only=True)
class _CachedBound(Bound):
    """It stands for a claim's Bound. Its `expression` and `trivial` are only the names of those fields."""

    origin: tuple[str, str]  # The agent, and the claim's id.
    symbols: list[str]

    @property
    def names(self) -> list[str]:
        return self.symbols

    def evaluate(self, expression: str, **values: ArrayLike) -> Floats:
        function = _function(*self.origin, expression, tuple(values))
        return np.asarray(function(*(np.asarray(value, np.float64) for value in values.values())))

"""A sweep's plan, checked whole before any work starts."""

import hashlib
import itertools
import math
import tomllib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from .._base.checks import discount, whole
from .._base.errors import InputError
from .._base.files import Json
from .._base.specs import nearest
from ..collection.inputs import agent_file, for_agents, load, named_agent
from ..collection.loading import unload
from ..mdps import TabularMDP

KEYS = ("mdps", "agents", "gammas", "steps", "seeds")
MOST_CELLS = 1_000_000


class Cell(NamedTuple):
    mdp: str
    agent: str
    gamma: float
    steps: int
    seed: int


@dataclass(frozen=True)
class Plan:
    mdps: list[str]
    agents: list[str]
    gammas: list[float]
    steps: list[int]
    seeds: int
    models: dict[tuple[str, float], TabularMDP | str]  # Or why that MDP does not exist at that γ.
    digests: dict[str, str]  # Of the MDPs and agents in files, so that an edited file makes another plan.
    folder: Path = Path()  # From which those files are named.

    def cells(self) -> list[Cell]:
        grid = itertools.product(self.mdps, self.agents, self.gammas, self.steps, range(self.seeds))
        return list(itertools.starmap(Cell, grid))

    def to_json(self) -> Json:
        axes = {key: sorted(getattr(self, key)) for key in KEYS[:-1]}
        return {"format": 1, **axes, "seeds": self.seeds, "sha256": self.digests}


def read_plan(path: Path) -> Plan:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text, as TOML must be") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
    try:
        return _plan(table, path.parent)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _plan(table: Json, folder: Path) -> Plan:
    for key in table:
        if key not in KEYS:
            raise InputError(f"a plan has no key {key!r}{nearest(key, KEYS, or_list=True)}")
    if lacking := [key for key in KEYS if key not in table]:
        raise InputError(f"the plan lacks {' and '.join(lacking)}")
    mdps, agents = (_axis(table, key, str, str) for key in ("mdps", "agents"))
    gammas, steps = _axis(table, "gammas", int | float, discount), _axis(table, "steps", int | float, _steps)
    seeds = whole("seeds", str(table["seeds"]) if isinstance(table["seeds"], bool) else table["seeds"])
    if (cells := seeds * math.prod(map(len, (mdps, agents, gammas, steps)))) > MOST_CELLS:
        raise InputError(f"the plan has {cells:,} cells, and the limit is {MOST_CELLS:,}")
    for agent in agents:
        named_agent(agent, folder)
    unload()
    files = {name: folder / name for name in mdps if (folder / name).is_file()}
    models = {(name, gamma): _model(str(files.get(name, name)), gamma) for name in mdps for gamma in gammas}
    for name in mdps:
        if all(isinstance(models[name, gamma], str) for gamma in gammas):
            raise InputError(models[name, gammas[0]])
    digests = {name: hashlib.sha256(file.read_bytes()).hexdigest() for name, file in files.items()}
    digests |= {agent: _digest(place) for agent in agents if (place := agent_file(agent, folder))}
    return Plan(mdps, agents, gammas, steps, seeds, models, digests, folder.resolve())


def _digest(place: Path) -> str:
    """Of a Python file, or of all those in its package."""
    package = place if place.is_dir() else place.parent
    files = sorted(package.rglob("*.py")) if (package / "__init__.py").is_file() else [place]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def _axis(table: Json, key: str, kind: Any, convert: Callable[[Any], Any]) -> list[Any]:
    given = table[key] if isinstance(table[key], list) else [table[key]]
    if not given or not all(isinstance(value, kind) and not isinstance(value, bool) for value in given):
        raise InputError(
            f"{key} must be a list of {'names' if kind is str else 'numbers'}, not {table[key]!r}"
        )
    values = [convert(value) for value in given]
    value, count = Counter(values).most_common(1)[0]
    if count > 1:
        raise InputError(f"{key} lists {value!r} more than once")
    return values


def _steps(value: float) -> int:
    return whole("steps", int(value) if isinstance(value, float) and value.is_integer() else value)


def _model(source: str, gamma: float) -> TabularMDP | str:
    try:
        return for_agents(load(source, gamma))
    except InputError as error:
        return str(error)

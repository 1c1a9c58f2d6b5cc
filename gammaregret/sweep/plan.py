"""A sweep's plan, checked whole before any work starts."""

import hashlib
import itertools
import math
import re
import tomllib
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from .._base import limits
from .._base.checks import discount, whole
from .._base.errors import InputError
from .._base.files import Json, read_at_most
from .._base.specs import nearest
from ..algorithms.running.protocol import require_its_setting
from ..collection.agents import agent_file, named_agent
from ..collection.inputs import for_agents, load, setting_fields, setting_in
from ..collection.loading import forget, imported_files
from ..mdps import AverageReward, Discounted, Episodic, TabularMDP
from ..mdps.settings import Setting
from ..reports.outputs import BESIDE_A_TRA
from .sources import Sources, with_late_imports

NEEDED = ("mdps", "agents", "steps", "seeds")
SETTINGS = ("gammas", "horizons", "average")  # A plan has one of these.
KEYS = (*NEEDED, *SETTINGS)
DEEP_KEY = re.compile(rf"(?:\.[^.,\n]++){{{limits.DEPTH}}}")  # tomllib takes the square of its depth.


class Cell(NamedTuple):
    mdp: str
    agent: str
    setting: Setting
    steps: int
    seed: int

    def to_json(self) -> Json:
        return {
            "mdp": self.mdp,
            "agent": self.agent,
            **setting_fields(self.setting),
            "steps": self.steps,
            "seed": self.seed,
        }

    @classmethod
    def from_json(cls, row: Json) -> "Cell":
        return cls(row["mdp"], row["agent"], setting_in(row), row["steps"], row["seed"])


@dataclass(frozen=True)
class Plan:
    mdps: list[str]
    agents: list[str]
    settings: list[Setting]  # All of one kind.
    steps: list[int]
    seeds: int
    models: dict[tuple[str, Setting], TabularMDP | str]  # Or why that MDP does not exist in that setting.
    digests: dict[str, str]  # Of the MDPs and agents in files, so that an edited file makes another plan.
    sources: Sources = field(default_factory=Sources)

    def cells(self) -> list[Cell]:
        grid = itertools.product(self.mdps, self.agents, self.settings, self.steps, range(self.seeds))
        return list(itertools.starmap(Cell, grid))

    def to_json(self) -> Json:
        gammas = sorted(setting.gamma for setting in self.settings if setting.gamma is not None)
        horizons = sorted(setting.horizon for setting in self.settings if setting.horizon)
        return {
            "format": 1,
            "mdps": sorted(self.mdps),
            "agents": sorted(self.agents),
            **({"gammas": gammas} if gammas else {"horizons": horizons} if horizons else {"average": True}),
            "steps": sorted(self.steps),
            "seeds": self.seeds,
            "random_ties": True,
            "sha256": self.digests,
            **(
                {"imports": _digest(content for _, content in self.sources.files)}
                if self.sources.files
                else {}
            ),
        }


def read_plan(path: Path) -> Plan:
    try:
        if DEEP_KEY.search(text := read_at_most(path, limits.PLAN_BYTES).decode("utf-8-sig")):
            raise RecursionError
        table = tomllib.loads(text)
    except RecursionError:
        raise InputError(f"{path} is nested too deeply: a plan holds only plain lists") from None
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
    if lacking := [key for key in NEEDED if key not in table]:
        raise InputError(f"the plan lacks {' and '.join(lacking)}")
    mdps, agents = (_axis(table, key, str, str) for key in ("mdps", "agents"))
    settings, steps = _settings(table), _axis(table, "steps", int | float, _steps)
    seeds = whole("seeds", str(table["seeds"]) if isinstance(table["seeds"], bool) else table["seeds"])
    limits.require_at_most(seeds, limits.SEED, "seeds")
    if (cells := seeds * math.prod(map(len, (mdps, agents, settings, steps)))) > limits.CELLS:
        raise InputError(f"the plan has {cells:,} cells, and the limit is {limits.CELLS:,}")
    limits.require_at_most(len(mdps) * len(settings), limits.MODELS, "the number of MDPs times settings")
    code = {agent: _package(place) for agent in agents if (place := agent_file(agent, folder))}
    imported = set().union(*code.values())
    forget()
    for agent in agents:
        require_its_setting(named_agent(agent, folder), settings[0])
        imported.update(imported_files())
    imported = with_late_imports(imported, folder.resolve())
    sources = Sources(folder.resolve(), tuple((file, file.read_bytes()) for file in sorted(imported)))
    files = {name: folder / name for name in mdps if (folder / name).is_file()}
    models = {(name, each): _model(str(files.get(name, name)), each) for name in mdps for each in settings}
    for name in mdps:
        if all(isinstance(models[name, each], str) for each in settings):
            raise InputError(models[name, settings[0]])
    digests = {name: _digest(map(Path.read_bytes, _with_rewards(file))) for name, file in files.items()}
    digests |= {agent: _digest(map(Path.read_bytes, files)) for agent, files in code.items()}
    return Plan(mdps, agents, settings, steps, seeds, models, digests, sources)


def _settings(table: Json) -> list[Setting]:
    if not isinstance(table.get("average", False), bool):
        raise InputError(f"average must be true or false, not {table['average']!r}")
    given = [key for key in SETTINGS if key in table and (key != "average" or table[key])]
    if not given:
        raise InputError("the plan lacks gammas, or horizons, or average = true")
    if len(given) > 1:
        raise InputError(f"{' and '.join(given)} name different settings: a plan has only one of them")
    if "gammas" in given:
        return [Discounted(gamma) for gamma in _axis(table, "gammas", int | float, discount)]
    if "horizons" in given:
        return [Episodic(horizon) for horizon in _axis(table, "horizons", int, int)]
    return [AverageReward()]


def _digest(contents: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(contents)).hexdigest()


def _with_rewards(file: Path) -> list[Path]:
    """A .tra file has them in files beside it."""
    beside = sorted(file.parent.iterdir()) if file.suffix.lower() == ".tra" else []
    named = [each for each in beside if re.match(rf"{re.escape(file.stem)}\d*\.", each.name)]
    return [file, *(each for each in named if each.suffix.lower() in BESIDE_A_TRA)]


def _package(place: Path) -> list[Path]:
    """A Python file or, if it is in a package, all the files of that."""
    package = place if place.is_dir() else place.parent
    return sorted(package.rglob("*.py")) if (package / "__init__.py").is_file() else [place]


def _axis(table: Json, key: str, kind: Any, convert: Callable[[Any], Any]) -> list[Any]:
    given = table[key] if isinstance(table[key], list) else [table[key]]
    if not given or not all(isinstance(value, kind) and not isinstance(value, bool) for value in given):
        wanted = {str: "names", int: "whole numbers"}.get(kind, "numbers")
        raise InputError(f"{key} must be a list of {wanted}, not {table[key]!r}")
    if any(isinstance(value, int) and abs(value) >= 2**1024 for value in given):
        raise InputError(f"{key} has a number past the limit of floating point")
    values = [convert(value) for value in given]
    value, count = Counter(values).most_common(1)[0]
    if count > 1:
        raise InputError(f"{key} lists {value!r} more than once")
    return values


def _steps(value: float) -> int:
    steps = whole("steps", int(value) if isinstance(value, float) and value.is_integer() else value)
    return limits.require_at_most(steps, limits.STEPS, "steps")


def _model(source: str, setting: Setting) -> TabularMDP | str:
    try:
        return for_agents(load(source, setting))
    except InputError as error:
        return str(error)

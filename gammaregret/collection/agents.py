"""Agents, as the command line and a sweep's plan name them: `name:options`, or `PLACE::name:options`."""

import importlib
import inspect
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from .._base.errors import InputError, describe
from .._base.specs import build, options_in
from ..algorithms import Agent
from ..algorithms.registry import SHIPPED
from ..algorithms.running.learners import own_loop, takes_a_task
from ..algorithms.running.protocol import cannot_learn, made_for
from .loading import load, unload

if TYPE_CHECKING:  # A shipped agent does without claims, and so without Hypothesis.
    from ..theory.statements import Claim, Paper


def named_agent(spec: str, folder: Path = Path()) -> Agent:
    """A PLACE is a Python file, a package's folder or the name of a module. Paths start from `folder`."""
    place, _, rest = spec.rpartition("::")
    if not place and _name(spec) in SHIPPED:
        return agent_of(rest, [])
    from .catalogue import papers_of

    if not place:
        return agent_of(rest, papers_of(None))
    with as_the_users(spec):
        module = _module(place, folder)
        return agent_of(rest, papers_of(module), _candidates(module, _name(spec)))


def agent_of(spec: str, papers: "Sequence[Paper]", others: Mapping[str, Any] | None = None) -> Agent:
    theirs = {name: each for paper in reversed(papers) for name, each in paper.agents.items()}
    makers = {name: _maker(each) for name, each in {**(others or {}), **theirs}.items()}
    return build("agent", spec, SHIPPED | makers)


def bounding(spec: str) -> "list[Claim]":
    """The claims that bound the regret of the agent that `spec` names."""
    from .catalogue import papers_of

    place, name = spec.rpartition("::")[0], _name(spec)
    if not place:
        return [paper.bounds[name] for paper in papers_of(None) if name in paper.bounds]
    module = _module(place, Path())
    return [
        claim
        for paper in papers_of(module)
        for known_as, claim in paper.bounds.items()
        if known_as == name or paper.agents.get(known_as, paper) is vars(module).get(name)
    ]


@contextmanager
def as_the_users(spec: str) -> Iterator[None]:
    """An error in a user's agent gets one line, with the place in their code. Its prints stay out of JSON."""
    if "::" not in spec:
        yield
        return
    try:
        with redirect_stdout(sys.stderr):
            yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"{spec}: {describe(error)}") from None


def agent_file(spec: str, folder: Path = Path()) -> Path | None:
    """The file or the package in which a user's agent is written, unless it is installed."""
    place = spec.rpartition("::")[0]
    if "\0" in place:
        raise InputError(f"{place!r} is no path")
    if not _is_a_module(place, folder):
        return (folder / place).resolve() if place else None
    path = folder.resolve().joinpath(*place.split("."))
    return next((each for each in (path, path.with_suffix(".py")) if _source(each).is_file()), None)


def _is_a_module(place: str, folder: Path) -> bool:
    dotted = all(part.isidentifier() for part in place.split("."))
    return dotted and not place.endswith(".py") and not _source(folder / place).is_file()


def _source(path: Path) -> Path:
    return path / "__init__.py" if path.is_dir() else path


def _module(place: str, folder: Path) -> ModuleType:
    if (path := agent_file(f"{place}::", folder)) is None:
        unload()
        try:
            return importlib.import_module(place)
        except ModuleNotFoundError as error:
            if not f"{place}.".startswith(f"{error.name}."):
                raise
            raise InputError(f"there is no module {place}, in this folder or installed") from None
    return load(_source(path), folder.resolve() if _is_a_module(place, folder) else None)


def _name(spec: str) -> str:
    return spec.rpartition("::")[2].partition(":")[0].strip()


def options_of(spec: str) -> list[str]:
    return list(options_in(spec.rpartition("::")[2].partition(":")[2]))


def _candidates(module: ModuleType, wanted: str) -> dict[str, Any]:
    """The name that is wanted, and for a hint all that is written in the module and might be an agent."""
    from ..theory.statements import Claim

    return {
        name: value
        for name, value in vars(module).items()
        if (callable(value) or own_loop(value)) and not isinstance(value, Claim | ModuleType)
        if name == wanted or getattr(value, "__module__", None) == module.__name__
    }


def _maker(given: Any) -> Callable[..., Agent]:
    """A function of the options. They go to what makes the agent, or else to the agent, after its task."""
    if not callable(given):
        return lambda: given
    if not takes_a_task(given):
        return given  # type: ignore[no-any-return]
    options = list(inspect.signature(given).parameters.values())[1:]

    def make(**values: object) -> Any:
        defaults = {each.name: each.default for each in options if each.default is not each.empty}
        if not (defaults or values):
            return given
        agent = partial(given, **values)
        known = {name: value for name, value in vars(given).items() if isinstance(value, int | float)}
        name = getattr(given, "__name__", type(given).__name__)
        vars(agent).update(known | defaults | values, __name__=name, made_for=made_for(given))  # For a Bound.
        vars(agent).update(cannot_learn=partial(cannot_learn, given))
        return agent

    make.__signature__ = inspect.Signature(options)  # type: ignore[attr-defined]
    return make

"""MDPs and agents, as the command line and a sweep's plan name them."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .. import algorithms
from .._base.errors import InputError
from .._base.files import Json
from .._base.specs import build
from ..mdps import TabularMDP, read_mdp
from ..mdps.settings import AverageReward, Discounted, Episodic, Setting
from ..theory.checking.verdicts import describe
from ..theory.statements import Claim, Paper
from ..theory.statements.claims import required
from ..theory.statements.paper import shipped_agents
from .catalogue import papers_at


def load(source: str, setting: float | Setting, outcome: str | None = None) -> TabularMDP:
    """Commands print the MDP's notes, so they need not be warnings too."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return read_mdp(source, setting, outcome)


def for_agents(mdp: TabularMDP, gamma: float | None = None) -> TabularMDP:
    """With rewards in [0, 1], and a note if they had to be scaled. That changes no optimal policy."""
    low, high = float(mdp.rewards.min()), float(mdp.rewards.max())
    rewards, notes = mdp.rewards, mdp.notes
    if low < 0 or high > 1:
        # Halves cannot overflow.
        rewards = ((mdp.rewards / 2 - low / 2) / (high / 2 - low / 2 or 1)).clip(0, 1)
        notes += (
            f"Rewards were scaled to [0, 1] from [{low:.10g}, {high:.10g}]. "
            "Regrets, errors and bounds are in the scaled units.",
        )
    setting = mdp.setting if gamma is None else gamma
    return TabularMDP(
        mdp.as_given,
        rewards,
        setting,
        bernoulli=mdp.bernoulli,
        start=mdp.start,
        features=mdp.features,
        notes=notes,
    )


def setting_fields(setting: Setting) -> Json:
    """As results hold a setting. With no gamma and no horizon, it is average reward."""
    return {"gamma": setting.gamma} | ({"horizon": setting.horizon} if setting.horizon else {})


def setting_in(fields: Json) -> Setting:
    if fields["gamma"] is not None:
        return Discounted(fields["gamma"])
    return Episodic(fields["horizon"]) if "horizon" in fields else AverageReward()


def named_agent(spec: str, folder: Path = Path()) -> "algorithms.Agent":
    """`name:options` for a shipped agent or one in the ledger, or `FILE::name:options` for a user's paper."""
    shipped = spec.partition(":")[0].strip() in shipped_agents() and "::" not in spec
    papers = [] if shipped else papers_at(agent_file(spec, folder))  # The ledger is slow to import.
    with as_the_users(spec):
        return agent_of(spec.rpartition("::")[2], papers)


@contextmanager
def as_the_users(spec: str) -> Iterator[None]:
    """An error in a user's agent gets one line, with the place in their code."""
    try:
        yield
    except Exception as error:
        if isinstance(error, InputError) or "::" not in spec:
            raise
        raise InputError(f"{spec}: {describe(error)}") from None


def agent_file(spec: str, folder: Path = Path()) -> Path | None:
    """The file or the package in which a user's agent is written."""
    place = spec.rpartition("::")[0]
    if "\0" in place:
        raise InputError(f"{place!r} is no path")
    return (folder / place).resolve() if place else None


def agent_of(spec: str, papers: Sequence[Paper]) -> "algorithms.Agent":
    theirs = {name: _maker(each) for paper in reversed(papers) for name, each in paper.agents.items()}
    return build("agent", spec, shipped_agents() | theirs)


def _maker(given: Callable[..., Any]) -> "Callable[..., algorithms.Agent]":
    """What takes a `task` is an agent already, and has no options."""
    return (lambda: given) if required(given) == ["task"] else given


def bounding(spec: str) -> list[Claim]:
    """The claims that bound the regret of the agent that `spec` names."""
    name = spec.rpartition("::")[2].partition(":")[0].strip()
    papers = papers_at(agent_file(spec))
    return [paper.bounds[name] for paper in papers if name in paper.bounds]

"""Trying the claims about tabular MDPs on a user's own MDP alone."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import astuple, replace

from hypothesis import strategies as st

from .._base.errors import InputError
from ..collection.inputs import for_agents, load
from ..mdps import Discounted, TabularMDP
from ..mdps.formats.reading import NoSetting
from ..mdps.settings import Setting
from ..theory.checking import Result
from ..theory.checking.heartbeat import Listener
from ..theory.checking.instances.engines import pilot
from ..theory.checking.pipeline import run
from ..theory.checking.witnesses.witness import FOLDER
from ..theory.statements import Bound, Budget, Claim, Verdict
from ..theory.statements.measuring import values_on
from ..theory.strategies.horizons import bites_from

PILOT = 40  # Instances that are drawn to see which settings a claim is about.
MOST_PAIRS = 5000  # Of a user's own MDP, since lemmas are checked at every pair of every step.


def own_mdps(source: str, setting: Setting | None, outcome: str | None) -> list[TabularMDP]:
    try:
        settings = [(mdp := load(source, setting, outcome)).setting]
    except NoSetting:
        mdp, settings = load(source, 0.0, outcome), [Discounted(gamma) for gamma in (0, 0.5, 0.9)]
    if mdp.rewards.size > MOST_PAIRS:
        raise InputError(
            f"--mdp takes at most {MOST_PAIRS:,} state-action pairs, and {source} has {mdp.rewards.size:,}"
        )
    return [for_agents(mdp.with_setting(each)) for each in settings]


def is_about(claim: Claim, mdp: TabularMDP) -> bool:
    """A claim speaks only of the settings that it draws."""
    if not (claim.expected == Verdict.SURVIVED and isinstance(claim.over, Mapping) and "mdp" in claim.over):
        return False
    kinds = set()
    with suppress(Exception):  # The check meets the same error, and reports it.
        for instance in pilot(claim.strategy(), PILOT):
            kinds.add(instance["mdp"].setting.kind)
            if mdp.setting.kind in kinds:
                break
    return mdp.setting.kind in (kinds or {Discounted.kind})


def check_on(mdps: Sequence[TabularMDP], claim: Claim, seed: int, effort: str, listener: Listener) -> Result:
    """A user's MDP was not built to make a bound bite. So it has no regimes, and may be vacuous."""
    assert isinstance(claim.over, Mapping)
    share = min(1, 20 / mdps[0].rewards.size)
    budget = Budget(*(max(int(count * share), 10) for count in astuple(claim.budget)))
    over = {**claim.over, "mdp": st.sampled_from(mdps)}
    result = run(
        replace(claim, over=over, budget=budget, regimes={}, note=""),
        seed,
        effort,
        stored=False,
        folder=FOLDER / "own-mdp",
        listener=listener,
    )
    if result.verdict != Verdict.VACUOUS:
        return result
    note = "Nothing was at stake on this MDP."
    with suppress(InputError):  # The bound has symbols that no MDP settles.
        note += _vacuity(claim.bound, mdps[0]) if claim.bound else ""
    return replace(result, claim=replace(claim, expected=Verdict.VACUOUS), note=note)


def _vacuity(bound: Bound, mdp: TabularMDP) -> str:
    if not (earliest := bound.informative_from(**values_on(bound, mdp))):
        return ""
    here, name = bites_from(lambda _, steps: float(bound.at(steps, mdp)), mdp), bound.horizon.name
    return f" At {mdp.setting} the bound is informative from {name} = {earliest:,} at the earliest." + (
        f" Here it takes {name} = {here:,}." if here else " Here it never is, as no policy keeps losing."
    )

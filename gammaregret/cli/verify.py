"""Checking a selection of claims, and replaying a witness."""

import math
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import closing, redirect_stdout, suppress
from dataclasses import astuple, replace
from functools import partial
from pathlib import Path

from hypothesis import strategies as st
from rich.console import Console

from .._base.errors import InputError, describe
from .._base.supervision import Beat, Done, Running, supervised
from ..collection.inputs import for_agents, load, with_own_discount
from ..collection.leaning import with_leanings
from ..collection.loading import unload
from ..collection.selection import Name, claim_to_replay, select
from ..mdps import Discounted, TabularMDP
from ..mdps.settings import Setting
from ..reports.progress import Display
from ..reports.tables import Row, terminal
from ..theory.checking import Result, Witness, check, load_witness, pulse, replay
from ..theory.checking.instances.drawing import pilot
from ..theory.checking.witnesses.witness import FOLDER
from ..theory.statements import Bound, Budget, Claim, Verdict
from ..theory.strategies.horizons import bites_from

PILOT = 40  # Instances that are drawn to see which settings a claim is about.
MOST_PAIRS = 5000  # Of a user's own MDP, since lemmas are checked at every pair of every step.


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with the verdicts that were reached before it."""

    def __init__(self, rows: list[Row], claims: int):
        super().__init__(f"interrupted after {len(rows)} of {claims} claims")
        self.rows = rows


def verify(
    patterns: Sequence[str],
    seed: int,
    effort: str,
    workers: int | None,
    stored: bool,
    mdps: Sequence[TabularMDP] = (),
    *,
    timeout: float = math.inf,
    console: Console | None = None,
    unloadable: list[str] | None = None,
) -> list[Row]:
    """`timeout` is for one call of a claim. Verdicts appear on `console` as they are reached."""
    with redirect_stdout(sys.stderr):  # What a user's file prints must not land in the JSON.
        claims = {name: name.find() for name in select(patterns, unloadable=unloadable)}
    unload()
    if (
        mdps
        and claims
        and not (claims := {n: claim for n, claim in claims.items() if _is_about(claim, mdps[0])})
    ):
        raise InputError(
            "--mdp needs claims that should survive and draw a parameter `mdp` "
            f"of the {mdps[0].setting.kind} setting, and none is selected"
        )
    longest_first = sorted(claims, key=lambda name: -claims[name].budget.steps)
    work = partial(_check, seed=seed, effort=effort, stored=stored, mdps=mdps)
    late = f"one call took longer than the --timeout of {timeout:g} s"
    rows: dict[Name, Row] = {}

    def reached() -> list[Row]:
        return with_leanings([rows[name] for name in claims if name in rows])

    try:
        with (
            Display(console or terminal(stderr=True), len(claims)) as display,
            closing(supervised(work, longest_first, workers, timeout)) as events,
        ):
            for event in events:
                name = event.job
                if isinstance(event, Running):
                    display.running(name, name.id, event.share, event.seconds)
                    continue
                row = event.outcome if isinstance(event, Done) else _failed(claims[name], event.cause or late)
                rows[name] = row | {"file": name.file and Path(os.path.relpath(name.file)).as_posix()}
                display.reached(name, rows[name])
    except KeyboardInterrupt:
        raise Interrupted(reached(), len(claims)) from None
    return reached()


def _check(name: Name, beat: Beat, seed: int, effort: str, stored: bool, mdps: Sequence[TabularMDP]) -> Row:
    claim = name.find()
    pulse.listener, pulse.share = beat, 0.0
    pulse.beat()
    try:
        result = _check_on(mdps, claim, seed, effort) if mdps else check(claim, seed, effort, stored=stored)
        return result.to_json()
    except BaseException as error:  # Such as `pytest.skip`, which is no Exception.
        return _failed(claim, describe(error))


def _failed(claim: Claim, cause: str) -> Row:
    return Result(claim=claim, verdict=Verdict.INCONCLUSIVE, error=cause).to_json()


def own_mdps(source: str, setting: Setting | None, outcome: str | None) -> list[TabularMDP]:
    own = load(source, setting, outcome) if setting else with_own_discount(source, outcome)
    mdp = own or load(source, 0.0, outcome)
    if mdp.rewards.size > MOST_PAIRS:
        raise InputError(
            f"--mdp takes at most {MOST_PAIRS:,} state-action pairs, and {source} has {mdp.rewards.size:,}"
        )
    return [for_agents(mdp)] if own else [for_agents(mdp, gamma) for gamma in (0, 0.5, 0.9)]


def _is_about(claim: Claim, mdp: TabularMDP) -> bool:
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


def _check_on(mdps: Sequence[TabularMDP], claim: Claim, seed: int, effort: str) -> Result:
    """A user's MDP was not built to make a bound bite. So it has no regimes, and may be vacuous."""
    assert isinstance(claim.over, Mapping)
    share = min(1, 20 / mdps[0].rewards.size)
    budget = Budget(*(max(int(count * share), 10) for count in astuple(claim.budget)))
    over = {**claim.over, "mdp": st.sampled_from(mdps)}
    result = check(
        replace(claim, over=over, budget=budget, regimes={}, note=""),
        seed,
        effort,
        stored=False,
        witnesses=FOLDER / "own-mdp",
    )
    if result.verdict != Verdict.VACUOUS:
        return result
    note = "Nothing was at stake on this MDP."
    with suppress(InputError):  # The bound has symbols that no MDP settles.
        note += _vacuity(claim.bound, mdps[0]) if claim.bound else ""
    return replace(result, claim=replace(claim, expected=Verdict.VACUOUS), note=note)


def _vacuity(bound: Bound, mdp: TabularMDP) -> str:
    if not (earliest := bound.informative_from(**bound.values_on(mdp))):
        return ""
    here, name = bites_from(lambda _, steps: float(bound.at(steps, mdp)), mdp), bound.horizon.name
    return f" At {mdp.setting} the bound is informative from {name} = {earliest:,} at the earliest." + (
        f" Here it takes {name} = {here:,}." if here else " Here it never is, as no policy keeps losing."
    )


def replay_file(path: Path, claims: Path | None, agent: str | None = None, like: str | None = None) -> Row:
    """One instance proves nothing, so it is as expected if it refutes the claim just when it should."""
    witness = load_witness(path)
    if witness.file is None and witness.claim.startswith("agent/"):
        from .check_agent import replay_agent

        result = replay_agent(witness, agent, like)
    elif agent or like:
        raise InputError(f"--agent and --like are for a witness of check_agent, and {path} is none")
    else:
        result = replay(_claim_of(witness, path, claims), witness)
    agrees = (result.verdict == Verdict.REFUTED) == (result.claim.expected == Verdict.REFUTED)
    as_expected = agrees and result.verdict != Verdict.INCONCLUSIVE
    return result.to_json() | {"as_expected": as_expected, "witness_file": None}


def _claim_of(witness: Witness, path: Path, claims: Path | None) -> Claim:
    if claims is None and witness.file is not None:
        # The witness names its file from where the run was, which is usually a folder above it.
        places = [folder / witness.file for folder in (Path.cwd(), *path.resolve().parents)]
        claims = next((place for place in places if place.is_file()), None)
        if claims is None:
            raise InputError(
                f"{path} is a witness of a claim in {witness.file}: say where with --claims FILE"
            )
    return claim_to_replay(claims and claims.resolve(), witness)

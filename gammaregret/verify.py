"""Checking a selection of claims, and replaying a witness."""

import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import astuple, replace
from functools import partial
from pathlib import Path

from hypothesis import strategies as st

from .inputs import for_agents, load
from .mdps import TabularMDP
from .report import Row
from .selection import Name, claim_to_replay, select
from .theory.checking import Budget, Claim, Result, Verdict, check, load_witness, replay
from .theory.checking.witness import FOLDER
from .theory.strategies.horizons import bites_from
from .workers import run_all

MOST_PAIRS = 5000  # Of a user's own MDP, since lemmas are checked at every pair of every step.


def verify(
    patterns: Sequence[str],
    seed: int,
    effort: str,
    workers: int | None,
    stored: bool,
    mdps: Sequence[TabularMDP] = (),
) -> list[Row]:
    with redirect_stdout(sys.stderr):  # What a user's file prints must not land in the JSON.
        names = select(patterns)
    if mdps and not (names := [name for name in names if _about_any_mdp(name.find())]):
        raise ValueError(
            "--mdp needs claims that should survive and draw a parameter `mdp`, and none is selected"
        )
    longest_first = sorted(names, key=lambda name: -name.find().budget.steps)
    work = partial(_check, seed=seed, effort=effort, stored=stored, mdps=mdps)
    rows = run_all("claims", work, longest_first, workers)
    return [rows[longest_first.index(name)] for name in names]


def _check(name: Name, seed: int, effort: str, stored: bool, mdps: Sequence[TabularMDP]) -> Row:
    with redirect_stdout(sys.stderr):
        result = (
            _check_on(mdps, name.find(), seed, effort)
            if mdps
            else check(name.find(), seed, effort, stored=stored)
        )
    return result.to_json() | {"file": name.file and Path(os.path.relpath(name.file)).as_posix()}


def own_mdps(source: str, gamma: float | None, outcome: str | None) -> list[TabularMDP]:
    mdp = load(source, gamma or 0.0, outcome)
    if mdp.rewards.size > MOST_PAIRS:
        raise ValueError(
            f"--mdp takes at most {MOST_PAIRS:,} state-action pairs, and {source} has {mdp.rewards.size:,}"
        )
    return [for_agents(mdp, discount) for discount in ((0, 0.5, 0.9) if gamma is None else (gamma,))]


def _about_any_mdp(claim: Claim) -> bool:
    return claim.expected == Verdict.SURVIVED and isinstance(claim.over, Mapping) and "mdp" in claim.over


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
    if (bound := claim.bound) is not None:
        sizes = {"S": mdps[0].n_states, "A": mdps[0].n_actions, "gamma": mdps[0].gamma}
        if earliest := bound.informative_from(**sizes):
            here = bites_from(lambda _, steps: float(bound(**sizes, T=steps)), mdps[0])
            note += (
                f" At γ = {sizes['gamma']:g} the bound is informative from T = {earliest:,} at the earliest."
            )
            note += (
                f" Here it takes T = {here:,}." if here else " Here it never is, as no policy keeps losing."
            )
    return replace(result, claim=replace(claim, expected=Verdict.VACUOUS), note=note)


def replay_file(path: Path, claims: Path | None) -> Row:
    """One instance proves nothing, so it is as expected if it refutes the claim just when it should."""
    witness = load_witness(path)
    if witness.file is None and witness.claim.startswith("agent/"):
        raise ValueError(
            f"{path} is from check_agent, and holds no agent: call that again, and it tries this first"
        )
    if claims is None and witness.file is not None:
        # The witness names its file from where the run was, which is usually a folder above it.
        places = [folder / witness.file for folder in (Path.cwd(), *path.resolve().parents)]
        claims = next((place for place in places if place.is_file()), None)
        if claims is None:
            raise ValueError(
                f"{path} is a witness of a claim in {witness.file}: say where with --claims FILE"
            )
    claim = claim_to_replay(claims and claims.resolve(), witness)
    result = replay(claim, witness)
    agrees = (result.verdict == Verdict.REFUTED) == (claim.expected == Verdict.REFUTED)
    as_expected = agrees and result.verdict != Verdict.INCONCLUSIVE
    return result.to_json() | {"as_expected": as_expected, "witness_file": None}

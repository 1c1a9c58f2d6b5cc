"""Checking a selection of claims, and replaying a witness."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

from .report import Row
from .selection import Name, select
from .theory.checking import Verdict, check, load_witness, replay
from .workers import run_all


def verify(patterns: Sequence[str], seed: int, effort: str, workers: int | None, stored: bool) -> list[Row]:
    with redirect_stdout(sys.stderr):  # What a user's file prints must not land in the JSON.
        names = select(patterns)
    longest_first = sorted(names, key=lambda name: -name.find().budget.steps)
    rows = run_all("claims", partial(_check, seed=seed, effort=effort, stored=stored), longest_first, workers)
    return [rows[longest_first.index(name)] for name in names]


def _check(name: Name, seed: int, effort: str, stored: bool) -> Row:
    with redirect_stdout(sys.stderr):
        return check(name.find(), seed, effort, stored=stored).to_json()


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
    claim = Name(claims and claims.resolve(), witness.claim).find()
    result = replay(claim, witness)
    agrees = (result.verdict == Verdict.REFUTED) == (claim.expected == Verdict.REFUTED)
    as_expected = agrees and result.verdict != Verdict.INCONCLUSIVE
    return result.to_json() | {"as_expected": as_expected, "witness_file": None}

"""Running a claim again on a witness, in a worker.

A witness names Python files, and may come from a stranger. So those files are run only for a witness in the
store of the folder that the user works in. For any other, the user names them.
"""

import shlex
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from .._base.errors import InputError
from .._base.supervision import Done, Heartbeat, Lost, supervised
from ..collection.loading import shown
from ..collection.selection import claim_to_replay
from ..records import Record
from ..theory import checking
from ..theory.checking import Result, Witness, load_witness
from ..theory.checking.witnesses.codec import decode
from ..theory.checking.witnesses.witness import FOLDER
from ..theory.statements import Claim, Verdict
from .formulas import written_formula

if TYPE_CHECKING:
    from ..algorithms import Agent


@dataclass(frozen=True)
class Replay:
    """A witness, and what the user names in place of the code that it names."""

    path: Path
    claims: Path | None = None
    agent: str | None = None
    like: str | None = None


def replay(job: Replay, timeout: float) -> Record:
    with closing(supervised(_replay, [job], 1, timeout)) as events:
        ending = next(event for event in events if isinstance(event, Done | Lost))
    if isinstance(ending, Done):
        record: Record = ending.outcome
        return record
    id, cause = load_witness(job.path).claim, ending.cause
    return Record(id=id, verdict="inconclusive", error=cause, details=[cause])


def _replay(job: Replay, heartbeat: Heartbeat) -> Record:
    """One instance proves nothing, so it is as expected if it refutes the claim just when it should."""
    witness = load_witness(job.path)
    if witness.file is None and witness.claim.startswith("agent/"):
        result = _replay_agent(job, witness, heartbeat)
    elif job.agent or job.like:
        raise InputError(f"--agent and --like are for a witness of check_agent, and {job.path} is none")
    else:
        claim = _own_formula(job, witness) or claim_to_replay(_claims_file(job, witness), witness)
        heartbeat(0)
        result = checking.replay(claim, witness, heartbeat)
    agrees = (result.verdict == Verdict.REFUTED) == (result.claim.expected == Verdict.REFUTED)
    as_expected = agrees and result.verdict != Verdict.INCONCLUSIVE
    return replace(Record(**result.to_json()), as_expected=as_expected, witness_file=None)


def _own_formula(job: Replay, witness: Witness) -> Claim | None:
    """The witness's own LaTeX, which is no code, unless today's claim of that name is at hand."""
    match witness.subject:
        case {"formula": str(statement), "given": list(given), **rest} if not job.claims:
            if "mark" in rest or (witness.file and not _store_of(job.path)):
                return written_formula(statement, given, witness.claim)
    return None


def _claims_file(job: Replay, witness: Witness) -> Path | None:
    if job.claims or witness.file is None:
        return job.claims and job.claims.resolve()
    file = _folder_of_run(job.path, witness.file, "--claims") / witness.file
    if not file.is_file():
        raise InputError(
            f"{job.path} is a witness of a claim in {witness.file}: say where with --claims FILE"
        )
    return file.resolve()


def _replay_agent(job: Replay, witness: Witness, heartbeat: Heartbeat) -> Result:
    from ..theory.agent_checks.witnesses import replay_on  # It brings numba.

    reference = _agent(job, witness, "like", job.like) if witness.claim.endswith("/like") else None
    if (agent := _agent(job, witness, "agent", job.agent)) is None:
        raise InputError(
            f"{job.path} is from check_agent, and holds no agent that has a name in a file: "
            "give one with --agent FILE::NAME, or call check_agent again, which tries this first"
        )
    return replay_on(agent, reference, witness, heartbeat)


def _agent(job: Replay, witness: Witness, role: str, given: str | None) -> "Agent | None":
    from ..collection.agents import agent_file, named_agent

    address = given or (witness.subject or {}).get(role)
    if not isinstance(address, str):
        return decode(address)  # type: ignore[no-any-return]
    if given or "::" not in address:
        return named_agent(address)
    folder = _folder_of_run(job.path, address, f"--{role}")
    if (file := agent_file(address, folder)) and not file.exists():
        raise InputError(f"{job.path} is a witness of {address}: say where that is with --{role}")
    return named_agent(address, folder)


def _store_of(path: Path) -> Path | None:
    """The current folder, or one above it, whose store holds the witness."""
    folders = (Path.cwd(), *Path.cwd().parents)
    return next((each for each in folders if path.resolve().is_relative_to((each / FOLDER).resolve())), None)


def _folder_of_run(path: Path, code: str, option: str) -> Path:
    """Where the witness's paths start."""
    if folder := _store_of(path):
        return folder
    raise InputError(
        f"{shown(path)} is not in this folder's {FOLDER}, so the code that it names is not run. "
        f"If you trust that code, name it yourself, as in {option} {shlex.quote(code)}"
    )

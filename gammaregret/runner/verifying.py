"""Checking a selection of claims, each in a worker."""

import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import closing, redirect_stdout
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from .._base.errors import InputError, describe
from .._base.supervision import Done, Heartbeat, Running, supervised
from ..collection.citations import graph_of
from ..collection.loading import unload
from ..collection.selection import Name, select
from ..mdps import TabularMDP
from ..records import Options, Record, Report
from ..reports.progress import Display
from ..theory.checking import Result
from ..theory.checking.pipeline import run
from ..theory.proof_graph import ProofGraph
from ..theory.statements import Claim, Verdict
from .own_mdps import check_on, is_about


@dataclass(frozen=True)
class Selection:
    claims: Mapping[Name, Claim]
    keys: Mapping[Name, str]  # In the graph.
    graph: ProofGraph[str]
    unloadable: Sequence[str]


def selection_of(patterns: Sequence[str], mdps: Sequence[TabularMDP] = ()) -> Selection:
    """With `mdps`, only the claims that speak of them."""
    try:
        with redirect_stdout(sys.stderr):  # What a user's file prints must not land in the JSON.
            names, unloadable = select(patterns)
            keys, graph = graph_of(names)
            found = ((name, name.find()) for name in names)
            claims = {name: claim for name, claim in found if not mdps or is_about(claim, mdps[0])}
    finally:
        unload()
    if names and not claims:
        raise InputError(
            "--mdp needs claims that should survive and draw a parameter `mdp` "
            f"of the {mdps[0].setting.kind} setting, and none is selected"
        )
    return Selection(claims, dict(zip(names, keys, strict=True)), graph, unloadable)


def verify(
    selection: Selection, options: Options, display: Display, mdps: Sequence[TabularMDP] = ()
) -> Report:
    """After Ctrl-C, the report has the verdicts that were reached before it."""
    claims, records, interruption = selection.claims, dict[Name, Record](), None
    longest_first = sorted(claims, key=lambda name: -claims[name].budget.steps)
    work = partial(_check, options=options, mdps=mdps)
    try:
        with closing(supervised(work, longest_first, options.workers, options.timeout)) as events:
            for event in events:
                name = event.job
                if isinstance(event, Running):
                    display.running(name, name.id, event.share, event.seconds)
                    continue
                record = event.outcome if isinstance(event, Done) else _failed(claims[name], event.cause)
                file = name.file and Path(os.path.relpath(name.file)).as_posix()
                records[name] = replace(record, file=file, key=selection.keys[name])
                display.reached(name, record, len(claims))
    except KeyboardInterrupt:
        interruption = f"interrupted after {len(records)} of {len(claims)} claims"
    report = Report(options, (), selection.graph, selection.unloadable, interruption)
    return report.with_records(records[name] for name in claims if name in records)


def _check(name: Name, heartbeat: Heartbeat, options: Options, mdps: Sequence[TabularMDP]) -> Record:
    claim = name.find()
    heartbeat(0)
    try:
        if mdps:
            return Record(**check_on(mdps, claim, options.seed, options.effort, heartbeat).to_json())
        return Record(
            **run(claim, options.seed, options.effort, options.stored, listener=heartbeat).to_json()
        )
    except BaseException as error:  # Such as `pytest.skip`, which is no Exception.
        return _failed(claim, describe(error))


def _failed(claim: Claim, cause: str) -> Record:
    return Record(**Result(claim=claim, verdict=Verdict.INCONCLUSIVE, error=cause).to_json())

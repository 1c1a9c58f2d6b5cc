"""From a LaTeX paper and its claims to the verdict of each statement."""

import dis
import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from .._base.errors import InputError
from ..latex import Manuscript, read_paper
from ..records import Options, Report
from ..reports.coverage import Check, Coverage, cover, require_labels
from ..reports.progress import Display


def read_with_table(main: Path, table: Path | None) -> Manuscript:
    """The paper may `\\input` the table that this run is the first to write."""
    try:
        return read_paper(main)
    except InputError:
        if table is None or table.exists():
            raise
    table = table.resolve()
    table.parent.mkdir(parents=True, exist_ok=True)
    table.touch(exist_ok=False)
    try:
        return read_paper(main)
    finally:
        table.unlink()


def check_paper(paper: Manuscript, patterns: Sequence[str], options: Options, display: Display) -> Coverage:
    if not patterns:
        return Coverage(cover(paper, []), Report(options), paper.notes)
    from .verifying import selection_of, verify  # A mere list need not wait for the checker.

    selection = selection_of(patterns)
    graph, checks = selection.graph, dict[str, Check]()
    claims = {selection.keys[name]: claim for name, claim in selection.claims.items()}
    for key in [*claims, *(key for key, lemma in graph.items() if lemma.known and key not in claims)]:
        lemma, uses = graph[key], tuple(used for used in graph[key].uses if graph[used].known)
        if claim := claims.get(key):
            # If Ctrl-C cuts it off, it stays undecided, and its statement does not pass on other claims.
            skeleton = is_skeleton(claim.function)
            verdict = None if skeleton else "inconclusive"
            checks[key] = Check(key, lemma.id, claim.labels, uses, verdict, skeleton, partial=claim.partial)
        else:
            checks[key] = Check(key, lemma.id, (), uses, "refuted" if lemma.refuted else None, selected=False)
    require_labels(paper, checks.values())
    filled = {name: claim for name, claim in selection.claims.items() if not is_skeleton(claim.function)}
    report = verify(replace(selection, claims=filled), options, display)
    checks |= {
        each.key: replace(checks[each.key], verdict=each.verdict) for each in report.records if each.key
    }
    return Coverage(cover(paper, list(checks.values())), report, paper.notes)


def is_skeleton(function: Callable[..., object]) -> bool:
    """Whether all that it can do is to raise NotImplementedError."""
    code = getattr(inspect.unwrap(function), "__code__", None)
    if code is None or "NotImplementedError" not in code.co_names:
        return False
    return not any(step.opname.startswith(("RETURN", "YIELD")) for step in dis.get_instructions(code))

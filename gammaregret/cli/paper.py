"""From a LaTeX paper and its claims to the verdict of each statement."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from rich.console import Console

from .._base.errors import InputError
from .._base.files import require_writable
from ..collection.checks import Check, is_skeleton
from ..latex import Manuscript, read_paper
from ..records import Report
from ..reports import standings, tables, tex
from ..reports.coverage import Node, cover, require_labels
from ..reports.outputs import require_outputs, write_json
from ..reports.progress import Display
from ..reports.scaffold import require_new, write_scaffold
from ..runner import Options
from .status import status_of


def check_paper(
    console: Console,
    main: Path,
    claims: Sequence[str],
    outputs: Mapping[str, Path | None],
    options: Options,
) -> int:
    """`outputs` has the files of the options tex, json, html and scaffold. It gives the exit status."""
    files = {option: path for option, path in outputs.items() if path is not None}
    _require_outputs(files, [main])
    paper = _read(main, files.get("tex"))
    require_outputs({"--json": files.get("json"), "--html": files.get("html")}, paper.files)
    seed, effort = options.seed, options.effort
    checks, report = _run(console, paper, claims, options) if claims else ([], Report(seed, effort))
    nodes = cover(paper, checks)
    if report.records:
        tables.print_verdicts(console, report.records)
        console.print()
    standings.print_coverage(console, nodes, paper.notes)
    document = report.to_json()
    extra = {"untied": standings.untied(nodes), "notes": list(paper.notes)}
    write_json(files.get("json"), document | {"statements": standings.statements_json(nodes)} | extra)
    missing = report.warnings
    if "tex" in files:
        require_outputs({"--tex": files["tex"]})  # The run may have been long.
        tex.write_table(files["tex"], nodes, report.records, seed, effort, missing)
    if "html" in files:
        from ..reports import html

        html.write_paper(
            files["html"], main.name, nodes, report, html.Options(seed, effort), [*missing, *paper.notes]
        )
    if "scaffold" in files:
        console.print(_scaffold(files["scaffold"], nodes, checks, report))
    return status_of(report)


def _run(
    console: Console, paper: Manuscript, patterns: Sequence[str], options: Options
) -> tuple[list[Check], Report]:
    from ..collection.labelled import checks_of, judged  # A mere list need not wait for the checker.
    from ..runner.verifying import selection_of, verify

    selection = selection_of(patterns)
    checks = checks_of(
        {selection.keys[name]: claim for name, claim in selection.claims.items()}, selection.graph
    )
    require_labels(paper, checks)
    filled = {name: claim for name, claim in selection.claims.items() if not is_skeleton(claim.function)}
    with Display(console) as display:
        report = verify(replace(selection, claims=filled), options, display)
    return judged(checks, report), report


def _read(main: Path, table: Path | None) -> Manuscript:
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


def _scaffold(path: Path, nodes: Sequence[Node], checks: Sequence[Check], report: Report) -> str:
    bare = [n.statement for n in nodes if n.statement and n.counts and not (n.claims or n.skeletons)]
    if report.incomplete:
        return f"{path} was not written, because the run is incomplete."
    if not bare:
        return f"{path} was not written, because no result lacks a claim or a skeleton."
    write_scaffold(path, bare, [check.id for check in checks], [n.statement for n in nodes if n.statement])
    return f"{path} has {len(bare):,} skeleton{'s' * (len(bare) != 1)} to fill in."


def _require_outputs(files: Mapping[str, Path], inputs: Iterable[Path]) -> None:
    """Before the work, so that none of it is lost."""
    require_outputs({f"--{option}": files.get(option) for option in ("tex", "json", "html")}, inputs)
    if path := files.get("scaffold"):
        require_new(path)
        require_writable(path)
        if path.suffix != ".py":
            raise InputError(f"--scaffold writes Python, so {path} must end in .py")

"""From a LaTeX paper and its claims to the verdict of each statement."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rich.console import Console

from .._base.errors import InputError
from .._base.files import require_writable
from ..collection.checks import Check
from ..latex import Manuscript, read_paper
from ..reports import standings, tables, tex
from ..reports.coverage import Node, cover, require_labels
from ..reports.outputs import complain, require_outputs, write_json
from ..reports.scaffold import require_new, write_scaffold
from .commands import BAD_INPUT, INTERRUPTED, UNEXPECTED


@dataclass(frozen=True)
class Run:
    checks: Sequence[Check] = ()
    rows: Sequence[tables.Row] = ()
    incomplete: list[str] = field(default_factory=list)
    status: int = 0


def check_paper(
    console: Console,
    main: Path,
    claims: Sequence[str],
    outputs: Mapping[str, Path | None],
    *,
    effort: str,
    seed: int,
    workers: int | None,
    timeout: float,
) -> int:
    """`outputs` has the files of the options tex, json, html and scaffold. It gives the exit status."""
    files = {option: path for option, path in outputs.items() if path is not None}
    _require_outputs(files, [main])
    paper = _read(main, files.get("tex"))
    require_outputs({"--json": files.get("json"), "--html": files.get("html")}, paper.files)
    run = _run(console, paper, claims, effort, seed, workers, timeout) if claims else Run()
    nodes = cover(paper, run.checks)
    if run.rows:
        tables.print_verdicts(console, run.rows)
        console.print()
    standings.print_coverage(console, nodes, paper.notes)
    document = tables.document(run.rows, seed, effort, run.incomplete)
    extra = {"untied": standings.untied(nodes), "notes": list(paper.notes)}
    write_json(files.get("json"), document | {"statements": standings.statements_json(nodes)} | extra)
    missing = [f"This run is incomplete: {cause}." for cause in run.incomplete]
    if "tex" in files:
        require_outputs({"--tex": files["tex"]})  # The run may have been long.
        tex.write_table(files["tex"], nodes, run.rows, seed, effort, missing)
    if "html" in files:
        from ..reports.html import Options, write_paper

        write_paper(
            files["html"], main.name, nodes, run.rows, Options(seed, effort), [*missing, *paper.notes]
        )
    if "scaffold" in files:
        console.print(_scaffold(files["scaffold"], nodes, run))
    for cause in run.incomplete:
        complain(cause)
    return run.status


def _run(
    console: Console,
    paper: Manuscript,
    patterns: Sequence[str],
    effort: str,
    seed: int,
    workers: int | None,
    timeout: float,
) -> Run:
    from ..collection.labelled import gather, judged, to_run  # A mere list need not wait for the checker.
    from .verify import Interrupted, verify

    incomplete, rows = list[str](), list[tables.Row]()
    selected, cited = gather(patterns, incomplete)
    require_labels(paper, selected.values())
    try:
        if names := to_run(patterns, selected):  # With none, it would run the ledger.
            rows = verify(names, seed, effort, workers, True, timeout=timeout, console=console, unloadable=[])
        status = BAD_INPUT if incomplete else 0 if all(row["as_expected"] for row in rows) else UNEXPECTED
    except Interrupted as interruption:
        rows, status = interruption.rows, INTERRUPTED
        incomplete.append(str(interruption))
    return Run([*judged(selected, rows), *cited], rows, incomplete, status)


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


def _scaffold(path: Path, nodes: Sequence[Node], run: Run) -> str:
    bare = [n.statement for n in nodes if n.statement and n.counts and not (n.claims or n.skeletons)]
    if run.incomplete:
        return f"{path} was not written, because the run is incomplete."
    if not bare:
        return f"{path} was not written, because no result lacks a claim or a skeleton."
    write_scaffold(
        path, bare, [check.id for check in run.checks], [n.statement for n in nodes if n.statement]
    )
    return f"{path} has {len(bare):,} skeleton{'s' * (len(bare) != 1)} to fill in."


def _require_outputs(files: Mapping[str, Path], inputs: Iterable[Path]) -> None:
    """Before the work, so that none of it is lost."""
    require_outputs({f"--{option}": files.get(option) for option in ("tex", "json", "html")}, inputs)
    if path := files.get("scaffold"):
        require_new(path)
        require_writable(path)
        if path.suffix != ".py":
            raise InputError(f"--scaffold writes Python, so {path} must end in .py")

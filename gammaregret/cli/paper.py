"""The table that `paper` prints, and the files that it writes."""

from dataclasses import dataclass
from pathlib import Path

from rich.console import Console

from .._base.errors import InputError
from .._base.files import require_writable
from ..reports import standings, steps, tables, tex
from ..reports.coverage import Coverage
from ..reports.outputs import require_outputs, write_json
from ..reports.scaffold import require_new, write_scaffold

HINTS = (".hints", ".txt")


@dataclass(frozen=True)
class Outputs:
    json: Path | None
    tex: Path | None
    html: Path | None
    scaffold: Path | None

    @property
    def suggests(self) -> bool:
        return self.scaffold is not None and self.scaffold.suffix in HINTS

    def require(self, main: Path) -> None:
        require_outputs({"--tex": self.tex, "--json": self.json, "--html": self.html}, [main])
        if self.scaffold:
            require_new(self.scaffold)
            require_writable(self.scaffold)
            if self.scaffold.suffix not in (".py", *HINTS):
                raise InputError(
                    f"--scaffold writes Python or hints, so {self.scaffold} must end in .py, "
                    + " or ".join(HINTS)
                )

    def write(self, console: Console, name: str, coverage: Coverage) -> None:
        try:
            if coverage.report.records:
                tables.print_verdicts(console, coverage.report.records)
                console.print()
            standings.print_coverage(console, coverage.nodes, coverage.notes)
            steps.print_steps(console, coverage)
        finally:  # What stopped this command may have closed its pipe too.
            write_json(self.json, standings.document(coverage))
            if self.tex:
                require_outputs({"--tex": self.tex})  # The run may have been long.
                tex.write_table(self.tex, coverage.nodes, coverage.whole_report, steps.of_proofs(coverage))
            if self.html:
                from ..reports.html.paper import write_paper  # It brings jinja2.

                write_paper(self.html, name, coverage)
        if self.scaffold:
            console.print(_scaffold(self.scaffold, coverage))


def _scaffold(path: Path, coverage: Coverage) -> str:
    nodes = coverage.nodes
    bare = [n.statement for n in nodes if n.statement and n.counts and not (n.claims or n.skeletons)]
    if coverage.report.incomplete:
        return f"{path} was not written, because the run is incomplete."
    if path.suffix in HINTS:
        count = steps.write_hints(path, coverage)
        return (
            f"{path} suggests {count:,} hint{'s' * (count != 1)}. Take away the % of those that you accept."
        )
    if not bare:
        return f"{path} was not written, because no result lacks a claim or a skeleton."
    ids = [check.id for node in nodes for check in (*node.claims, *node.skeletons)]
    write_scaffold(path, bare, ids, [node.statement for node in nodes if node.statement])
    return f"{path} has {len(bare):,} skeleton{'s' * (len(bare) != 1)} to fill in."

"""A grid of MDPs, agents, settings, lengths and seeds, which can be stopped at any time and resumed."""

from pathlib import Path

from rich.console import Console

from .._base.workers import progress_bar
from .cells import on_a_cluster, on_this_machine
from .folder import Folder
from .plan import read_plan
from .summary import summarize


def sweep(console: Console, plan_file: Path, out: Path, workers: int | None, scheduler: str | None) -> bool:
    """Run the cells that `out` lacks, and say whether every cell has a regret."""
    with Folder(out, read_plan(plan_file)).opened() as folder:
        cells = (plan := folder.plan).cells()
        missing = sorted((cell for cell in cells if cell not in folder.rows), key=lambda cell: -cell.steps)
        if missing:
            pool = (
                on_a_cluster(plan, missing, scheduler)
                if scheduler
                else on_this_machine(plan, missing, workers)
            )
            with pool as rows, progress_bar("cells", len(cells)) as show:
                show(done := len(cells) - len(missing))
                for count, row in enumerate(rows, done + 1):
                    folder.append(row)
                    show(count)
        console.print(f"{len(cells):,} cells, of which {len(cells) - len(missing):,} were done already.\n")
        rows = [folder.rows[cell] for cell in cells if cell in folder.rows]
        summarize(console, plan, rows, out, folder.notes)
    if lost := len(cells) - len(rows):
        console.print(
            f"{lost:,} of the {len(cells):,} cells had no result, because Dask lost their workers. "
            "The same command will try them again."
        )
    return not lost and all(row["error"] is None for row in rows)

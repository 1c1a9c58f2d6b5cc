"""What `verify` shows while it runs: each verdict as it is reached, and how far a long claim has come."""

from collections.abc import Hashable
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn

from ..records import Record
from .console import PlainConsole
from .tables import headline

LONG = 2  # The seconds after which a claim gets a bar in a terminal.
PERIOD = 10  # The seconds until its first line elsewhere, as in a log. Later lines come ever more seldom.


class Display:
    def __init__(self, console: Console):
        self._done = 0
        errors = PlainConsole(stderr=True)
        columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
        self._bars = Progress(
            *columns,
            console=errors,
            transient=True,
            auto_refresh=False,
            redirect_stdout=False,
            redirect_stderr=False,  # A forked worker would draw its copy of the bars at each print.
            disable=not errors.is_interactive,
        )
        self._verdicts = errors if errors.is_interactive and console.is_terminal else console
        self._tasks: dict[Hashable, TaskID] = {}
        self._due: dict[Hashable, float] = {}

    def __enter__(self) -> Self:
        if not self._bars.disable:
            self._bars.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bars.disable:
            self._bars.stop()

    def running(self, job: Hashable, id: str, share: float, seconds: float, of: str = "the search") -> None:
        if self._bars.disable and seconds >= self._due.get(job, PERIOD):
            self._due[job] = 1.5 * seconds + PERIOD / 2
            self._bars.console.print(f"{id}: {share:.0%} of {of} after {seconds:.0f} s")
        elif not self._bars.disable and seconds >= LONG:
            if job not in self._tasks:
                self._tasks[job] = self._bars.add_task(id, total=1)
            self._bars.update(self._tasks[job], completed=share, description=f"{id}, {seconds:.0f} s")
            self._bars.refresh()  # A thread for that would keep workers from being forked.

    def ended(self, job: Hashable) -> None:
        if job in self._tasks:
            self._bars.remove_task(self._tasks.pop(job))

    def reached(self, job: Hashable, record: Record, claims: int) -> None:
        self.ended(job)
        self._done += 1
        self._verdicts.print(f"[{self._done}/{claims}]", headline(record))
        if self._done == claims:
            self._verdicts.print()

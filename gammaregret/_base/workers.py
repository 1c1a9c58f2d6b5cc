"""Jobs on local processes, under a progress bar on standard error."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from .supervision import Done, Job, Lost, Outcome, supervised, worker_count

WORTH_WORKERS = 4  # Seconds of work. Starting them takes one or two.


@contextmanager
def progress_bar(title: str, total: float) -> Iterator[Callable[[float], None]]:
    """Gives a function that sets how much is done."""
    columns = TextColumn(title, markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as progress:
        task = progress.add_task(title, total=total)
        yield lambda done: progress.update(task, completed=done)


def as_they_finish(
    work: Callable[[Job], Outcome], jobs: Sequence[Job], workers: int | None, long: bool = False
) -> Iterator[tuple[int, Outcome]]:
    """Each job's position and outcome.

    Unless `workers` is given or the work is known to be `long`, this process starts on it alone. It starts
    workers once the jobs so far show that they would pay.
    """
    waiting, start = deque(enumerate(jobs)), time.monotonic()

    def pays() -> bool:
        done = len(jobs) - len(waiting)
        return long or (done > 0 and (time.monotonic() - start) / done * len(waiting) > WORTH_WORKERS)

    while waiting:
        if (workers or pays()) and (count := worker_count(workers, len(waiting))) > 1:
            yield from _on_workers(work, waiting, count)
            return
        yield _numbered(work, waiting.popleft())


def _on_workers(
    work: Callable[[Job], Outcome], jobs: Iterable[tuple[int, Job]], count: int
) -> Iterator[tuple[int, Outcome]]:
    with closing(supervised(partial(_numbered, work), list(jobs), count, math.inf)) as events:
        for event in events:
            if isinstance(event, Lost):
                raise OSError(f"a job failed, as {event.cause}: try fewer --workers")
            if isinstance(event, Done):
                yield event.outcome


def run_all(
    title: str, work: Callable[[Job], Outcome], jobs: Sequence[Job], workers: int | None, long: bool = False
) -> list[Outcome]:
    outcomes: dict[int, Outcome] = {}
    with progress_bar(title, len(jobs)) as show:
        for position, outcome in as_they_finish(work, jobs, workers, long):
            outcomes[position] = outcome
            show(len(outcomes))
    return [outcomes[position] for position in range(len(jobs))]


def _numbered(work: Callable[[Job], Outcome], job: tuple[int, Job], _: object = None) -> tuple[int, Outcome]:
    return job[0], work(job[1])

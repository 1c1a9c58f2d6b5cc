"""Jobs on local processes, under a progress bar on standard error."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from typing import TypeVar

import joblib
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")


@contextmanager
def progress_bar(title: str, total: float) -> Iterator[Callable[[float], None]]:
    """Gives a function that sets how much is done."""
    columns = TextColumn(title, markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as progress:
        task = progress.add_task(title, total=total)
        yield lambda done: progress.update(task, completed=done)


def worker_count(workers: int | None, jobs: int) -> int:
    return max(1, min(workers or joblib.cpu_count(), jobs))


def as_they_finish(
    work: Callable[[Job], Outcome], jobs: Sequence[Job], workers: int | None
) -> Iterable[tuple[int, Outcome]]:
    """Each job's position and outcome."""
    parallel = joblib.Parallel(
        worker_count(workers, len(jobs)), return_as="generator_unordered", batch_size=1
    )
    try:
        yield from parallel(joblib.delayed(_numbered)(work, *job) for job in enumerate(jobs))
    except BrokenExecutor:
        raise OSError("a worker process died, perhaps for lack of memory: try fewer --workers") from None


def run_all(
    title: str, work: Callable[[Job], Outcome], jobs: Sequence[Job], workers: int | None
) -> list[Outcome]:
    outcomes: dict[int, Outcome] = {}
    with progress_bar(title, len(jobs)) as show:
        for position, outcome in as_they_finish(work, jobs, workers):
            outcomes[position] = outcome
            show(len(outcomes))
    return [outcomes[position] for position in range(len(jobs))]


def _numbered(work: Callable[[Job], Outcome], position: int, job: Job) -> tuple[int, Outcome]:
    return position, work(job)

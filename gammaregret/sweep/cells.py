"""Running cells, on local processes or on a Dask cluster. A cell's result depends on nothing but the cell."""

import logging
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from .._base.errors import InputError
from .._base.files import Json
from .._base.threads import one_thread
from .._base.workers import as_they_finish
from ..algorithms import Run, rollout
from ..mdps import TabularMDP
from ..runs.regrets import is_long
from .plan import Cell, Plan
from .sources import Sources

CONNECT_SECONDS = 6


def run_cell(cell: Cell, mdp: TabularMDP | str, sources: Sources | None = None) -> Json:
    if isinstance(mdp, str):
        return _row(cell, error=mdp)
    try:
        with (sources or Sources()).agent(cell.agent) as agent, one_thread():
            return _row(cell, rollout(agent, mdp, cell.steps, cell.seed))
    except Exception as error:
        return _row(cell, error=f"{type(error).__name__}: {error}")


def _row(cell: Cell, run: Run | None = None, error: str | None = None) -> Json:
    regret, absorbed_at = (run.regret, run.absorbed_at) if run else (None, None)
    return {"format": 1, **cell.to_json(), "regret": regret, "error": error, "absorbed_at": absorbed_at}


def _run_job(job: tuple[Cell, TabularMDP | str, Sources]) -> Json:
    return run_cell(*job)


@contextmanager
def on_this_machine(plan: Plan, cells: Sequence[Cell], workers: int | None) -> Iterator[Iterable[Json]]:
    jobs = [(cell, plan.models[cell.mdp, cell.setting], plan.sources) for cell in cells]
    long = any(is_long(cell.agent, cell.steps) for cell in cells)
    yield (row for _, row in as_they_finish(_run_job, jobs, workers, long))


@contextmanager
def on_a_cluster(plan: Plan, cells: Sequence[Cell], address: str) -> Iterator[Iterable[Json]]:
    """A cell that Dask gives up, because its workers were lost, has no row."""
    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install 'gammaregret[dask]'") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        if not client.nthreads():
            print(f"Waiting for a worker: start one with `dask worker {address}`.", file=sys.stderr)
        # The MDPs and the code travel as tasks, so no disk need be shared, and a lost worker loses no data.
        models = {key: client.submit(_same, model, pure=False) for key, model in plan.models.items()}
        futures = client.map(
            run_cell,
            cells,
            [models[cell.mdp, cell.setting] for cell in cells],
            sources=client.submit(_same, plan.sources, pure=False),
            pure=False,
        )
        yield _collect(distributed, client, futures)


def _same(data: object) -> object:
    return data


def _collect(distributed: Any, client: Any, futures: Sequence[Any]) -> Iterator[Json]:
    for future in distributed.as_completed(futures, loop=client.loop):
        try:
            yield future.result()
        except distributed.KilledWorker:  # The machines may be at fault, so the cell is left to do.
            continue
        except Exception as error:  # Of the cluster and not of the cell, so nothing is recorded.
            raise InputError(
                f"the cluster failed, and a second call will go on from here: {error!r}"
            ) from None

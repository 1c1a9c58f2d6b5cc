"""Worker processes. A job may abort or never end, and the loss of its worker costs that job alone."""

import contextlib
import ctypes
import gc
import math
import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Generator, Sequence
from multiprocessing.connection import Connection, wait
from typing import Any, Generic, NamedTuple, TypeVar

import psutil
from threadpoolctl import threadpool_info

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

Heartbeat = Callable[
    [float], None
]  # A job calls it before each step, with the share of its work that is done.

PR_SET_PDEATHSIG = 1
TICK = 0.25  # The seconds between two looks at the workers, and between two beats that a worker passes on.


class Running(NamedTuple, Generic[Job]):
    job: Job
    share: float
    seconds: float


class Done(NamedTuple, Generic[Job, Outcome]):
    job: Job
    outcome: Outcome


class Lost(NamedTuple, Generic[Job]):
    job: Job
    cause: str


def supervised(
    work: Callable[[Job, Heartbeat], Outcome], jobs: Sequence[Job], workers: int | None, timeout: float
) -> Generator[Running[Job] | Done[Job, Outcome] | Lost[Job], None, None]:
    """A job's first beat starts its clock, and each later one gives it `timeout` seconds anew.

    An exception in `work` is raised here.
    """
    waiting = list(reversed(jobs))
    running: list[_Worker[Job, Outcome]] = []
    context, most = _context(), worker_count(workers, len(jobs))
    try:
        while waiting or running:
            while waiting and len(running) < most:
                running.append(worker := _Worker[Job, Outcome](context, work))
                worker.give(waiting.pop())
            wait([worker.pipe for worker in running], TICK)
            for worker in list(running):
                yield (news := worker.news(timeout))
                if isinstance(news, Done) and waiting:
                    worker.give(waiting.pop())
                elif not isinstance(news, Running):
                    worker.stop(gently=isinstance(news, Done))
                    running.remove(worker)
    finally:
        for worker in running:
            worker.stop()


def worker_count(workers: int | None, jobs: int) -> int:
    if workers or jobs <= 1:
        return max(1, min(workers or 1, jobs))
    import joblib  # It knows a container's limits, and is slow to import.

    return min(int(joblib.cpu_count()), jobs)


def _end_with(parent: int) -> None:
    """Make this worker end when its parent does, however that ends.

    Compiled code can keep a thread from running for ever, so on Linux the kernel is asked as well.
    """
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)

    def watch() -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _context() -> Any:
    if _may_fork():  # A forked worker need import nothing.
        return multiprocessing.get_context("fork")
    from joblib.externals.loky.backend import get_context

    return get_context("loky")  # Unlike "spawn", it does not run the caller's script again.


def _may_fork() -> bool:
    """Not beside any thread but OpenBLAS's, nor with a file open to read: forks share their place in it."""
    if sys.platform != "linux" or threading.active_count() > 1:
        return False
    process = psutil.Process()
    if any(file.fd > 2 and ("r" in file.mode or "+" in file.mode) for file in process.open_files()):
        return False
    pools = [pool for pool in threadpool_info() if pool.get("threading_layer") == "pthreads"]
    return bool(process.num_threads() <= 1 + sum(pool["num_threads"] - 1 for pool in pools))


class _Worker(Generic[Job, Outcome]):
    def __init__(self, context: Any, work: Callable[[Job, Heartbeat], Outcome]) -> None:
        self.pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(work, theirs, os.getpid()))
        self._process.start()
        theirs.close()

    def give(self, job: Job) -> None:
        self._job, self._share, self._start, self._beat = job, 0.0, time.monotonic(), math.inf
        with contextlib.suppress(OSError):  # It has died, as `news` will say.
            self.pipe.send([job])

    def news(self, timeout: float) -> Running[Job] | Done[Job, Outcome] | Lost[Job]:
        alive = self._process.is_alive()  # Asked first, so that its last message is read.
        kind = None
        try:
            while self.pipe.poll():
                kind, content = self.pipe.recv()
                if kind != "heartbeat":
                    break
                self._share, self._beat = content, time.monotonic()
        except (EOFError, OSError):
            alive = False
        if kind == "error":
            raise content
        if kind == "outcome":
            return Done(self._job, content)
        if not alive:
            self._process.join(1)
            return Lost(self._job, _cause(self._process.exitcode))
        if time.monotonic() > self._beat + TICK + timeout:
            return Lost(self._job, f"one call took longer than the --timeout of {timeout:g} s")
        return Running(self._job, self._share, time.monotonic() - self._start)

    def stop(self, gently: bool = False) -> None:
        """With the processes that its jobs have started."""
        with contextlib.suppress(OSError):  # Forked workers hold copies of this end, so closing says nothing.
            self.pipe.send(None)
        self.pipe.close()
        self._process.join(2 if gently else 0)
        if self._process.is_alive():
            with contextlib.suppress(psutil.Error):
                process = psutil.Process(self._process.pid)
                for each in [process, *process.children(recursive=True)]:
                    with contextlib.suppress(psutil.Error):  # One that has ended must not spare the rest.
                        each.kill()
            self._process.join()


def _cause(status: int | None) -> str:
    if status is None or status >= 0:
        return f"the process that ran it ended with status {status}"
    hint = ", as happens when memory runs out" if status == -9 else ""
    return f"the process that ran it was ended by signal {-status} ({signal.strsignal(-status)}){hint}"


def _serve(work: Callable[[Job, Heartbeat], Outcome], pipe: Connection, parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to answer.
    _end_with(parent)
    gc.freeze()  # What is loaded stays, so the collector need not go through it again and again.
    os.dup2(2, 1)  # What a job prints must not land in the parent's JSON.
    sys.stdout, folder, last = sys.stderr, os.getcwd(), -math.inf

    def heartbeat(share: float) -> None:
        nonlocal last
        if (now := time.monotonic()) > last + TICK:
            last = now
            pipe.send(("heartbeat", share))

    with contextlib.suppress(EOFError):
        for (job,) in iter(pipe.recv, None):
            last = -math.inf
            try:
                with contextlib.chdir(folder):
                    pipe.send(("outcome", work(job, heartbeat)))
            except Exception as error:
                error.add_note(f"In a worker:\n{traceback.format_exc()}")
                pipe.send(("error", error))

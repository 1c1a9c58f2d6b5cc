"""A request to stop, from a scheduler or a closed terminal, is answered as Ctrl-C is."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

STOPS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def interruptible() -> Iterator[None]:
    """SIGTERM and SIGHUP raise KeyboardInterrupt, unless they are ignored, as under `nohup`, or handled.

    Only the first does. `timeout` and shells send a second, which would cut the saving of results short.
    """
    free = [number for number in STOPS if signal.getsignal(number) == signal.SIG_DFL]
    taken = free if threading.current_thread() is threading.main_thread() else []
    owner, stopped = os.getpid(), False

    def stop(number: int, _: object) -> None:
        nonlocal stopped
        if os.getpid() != owner:  # A forked process ends as it would without us.
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
        if not stopped:
            stopped = True
            _drop_closed_terminal()
            raise KeyboardInterrupt

    for number in taken:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)


def _drop_closed_terminal() -> None:
    """Or the next line that is printed would raise an error."""
    for stream in (1, 2):
        try:
            os.write(stream, b"")
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)

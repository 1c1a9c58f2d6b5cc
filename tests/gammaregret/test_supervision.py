"""One bad claim costs one verdict, and a stopped command leaves its verdicts and no process."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from gammaregret.reports import progress

COMMAND = [Path(sys.executable).with_name("gammaregret")]
CLAIMS = """
import ctypes, os, signal, sys, time
from pathlib import Path
from gammaregret import at_most, claim

@claim()
def first():
    return at_most(1, 2)

@claim()
def bad():
    {fault}

@claim()
def last():
    return at_most(2, 1)
"""
HANGS = "Path('started').touch(); sum(range(10**18))"  # In C, where no signal handler or thread can run.


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def verdicts():
    return {row["id"]: row["verdict"] for row in json.loads(Path("run.json").read_bytes())["claims"]}


def soon(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


@contextmanager
def started(*arguments):
    with subprocess.Popen(
        [*COMMAND, *arguments], stdout=subprocess.PIPE, text=True, encoding="utf-8", start_new_session=True
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("os.abort()", "signal 6"),
        ("os._exit(0)", "status 0"),
        ("os.kill(os.getpid(), signal.SIGKILL)", "memory runs out"),
        ("bytearray(2**60)", "MemoryError"),
        ("sys.exit(0)", "sys.exit(0)"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
        (HANGS, "--timeout of 3 s"),
    ],
)
def test_a_bad_claim_is_named_and_the_others_have_their_verdicts(command, fault, cause):
    Path("mine.py").write_text(CLAIMS.format(fault=fault))
    timeout = ["--timeout", 3] if fault == HANGS else []
    status, out, _ = command("verify", "mine.py", "--workers", 1, "--json", "run.json", *timeout)
    assert (status, verdicts()) == (1, {"first": "survived", "bad": "inconclusive", "last": "refuted"})
    assert cause in out


def test_workers_do_not_share_their_place_in_a_file_that_the_claims_hold_open():
    Path("data.bin").write_bytes(b"ab")
    Path("mine.py").write_text(
        "from gammaregret import claim, equal\n"
        "from functools import cache\n"
        "FILE = open('data.bin', 'rb')\n"
        "content = cache(FILE.read)\n"
        "@claim()\ndef one():\n    return equal(len(content()), 2)\n"
        "@claim()\ndef other():\n    return equal(len(content()), 2)\n"
    )
    subprocess.run([*COMMAND, "verify", "mine.py", "--workers", "2", "--json", "run.json"])
    assert verdicts() == {"one": "survived", "other": "survived"}


def test_the_timeout_is_for_one_call_and_a_long_claim_shows_its_progress(command, monkeypatch):
    monkeypatch.setattr(progress, "PERIOD", 1)
    Path("mine.py").write_text(
        "import time\nfrom hypothesis import strategies as st\nfrom gammaregret import at_most, claim\n"
        "@claim(over={'n': st.integers(0, 39)})\ndef slow(n):\n    time.sleep(0.1)\n    return at_most(n, 39)"
    )
    status, _, err = command("verify", "mine.py", "--timeout", 4)
    assert status == 0
    assert "% of the search after" in err


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_verdicts_come_through_a_pipe_at_once_and_a_stop_saves_them(stop):
    Path("mine.py").write_text(CLAIMS.format(fault=HANGS))
    with started("verify", "mine.py", "--workers", "1", "--json", "run.json") as process:
        assert process.stdout.readline() == "[1/3] first: survived\n"
        assert soon(Path("started").exists)
        os.killpg(process.pid, stop)
        assert "1 survived" in process.communicate(timeout=60)[0]
    assert (process.returncode, verdicts()) == (130, {"first": "survived"})
    assert json.loads(Path("run.json").read_bytes())["incomplete"] == ["interrupted after 1 of 3 claims"]


@pytest.mark.parametrize(
    "arguments",
    [
        "verify mine.py",
        "run chain:states=6 --agent double-q --steps 1000000000000 --gamma 0.9 --seeds 2 --workers 2",
    ],
)
def test_the_workers_of_a_killed_command_end(arguments):
    Path("mine.py").write_text(CLAIMS.format(fault=HANGS))

    def is_busy(worker):
        with suppress(psutil.NoSuchProcess):
            return worker.cpu_times().user > 3

    def has_ended(worker):
        with suppress(psutil.NoSuchProcess):
            return worker.status() == psutil.STATUS_ZOMBIE
        return True

    with started(*arguments.split()) as process:
        children = psutil.Process(process.pid).children
        assert soon(lambda: any(map(is_busy, children())))
        workers = children(recursive=True)
        process.kill()
        assert soon(lambda: all(map(has_ended, workers)), 20)


def test_a_file_that_exits_as_it_is_imported_hides_no_refutation(command):
    Path("mine.py").write_text(CLAIMS.format(fault="return at_most(1, 2)"))
    Path("script.py").write_text("import sys\nsys.exit(0)\n")
    status, out, err = command("verify", "script.py", "mine.py", "--json", "run.json")
    assert (status, verdicts()["last"]) == (2, "refuted")
    assert "last: refuted" in out
    assert "script.py, line 2" in err


@pytest.mark.parametrize("arguments", ["verify liu/eq-3.3 --effort quick", "show liu/thm-4.2.1", "--help"])
def test_a_console_without_greek(arguments):
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    process = subprocess.run([*COMMAND, *arguments.split()], env=environment, capture_output=True)
    assert (process.returncode, bool(process.stdout)) == (0, True), process.stderr

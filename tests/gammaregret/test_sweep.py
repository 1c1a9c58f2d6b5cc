import csv
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest.mock import MagicMock, Mock

import numpy as np
import pytest
from filelock import FileLock

from gammaregret.algorithms import DoubleQ, rollout
from gammaregret.mdps import chain
from gammaregret.sweep.exponents import _line

PLAN = {
    "mdps": ["chain:states=3", "riverswim"],
    "agents": ["double-q", "q-learning:epsilon=0.1"],
    "gammas": [0.5, 0.9],
    "steps": [100, 2000],
    "seeds": 2,
}
LONG = {"mdps": ["riverswim"], "agents": ["double-q"], "gammas": [0.5], "steps": [2_000_000], "seeds": 24}
BIN = Path(sys.executable).parent
SWEEP = [BIN / "gammaregret", "sweep", "plan.toml", "--out", "out"]


@pytest.fixture
def plan(command):
    def write(name="plan.toml", **changes):
        entries = {key: value for key, value in (PLAN | changes).items() if value is not None}
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in entries.items()))
        return name

    return write


def table(folder="out"):
    with Path(folder, "results.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def logged():
    return Path("out/results.jsonl").read_bytes().count(b"\n") if Path("out/results.jsonl").exists() else 0


def test_a_sweep_gives_rollouts_regrets_and_then_only_what_is_missing(command, plan):
    status, out, _ = command("sweep", plan(), "--out", "out", "--workers", 1)
    rows = table()
    assert (status, len(rows)) == (0, 32)
    assert float(rows[3]["regret"]) == rollout(DoubleQ(), chain(0.5, states=3), 2000, seed=1).regret
    assert "upper bound, Theorem 4.2.1" in out
    assert Path("out/regret.png").read_bytes().startswith(b"\x89PNG")

    lines = Path("out/results.jsonl").read_text().splitlines(keepends=True)
    Path("out/results.jsonl").write_text("".join(lines[:20]) + lines[20][:30])  # A write that was cut short.
    assert "20 were done already" in command("sweep", plan(), "--out", "out", "--workers", 1).out
    assert (table(), logged()) == (rows, 32)


def test_a_sweep_of_format_1_still_opens(command):
    stored = Path(__file__).parents[1] / "stored" / "sweep-1"
    Path("out").mkdir()
    for file in stored.iterdir():
        Path("out", file.name).write_bytes(file.read_bytes())
    assert "2 were done already" in command("sweep", "out/plan.toml", "--out", "out").out


def test_a_lost_cell_that_an_older_folder_holds_as_failed_runs_again(command):
    shutil.copytree(Path(__file__).parents[1] / "stored" / "sweep-1", "out")
    log = Path("out/results.jsonl")
    first, second = map(json.loads, log.read_text().splitlines())
    lost = first | {"regret": None, "error": "every worker that ran this cell died"}
    failed = second | {"regret": None, "error": "ValueError: the cell's own fault"}
    log.write_text(f"{json.dumps(lost)}\n{json.dumps(failed)}\n")
    assert "1 were done already" in command("sweep", "out/plan.toml", "--out", "out").out
    assert list(map(json.loads, log.read_text().splitlines())) == [failed, first | {"absorbed_at": None}]


@pytest.mark.parametrize("lost", [1, 4])
def test_a_cell_whose_workers_were_lost_is_reported_and_left_to_do(command, plan, monkeypatch, lost):
    distributed = pytest.importorskip("distributed")

    def run_here(work, cells, models, sources, pure):
        death = distributed.KilledWorker("cell", Mock(), 3)
        outcomes = [death] * lost + list(map(work, cells[lost:], models[lost:]))
        return [Mock(result=Mock(side_effect=[outcome])) for outcome in outcomes]

    client = MagicMock(submit=lambda work, model, pure: work(model), map=run_here)
    monkeypatch.setattr(distributed, "Client", lambda *_, **__: client)
    monkeypatch.setattr(distributed, "as_completed", lambda futures, loop: futures)
    sweep = ["sweep", plan(mdps=["riverswim"], agents=["double-q"], gammas=[0.5]), "--out", "out"]

    status, out, _ = command(*sweep, "--scheduler", "a stand-in")
    assert (status, logged(), len(table())) == (1, 4 - lost, 4 - lost)
    assert f"{lost} of the 4 cells had no result" in out
    status, out, _ = command(*sweep, "--workers", 1)
    assert (status, logged(), len(table())) == (0, 4, 4)
    assert "no result" not in out


def test_a_failing_cell_is_recorded_and_stops_nothing(command, plan):
    status, out, _ = command(
        "sweep", plan(mdps=["two_state"], gammas=[0, 0.5]), "--out", "out", "--workers", 1
    )
    assert (status, "8 cells failed" in out) == (1, True)
    assert {(row["gamma"], bool(row["regret"]), bool(row["error"])) for row in table()} == {
        ("0.0", False, True),
        ("0.5", True, False),
    }


def test_files_are_found_beside_the_plan_and_their_names_stay_text(command, refused, plan):
    plan("study/plan.toml", mdps=["=1+1.csv"], agents=["double-q"], steps=[1e2])
    edges = "idstatefrom,idaction,idstateto,probability,reward\n0,0,0,1,0\n0,1,0,1,7\n"
    Path("study/=1+1.csv").write_text(edges)
    assert "scaled to [0, 1]" in command("sweep", "study/plan.toml", "--out", "out", "--workers", 1).out
    assert table()[0]["mdp"] == "'=1+1.csv"
    Path("study/=1+1.csv").write_text(edges.replace("7", "8"))
    assert "other MDP files" in refused("sweep", "study/plan.toml", "--out", "out")


def test_a_folder_that_is_not_this_plans_is_refused_and_left_alone(command, refused, plan):
    command("sweep", plan(agents=["double-q"]), "--out", "out", "--workers", 1)
    before = Path("out/results.jsonl").read_bytes()
    assert "another plan, with other agents" in refused("sweep", plan(), "--out", "out")
    with FileLock("out/.lock"):
        assert "another sweep" in refused("sweep", plan(), "--out", "out")
    Path("out/plan.json").unlink()
    assert "no known plan" in refused("sweep", plan(), "--out", "out")
    assert Path("out/results.jsonl").read_bytes() == before


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"gammas": None, "gamma": [0.5]}, "did you mean 'gammas'"),
        ({"seeds": None}, "lacks seeds"),
        ({"agents": ["double_q"]}, "did you mean 'double-q'"),
        ({"agents": ["q-learning:eps=0.1"]}, "did you mean 'epsilon'"),
        ({"mdps": ["chian:states=4"]}, "did you mean 'chain'"),
        ({"mdps": ["chain:state=4"]}, "did you mean 'states'"),
        ({"mdps": ["absent.csv"]}, "absent.csv"),
        ({"mdps": []}, "list of names"),
        ({"gammas": [0.5, 1]}, "below 1"),
        ({"gammas": [0.5, 0.5]}, "more than once"),
        ({"steps": [10.5]}, "steps must be an integer"),
        ({"steps": ["many"]}, "list of numbers"),
        ({"seeds": [1, 2]}, "seeds must be an integer"),
        ({"seeds": 10**9}, "the limit is"),
    ],
)
def test_a_bad_plan_is_refused_before_any_work(refused, plan, changes, cause):
    assert cause in refused("sweep", plan(**changes), "--out", "out")
    assert not Path("out").exists()


def test_the_exponents_of_a_power_law():
    grid = {(horizon, steps): 3 * steps**0.5 * horizon**1.5 for horizon in (1, 2, 10) for steps in (10, 999)}
    assert np.ravel(_line(grid)) == pytest.approx([0.5, 1.5, 0, 0], abs=1e-9)
    assert np.isnan(_line({key: mean for key, mean in grid.items() if key[1] == 10})[0]).tolist() == [
        True,
        False,
    ]
    assert np.isnan(_line(grid | {(1, 10): -1})).all()


@contextmanager
def running(*command):
    process = subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True
    )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def wait_for(condition):
    for _ in range(12_000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("it never happened")


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


@pytest.fixture
def expected(command, plan):
    command("sweep", plan(**LONG), "--out", "alone", "--workers", 1)
    return table("alone")


@pytest.mark.slow
@pytest.mark.parametrize(("blow", "status"), [(signal.SIGKILL, -signal.SIGKILL), (signal.SIGINT, 130)])
def test_a_stopped_sweep_on_two_workers_ends_with_every_row_once(expected, blow, status):
    with running(*SWEEP, "--workers", "2") as sweep:
        wait_for(lambda: logged() >= 3)
        os.killpg(sweep.pid, blow)
        assert sweep.wait() == status
    assert logged() < 24
    subprocess.run([*SWEEP, "--workers", "2"], check=True, capture_output=True)
    assert (table(), logged()) == (expected, 24)


@pytest.mark.slow
@pytest.mark.parametrize(("allowed_failures", "status"), [(3, 0), (0, 1)], ids=["at once", "on resume"])
def test_a_cluster_that_loses_a_worker_gives_the_same_rows(expected, monkeypatch, allowed_failures, status):
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", str(allowed_failures))
    address = free_address()
    quiet = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = [BIN / "dask", "worker", address, "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", *quiet]
    with (
        running(BIN / "dask", "scheduler", "--host", address, *quiet),
        running(*worker) as doomed,
        running(*worker),
        running(*SWEEP, "--scheduler", address) as sweep,
    ):
        wait_for(lambda: logged() >= 4 or sweep.poll() is not None)
        doomed.kill()
        assert sweep.wait(120) == status
        if status:
            assert logged() < 24
            subprocess.run([*SWEEP, "--scheduler", address], check=True, capture_output=True)
    assert (table(), logged()) == (expected, 24)


@pytest.mark.slow
def test_an_unreachable_scheduler_gets_one_line(plan):
    plan()
    with socket.socket() as deaf:  # Ours, so that nothing else can be listening there.
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        done = subprocess.run([*SWEEP, "--scheduler", address], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "cannot reach" in done.stderr

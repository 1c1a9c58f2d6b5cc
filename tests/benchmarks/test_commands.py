"""What the commands cost from outside."""

import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

BIN = Path(sys.executable).parent
PLAN = 'mdps = ["riverswim"]\nagents = ["double-q"]\ngammas = [0.9]\nsteps = [100_000_000]\nseeds = 24\n'
LEMMA = """
from gammaregret import at_most, claim
from gammaregret.mdps import solve
from gammaregret.theory.strategies import tabular_mdps

@claim(over={"mdp": tabular_mdps()})
def bounded(mdp):
    return at_most(solve(mdp).values, 1 / (1 - mdp.gamma))
"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("plan.toml").write_text(PLAN)


def seconds(program, line, repeats=1):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run([BIN / program, *line.split()], check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return min(times)


def test_starting(figure):
    Path("test_stranger.py").write_text("def test_it(): pass")
    Path("lemma.py").write_text(LEMMA)
    plugin = seconds("pytest", "-q", 5) - seconds("pytest", "-q -p no:gammaregret", 5)
    figure("gammaregret --help: seconds", seconds("gammaregret", "--help", 3), "at most 0.5")
    figure("The plugin in a stranger's pytest run: seconds", plugin, "below 0.1")
    figure(
        "A user's cheap claim, standard effort: seconds",
        seconds("gammaregret", "verify lemma.py"),
        "at most 10",
    )
    assert Path(".gammaregret").exists()


def test_two_workers(figure):
    one, two = (seconds("gammaregret", f"sweep plan.toml --out {n} --workers {n}") for n in (1, 2))
    figure("A sweep on one worker: seconds", one)
    figure("A sweep: speed-up of two workers", one / two, "at least 1.7")
    assert Path("1/results.csv").read_text() == Path("2/results.csv").read_text()


@pytest.mark.parametrize(
    "line",
    [
        "verify --effort deep --json out.json",
        "run riverswim --agent double-q --gamma 0.9 --steps 10000000000 --workers 1 --json out.json",
        "sweep plan.toml --out out",
        "control --agent gaussian --json out.json",
    ],
    ids=lambda line: line.split()[0],
)
def test_ctrl_c(line, figure):
    process = subprocess.Popen([BIN / "gammaregret", *line.split()], stderr=subprocess.PIPE, text=True)
    time.sleep(12)
    start = time.perf_counter()
    process.send_signal(signal.SIGINT)
    errors = process.communicate()[1]
    figure(f"Ctrl-C in {line.split()[0]}: seconds", time.perf_counter() - start, "at most 2")
    assert (process.returncode, "Traceback" in errors) == (130, False)
    assert line.startswith("verify") or not Path("out.json").exists()  # It saves the verdicts that it has.

import os
import subprocess
import sys
import time
from types import ModuleType

import numpy as np
import pytest

from gammaregret._base import store, workers
from gammaregret._base.machine_code import njit
from gammaregret.collection.agents import bounding, named_agent
from gammaregret.mdps import riverswim
from gammaregret.runs.bounds import bounds_of
from gammaregret.runs.cache import _fingerprint


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("GAMMAREGRET_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def program(inner="x + 1", constant=10, helper=njit):
    """A new copy of two functions, as another process or another release would have them."""
    names = {"__name__": "made", "CONSTANT": constant}
    exec(f"def inner(x): return {inner}\ndef outer(x): return CONSTANT * inner(x)", names)
    names["inner"] = helper(names["inner"])
    return njit(names["outer"])


def hits(function):
    return sum(function.stats.cache_hits.values())


def test_code_is_loaded_only_while_all_that_it_depends_on_is_the_same():
    copies = [program(), program(), program(inner="x + 2"), program(constant=20), program(), program()]
    assert [each(1) for each in copies[:5]] == [20, 20, 30, 40, 20]
    assert copies[5](0.5) == 15
    assert list(map(hits, copies)) == [0, 1, 0, 0, 1, 0]


def test_a_constant_that_is_two_modules_away_is_in_the_key():
    def reading(constant):
        package, module = ModuleType("gammaregret.made"), ModuleType("gammaregret.made.numbers")
        package.numbers, module.CONSTANT = module, constant
        exec("def read(): return made.numbers.CONSTANT", names := {"__name__": "made", "made": package})
        return njit(names["read"])

    assert [reading(1)(), reading(2)()] == [1, 2]


def test_the_key_of_a_formula_sees_an_edit_that_keeps_the_date_of_its_file(tmp_path):
    (tmp_path / ".#bound.py").symlink_to("an editor's lock")
    seen = []
    for text in ("C = 1", "C = 2"):
        (tmp_path / "bound.py").write_text(text)
        os.utime(tmp_path / "bound.py", (1, 1))
        seen.append(_fingerprint(tmp_path))
    assert seen[0] != seen[1]


def test_what_calls_a_strangers_function_is_not_kept(folder):
    from numba import njit as theirs

    assert [program(inner, helper=theirs)(1) for inner in ("x", "-x")] == [10, -10]
    assert not folder.exists()


def test_a_damaged_entry_is_made_again(folder):
    program()(1)
    for path in folder.iterdir():
        path.write_bytes(path.read_bytes()[:-9])
    again, third = program(), program()
    assert (again(1), hits(again), third(1), hits(third)) == (20, 0, 20, 1)


def test_a_cache_that_cannot_be_written_costs_only_time(folder):
    folder.write_text("a file in its place")
    assert program()(1) == 20


def test_only_our_own_old_entries_are_deleted(folder):
    folder.mkdir()
    for name in ("old.gammaregret", "notes.txt"):
        (folder / name).touch()
        os.utime(folder / name, (0, 0))
    store.write("new", b"code")
    assert (sorted(os.listdir(folder)), store.read("new")) == (["new.gammaregret", "notes.txt"], b"code")


RUN = """
import sys
from numba.core import event
from gammaregret.cli import main
with event.install_recorder("numba:compile") as compilations:
    main("run riverswim --gamma 0.9 --steps 999 --seeds 2 --json -".split() + sys.argv[1:])
print(len(compilations.buffer), *{"sympy", "hypothesis", "joblib"} & set(sys.modules), file=sys.stderr)
"""


@pytest.mark.slow
def test_processes_fill_the_cache_together_and_a_later_run_waits_for_nothing():
    def start(*agents):
        command = [sys.executable, "-c", RUN, *(f"--agent={agent}" for agent in agents)]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    both = "double-q", "q-learning", "hasselt"
    first, _ = [each.communicate() for each in [start(*both), start(*reversed(both))]]
    out, err = start(*both).communicate()
    assert (out, err.splitlines()[-1]) == (first[0], "0")


def test_a_bound_is_kept_for_one_agent_mdp_and_length_alone(folder, monkeypatch):
    def bound(name="double-q", gamma=0.9, steps=3000):
        (curve,) = bounds_of(name, named_agent(name), riverswim(gamma), np.array([steps]))
        return curve.values[0]

    first = bound()
    assert first == bounding("double-q")[0].bound.at(3000, riverswim(0.9), named_agent("double-q"))
    assert len({first, bound("double-q:p=0.01"), bound(gamma=0.5), bound(steps=9)}) == 4
    monkeypatch.setattr("gammaregret.runs.bounds.bounding", None)
    assert bound() == first


THREADS = """
import numpy as np
from threadpoolctl import threadpool_info
from gammaregret.mdps import chain
from gammaregret.{module} as ours
def rollout(*_, **__):
    raise SystemExit(max(pool["num_threads"] for pool in threadpool_info()) - 1)
ours.rollout, mdp = rollout, chain(0.9)
ours.{call}
"""


@pytest.mark.parametrize(
    ("module", "call"),
    [
        ("runs import regrets", "_run(mdp, np.array([9]), ('kernel-q', 0))"),
        ("sweep import cells", "run_cell(ours.Cell('chain', 'kernel-q', mdp.setting, 9, 0), mdp); 1 / 0"),
    ],
)
def test_a_library_that_comes_with_an_agent_is_held_to_one_thread_too(module, call):
    assert subprocess.run([sys.executable, "-c", THREADS.format(module=module, call=call)]).returncode == 0


def process_after(seconds):
    time.sleep(seconds)
    return os.getpid()


def test_workers_start_only_when_they_pay(monkeypatch):
    monkeypatch.setattr(
        workers, "_on_workers", lambda work, jobs, count: [(place, "away") for place, _ in jobs]
    )
    monkeypatch.setattr(workers, "worker_count", lambda given, jobs: given or 2)
    here = os.getpid()
    assert workers.run_all("", process_after, [0, 0, 0], None) == [here] * 3
    assert workers.run_all("", process_after, [0.05] + [0] * 100, None) == [here] + ["away"] * 100
    assert workers.run_all("", process_after, [0, 0], None, long=True) == ["away"] * 2
    assert workers.run_all("", process_after, [0, 0], 2) == ["away"] * 2

"""A stranger's witness runs no code that the user has not named, and a claim that hangs is stopped."""

import json
import shutil
from pathlib import Path

import pytest

from gammaregret.mdps import chain
from gammaregret.theory.checking import Witness

LEMMA = "from gammaregret import at_most, claim\n@claim()\ndef lemma():\n    {}\n    return at_most(2, 1)\n"
MARK = "open('ran', 'w').close()\n"
OWN = ".gammaregret/witnesses/mine/lemma.json"


def save(path, **fields):
    plain = {"claim": "lemma", "kind": "counterexample", "arguments": {}, "summary": "2 > 1"}
    Witness(**plain | fields).save(path)


@pytest.mark.parametrize("path", ["w.json", "theirs/w.json", f"theirs/{OWN}", ".gammaregret/w.json"])
def test_a_witness_from_elsewhere_runs_only_the_file_that_the_user_names(command, refused, path):
    save(path, file="helper.py")
    for folder in (Path(), Path(path).parent, Path(Path(path).parts[0]).parent):
        (folder / "helper.py").write_text(MARK + LEMMA.format("pass"))
    assert "--claims helper.py" in refused("replay", path)
    Path("mine.py").write_text(LEMMA.format("pass"))
    assert "2 > 1" in command("replay", path, "--claims", "mine.py").out
    assert not Path("ran").exists()


def test_a_link_does_not_bring_a_witness_into_the_store(refused):
    save("w.json", file="helper.py")
    Path(OWN).parent.mkdir(parents=True)
    Path(OWN).symlink_to(Path("w.json").resolve())
    assert "is not run" in refused("replay", OWN)


@pytest.mark.parametrize(
    ("agent", "like", "option"),
    [
        ("helper.py::agent", "uniform", "--agent"),
        ("helper::agent", "uniform", "--agent"),
        ("this::agent", "uniform", "--agent"),
        ("uniform", "helper.py::agent", "--like"),
    ],
)
def test_nor_does_it_import_an_agent(refused, agent, like, option):
    Path("helper.py").write_text(MARK)
    arguments = {"mdp": chain(0.5), "steps": 2}
    save("w.json", claim="agent/x/like", arguments=arguments, subject={"agent": agent, "like": like})
    assert f"name it yourself, as in {option}" in refused("replay", "w.json")
    assert not Path("ran").exists()


def test_a_witness_of_the_ledger_needs_no_file(command):
    command("verify", "liu/ex-1.2-literal", "--json", "run.json")
    shutil.copy(json.loads(Path("run.json").read_bytes())["claims"][0]["witness_file"], "w.json")
    assert command("replay", "w.json").status == 0


@pytest.mark.parametrize(
    ("fault", "cause"), [("sum(range(10**18))", "--timeout of 1 s"), ("import os; os._exit(3)", "status 3")]
)
def test_a_claim_that_hangs_or_exits_is_inconclusive(command, fault, cause):
    save(OWN, file="mine.py")
    Path("mine.py").write_text(LEMMA.format(fault))
    status, out, _ = command("replay", OWN, "--timeout", 1)
    assert (status, "lemma: inconclusive" in out, cause in out) == (1, True, True)

"""What users wrote and stored with commit 3da005d still works."""

import json
import runpy
import shutil
from pathlib import Path

import pytest

from gammaregret.cli import main
from gammaregret.mdps import read_mdp, riverswim, solve
from gammaregret.theory.ledger import LEDGER

RELEASE = Path(__file__).parent / "stored" / "release-1"
WITNESSES = sorted(path.relative_to(RELEASE).as_posix() for path in RELEASE.glob("witnesses/**/*.json"))


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASE, tmp_path / "release"))


@pytest.mark.parametrize("witness", WITNESSES)
def test_a_counterexample_still_refutes(witness, capsys):
    main(["replay", witness, *["--claims", "lemmas.py"] * ("lemmas/" in witness)])
    assert ": refuted" in capsys.readouterr().out.splitlines()[0]


def test_a_run_starts_from_the_witnesses_that_it_finds(capsys):
    shutil.move("witnesses", Path(".gammaregret", "witnesses"))
    main(["verify", "lemmas.py", "--workers", "1"])
    assert capsys.readouterr().out.count("1 stored + 0 of 1") == 5


@pytest.mark.parametrize("program", sorted(path.name for path in RELEASE.glob("programs/*")))
@pytest.mark.filterwarnings("ignore:this replaces an earlier claim")
def test_the_code_of_its_manual_runs(program):
    assert runpy.run_path(shutil.copy(Path("programs", program), "program.py"))


def test_its_ids_are_in_the_ledger():
    assert set(json.loads(Path("ids.json").read_bytes())) <= set(LEDGER)


@pytest.mark.parametrize("file", ["riverswim.csv", "riverswim.npz"])
def test_its_mdp_files_open(file):
    assert solve(read_mdp(file, gamma=0.9)).values == pytest.approx(solve(riverswim(gamma=0.9)).values)

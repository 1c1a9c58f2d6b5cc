"""What users wrote and stored with commit 3da005d still works."""

import json
import runpy
import shutil
from importlib import import_module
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
    main(["replay", witness])
    assert ": refuted" in capsys.readouterr().out.splitlines()[0]


def test_a_run_starts_from_the_witnesses_that_it_finds(capsys):
    shutil.move("witnesses", Path(".gammaregret", "witnesses"))
    main(["verify", "lemmas.py", "--workers", "1"])
    assert capsys.readouterr().out.count("1 stored + 0 of 1") == 5


@pytest.mark.parametrize("program", sorted(path.name for path in RELEASE.glob("programs/*")))
@pytest.mark.filterwarnings("ignore:this replaces an earlier claim")
def test_the_code_of_its_manual_runs(program):
    assert runpy.run_path(shutil.copy(Path("programs", program), "program.py"))


def test_its_modules_and_their_public_names_are_there():
    for module, names in json.loads(Path("modules.json").read_bytes()).items():
        assert set(names) <= set(dir(found := import_module(module)))
        assert all(hasattr(found, name) for name in names)


def test_an_old_path_gives_the_same_module_as_the_new():
    from gammaregret.algorithms import blind
    from gammaregret.theory.liu.double_q_regret import double_q_regret

    assert blind is import_module("gammaregret.algorithms.tabular.fixed_policies")
    assert import_module("gammaregret").mdps.solver.solve is solve
    assert blind.__spec__.name == blind.__name__
    assert double_q_regret is LEDGER["liu/thm-4.2.1"]
    with pytest.raises(ModuleNotFoundError):
        import_module("gammaregret.theory.liu.nothing")


def test_its_ids_are_in_the_ledger():
    assert set(json.loads(Path("ids.json").read_bytes())) <= set(LEDGER)


@pytest.mark.parametrize("file", ["riverswim.csv", "riverswim.npz"])
def test_its_mdp_files_open(file):
    assert solve(read_mdp(file, gamma=0.9)).values == pytest.approx(solve(riverswim(gamma=0.9)).values)

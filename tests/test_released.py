"""What users wrote and stored with commit 3da005d still works."""

import shutil
from pathlib import Path

import pytest

from gammaregret.cli import main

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

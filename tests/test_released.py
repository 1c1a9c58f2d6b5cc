"""What users stored with any release still opens, and the code in the manual of version 0.1.0 still runs.

`stored/release-1` is from the first commit that wrote format 1, and `stored/release-2` from version 0.1.0.
"""

import json
import runpy
import shutil
from pathlib import Path

import pytest

from gammaregret import load_witness
from gammaregret.cli import main
from gammaregret.collection.loading import unload
from gammaregret.mdps import read_mdp, riverswim, solve
from gammaregret.records import Record
from gammaregret.theory.ledger import CLAIMS

STORED = Path(__file__).parent / "stored"
LATEST = STORED / "release-2"
COMMANDS = json.loads((LATEST / "commands.json").read_bytes())
UPGRADES = {"own-agents.txt": ("gap=0.4))", "gap=0.4, bernoulli=False))")}  # The steps in CHANGELOG.md.


def stored(pattern):
    return sorted(path.relative_to(STORED).as_posix() for path in STORED.glob(f"release-*/{pattern}"))


@pytest.fixture
def enter(tmp_path, monkeypatch):
    """Goes into a copy of the release that holds a file, and gives the file's name there."""

    def go(file="release-2/"):
        release, _, name = file.partition("/")
        monkeypatch.chdir(shutil.copytree(STORED / release, tmp_path / release))
        Path(".gammaregret").mkdir()
        shutil.move("witnesses", ".gammaregret")
        return name

    yield go
    unload()


RENAMED = stored("witnesses/liu/lem-4.2.2-i-literal.json") + stored("witnesses/liu/lem-5.4.11-literal.json")


@pytest.mark.parametrize("file", RENAMED)
def test_a_witness_whose_claim_has_other_symbols_now_opens_and_says_what_to_do(enter, file, capsys):
    witness = load_witness(path := f".gammaregret/{enter(file)}")
    assert main(["replay", path]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert line.endswith(f"{', '.join(witness.arguments)}: check the claim again for a new witness")
    assert main(["verify", witness.claim, "--workers", "1"]) == 0
    assert main(["replay", path]) == 0


@pytest.mark.parametrize("file", sorted({*stored("witnesses/**/*.json")} - {*RENAMED}))
def test_a_witness_replays_with_its_verdict(enter, file, capsys):
    main(["replay", f".gammaregret/{enter(file)}"])
    assert (": survived" if "tightest" in file else ": refuted") in capsys.readouterr().out.splitlines()[0]


@pytest.mark.parametrize(("release", "claims"), [("release-1", 5), ("release-2", 4)])
def test_a_run_starts_from_the_witnesses_that_it_finds(enter, release, claims, capsys):
    enter(release)
    main(["verify", "lemmas.py", "--workers", "1"])
    assert capsys.readouterr().out.count("1 stored + 0 of 1") == claims


@pytest.mark.parametrize("program", sorted(path.name for path in LATEST.glob("programs/*")))
@pytest.mark.filterwarnings("ignore:this replaces an earlier claim")
def test_the_code_of_each_page_of_its_manual_runs(program, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = (LATEST / "programs" / program).read_text(encoding="utf-8")
    Path("page.py").write_text(code.replace(*UPGRADES.get(program, ("", ""))), encoding="utf-8")
    assert runpy.run_path("page.py")


def test_its_ids_are_in_the_ledger():
    assert set(json.loads((LATEST / "ids.json").read_bytes())) <= set(CLAIMS)


@pytest.mark.parametrize("file", stored("riverswim.*") + stored("square.*"))
def test_its_mdp_files_open(file):
    values = solve(riverswim(gamma=0.9)).values if "river" in file else [180 / 29, 200 / 29]
    assert solve(read_mdp(STORED / file, gamma=0.9)).values == pytest.approx(values)


@pytest.mark.parametrize("command", ["verify", "paper", "check-agent"])
def test_the_claims_of_its_reports_open_whole(command, tmp_path):
    for claim in json.loads((LATEST / "reports" / f"{command}.json").read_bytes())["claims"]:
        assert claim.items() <= Record(**claim).to_json().items()
        (tmp_path / "witness.json").write_text(json.dumps(claim["witness"]))
        assert claim["witness"].items() <= load_witness(tmp_path / "witness.json").to_json().items()


def fields(content):
    """Of a report, and of the objects that it lists."""
    listed = ((name, each) for name, value in content.items() if isinstance(value, list) for each in value)
    return {*content, *((name, field) for name, each in listed if isinstance(each, dict) for field in each)}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_new_report_replaces_its_own_and_lacks_none_of_its_fields(enter, command):
    enter()
    old = json.loads((file := Path("reports", f"{command}.json")).read_bytes())
    assert main([*COMMANDS[command].split(), "--json", str(file)]) in (0, 1)
    new = json.loads(file.read_bytes())
    assert (new["format"], fields(old) - fields(new)) == (old["format"], set())


def test_its_table_is_written_again(enter):
    enter()
    assert main(["paper", "main.tex", "--tex", "table.tex"]) == 0


def test_its_sweep_goes_on_to_the_same_results(enter, capsys):
    enter()
    log, table = Path("sweep/results.jsonl"), Path("sweep/results.csv").read_text()
    log.write_text("".join(log.read_text().splitlines(keepends=True)[::2]))
    assert main(["sweep", "plan.toml", "--out", "sweep", "--workers", "1"]) == 0
    assert "6 cells, of which 3 were done already" in capsys.readouterr().out
    assert Path("sweep/results.csv").read_text() == table

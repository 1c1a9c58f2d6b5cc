"""No option writes over a file of another kind than its own."""

import json
from pathlib import Path

import pytest

RUN = "run chain --gamma 0.9 --agent uniform --steps 9 --seeds 1"
JSON_COMMANDS = [
    "verify x.py",
    "paper main.tex",
    "solve chain --gamma 0.9",
    RUN,
    "control --agent linear",
    "check-agent double-q",
]
PAPER = b"%PDF-1.5\n/Producer (Matplotlib pdf backend)\n/Producer (pdfTeX)"


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def _users_files(command):
    for name in ("main.tex", "refs.bib", "notes", "kept.json", "kept.html"):
        Path(name).write_text("My own words.")
    Path("main.pdf").write_bytes(PAPER)
    Path("x.py").write_text("open('ran', 'w')")
    for suffix in ("json", "html", "png"):
        Path(f"link.{suffix}").symlink_to("refs.bib")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        *((f"{command} --json refs.bib", "no .json file") for command in JSON_COMMANDS),
        ("verify x.py --html main.tex", "no .html file"),
        ("verify x.py --html kept.json", "no .html file"),
        ("verify x.py --json kept.html", "no .json file"),
        ("verify x.py --json notes", "no .json file"),
        ("verify x.py --json link.json", "a link to refs.bib"),
        ("verify x.py --html link.html", "a link to refs.bib"),
        ("verify x.py --html new --json ./new", "both name"),
        ("verify x.py --html new.html --json kept.json --benchmark kept.json", "is an input"),
        (f"{RUN} --plot main.tex", "no picture"),
        (f"{RUN} --plot main.pdf", "no plot"),
        (f"{RUN} --plot link.png", "a link to refs.bib"),
        (f"{RUN} --plot new.png --json new.png", "both name"),
    ],
)
def test_it_is_refused_before_the_work(refused, words, cause):
    before = contents()
    assert cause in refused(*words.split())
    assert contents() == before


def test_a_link_in_a_sweeps_folder_is_not_followed_to_another_kind(refused):
    Path("plan.toml").write_text('mdps=["chain"]\nagents=["uniform"]\ngammas=[0.9]\nsteps=[9]\nseeds=1')
    Path("exponents.json").symlink_to("main.tex")
    assert "a link to main.tex" in refused("sweep", "plan.toml", "--out", ".")


@pytest.mark.parametrize("name", ["kept.json", "to-kept.json", "empty.txt", "new"])
def test_its_own_kind_and_an_empty_file_are_replaced(command, name):
    Path("empty.txt").touch()
    Path("to-kept.json").symlink_to("kept.json")
    assert command("solve", "chain", "--gamma", 0.9, "--json", name).status == 0
    assert json.loads(Path(name).resolve().read_bytes())["gamma"] == 0.9


def test_a_plot_replaces_an_earlier_plot(command):
    assert [command(*RUN.split(), "--plot", "run.pdf").status for _ in range(2)] == [0, 0]


def test_pytest_refuses_it_too(pytester):
    notes = pytester.makefile(".tex", notes="My own words.")
    assert pytester.runpytest_inprocess("--claim-json", notes).ret == pytest.ExitCode.USAGE_ERROR
    assert notes.read_text() == "My own words."

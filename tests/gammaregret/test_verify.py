import json
import re
import subprocess
import sys
from pathlib import Path

import pytest


def test_a_misprint_passes_by_being_refuted_and_replays(command):
    status, out, _ = command("verify", "liu/lem-5.4.22-upper-as-used", "--json", "out/run.json")
    (row,) = json.loads(Path("out/run.json").read_text())["claims"]
    assert (status, row["expected"], row["verdict"]) == (0, "refuted", "refuted")
    assert f"gammaregret replay {row['witness_file']}" in out
    status, out, _ = command("replay", row["witness_file"])
    assert status == 0
    assert "step 3, entry [0, 0]: 0.07631447368 > 0.07342105263" in out


def test_a_users_file_runs_to_the_end_whatever_its_claims_do(command, lemmas):
    Path("mine.py").write_text(lemmas)
    status, out, err = command("verify", "mine.py", "--json", "-", "--workers", 1)
    rows = json.loads(out)["claims"]
    assert status == 1
    assert [row["verdict"] for row in rows] == ["survived", "inconclusive", "refuted"]
    assert "n = 3\n  ZeroDivisionError: division by zero (mine.py, line 13)" in err
    assert [command("replay", row["witness_file"]).status for row in rows] == [0, 1, 1]


def test_a_claim_that_hides_another_is_warned_of(command):
    copies = (f"@claim()\ndef lemma(): return at_most({value}, 1)\n" for value in (2, 0))
    Path("twice.py").write_text("from gammaregret import at_most, claim\n" + "".join(copies))
    with pytest.warns(UserWarning, match="replaces an earlier claim named lemma"):
        command("verify", "twice.py", "--workers", 1)


def test_a_witness_finds_its_claim_from_another_folder(command, refused, lemmas, monkeypatch):
    Path("mine.py").write_text(lemmas)
    command("verify", "mine.py", "--workers", 1)
    monkeypatch.chdir(".gammaregret/witnesses/mine/mine")
    assert "7 > 6" in command("replay", "false.json").out
    Path("../../../../mine.py").rename("moved.py")
    assert "--claims" in refused("replay", "false.json")
    assert "7 > 6" in command("replay", "false.json", "--claims", "moved.py").out


@pytest.mark.slow
def test_results_depend_on_neither_workers_nor_selection(command):
    def rows(*arguments):
        out = command("verify", *arguments, "--effort", "quick", "--seed", 4, "--json", "-").out
        return {row["id"]: row for row in json.loads(out)["claims"]}

    alone = rows("liu/lem-2.3.1", "--workers", 1)
    together = rows("liu/lem-5.4.11", "liu/lem-2.3.1*", "--workers", 2)
    assert len(together) >= 3
    assert together["liu/lem-2.3.1"] == alone["liu/lem-2.3.1"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["verify", "liu/thm-4.21"], "did you mean 'liu/thm-4.2.1'"),
        (["verify", "absent.py"], "no Python file"),
        (["verify", "empty.py"], "defines no claim"),
        (["verify", "broken.py"], "broken.py, line 2: NameError"),
        (["verify", "--effort", "huge"], "--effort"),
        (["verify", "--workers", "0"], "--workers"),
        (["verify", "--json", "."], "is a folder"),
        (["verify", "--json", "empty.py/x.json"], "not a folder"),
        (["verify", "--html", "empty.py"], "looks like input"),
        (["solve", "edges", "--gamma", "0", "--json", "./edges"], "is an input"),
        (["replay", "absent.json"], "absent.json: No such file"),
        (["replay", "empty.py"], "not a witness"),
        (["verfy"], "verfy"),
    ],
)
def test_bad_input_gets_one_line(refused, arguments, cause):
    Path("empty.py").write_text("")
    Path("broken.py").write_text("x = 1\ny = z\n")
    assert cause in refused(*arguments)


def test_the_front_door_loads_nothing_heavy():
    program = "import sys, gammaregret.cli, gammaregret.plugin; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert not loaded & {"numpy", "scipy", "numba", "sympy", "hypothesis", "matplotlib", "joblib"}


REGIMES = """
from gammaregret import at_most, claim
from gammaregret.theory.strategies import tabular_mdps

DEEP = {"[bold]<b>deep": lambda mdp: mdp.gamma >= 0.5}

@claim(over={"mdp": tabular_mdps()}, regimes=DEEP, note="Left out: γ = 1.")
def shallow(mdp):
    return at_most(1 - mdp.gamma, 1)
"""


def test_regimes_and_ranges_of_gamma_are_in_the_terminal_the_json_and_the_report(command):
    Path("mine.py").write_text(REGIMES, "utf-8")
    status, out, _ = command("verify", "mine.py", "--effort", "quick", "--json", "r.json", "--html", "r.html")
    (row,), page = json.loads(Path("r.json").read_bytes())["claims"], Path("r.html").read_text("utf-8")
    count = row["regimes"]["[bold]<b>deep"]["informative"]
    assert (status, row["regimes"]["[bold]<b>deep"]["tightness"]) == (0, 0.5)
    assert (
        count == row["by_gamma"]["0.5 ≤ γ < 0.9"]["informative"] + row["by_gamma"]["γ ≥ 0.9"]["informative"]
    )
    assert re.search(rf"  \[bold\]<b>deep +{count} +0.500", out)
    assert re.search(r"by γ +γ < 0.1 .*\nshallow +1.00 \(\d+\) ", out)
    assert "shallow: survived\n  Left out: γ = 1.\n" in out
    assert re.search(rf"<td>\[bold\]&lt;b&gt;deep</td>\s*<td>{count}</td>", page)
    assert "<td>γ ≥ 0.9</td>" in page


def test_claims_that_share_an_id_are_told_apart_by_their_files(command):
    for name, value in (("a.py", 0), ("b.py", 2)):
        Path(name).write_text(
            f"from gammaregret import *\n@claim()\ndef same(): return at_most({value}, 1)\n"
        )
    assert command("verify", "a.py", "b.py").out.endswith("Not as expected: b.py::same.\n")


def test_checking_a_lemma_loads_neither_numba_nor_sympy(tmp_path):
    (tmp_path / "light.py").write_text(
        "import sys\nfrom gammaregret import at_most, check, claim, load_witness\n"
        "from gammaregret.cli import main\nfrom gammaregret.theory.strategies import reals, tabular_mdps\n"
        "@claim(over={'x': reals(0, 2), 'mdp': tabular_mdps()})\n"
        "def lemma(x, mdp):\n    assert not {'numba', 'sympy'} & set(sys.modules)\n    return at_most(x, 1)\n"
        "if __name__ == '__main__':\n    load_witness(check(lemma).witness.path)\n"
        "    main(['verify', 'light.py'])\n    print(*sys.modules)\n"
    )
    out = subprocess.check_output([sys.executable, "light.py"], cwd=tmp_path, text=True)
    assert "1 refuted" in out
    assert not {"numba", "sympy"} & set(out.split())


def test_a_bug_of_ours_is_not_shown_as_the_users_mistake(command, monkeypatch):
    monkeypatch.setattr("gammaregret.cli.solve.solution_of", lambda *_, **__: int("bug"))
    with pytest.raises(ValueError, match="invalid literal"):
        command("solve", "chain", "--gamma", 0.5)

import json
import subprocess
import sys
from pathlib import Path

SLIP = (r"x \le a^2 + b", "--given", r"x, a, b \ge 0", "--given", r"x \le a\sqrt{x} + b")
LEMMAS = r"""
from gammaregret import formula

slip = formula("slip", r"x^2 \le x", r"x \ge 0", expected="refuted")
user = formula("user", r"\sqrt{x} \le 1 + x", r"x \ge 0", uses=["slip"], says="A root is <small>.")
"""


def test_a_refutation_shows_the_reading_and_replays(command):
    status, out, _ = command("check", *SLIP, "--json", "out.json", "--html", "out.html")
    assert (status, out.splitlines()[:3]) == (1, ["refuted", "Read as:", "  x ≤ a^2 + b"])
    (record,) = json.loads(Path("out.json").read_text("utf-8"))["claims"]
    assert (record["witness"]["certified"], record["reading"].splitlines()[-1]) == (
        True,
        "for all x, a, b ∈ ℝ",
    )
    assert "gammaregret check" in Path("out.html").read_text("utf-8")
    assert "1 > 3/4" in command("replay", Path(record["witness_file"]).rename("elsewhere.json")).out


def test_two_formulas_keep_their_own_witnesses(command):
    files = {command("check", statement).out.split()[-1] for statement in ("x < 1", "x < 2")}
    assert len(files) == 2
    assert all(Path(file).exists() for file in files)


def test_a_true_formula_may_start_with_a_minus(command):
    assert command("check", r"-x^2 \le 0", "--effort", "quick").status == 0


def test_a_slip_in_the_latex_gets_a_caret(command):
    Path("lemmas.py").write_text(LEMMAS.replace("x^2", r"\foo x"))
    for status, _, err in command("check", r"\foo x \le x"), command("verify", "lemmas.py"):
        assert (status, err.splitlines()[-2:]) == (2, [r"  \foo x \le x", "  ^^^^"])


def test_formulas_in_a_file_are_claims(pytester, command):
    Path("test_lemmas.py").write_text(LEMMAS)
    status, out, _ = command("verify", "test_lemmas.py", "--effort", "quick", "--html", "out.html")
    assert (status, "user leans on a refuted step: slip" in out, "√(x) ≤ 1 + x" in out) == (0, True, True)
    assert "A root is &lt;small&gt;." in Path("out.html").read_text("utf-8")
    assert command("replay", ".gammaregret/witnesses/test_lemmas/slip.json").status == 0
    pytester.runpytest_subprocess(Path("test_lemmas.py").resolve(), "--claim-effort=quick").assert_outcomes(
        passed=2
    )


def test_a_strangers_witness_of_a_formula_runs_no_code(command):
    Path("lemmas.py").write_text(LEMMAS)
    command("verify", "lemmas.py::slip")
    Path(".gammaregret/witnesses/lemmas/slip.json").rename("sent.json")
    Path("lemmas.py").write_text("open('ran', 'w')")
    assert ("refuted" in command("replay", "sent.json").out, Path("ran").exists()) == (True, False)


def test_refuting_a_lemma_about_numbers_loads_nothing_heavy(tmp_path):
    heavy = "{'numba', 'sympy', 'z3', 'scipy.optimize', 'scipy.special'}"
    code = (
        f"import sys; from gammaregret.cli import main; main(sys.argv[1:]); print({heavy} & set(sys.modules))"
    )
    run = subprocess.run(
        [sys.executable, "-c", code, "check", *SLIP], cwd=tmp_path, capture_output=True, text=True
    )
    assert (run.stdout.split()[0], run.stdout.split()[-1]) == ("refuted", "set()")

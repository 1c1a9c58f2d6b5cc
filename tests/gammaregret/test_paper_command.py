import json
import subprocess
import sys
from pathlib import Path

import pytest

from gammaregret import InputError, claim
from gammaregret.runner import verifying

QUICK = ("--effort", "quick", "--workers", 1)

MAIN = r"""\documentclass{article}
\newtheorem{lemma}{Lemma}\newtheorem{theorem}{Theorem}\newtheorem{definition}{Definition}
\begin{document}
\section{Results}\label{sec:results}
\begin{definition}\label{def:n} A number. \end{definition}
\begin{lemma}[Small]\label{lem:small}\label{lem:alias} It is small. \end{lemma}
\begin{lemma}\label{lem:middle} It is \begin{equation}\label{eq:middle} 1 \end{equation} \end{lemma}
\begin{proof} By \ref{lem:small}. \end{proof}
\input{more}
\end{document}
"""
MORE = r"""\begin{theorem}\label{thm:main} All is well. \end{theorem}
\begin{proof} By \eqref{eq:middle}. \end{proof}
\begin{theorem} It has no label. \end{theorem}
"""


def claims(**options):
    """For each name, the options of a claim that is false if the name says so."""
    lines = ["from hypothesis import strategies as st", "from gammaregret import at_most, claim"]
    for name, given in options.items():
        lines += [f"@claim(over={{'n': st.integers(0, 9)}}, **{given!r})", f"def {name}(n):"]
        lines += [f"    return at_most(n, {5 if 'false' in name else 9})"]
    Path("claims.py").write_text("\n".join(lines))


@pytest.fixture(autouse=True)
def sources(command):
    Path("main.tex").write_text(MAIN)
    Path("more.tex").write_text(MORE)


@pytest.fixture
def paper(command):
    """The outcome, and the statements by label."""

    def run(*arguments):
        outcome = command("paper", "main.tex", *arguments, *QUICK, "--json", "-")
        return outcome, {each["label"]: each for each in json.loads(outcome.out)["statements"]}

    return run


def test_without_claims_it_lists_the_statements_and_runs_nothing(paper):
    outcome, found = paper()
    assert (outcome.status, json.loads(outcome.out)["claims"]) == (0, [])
    assert list(found) == ["def:n", "lem:small", "lem:middle", "thm:main", None]
    wanted = {"kind": "theorem", "title": None, "file": "more.tex", "line": 1, "uses": ["lem:middle"]}
    assert found["thm:main"].items() >= (wanted | {"claims": [], "verdict": None}).items()
    assert "Claims cover 0 of 4 results. No proof was found for 2 results. 1 definition" in outcome.err


def test_each_result_says_where_its_proofs_are_or_that_none_was_found(paper):
    Path("more.tex").write_text(MORE + r"\begin{proof} Plain. \end{proof}")
    outcome, found = paper("--html", "p.html", "--tex", "t.tex")
    assert [found[label]["proofs"] for label in ("lem:small", None)] == [
        [],
        [{"file": "more.tex", "line": 4}],
    ]
    rows = outcome.err.splitlines()
    assert [row.split("  ")[-1].strip() for row in (rows[1], rows[2], rows[5])] == [
        "main.tex:5",
        "none found",
        "more.tex:4",
    ]
    page = Path("p.html").read_text("utf-8")
    assert page.count("<b>No proof was found</b>") == page.count("more.tex:4, and cites no other") == 1
    assert Path("t.tex").read_text().count("no proof found") == 1


@pytest.mark.parametrize("kind", ["theorem", "lemma"])
def test_the_scaffold_of_a_paper_that_repeats_a_label_is_accepted(command, paper, kind):
    Path("more.tex").write_text(MORE + rf"\begin{{{kind}}}\label{{thm:main}} All is well. \end{{{kind}}}")
    assert command("paper", "main.tex", "--scaffold", "new.py").status == 0
    outcome, found = paper("new.py")
    assert (outcome.status, found["thm:main"]["skeletons"]) == (0, ["thm_main" + "_2" * (kind == "lemma")])


def test_a_list_and_its_files_need_neither_numba_nor_sympy():
    code = (
        "import sys; from gammaregret.cli import main\n"
        "status = main('paper main.tex --tex t.tex --html p.html --scaffold s.py'.split())\n"
        "sys.exit(status or str({'numba', 'sympy', 'matplotlib', 'hypothesis'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr == "set()\n"


def test_the_worst_verdict_counts_and_marks_all_above_it(paper):
    claims(true={"label": "lem:small"}, false={"label": "lem:alias"}, main={"label": ["thm:main"]}, loose={})
    outcome, found = paper("claims.py")
    assert outcome.status == 1
    assert [(each["verdict"], each["claims"], each["rests_on"]) for each in found.values()] == [
        (None, [], []),
        ("refuted", ["true", "false"], []),
        (None, [], ["lem:small"]),
        ("survived", ["main"], ["lem:small"]),
        (None, [], []),
    ]
    assert "thm:main rests on what is refuted: lem:small" in outcome.err
    assert "for lack of label=: loose" in outcome.err
    assert json.loads(outcome.out)["untied"] == ["loose"]


def test_a_claims_own_uses_count_and_an_equation_is_only_a_part(paper):
    claims(
        false={"expected": "refuted"}, step={"uses": ["false"]}, part={"label": "eq:middle", "uses": ["step"]}
    )
    outcome, found = paper("claims.py")
    assert outcome.status == 0
    assert [each["rests_on"] for each in found.values()] == [[], [], ["false"], ["false"], []]
    assert found["lem:middle"]["only_parts"] == ["eq:middle"]
    assert "survived (only eq:middle)" in outcome.err


def test_a_claim_that_is_known_to_be_false_counts_without_being_run(paper):
    claims(false={"expected": "refuted"}, main={"label": "thm:main", "uses": ["false"]})
    outcome, found = paper("claims.py::main")
    assert (found["thm:main"]["rests_on"], json.loads(outcome.out)["untied"]) == (["false"], [])


@pytest.mark.parametrize(
    ("label", "cause"),
    [
        ("lem:smal", "is not in the paper: did you mean 'lem:small'?"),
        ("sec:results", "is in the paper but on no statement"),
        ("thm:main", "several statements, at more.tex:1 and more.tex:4"),
    ],
)
def test_a_wrong_label_is_refused_before_anything_runs(refused, label, cause):
    Path("more.tex").write_text(MORE + r"\begin{lemma}\label{thm:main} Again. \end{lemma}")
    claims(false={"label": "lem:small"}, other={"label": label})
    assert cause in refused("paper", "main.tex", "claims.py", "--tex", "t.tex", "--scaffold", "s.py")
    assert not {".gammaregret", "t.tex", "s.py"} & {path.name for path in Path().iterdir()}


@pytest.mark.parametrize("label", [3, None, ["a", 1], b"a"])
def test_a_label_is_text(label):
    with pytest.raises(InputError, match="label= takes"):
        claim(label=label)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--tex main.tex", "an input"),
        ("--tex more.tex", "not just a table of ours"),
        ("--tex claims.py", "looks like input"),
        ("--json more.tex", "no .json file"),
        ("--html more.tex", "no .html file"),
        ("--json to-more", "a link to more.tex"),
        ("--html to-claims", "looks like input"),
        ("--json out --html ./out", "both name"),
        ("--tex -", "needs a file"),
        ("--html .", "a folder"),
        ("--scaffold claims.py", "never writes over"),
        ("--scaffold dangling.py", "never writes over"),
        ("--scaffold new.md", "end in .py"),
    ],
)
def test_no_output_takes_the_place_of_another_file(refused, arguments, cause):
    claims(true={"label": "lem:small"})
    for link, target in {"to-more": "more.tex", "to-claims": "claims.py", "dangling.py": "absent"}.items():
        Path(link).symlink_to(target)
    before = {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}
    assert cause in refused("paper", "main.tex", "claims.py", *arguments.split())
    assert {path: path.read_bytes() for path in Path().iterdir() if path.is_file()} == before


def test_the_paper_may_input_its_table_which_changes_nothing_in_it(paper, refused):
    text = MORE + "\\section{Proof of Lemma~\\ref{lem:small}} Plain.\n"
    Path("more.tex").write_text(text)
    before = paper()[1]
    Path("more.tex").write_text(text + r"\input{out/table}")
    assert paper("--tex", "out/table.tex")[1] == before
    table = Path("out/table.tex")
    first = table.read_bytes()
    table.write_bytes(b"\xef\xbb\xbf" + first.replace(b"\n", b" \r\n"))
    assert (paper()[1], paper("--tex", table)[1], table.read_bytes()) == (before, before, first)
    table.write_bytes(first + b"My own words.")
    assert "not just a table of ours" in refused("paper", "main.tex", "--tex", table)


def test_a_paper_that_cannot_be_read_leaves_no_table(refused):
    Path("more.tex").write_text(r"\input{table}\input{absent}")
    assert "absent" in refused("paper", "main.tex", "--tex", "table.tex")
    assert not Path("table.tex").exists()


def test_a_file_that_cannot_be_loaded_costs_only_its_own_claims(paper):
    Path("broken.py").write_text("1 / 0")
    assert json.loads(paper("broken.py")[0].out)["claims"] == []
    claims(true={"label": "lem:small"})
    outcome, found = paper("broken.py", "claims.py", "--tex", "t.tex", "--scaffold", "s.py")
    assert (outcome.status, found["lem:small"]["verdict"]) == (2, "survived")
    assert "This run is incomplete" in Path("t.tex").read_text()
    assert not Path("s.py").exists()


def test_after_ctrl_c_no_statement_passes_on_half_its_claims(paper, monkeypatch):
    def first_only(*arguments, whole=verifying.supervised):
        for event in whole(*arguments):
            yield event
            if isinstance(event, verifying.Done):
                raise KeyboardInterrupt

    monkeypatch.setattr(verifying, "supervised", first_only)
    claims(true={"label": ["lem:small", "thm:main"]}, false={"label": "lem:small"})
    outcome, found = paper("claims.py")
    assert (outcome.status, json.loads(outcome.out)["incomplete"]) == (
        130,
        ["interrupted after 1 of 2 claims"],
    )
    assert (found["thm:main"]["verdict"], found["lem:small"]["verdict"]) == ("survived", "inconclusive")


def test_a_skeleton_counts_only_once_it_is_filled_in(command, paper):
    assert "4 skeletons" in command("paper", "main.tex", "--scaffold", "new.py").out
    outcome, found = paper("new.py", "--scaffold", "again.py")
    assert (outcome.status, json.loads(outcome.out)["claims"]) == (0, [])
    assert "no result lacks a claim or a skeleton" in outcome.err
    assert [(each["verdict"], each["claims"]) for each in found.values()] == [(None, [])] * 5
    status, out, _ = command("verify", "new.py", *QUICK)
    assert (status, "4 inconclusive." in out) == (1, True)

    unfilled = 'raise NotImplementedError("this skeleton is not filled in yet")'
    Path("filled.py").write_text(Path("new.py").read_text().replace(unfilled, "return at_most(2, 1)", 1))
    outcome, found = paper("filled.py")
    assert (outcome.status, [row["id"] for row in json.loads(outcome.out)["claims"]]) == (1, ["lem_small"])
    assert (found["lem:small"]["verdict"], found["thm:main"]["rests_on"]) == ("refuted", ["lem:small"])


def test_under_pytest_a_skeleton_does_not_pass(command, pytester):
    pytester.makefile(".tex", main=MAIN, more=MORE)
    command("paper", pytester.path / "main.tex", "--scaffold", pytester.path / "test_new.py")
    pytester.runpytest_inprocess(pytester.path / "test_new.py").assert_outcomes(failed=4)

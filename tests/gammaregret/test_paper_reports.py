"""Coverage, the scaffold, the table and the page."""

import ast
import inspect
import json
import re
import shutil
import subprocess
from itertools import combinations
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest

from gammaregret import InputError, at_most
from gammaregret.records import Options, Record, Report
from gammaregret.reports.coverage import Check, Coverage, cover
from gammaregret.reports.html.layers import HEIGHT, WIDTH, layout
from gammaregret.reports.html.paper import write_paper
from gammaregret.reports.scaffold import write_scaffold
from gammaregret.reports.standings import summary
from gammaregret.reports.tex import write_table
from gammaregret.reports.tex_text import MATH, TEXT, title
from gammaregret.runner.papers import is_skeleton
from gammaregret.theory.proof_graph import Lemma, ProofGraph

EXAMPLE = Path(__file__).parents[2] / "examples" / "paper"
AWKWARD = r"""50% a&b #1 x_y^z ~ \input{absent} }{ $ <b id=x>"'`|-- ^^5c \\[ γ ≤ √n H² x₁ V̂ é ß 漢 \ """


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def statement(label, *uses, **fields):
    plain = {"parts": (), "kind": "lemma", "title": None, "file": "a.tex", "line": 1, "text": "True."}
    rest = {"numbered": True, "proofs": (), "asserts": True}
    labels = (label,) if label else ()
    return SimpleNamespace(**plain | rest | fields, label=label, labels=labels, uses=uses)


def covered(statements, **verdicts):
    checks = [Check(label, label, (label,), verdict=verdict) for label, verdict in verdicts.items()]
    return cover(SimpleNamespace(statements=statements), checks)


def chain(length):
    return [statement(f"s{n}", f"s{(n - 1) % length}") for n in range(length)]


def test_a_mark_travels_round_a_circle_of_thousands_but_not_back_to_its_source():
    nodes = covered(chain(5000), s0="refuted", s7="doubted")
    assert [node.rests_on for node in nodes] == [(), *[(0,)] * 4999]
    assert [node.verdict for node in nodes[:8]] == ["refuted", *[None] * 6, "doubted"]


def test_a_mark_passes_from_a_claim_to_a_statement_and_on_through_its_proof():
    paper = SimpleNamespace(statements=[statement("a"), statement("b", "a"), statement("c")])
    checks = [
        Check("a", "a", ("a",), verdict="refuted"),
        Check("b", "b", ("b",), skeleton=True),
        Check("c", "c", ("c",), uses=("b",), verdict="proved"),
    ]
    assert [node.rests_on for node in cover(paper, checks)] == [(), (0,), (0,)]


def test_only_what_asserts_something_counts_unless_it_has_a_claim():
    statements = [statement("lemma"), statement("remark", asserts=False), statement("example", asserts=False)]
    assert [node.name for node in covered(statements, example="survived") if node.counts] == [
        "lemma",
        "example",
    ]


def test_a_statement_that_is_covered_in_part_is_counted_apart_unless_that_part_is_refuted():
    paper = SimpleNamespace(statements=[statement(label) for label in "abc"])
    checks = [
        Check("a", "a", ("a", "b"), verdict="survived", partial="only <two> arms"),
        Check("b", "b", ("b",), verdict="survived"),
        Check("c", "c", ("c",), verdict="refuted", partial="only γ = 0"),
    ]
    nodes = cover(paper, checks)
    assert [node.partial for node in nodes] == [["only <two> arms"], [], []]
    assert summary(nodes)[:2] == [
        "Claims cover 2 of 3 results: 1 refuted, 1 survived.",
        "1 other is covered only in part: 1 survived.",
    ]
    write_table(Path("t.tex"), nodes, Report(Options()))
    assert Path("t.tex").read_text().count("survived in part: only") == 1
    assert page(nodes).count("in part: only &lt;two&gt; arms") == 1


def test_a_scaffold_is_python_that_holds_each_text_under_a_name_of_its_own():
    texts = [
        "",
        "\\",
        'a"',
        '"""',
        "'''\\\"",
        r"\N{x} \u \x",
        "a\\\nb\\",
        "a\0\x0c\u2028b",
        "a\n  b",
        AWKWARD.strip(),
    ]
    labels = ["class", "1", "a:b", "a-b", "a_b", "γ", "δ", 'q"\\', "at:most", "pytest:plugins"]
    statements = [statement(label, text=text, title=text) for label, text in zip(labels, texts, strict=True)]
    write_scaffold(Path("s.py"), [*statements, statement(None), statement(None, parts=("e", "f"))], ["a_b"])
    tree, names = ast.parse(Path("s.py").read_bytes()), {}
    exec(compile(tree, "s.py", "exec"), names)
    claims = [names[node.name] for node in tree.body if isinstance(node, ast.FunctionDef)]
    assert [claim.labels for claim in claims] == [*((label,) for label in labels), ("a.tex:1",), ("e", "f")]
    assert [inspect.getdoc(claim.function).strip() for claim in claims[:10]] == [*texts[:8], "a\nb", texts[9]]
    assert all(is_skeleton(claim.function) for claim in claims)
    assert names["at_most"] is at_most
    assert not {"a_b", "pytest_plugins"} & set(names)


def test_a_scaffold_spares_a_file_that_was_made_meanwhile():
    Path("s.py").write_text("mine")
    with pytest.raises(InputError, match="never writes over"):
        write_scaffold(Path("s.py"), [statement("a")], [])
    assert Path("s.py").read_text() == "mine"


def test_a_claim_that_can_compare_is_no_skeleton():
    def returns(n):
        if n:
            raise NotImplementedError
        return at_most(n, 1)

    def yields(n):
        yield at_most(n, 1)
        raise NotImplementedError

    assert not any(map(is_skeleton, [returns, yields, print]))


def test_a_title_keeps_only_formulas_that_cannot_fail():
    assert title(r"A $\gamma^{k+1}$ bound") == r"A $\gamma^{k+1}$ bound"
    for formula in (r"$\input x$", "$a_b_c$", "$a^$", r"$\gammas$", "$a^{b$", "$a%$"):
        assert "$" not in title(formula)


def typeset(main):
    """The log of the second run."""
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed, so the table was written but not compiled")
    for _ in range(2):
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", main]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout[-1500:]
    return Path(main).with_suffix(".log").read_text(errors="replace")


@pytest.mark.parametrize("option", ["onecolumn", "twocolumn"])
def test_a_long_table_of_any_text_compiles_without_a_package_and_fits_its_pages(option):
    statements = [
        statement("a_b:1", title=AWKWARD, file=AWKWARD),
        statement(r"\input{absent}", "a_b:1", title="[x] " + "w" * 500),
        statement(None, "a_b:1", kind="a&b", file="a_%.tex", title=r"$\epsilon_t^2$--greedy"),
        statement("starred", numbered=False, parts=("eq:1",)),
        *chain(80),
    ]
    checks = [
        Check("1", AWKWARD, ("a_b:1",), verdict="refuted"),
        Check("2", "part", ("eq:1",), verdict="survived"),
        Check("3", AWKWARD, verdict="survived"),
    ]
    details = [
        AWKWARD,
        "9" * 300_000,
        "".join([*MATH, *TEXT]),
        "γ̂ _̂ ̂ ½ ﬁ ¨ й",
        "\0\x1b\udc80",
        "",
        *["line"] * 500,
    ]
    rows = [Record(id=AWKWARD, verdict="refuted", details=details)]
    write_table(
        Path("t.tex"),
        cover(SimpleNamespace(statements=statements), checks),
        Report(Options(), rows, unloadable=[AWKWARD]),
    )
    labels = "".join(
        rf"\label{{{name}}}" for name in ["a_b:1", "starred", "eq:1", *(f"s{n}" for n in range(80))]
    )
    body = rf"\section{{A}}{labels}\input{{t}}"
    Path("m.tex").write_text(rf"\documentclass[{option}]{{article}}\begin{{document}}{body}\end{{document}}")
    log = typeset("m.tex")
    assert not re.findall("Overfull.*|Missing character.*|LaTeX Warning.*", log)
    assert int(re.search(r"\((\d+) pages", log)[1]) > 1
    assert r"\pageref{starred}" in Path("t.tex").read_text("ascii")


def test_the_example_gets_its_verdicts_from_hints_and_a_table_that_compiles(command):
    shutil.copytree(EXAMPLE, ".", dirs_exist_ok=True, ignore=shutil.ignore_patterns("verdicts.tex"))
    outputs = "--tex", "verdicts.tex", "--html", "p.html", "--json", "-"
    status, out, _ = command("paper", "main.tex", *outputs)
    assert status == 1
    assert {
        each["label"]: (each["verdict"] and each["verdict"] in ("proved", "survived"), each["rests_on"])
        for each in json.loads(out)["statements"]
    } == {
        "def:backup": (None, []),
        "lem:contraction": (True, []),
        "lem:greedy": (False, []),
        "thm:loss": (True, ["lem:greedy"]),
        "cor:steps": (True, ["lem:greedy"]),
    }
    assert re.search('<g class="(survived|proved) resting">', Path("p.html").read_text("utf-8"))
    assert "2 states, 2 actions" in Path("verdicts.tex").read_text()
    assert "2 steps" in Path("verdicts.tex").read_text()
    log = typeset("main.tex")
    assert "verdicts.tex" in log
    assert not re.findall("Overfull.*|LaTeX Warning.*", log)


def test_the_examples_functions_agree_with_its_hints(command):
    shutil.copytree(EXAMPLE, ".", dirs_exist_ok=True, ignore=shutil.ignore_patterns("verdicts.tex"))
    for path in Path().rglob("*.tex"):
        path.write_text(re.sub("%gr.*", "", path.read_text()))
    status, out, _ = command(
        "paper", "main.tex", "claims.py", "--effort", "quick", "--scaffold", "new.py", "--json", "-"
    )
    verdicts = [each["verdict"] for each in json.loads(out)["statements"]]
    assert (status, verdicts) == (1, [None, "survived", "refuted", "survived", None])
    assert re.findall(r"(?m)^def (\w+)", Path("new.py").read_text("utf-8")) == ["cor_steps"]


def page(nodes):
    write_paper(Path("p.html"), AWKWARD, Coverage(nodes, Report(Options()), [AWKWARD]))
    return Path("p.html").read_text("utf-8")


def test_on_the_page_a_users_text_stays_text():
    odd = statement(AWKWARD, title=AWKWARD, text=AWKWARD, kind="<b id=x>", file=AWKWARD)
    html = page(covered([odd, statement("b", AWKWARD)], **{AWKWARD: "refuted"}))
    assert "<b id" not in html
    assert re.findall('<g class="(.*?)"', html) == ["unchecked resting", "refuted"]


def test_the_page_grows_as_the_chain_does_even_if_all_of_it_is_refuted():
    short, long = (len(page(covered(chain(n), **{f"s{k}": "refuted" for k in range(n)}))) for n in (100, 400))
    assert long < 4.2 * short


def test_the_report_of_verify_lists_only_the_top_of_a_long_proof(command):
    Path("c.py").write_text(
        "from gammaregret import at_most, claim\n"
        "for n in range(45):\n"
        "    globals()[f'c{n}'] = claim(f'c{n}', uses=[f'c{n - 1}'] * (n > 0))(lambda: at_most(0, 1))"
    )
    command("verify", "c.py::c44", "c.py::c5", "--workers", 1, "--html", "r.html")
    html = Path("r.html").read_text("utf-8")
    assert (html.count('<td style="--depth'), "44 steps in all" in html) == (1 + 5, True)


def test_each_box_lies_above_what_it_uses_and_hides_no_other():
    random = Random(0)
    uses = [random.sample(range(node + 1, 120), min(random.randrange(3), 119 - node)) for node in range(120)]
    centres = layout(ProofGraph(enumerate(Lemma("", tuple(each)) for each in uses)), range(120)).centres
    assert all(centres[node].imag < centres[used].imag for node in range(120) for used in uses[node])
    gaps = [one - other for one, other in combinations(centres.values(), 2)]
    assert all(abs(gap.real) > WIDTH or abs(gap.imag) > HEIGHT for gap in gaps)

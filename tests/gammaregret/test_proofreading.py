import json
import re
from pathlib import Path

import pytest

from gammaregret.proofreading import judging, proofread
from gammaregret.proofreading.contexts import Task

HEAD = r"\documentclass{article}\newtheorem{lemma}{Lemma}\newcommand{\dd}{\delta}\begin{document}"
ROOT = r"""\begin{lemma}\label{lem:root} %gr check
  If $x, a, b \ge 0$ and $x \le a\sqrt{x} + b$, then $x \le a^2 + 2b$.
\end{lemma}
\begin{proof}
  \begin{align}
    x &\le a\sqrt{x} + b \\
      &\le a^2/2 + x/2 + b. \label{eq:young} %gr check
  \end{align}
\end{proof}
\begin{lemma}\label{lem:top} All is well. \end{lemma}
\begin{proof} By Lemma~\ref{lem:root}. \end{proof}"""
HOLDS = ("proved", "survived")


@pytest.fixture
def paper(command, tmp_path, monkeypatch):
    """The body starts on line 2. The outcome comes with the JSON, whose steps are by line."""
    monkeypatch.setenv("GAMMAREGRET_CACHE", str(tmp_path / "cache"))

    def run(body, *arguments):
        Path("main.tex").write_text(f"{HEAD}\n{body}\n\\end{{document}}\n", "utf-8")
        Path("p.json").unlink(missing_ok=True)
        outcome = command("paper", "main.tex", "--effort", "quick", "--json", "p.json", *arguments)
        found = json.loads(Path("p.json").read_text("utf-8")) if outcome.status < 2 else {"steps": []}
        return outcome, found | {"at": {step["line"]: step for step in found["steps"]}}

    return run


def unhinted(latex, *facts):
    return judging.finding(Task(latex, facts, False), 0, "quick", False)


def checked(latex, *facts):
    return judging.finding(Task(latex, facts, True), 0, "quick", False)


@pytest.mark.parametrize(
    "latex",
    [
        r"1 - \alpha \le \exp(-\alpha)",
        r"\hat\mu_t(a) + \mu(a) - \hat\mu_t(a) = \mu(a)",
        r"\sum_{t=1}^T \sum_{k=1}^K \Pr(A_t = k) = \sum_{k=1}^K \sum_{t=1}^T \Pr(A_t = k)",
        r"\mathbb{E}[\sum_{t=1}^T (X_t - Y_t)] = \mathbb{E}[\sum_{t=1}^T X_t] - \mathbb{E}[\sum_{t=1}^T Y_t]",
        r"\tau(m + 1) = \tau m + \tau",
        r"c + \sum_{i=1}^n a_i - b_i + d_i = c + \sum_{i=1}^n a_i + \sum_{i=1}^n (d_i - b_i)",
        r"\sum_{h=1}^H (V_h(s_h) - V_{h+1}(s_{h+1})) = V_1(s_1) - V_{H+1}(s_{H+1})",
        r"\|x_t - \eta g_t\|^2 = \|x_t\|^2 - 2 \eta \langle g_t, x_t \rangle + \eta^2 \|g_t\|^2",
    ],
)
def test_what_holds_as_it_stands_is_ticked(latex):
    assert unhinted(latex).status in HOLDS


@pytest.mark.parametrize(
    "latex",
    [
        r"2(n - 1) c \le 2 n c",  # Only for c ≥ 0.
        r"\mathbb{E}[XY] = \mathbb{E}[X] \mathbb{E}[Y]",
        r"\mathbb{E}[X^2] \le \mathbb{E}[X]^2 + 1",
        r"\sum_{t=1}^T \mathbb{1}(A(t) = k) \le \sum_{t=1}^T \mathbb{1}(U(t) > L(t))",
        r"\|x + y\| = \|x\| + \|y\|",
        r"R_T \le C \sqrt{T \log T}",
        r"V_{k+1}(s) = r(s) + \gamma V_k(s)",
        r"\sum_n \gamma_n = \infty",
        r"n_k(t) - n_k(s) = \sum_{u=s+1}^{t} \mathbb{1}(A(u) = k)",
        r"\sum_{t=1}^L e^{-f(m)} \ge p",
        r"f(x) = f(x)",
        r"\sum_{t=1}^h q^t U_t(m) + c = \sum_{t=1}^{h'} q^t U_t(m) + \sum_{t=h'+1}^h q^t U_t(m) + c",
        r"\sum_{k=1}^m \sum_{i=1}^\tau N_{t_k} \le T",
    ],
)
def test_a_step_that_lacks_its_context_is_neither_ticked_nor_accused(latex):
    assert unhinted(latex).status == unhinted(latex, "T > K").status == "open"


def test_a_step_is_not_ticked_by_a_fact_that_says_the_same():
    assert unhinted(r"a^2 \le b", r"a^2 \le b").status == "open"


@pytest.mark.parametrize(
    ("latex", "edit"),
    [
        (r"\sqrt{a + b} \ge \sqrt{a} + \sqrt{b}", "write ≤ for ≥"),
        (r"\frac{1}{2} + \frac{1}{3} = \frac{2}{5}", "0.833333 and 0.4"),
        (r"\sum_{t=1}^t x_t \le t", "index t"),
        (r"\|x + y\| \ge \|x\| + \|y\|", "write ≤ for ≥"),
        (r"\sum_{h=1}^H (V_h(s_h) - V_{h+1}(s_{h+1})) = V_1(s_1) - V_H(s_{H+1})", "V_{H+1}(s_{H+1}) for"),
        (r"\Pr(\sum_{i=1}^K u_k w(F_{k+1}) > \epsilon) \le K e^{-n}", "write i for k"),
        (
            r"(1 - \alpha) Q_{k-1}(a) + \alpha r_k + c = Q_{k-1}(a) + \alpha (r_k - Q_k(a)) + c",
            "one symbol",
        ),
        (r"(a + b)^2 - (a - b)^2 + c = 2ab + c", "one symbol"),
    ],
)
def test_a_suspect_comes_with_the_edit_that_would_mend_it(latex, edit):
    found = unhinted(latex)
    assert (found.status, edit in found.why) == ("suspect", True), found.why


def test_a_checked_step_is_refuted_only_under_every_reading_and_with_all_its_laws():
    assert checked(r"\tau(m + 1) = \tau m + \tau").status in HOLDS
    assert checked(r"\tau(m + 1) = \tau m + 2\tau").status == "refuted"
    union = checked(r"\Pr(A \cup B) \le \Pr(A) + \Pr(B)")
    assert (union.status, union.record.verdict) == ("open", "inconclusive")


@pytest.mark.parametrize(
    "step",
    [
        (r"\sum_{t=1}^n x_t \ge n", r"1 \le t \le k", r"x_t \ge 1", r"1 \le k < n"),
        (r"U^\mu - L^\mu \le 1.8\sqrt{c}", "c > 0", r"U^\mu \le s + \sqrt{c}", r"L^\mu \ge s - \sqrt{c}"),
        (r"x_h \le 0", "x_h > 0", r"a \in \mathcal{J}_h"),
        (r"\max_x x^2 \ge 1",),
        (r"\max_a Q(s, a) - Q(s, a) \le 0",),
    ],
)
def test_a_false_step_is_not_saved_by_a_reading_that_nobody_means(step):
    assert checked(*step).status == "refuted"


def test_an_equation_is_cited_with_its_range(paper):
    body = "\\begin{equation}\\label{e} \\forall 1 \\le t \\le k, x_t \\ge 1 \\end{equation}\n"
    body += "\\[ \\sum_{t=1}^n x_t \\ge n \\] %gr by \\eqref{e}; "
    assert paper(body + r"1 \le k < n")[1]["at"][3]["status"] == "refuted"
    assert paper(body + r"1 \le n \le k")[1]["at"][3]["status"] in HOLDS


def test_a_fault_of_ours_costs_one_step(monkeypatch):
    monkeypatch.setattr(judging, "readings", lambda *_, **__: 1 / 0)
    assert unhinted("a = b").status == "unread"
    assert checked("a = b").record.verdict == "inconclusive"


def test_suspects_are_ranked_lines_that_never_fail_the_run(paper):
    outcome, _ = paper("\\[ (a + b)^2 - (a - b)^2 + c = 2ab + c \\]\n\\[ 2 + 2 = 5 \\]\n\\[ x \\le y \\]")
    assert outcome.status == 0
    assert re.findall(r"(?m)^main.tex:(\d): suspect", outcome.out) == ["3", "2"]


def test_hints_give_a_statement_and_a_step_their_verdicts(paper):
    outcome, found = paper(ROOT)
    assert (outcome.status, found["statements"][0]["verdict"]) == (0, "proved")
    assert found["at"][8].items() >= {"statement": "lem:root", "in_proof": True, "status": "proved"}.items()
    assert found["at"][7]["status"] == "open"


def test_a_refuted_step_marks_its_statement_and_all_above_it(paper, command):
    outcome, found = paper(ROOT.replace("a^2/2 +", "a^2/4 +"))
    assert (outcome.status, found["at"][8]["status"]) == (1, "refuted")
    assert [each["rests_on"] for each in found["statements"]] == [["main.tex:8"]] * 2
    assert "refuted" in command("replay", re.search(r"replay (\S+)", outcome.out)[1]).out


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        (r"For positive numbers $a$ and $b$, $a/b + b/a \ge 2$.", True),
        (r"Let $a, \dd$ be non-negative reals. Then $a + \dd \ge 0$.", True),
        (r"For every integer $n$, $n^2 \ge n$.", True),
        (r"If $n$ is a positive integer, then $n \ge 1$.", True),
        (r"If $a$ is positive definite, then $a \ge 0$.", False),
        (r"For positive $a$ and any $b$, $a + b \ge 0$.", False),
    ],
)
def test_a_statement_may_give_signs_in_words(paper, text, holds):
    _, found = paper(f"\\begin{{lemma}} %gr check\n{text}\\end{{lemma}}")
    assert (found["statements"][0]["verdict"] in HOLDS) == holds


def test_without_check_a_false_conclusion_is_not_refuted(paper):
    false = ROOT.replace("a^2 + 2b", "a^2 + b")
    assert paper(false)[1]["statements"][0]["verdict"] == "refuted"
    outcome, found = paper(false.replace("%gr check", "", 1))
    assert (outcome.status, found["statements"][0]["verdict"]) == (0, None)


def test_a_fact_holds_to_the_end_of_its_proof_and_may_use_the_papers_macros(paper):
    step = "\\[ \\delta^2 \\le \\delta \\] %gr check\n"
    _, found = paper(f"\\begin{{proof}}\n{step}%gr given 0 < \\dd < 1\n{step}\\end{{proof}}\n{step}")
    assert [found["at"][line]["status"] for line in (3, 5, 7)] == ["refuted", "proved", "refuted"]


def test_by_cites_an_equation(paper):
    body = "\\begin{equation}\\label{eq:a} a \\le b \\end{equation}\n\\[ a + c \\le b + d \\] %gr by "
    assert paper(body + r"\eqref{eq:a}; c \le d")[1]["at"][3]["status"] == "proved"
    assert paper(body + r"c \le d")[1]["at"][3]["status"] == "refuted"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_file_of_hints_does_what_comments_do(paper, encoding):
    Path("r.hints").write_bytes("% A review\r\nlem:root: check\r\n\r\nmain.tex:8: check\r\n".encode(encoding))
    assert paper(re.sub("%gr.*", "", ROOT), "--hints", "r.hints")[1]["steps"] == paper(ROOT)[1]["steps"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (r"\[ a \le b \] %gr chek", "starts with given, check or by"),
        (r"\[ a \le b \] %gr given", "needs a fact"),
        (r"\[ a \le b \] %gr check a > 0", "write by FACT"),
        (r"\[ a \le b \] %gr by a > (0", "expected )"),
        (r"\[ 1 \le 1/\delta \] %gr by 0 < delta < 1", "backslash"),
        (r"\[ a \le b \] %gr by \eqref{eq:none}", "label of no formula"),
        (r"\begin{equation}\label{e} a \le b \end{equation} %gr by \eqref{e}", "cannot hold by itself"),
        ("Words. %gr check", "no step here"),
        (r"\begin{lemma} %gr check" "\nAll is well.\\end{lemma}", "no formula that concludes"),
    ],
)
def test_a_bad_hint_is_refused_with_its_line(paper, body, cause):
    outcome, _ = paper(body)
    assert (outcome.status, "main.tex:2: " in outcome.err, cause in outcome.err) == (2, True, True), (
        outcome.err
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [("lem:rot: check", "lem:root"), ("main.tex:99: check", "no line"), ("check", "a colon")],
)
def test_a_bad_line_of_a_file_of_hints_is_refused(paper, line, cause):
    Path("r.hints").write_text(f"\n{line}\n")
    outcome, _ = paper(ROOT, "--hints", "r.hints")
    assert (outcome.status, "r.hints:2: " in outcome.err, cause in outcome.err) == (2, True, True), (
        outcome.err
    )


def test_a_suggested_hint_is_in_force_only_once_it_is_accepted(paper):
    body = r"\[ 2(n - 1) c \le 2 n c \]"
    assert paper(body, "--scaffold", "s.hints")[1]["at"][2]["status"] == "open"
    assert paper(body, "--hints", "s.hints")[1]["at"][2]["status"] == "open"
    Path("s.hints").write_text(
        Path("s.hints").read_text().replace("% main.tex:2: by c > 0", "main.tex:2: by c > 0")
    )
    assert paper(body, "--hints", "s.hints")[1]["at"][2]["status"] == "proved"


@pytest.mark.parametrize("label", ["eq:young", "main.tex:8"])
def test_a_function_claim_reaches_a_step(paper, label):
    Path("c.py").write_text(
        f"from gammaregret import *\nstep = claim('step', label={label!r})(lambda: at_most(2, 1))"
    )
    _, found = paper(re.sub("%gr.*", "", ROOT).replace("a^2/2 + x/2", "C"), "c.py")
    assert (found["at"][8]["status"], found["statements"][0]["verdict"]) == ("refuted", None)
    assert [each["rests_on"] for each in found["statements"]] == [["step"]] * 2


def test_a_line_covers_a_lemma_that_has_no_label(paper):
    Path("c.py").write_text(
        "from gammaregret import *\nc = claim('c', label='main.tex:2')(lambda: at_most(1, 2))"
    )
    assert (
        paper(r"\begin{lemma} It is small. \end{lemma}", "c.py")[1]["statements"][0]["verdict"] == "survived"
    )


def test_only_what_changed_is_checked_again(paper, monkeypatch):
    first, asked, judged = paper(ROOT)[1]["at"], [], proofread._judged
    monkeypatch.setattr(
        proofread, "_judged", lambda tasks, *rest: asked.extend(tasks) or judged(tasks, *rest)
    )
    assert paper("A new line.\n" + ROOT)[1]["at"][9] == first[8] | {"line": 9}
    assert not asked
    paper(ROOT.replace("a^2 + 2b", "a^2 + 3b"))
    assert [task.latex for task in asked] == [r"x \le a^2 + 3b"]
    assert paper(ROOT.replace(r"x, a, b \ge 0", r"x, a \ge 0"))[1]["at"][8]["status"] == "proved"
    assert len(asked) > 2


def test_on_the_page_the_authors_text_stays_text(paper):
    evil = r"\href{javascript:alert(1)}{y} + \text{<script>z</script><b id=x>}"
    evil += r" + \style{color:red}{w} + \class{k}{v}"
    paper(
        rf"\begin{{lemma}} <i id=y> $x = {evil}$ \end{{lemma}} \[ \operatorname{{<u>}} = {evil} \]",
        "--html",
        "p.html",
    )
    html = Path("p.html").read_text("utf-8")
    assert "<math" in html
    assert not re.findall(r'<script|<b id|<i id|<u>|href="javascript|style="color|class="k"', html)

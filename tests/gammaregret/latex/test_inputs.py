import os

import pytest

from gammaregret import InputError
from gammaregret.latex import inputs, read_paper, stream

A = "\n" + r"\begin{lemma}\label{a}Gödel\end{lemma}" + "\n"
SUBFILE = r"\documentclass[../main]{subfiles}\begin{document}" + A + r"\end{document}" + A


@pytest.mark.parametrize(
    ("body", "files"),
    [
        (r"\input{x/a}", {"x/a.tex": A}),
        (r"\input x/a.tex and", {"x/a.tex": A}),
        (r"\include{./x/a.v2}", {"x/a.v2.tex": A}),
        (r'\input{"a b"}', {"a b.tex": A}),
        (r"\input{Intro}", {"intro.tex": A}),
        (r"\input{x/b}", {"x/a.tex": A, "x/b.tex": r"\input{x/a}"}),
        (r"\def\root{x}\input{\root/a}", {"x/a.tex": A}),
        (r"\newcommand{\chap}[1]{\input{x/#1}}\chap{a}", {"x/a.tex": A}),
        (r"\def\input@path{{x/}}\input{a}", {"x/a.tex": A}),
        (r"\import{x/}{b}", {"x/y/a.tex": A, "x/b.tex": r"\subimport{y}{c}", "x/y/c.tex": r"\input{a}"}),
        (r"\subfile{x/a}", {"x/a.tex": SUBFILE}),
        (r"\InputIfFileExists{a}{}{}\IfFileExists{b.tex}{\input{b}}{}", {"a.tex": A}),
        (r"\input{a}", {"a.tex": A + "\\endinput\n" + A}),
        (r"\input{a}\input{b}\input{b}", {"a.tex": A, "b.tex": "Twice."}),
        (r"\input{a}", {"a.tex": b"\xef\xbb\xbf" + A.replace("\n", " \r\n").encode()}),
        (r"\input{a}", {"a.tex": A.replace("ö", "o\u0308").replace("\n", "\r")}),
        (r"\input{a}", {"a.tex": b"% G\xf6del" + A.encode()}),
    ],
)
def test_inputs(read, tmp_path, body, files):
    paper = read(body + r"\label{after}", files=files)
    assert [(each.file, each.line, each.text) for each in paper.statements] == [
        (next(iter(files)), 2, "Gödel")
    ]
    assert set(paper.files) == {tmp_path / name for name in ["main.tex", *files]}
    assert (paper.labels, paper.notes) == (("a", "after"), ())


def test_declarations_in_a_package_beside_the_paper(read):
    package = (
        r"\DeclareOption{x}{\def\y{}}\if@twocolumn\def\x#1\@nil{\begin{lemma}}\fi\newtheorem{l}{Lemma}\ifx"
    )
    paper = read(
        r"\begin{l}\end{l}", r"\input{glyphtounicode}\usepackage[x]{amsthm,own}", {"own.sty": package}
    )
    assert ([each.kind for each in paper.statements], paper.notes) == (["lemma"], ())


@pytest.mark.parametrize(
    ("body", "preamble", "words"),
    [
        (r"\include{a}\include{gone}", r"\includeonly{b}", "includeonly is ignored"),
        (r"\input{a}\input{\unknown}", "", "cannot be worked out without TeX"),
        (r"\input{a}", r"\input{gone}", "there is no file gone beside the paper"),
        (r"\input{a}\ifpdf\input{gone}\fi", "", "there is no file gone beside the paper"),
        (r"\input{a}\catcode`\%=12", "", "change of a character's meaning is not followed"),
    ],
)
def test_what_cannot_be_followed_is_noted(read, body, preamble, words):
    paper = read(body, preamble, {"a.tex": A})
    assert (paper.labels, [words in note for note in paper.notes]) == (("a",), [True])


def test_a_file_that_the_paper_writes_itself(read):
    assert read(r"\input{a}", rf"\begin{{filecontents}}{{a.tex}}{A}\end{{filecontents}}").labels == ("a",)


def test_a_program_is_never_run(read, tmp_path):
    paper = read(rf"\input{{|touch {tmp_path}/ran}}\immediate\write18{{touch {tmp_path}/ran}}")
    assert "not run" in paper.notes[0]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (r"\input{gone}", "there is no file gone or gone.tex"),
        (r"\input{main}", "the inputs form a cycle: main.tex → a.tex → main.tex"),
        (r"\input{a}", "the inputs form a cycle: a.tex → a.tex"),
        (r"\begin{lemma}", r"\begin{lemma} is never closed"),
        ("\\begin{lemma}\n\\begin{lemma}\\end{lemma}", r"\begin{lemma} is never closed"),
        ("\\begin{proof}\n\\end{lemma}", r"\begin{proof} is never closed"),
        ("\\begin{lemma}\\begin{align}\n\\end{lemma}", r"\begin{align} is never closed"),
        (r"\begin{itemize}", r"\begin{itemize} is never closed"),
        (r"\begin{comment}", r"\begin{comment} is never closed"),
        (r"\iffalse", r"\iffalse is never closed by \fi"),
        (r"\label{a", r"the { after \label is never closed"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(read, text, message):
    with pytest.raises(InputError) as error:
        read(r"\input{a}", files={"a.tex": "\n\n" + text})
    assert str(error.value) == f"a.tex, line 3: {message}"


def test_what_is_no_paper_is_refused(read, tmp_path):
    os.mkfifo(tmp_path / "pipe.tex")
    with pytest.raises(InputError, match=r"line 2: cannot read pipe\.tex: it is not an ordinary file"):
        read(r"\input{pipe}")
    with pytest.raises(InputError, match="no such file"):
        read_paper(tmp_path / "gone.tex")
    with pytest.raises(InputError, match="not text in UTF-8"):
        read("", files={"main.tex": A.encode("utf-16")})


def test_limits(read, monkeypatch):
    with pytest.raises(InputError, match="nested more than 100 deep"):
        read(r"\input{0}", files={f"{n}.tex": rf"\input{{{n + 1}}}" for n in range(101)})
    monkeypatch.setattr(stream, "MOST_FROM_ONE_LINE", 60)
    twice = r"\def\a#1{#1#1\ref{x}}"
    with pytest.raises(InputError, match=r"line 2: this line .* more than 60 times"):
        read(r"\a{" * 7 + "}" * 7, twice)
    assert read("\\a{" + "\\a{}\n" * 70 + "}" + A, twice).labels == ("a",)
    monkeypatch.setattr(stream, "MOST_SOURCES", 50)
    with pytest.raises(InputError, match="more than 50 times"):
        read(r"\def\a{\ref{x}}\def\b{\a\a\a\a}\def\c{\b\b\b\b}\c\c\c\c")
    monkeypatch.setattr(stream, "MOST_CHARACTERS", 500)
    with pytest.raises(InputError, match="more than 500 characters"):
        read(r"\input{a}\input{a}", files={"a.tex": "x" * 300})
    monkeypatch.setattr(inputs, "LARGEST_FILE", 200)
    with pytest.raises(InputError, match="it is larger than"):
        read(r"\input{a}")

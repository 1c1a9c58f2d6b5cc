import pytest

from gammaregret.latex import Statement

A, B = r"\begin{lemma}\label{a}A\end{lemma}", r"\begin{lemma}\label{b}B\end{lemma}"


def test_every_field(read):
    paper = read(
        "\\section{One}\\label{sec}\n"
        "\\begin{lem}[Hoeffding {[1]}]\\label{a}\n"
        "  50\\% of $x$ % or so\n"
        "  % an old line\n"
        "  \\begin{equation}\\label{eq} x \\end{equation}\n"
        "\\label{b}\\end{lem}",
        r"\newtheorem{lem}[theorem]{Lemma}",
    )
    text = "50\\% of $x$\n  \\begin{equation}\\label{eq} x \\end{equation}"
    expected = Statement(("a", "b"), ("eq",), "lemma", "Hoeffding {[1]}", "main.tex", 3, text, True, ())
    assert (paper.statements, paper.labels, paper.notes) == ((expected,), ("sec", "a", "eq", "b"), ())


@pytest.mark.parametrize(
    ("preamble", "environment", "kind", "numbered"),
    [
        ("", "corollary", "corollary", True),
        ("", "theorem*", "theorem", False),
        (r"\newtheorem*{x}{Main Theorem}", "x", "main theorem", False),
        (r"\newtheorem{x*}{\protect\lemmaname}", "x*", "lemma", True),
        (r"\newtheorem{x*}{\unknown}", "x*", "x", True),
        (r"\newtheorem{x}{\textbf{Lemma}}", "x", "lemma", True),
        (r"\newtheorem{y}{Lemma}\let\x\y", "x", "lemma", True),
        (r"\def\my@new#1#2{\newtheorem{#1}{#2}}\my@new{x}{Lemma}", "x", "lemma", True),
        (
            r"\def\each#1{\ifx\each#1\else\expandafter\each\fi}\each AB\each\newtheorem{x}{Fact}",
            "x",
            "fact",
            True,
        ),
        (r"\newtheorem{y}{\shown}\newenvironment{x}{\def\shown{Lemma}\y}{\endy}", "x", "lemma", True),
        ("", "lemmaE", "lemma", True),
        (r"\newtheorem{x}{Théorème}[section]", "x", "théorème", True),
        (r"\declaretheorem[name={Lemma},numbered=no]{x}", "x", "lemma", False),
        (r"\declaretheorem{y, x}[style=plain]", "x", "x", True),
        (r"\spnewtheorem{x}[theorem]{Fact}{\bf}{\it}", "x", "fact", True),
        (r"\newmdtheoremenv[linewidth=1pt]{x}{Lemma}", "x", "lemma", True),
        (r"\newcommand\make[2]{\newtheorem{#1}{#2}}\make{x}{Lemma}", "x", "lemma", True),
        (r"\newenvironment{x}{\begin{center}\begin{lemma}}{\end{lemma}\end{center}}", "x", "lemma", True),
        (
            r"\newenvironment{y}{\begin{lemma}}{\end{lemma}}\newenvironment{x}{\begin{y}}{\end{y}}",
            "x",
            "lemma",
            True,
        ),
        (r"\newenvironment{x}{\refstepcounter{n}{\bf Lemma \then.}}{}", "x", "lemma", True),
        (r"\newtheorem{inner}{Lemma}\newenvironment{x}{\inner}{\endinner}", "x", "lemma", True),
        (r"\NewEnviron{x}{\begin{lemma}\BODY\end{lemma}}", "x", "lemma", True),
        (r"\NewDocumentEnvironment{x}{O{lemma}}{\begin{#1}}{\end{#1}}", "x", "lemma", True),
        (r"\newtheorem{comment}{Comment}", "comment", "comment", True),
    ],
)
def test_declarations(read, preamble, environment, kind, numbered):
    (found,) = read(rf"\begin{{{environment}}}\label{{a}} Text. \end{{{environment}}}", preamble).statements
    assert (found.kind, found.numbered, found.labels, found.line, found.text) == (
        kind,
        numbered,
        ("a",),
        2,
        "Text.",
    )


@pytest.mark.parametrize(
    ("preamble", "body"),
    [
        ("", r"\begin {lemma} [T] \label {a}X\end {lemma}"),
        ("", "\\begin{lemma}% why\n[T]\\label[lemma]{a}X\\end{lemma}"),
        ("", r"\begin{lemma}[T\label{a}]X\end{lemma}"),
        ("", r"\begin{lemma}[name=T, label=a]X\end{lemma}"),
        ("", r"\begin{restatable}[T]{lemma}{again}\label{a}X\end{restatable} \again*"),
        (r"\newtcbtheorem[number within=section]{x}{Lemma}{colback=red}{}", r"\begin{x}{T}{a}X\end{x}"),
        (r"\newcommand{\bl}{\begin{lemma}}\def\el{\end{lemma}}", r"\bl[T]\label{a}X\el"),
        (r"\newcommand{\lem}[3][T]{\begin{lemma}[#1]\label{#2}#3\end{lemma}}", r"\lem{a}{X}"),
        (r"\newcommand{\mark}[1]{\label{#1}}", r"\begin{lemma}[T]X\mark{a}\end{lemma}"),
        ("", r"\begin{theoremEnd}[end]{lemma}[T]\label{a}X\end{theoremEnd}"),
        (r"\let\oldlabel\label", r"\begin{lemma}[T]X\oldlabel{a}\end{lemma}"),
        (r"\newenvironment{x}[2]{\begin{lemma}[#1]\label{#2}}{\end{lemma}}", r"\begin{x}{T}{a}X\end{x}"),
        ("", r"\begin{lemma}[T]\label{a}\iffalse Y\else X\fi\end{lemma}"),
    ],
)
def test_ways_to_write_one_lemma(read, preamble, body):
    assert read(body, preamble).statements == (
        Statement(("a",), (), "lemma", "T", "main.tex", 2, "X", True, ()),
    )


@pytest.mark.parametrize(
    ("body", "labels", "parts"),
    [
        (r"X", (), ()),
        (r"\begin{center}\textbf{\label{a}}\end{center}", ("a",), ()),
        (r"\begin{align*}x\end{align*}\label{a}", ("a",), ()),
        (r"\begin{enumerate}\item\label{i}\end{enumerate}", (), ("i",)),
        (r"\begin{conditions}\item \label{i}\end{conditions}\label{a}", ("a",), ("i",)),
        (r"\[x\tag{1}\label{e}\] \be\label{f}\ee", (), ("e", "f")),
        (r"$$x\eqno(1)\label{e}$$ \label{a}", ("a",), ("e",)),
    ],
)
def test_own_labels_and_parts(read, body, labels, parts):
    preamble = r"\def\be{\begin{equation}}\def\ee{\end{equation}}"
    (found,) = read(rf"\begin{{lemma}}{body}\end{{lemma}}", preamble).statements
    assert (found.labels, found.parts) == (labels, parts)


def test_macros_stay_as_written(read):
    text = r"By \lemref{b}, \be \R \ee"
    preamble = (
        r"\def\lemref#1{Lemma~\ref{#1}}\def\be{\begin{equation}}\def\ee{\end{equation}}\def\R{\mathbb R}"
    )
    assert read(rf"\begin{{lemma}}{text}\end{{lemma}}", preamble).statements[0].text == text


@pytest.mark.parametrize(
    ("preamble", "hidden"),
    [
        ("", "% B"),
        ("", r"\\% B"),
        ("", r"\iffalse B \fi"),
        ("", "\\iffalse % \\fi\n B \\fi"),
        ("", r"\iffalse $a \iff b$ \ifx\a\b \else \fi \ifthenelse{1=1}{}{} \ifpdf \fi B \fi"),
        ("", r"\iftrue \ifmmode \else \fi \else B \fi"),
        ("", "\\if0\nB\\fi"),
        ("", r"\unless\iftrue B\fi"),
        ("", r"\ifdefined\extended B\fi"),
        ("", r"\ifcsname extended\endcsname B\fi"),
        (r"\newif\iflong", r"\iflong B\fi"),
        (r"\newif\iflong\longtrue", r"\iflong\else B\fi"),
        (r"\let\iflong\iffalse", r"\iflong B\fi"),
        (r"\def\full{0}", r"\ifnum\full=1 B\fi \if1\full B\fi"),
        (r"\newcounter{full}\setcounter{full}{0}", r"\ifnum\value{full}>0 B\fi"),
        (r"\newcount\notes \notes=0", r"\ifnum\notes=1 B\fi"),
        (r"\newboolean{full}", r"\ifthenelse{\boolean{full}}{B}{}"),
        (r"\newtoggle{short}\toggletrue{short}", r"\iftoggle{short}{}{B}"),
        (r"\newcommand{\comment}[1]{}", r"\comment{ \url{a%b} B}"),
        (r"\long\def\cut#1\endcut{}", r"\cut B\endcut"),
        (r"\newif\iflong\newcommand{\full}[1]{\iflong#1\fi}", r"\full{B}"),
        (r"\newcommand{\unused}{B}\def\other{B}\newenvironment{x}{B}{}", ""),
        ("", "\\begin{comment}\nB\n\\end{comment}"),
        (r"\excludecomment{old}", r"\begin{old}B\end{old}"),
        (r"\newenvironment{old}{\comment}{\endcomment}", r"\begin{old}B\end{old}"),
        ("", r"\ifthenelse{\isundefined{\full}}{}{B} \ifthenelse{\not\boolean{true}}{B}{}"),
        ("", r"\ifstrequal{x}{y}{B}{} \ifodd2 B\fi \iffalse\ifblank{x}{}{}B\fi"),
        (r"\def\done{\fi}", r"\iffalse B\done"),
        (r"\NewDocumentCommand{\cut}{s m}{}", r"\cut*{B}"),
        (r"\newminted{tex}{}", r"\begin{texcode}B\end{texcode} \mintinline{tex}|B|"),
        (r"\newenvironment{shown}{\verbatim}{\endverbatim}", r"\begin{shown}B\end{shown}"),
        (r"\NewEnviron{old}{}", r"\begin{old}B\end{old}"),
        (r"\newif\iflong\NewEnviron{old}{\iflong\BODY\fi}", r"\begin{old}B\end{old}"),
        (r"\NewDocumentEnvironment{old}{+b}{}{}", r"\begin{old}B\end{old}"),
        ("", r"\begin{verbatim}{ % B\end{verbatim}"),
        (r"\lstnewenvironment{code}{}{}", r"\begin{code}B\end{code}"),
        ("", r"\verb|B| \lstinline!B!"),
        (r"\MakeShortVerb{\|}", r"|B| |\iffalse|"),
    ],
)
def test_what_is_commented_out_is_not_found(read, preamble, hidden):
    paper = read(hidden.replace("B", B) + "\n" + A, preamble)
    assert ([each.label for each in paper.statements], paper.labels, paper.notes) == (["a"], ("a",), ())


@pytest.mark.parametrize(
    ("preamble", "before", "after"),
    [
        ("", r"5\% \verb|%| \url{a%20b} \href{a%20b}{c}", ""),
        ("", r"$a \iff b$ \ifx\a\b{\else}\fi \catcode`\$=12 $ ", ""),
        ("", r"\iffalse\else", r"\fi"),
        (r"\newif\iflong\longtrue\newcommand{\full}[1]{\iflong#1\fi}", "\\full{\\full{%\n\n", "}}"),
        (r"\newcommand{\new}[1]{{\color{red}#1}}", "\\new{\n", "}"),
        (r"\excludecomment{x}\includecomment{x}", r"\begin{x}", r"\end{x}"),
        (r"\def\again{\ref{x}\again}", r"\again", ""),
        (r"\def\ee{\end{equation}}", r"\begin{equation}\ee", ""),
        ("", r"\ifpdf\begin{figure}\else\begin{figure*}\fi", r"\end{figure}"),
        ("", r"\begin{listing}\begin{itemize}\end{listing}", ""),
        ("", r"\begin{code} 100% \end{code}" + "\n", ""),
        ("", r"{\def\new#1{}}\new{", "}"),
        ("", "", "\\end{document}" + B),
    ],
)
def test_what_is_live_is_found_on_its_line(read, preamble, before, after):
    (found,) = read(before + A + after, preamble).statements
    assert (found.label, found.line) == ("a", 2 + before.count("\n"))


def test_doubts_are_noted(read):
    paper = read(f"\\ifpdf{A}\\else\n{A.replace('lemma', 'theorem')}\\fi")
    assert len(paper.statements) == 2
    assert "only TeX can decide" in paper.notes[0]
    assert "main.tex, line 3: the label a was already defined in main.tex, line 2." in paper.notes


def test_notation_with_a_test_in_it_is_not_expanded(read, monkeypatch):
    monkeypatch.setattr("gammaregret.latex.stream.MOST_SOURCES", 5)
    preamble = r"\newcommand{\E}[2][]{\ifthenelse{\equal{#1}{}}{E}{E_{#1}}[#2]}"
    text = r"$\E[x]{\E{y}}$" * 10
    assert read(rf"\begin{{lemma}}{text}\end{{lemma}}", preamble).statements[0].text == text


def test_macros_for_both_ends_of_a_hidden_part(read):
    paper = read(rf"\hide {B}\fi {A} \iftrue\done \hide", r"\def\hide{\iffalse}\let\done\fi")
    assert [each.label for each in paper.statements] == ["a"]
    assert "no \\fi ends that" in paper.notes[0]


def test_a_display_between_two_signs(read):
    preamble = r"\def\##1\#{\begin{align}#1\end{align}}"
    (found,) = read("\\begin{lemma}\\#x% \\#\n\\label{eq}\\#\\label{a}\\end{lemma}", preamble).statements
    assert (found.labels, found.parts, found.text) == (("a",), ("eq",), r"\#x\label{eq}\#")


@pytest.mark.parametrize("text", ["", r"\documentclass{article}\begin{document}Words.\end{document}"])
def test_a_paper_with_no_statement_gets_a_note(read, text):
    (note,) = read("", files={"main.tex": text}).notes
    assert note.startswith("main.tex: no theorem")


@pytest.mark.parametrize(
    "text", [r"\input{%S}", r"\documentclass{x}\begin{document}" + B + r"\end{document}"]
)
def test_latex_shown_in_an_unknown_listing(read, text):
    paper = read(f"\\begin{{shown}}\n{text}\n\\end{{shown}}" + A)
    assert [each.label for each in paper.statements] == ["a"]

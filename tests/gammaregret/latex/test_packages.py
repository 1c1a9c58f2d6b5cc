"""Statements, references and inputs that packages make."""

import pytest

from gammaregret import InputError

LEMMAS = r"\begin{lemma}\label{a}A\end{lemma}\begin{lemma}\label{b}B\end{lemma}"


def uses_of(read, proof, preamble="", files=None):
    body = LEMMAS + rf"\begin{{theorem}}T\end{{theorem}}\begin{{proof}}{proof}\end{{proof}}"
    return "".join(read(body, preamble, files).statements[-1].uses)


@pytest.mark.parametrize(
    ("preamble", "arguments"),
    [
        (r"\newtcolorbox[auto counter]{x}[2][]{title={Theorem~\thetcbcounter: #2},#1}", "[label=t]{T}"),
        (r"\newtcolorbox[auto counter]{x}[2]{title=Theorem (#1),label={#2}}", "{T}{t}"),
        (r"\NewTColorBox[auto counter]{x}{O{} m}{title=Theorem #2,#1}", "[colback=red,label={t}]{T}"),
        (r"\tcbmaketheorem{x}{Theorem}{}{n}{}", "{T}{t}"),
        (r"\newtcbtheorem{x}{Theorem}{}{th}", "[label=t]{T}{}"),
        (r"\newmdenv[frametitle=Theorem]{x}", r"[frametitle=T]\label{t}"),
        (r"\mdtheorem[style=s]{x}{Theorem}", r"[T]\label{t}"),
        (r"\declaretheorem[name=Theorem,thmbox=M]{x}", "[name=T,label=t]"),
        (r"\newEndThm[normal]{x}{theorem}", r"[T][end, restate]\label{t}"),
        (r"\newtheoremrep*{x}{Theorem}", r"[T]\label{t}"),
    ],
)
def test_boxes_and_other_declarations(read, preamble, arguments):
    body = LEMMAS + rf"\begin{{x}}{arguments} Text. \end{{x}}\begin{{proof}}\ref{{a}}\end{{proof}}"
    paper = read(body, preamble)
    found = paper.statements[-1]
    assert (found.kind, found.labels, found.title, found.text) == ("theorem", ("t",), "T", "Text.")
    assert (found.uses, found.numbered or "mdenv" in preamble, paper.notes) == (("a",), True, ())


def test_the_label_of_a_tcolorbox_theorem_has_its_prefix(read):
    body = r"\begin{x}{a}{a}A\end{x}\begin{x*}{T}{B}\end{x*}"
    found = read(body, r"\newtcbtheorem{x}{Theorem}{}{th}").statements
    assert [(x.labels, x.title, x.text, x.numbered) for x in found] == [
        (("th:a",), "a", "A", True),
        ((), "T", "{B}", False),
    ]


def test_a_box_is_known_by_its_name_and_a_frame_is_no_statement(read):
    preamble = r"\newtcolorbox[auto counter]{lemmaBox}{title=\head}\newtcolorbox{theoremFrame}{colback=red}"
    body = r"\begin{lemmaBox}\label{c}\end{lemmaBox}\begin{theoremFrame}" + LEMMAS + r"\end{theoremFrame}"
    assert [(each.kind, each.label) for each in read(body, preamble).statements] == [
        ("lemma", label) for label in "cab"
    ]


@pytest.mark.parametrize(
    ("statement", "proof"),
    [
        ("theoremrep", "proof"),
        ("theorem", "appendixproof"),
        ("theoremrep", "proofsketch"),
        ("thmE", "proofE"),
    ],
)
def test_packages_that_defer_proofs(read, statement, proof):
    body = rf"\begin{{{statement}}}\label{{t}}\end{{{statement}}}\begin{{{proof}}}\ref{{a}}\end{{{proof}}}"
    paper = read(rf"\begin{{toappendix}}{LEMMAS}\end{{toappendix}}{body}")
    assert ([each.uses for each in paper.statements], paper.notes) == ([(), (), ("a",)], ())


@pytest.mark.parametrize("opening", [r"\begin{odd}\label{t}", r"\begin{odd}[title=T, label=t]"])
def test_an_unknown_environment_with_a_label_and_a_proof_is_listed_and_noted(read, opening):
    other = r"\begin{rare}\label{r}\end{rare} No proof follows that one. "
    paper = read(LEMMAS + other + opening + r"T\end{odd} \begin{proof}\ref{a}\end{proof}")
    assert [(each.label, each.uses) for each in paper.statements] == [("a", ()), ("b", ()), ("t", ("a",))]
    assert [note[:49] for note in paper.notes] == ["main.tex, line 2: the environment odd is unknown,"]


@pytest.mark.parametrize(
    ("asserts", "words"),
    [
        (True, r"Theorem;Remainder Lemma;Conjecture;Assertion;Th\'eor\`eme;Satz;Теорема;Утверждение;引理"),
        (False, r"Definition;D\'efinition;Remarks;Standing Assumption;Определение;Пример;定义;Bemerkung"),
    ],
)
def test_what_asserts_something_in_several_languages(read, asserts, words):
    for word in words.split(";"):
        assert read(r"\begin{x}\end{x}", rf"\newtheorem{{x}}{{{word}}}").statements[0].asserts == asserts, (
            word
        )


def test_the_name_of_an_environment_decides_where_its_word_is_unknown(read):
    assert not read(r"\begin{defn}\end{defn}", r"\newtheorem{defn}{Tanım}").statements[0].asserts


@pytest.mark.parametrize(
    ("name", "proof"),
    [
        ("satz", r"\section{Beweis von Satz~\ref{t}} \ref{a}"),
        ("теорема", r"\section{Доказательство теоремы 1} \ref{a}"),
        ("theoreme", r"\textbf{D\'emonstration.} \ref{a}"),
        ("theorem", r"\newcommand{\start}[1][Доказательство]{\textit{#1}. }\start[Идея] \ref{a}"),
        ("teorema", r"\begin{dimostrazione}\ref{a}\end{dimostrazione}"),
        ("theorem", r"\newcommand{\start}[1][Доказательство]{\textit{#1}. }\start \ref{a}"),
    ],
)
def test_classes_and_proofs_in_other_languages(read, name, proof):
    paper = read(LEMMAS + rf"\begin{{{name}}}\label{{t}}\end{{{name}}}" + proof)
    assert ([each.uses for each in paper.statements], paper.notes) == ([(), (), ("a",)], ())


@pytest.mark.parametrize(
    "definition",
    [
        r"\newcommand{\all}[1]{\foreach \x [count=\n] in {#1} {\ifnum\n>1, \fi\ref{\x}}}",
        r"\def\all#1{\each#1,\relax}\def\each#1,#2\relax{\ref{#1}\ifx&#2&\else\each#2\relax\fi}",
        r"\def\all#1{\@for\my@x:=#1\do{\ref{\my@x}}}",
        r"\def\my@one#1{\ref{#1}}\def\all#1{\forcsvlist{\my@one}{#1}}",
        r"\newcommand{\all}[1]{\renewcommand*{\do}[1]{\ref{##1}}\docsvlist{#1}}",
        r"\NewDocumentCommand{\all}{m}{\clist_map_inline:nn{#1}{\ref{##1}}}",
        r"\NewDocumentCommand{\all}{>{\SplitList{,}}m}{\ProcessList{#1}{\ref}}",
    ],
)
def test_macros_that_loop_over_labels(read, definition):
    assert uses_of(read, r"\all{a, b}", definition) == "ab"


def test_a_label_that_an_unknown_macro_is_given(read):
    body = r"\begin{lemma}\label{lem:a}\end{lemma}\begin{fact}\end{fact}\begin{proof}\by{x,lem:a}\end{proof}"
    assert read(body).statements[1].uses == ("lem:a",)


@pytest.mark.parametrize(
    ("preamble", "note"),
    [
        (r"\usepackage[disable]{todonotes}", r"\todo[inline]{Use \ref{b}?}"),
        (r"\newcommand{\ann}[1]{\todo[color=red]{Ann: #1}}", r"\ann{Use \ref{b}?}"),
        (r"\usepackage[final]{changes}", r"\deleted[id=A]{\ref{b}}\replaced{\ref{a}}{\ref{b}}"),
        (r"\usepackage{ifdraft}", r"\ifdraft{\ref{b}}{}"),
        (r"\usepackage[final]{own}", r"\note{\ref{b}}"),
        (r"\PassOptionsToPackage{final}{own}\usepackage{own}", r"\note{\ref{b}}"),
        (r"\usepackage{own}", r"{\renewcommand{\note}[1]{}\note{\ref{b}}}"),
    ],
)
def test_notes_that_are_switched_off(read, preamble, note):
    own = r"\newif\ifon\DeclareOption{draft}{\ontrue}\DeclareOption{final}{\onfalse}\ExecuteOptions{draft}"
    files = {"own.sty": own + r"\ProcessOptions\relax\newcommand{\note}[1]{\ifon#1\fi}"}
    assert uses_of(read, r"\ref{a}" + note, preamble, files) == "a"
    assert uses_of(read, r"\note{\ref{b}}", r"\usepackage{own}", files) == "b"


@pytest.mark.parametrize("group", ["{%s}", r"\begingroup %s\endgroup", r"\begin{center}%s\end{center}"])
def test_a_definition_ends_with_its_group(read, group):
    proof = group % r"\def\see#1{}\see{b}" + r"\see{a}"
    assert uses_of(read, proof, r"\def\see#1{\ref{#1}}") == "a"


@pytest.mark.parametrize(
    ("body", "files"),
    [
        (r"\input{x/b}", {"x/a.tex": LEMMAS, "x/b.tex": r"\input{\currfiledir a}"}),
        (r"\input{x/b}", {"x/b/a.tex": LEMMAS, "x/b.tex": r"\input{\currfiledir\currfilebase/a}"}),
        (r"\input{x/b}\input{\here a}", {"x/a.tex": LEMMAS, "x/b.tex": r"\edef\here{\currfiledir}"}),
        (r"\input{x/b}", {"x/a.tex": LEMMAS, "x/b.tex": r"\input{\CurrentFilePath/a}"}),
        (r"\subfile{x/b}", {"x/a.tex": LEMMAS, "x/b.tex": r"\input{\subfix{a}}"}),
        (r"\input{\jobname-more}", {"main-more.tex": LEMMAS}),
        (r"\def\in#1{x/#1}\input{\in{a}}", {"x/a.tex": LEMMAS}),
        (r"\chapter{One}\input{ch\thechapter}", {"ch1.tex": LEMMAS}),
        (r"\foreach \n in {1,...,2} {\input{ch\n}}", {"ch2.tex": LEMMAS, "ch1.tex": ""}),
    ],
)
def test_file_names_that_macros_build(read, body, files):
    paper = read(body, files=files)
    assert ([each.file for each in paper.statements], paper.notes) == ([next(iter(files))] * 2, ())


@pytest.mark.parametrize("encoding", ["latin-1", "cp1252", "mac-roman", "utf-16", "utf-16-le"])
def test_text_in_another_encoding_is_refused_with_the_way_to_convert_it(read, encoding):
    with pytest.raises(InputError, match=r"a\.tex, line 1: this is not text in UTF-8.*iconv"):
        read(r"\input{a}", files={"a.tex": ("5\\% of Gödel\n" + LEMMAS).encode(encoding)})

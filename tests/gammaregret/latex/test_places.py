"""Proofs as papers place them."""

import re
from random import Random

import pytest

PREAMBLE = r"\newtheorem{theorem}{Theorem}\newtheorem{lemma}{Lemma}\newtheorem{corollary}{Corollary}"
KINDS = {"T": "theorem", "U": "theorem", "A": "lemma", "B": "lemma", "C": "corollary"}
APP = r"\section{Analysis}\label{app}"
LONG = "We bound each term of the sum in turn, and add up. " * 8


@pytest.fixture
def paper(read):
    """<T> is a theorem labelled t, <A> a lemma labelled a, and so on. «…» is a proof, and | a new line."""

    def statement(match):
        kind = KINDS[match[1]]
        return rf"\begin{{{kind}}}{match[2]}\label{{{match[1].lower()}}}Of {match[1]}.\end{{{kind}}}"

    def paper(body, preamble=PREAMBLE):
        body = body.replace("«", r"\begin{proof}").replace("»", r"\end{proof}").replace("|", "\n")
        return read(re.sub(r"<(\w)(.*?)>", statement, body), preamble)

    return paper


def uses(paper):
    return {each.label: " ".join(sorted(each.uses)) for each in paper.statements if each.uses and each.label}


def lines(paper):
    return {each.label: [line for _, line in each.proofs] for each in paper.statements if each.proofs}


@pytest.mark.parametrize(
    "pointer",
    [
        r"<T> «See Appendix~\ref{app}.»",
        r"<T> «\Cref{app}.»",
        r"<T> «Deferred to Section 1.»",
        r"<T> The proof is in Appendix~\ref{app}.",
        r"<T> It is tight. We defer its proof to \cref{app}.",
        r"<T> We prove this in Section~\ref{app}.",
        r"<T> This is shown in Section~\ref{app}.",
        r"We prove the main theorem in Section~\ref{app}. \section*{Result} <T>",
        r"<T> See App.~\ref{app} for a proof.",
        r"<T> The proof, which is similar to that of \cite{x}, is given in Appendix~\ref{app}.",
        r"<T> \emph{Proof.} See Appendix~\ref{app}. \qed",
        r"<T[Proof in Appendix~\ref{app}]>",
        r"<T[proved in \cref{app}]>",
        r"<U> «Plain.» Our next bound is proved in Section~\ref{app}. <T>",
        r"<U> «Plain.» The following theorem, whose proof is in \cref{app}, is tight. <T>",
        r"<T> <U> We prove Theorem~\ref{t} in Section~\ref{app}.",
        r"<T> <U> In Section~\ref{app} we prove Theorem 1.",
        r"<T> <U> Theorem~\ref{t} is proved in Section~\ref{app}.",
        r"Section~\ref{app} contains the proof of Theorem~\ref{t}. <T> <U>",
        r"<T> <U> We establish Theorem~\ref{t} in Section~\ref{app}.",
        r"<T> <U> We prove the lower bound in Theorem~\ref{t} in Section~\ref{app}.",
        r"<T> <U> We give the proof for Theorem~\ref{t} in the next section.",
        r"<T> <U> Wir beweisen Satz~\ref{t} in Abschnitt 1.",
        r"<T> <U> Satz~\ref{t} wird in Abschnitt~\ref{app} bewiesen.",
        r"<T> <U> Nous d\'emontrons le th\'eor\`eme 1 dans la section~\ref{app}.",
    ],
)
def test_a_pointer_is_followed(paper, pointer):
    found = paper(
        pointer
        + rf" <A> |{APP} By \ref{{a}}. \subsection{{More}} \ref{{b}} \section{{End}} \ref{{c}} <B> <C>"
    )
    assert (uses(found), lines(found)["t"], found.notes) == ({"t": "a b"}, [3], ())


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"<A> <T> «[Proof of the theorem] Lemma~\ref{a} gives it.»", "a"),
        (r"<A> <T> «[Sketch of proof] Lemma~\ref{a} gives it.»", "a"),
        (r"<A> <T> «[Proof of (i)] Lemma~\ref{a} gives it.»", "a"),
        (r"<A> <T> «\textbf{Proof of the theorem.} Lemma~\ref{a} gives it.»", "a"),
        (r"<A> <T> «{\bf Step 1: bound from Lemma~\ref{a}.}»", "a"),
        (r"<T> <B> <A> «[Proof of Theorem 1] By \ref{b}.»", "b"),
        (r"<T> <U> <B> <A> «[Proof of Thm.~1] By \ref{b}.»", "b"),
        (r"<T> <B> <A> «[Proof of the main theorem] By \ref{b}.»", "b"),
        (r"<T> <B> <A> «[Proof of the theorem] By \ref{b}.»", "b"),
        (r"<U> <T[Main result]> <B> «[Proof of the main result] By \ref{b}.»", "b"),
        (r"<T[Regret bound]> <U> <B> «[Proof of the regret bound] By \ref{b}.»", "b"),
        (r"<T> <B> \section{Proof of Theorem 1} By \ref{b}.", "b"),
        (r"<T> <B> \section{Proof of the Main Theorem} By \ref{b}.", "b"),
        (r"<T> <U> <B> \section{Proof of the rate}\label{app:proof-t} By \ref{b}.", "b"),
        (r"<T> <B> \section{Analysis} In this section we prove Theorem~\ref{t}. By \ref{b}.", "b"),
        (r"<T> <B> «Plain.» We are now ready to prove Theorem~\ref{t}. By \ref{b}.", "b"),
        (r"<T> <B> |\noindent\textbf{Proof of Theorem 1.} By \ref{b}. \qed", "b"),
        (r"<B> <T> \section{Proof of Theorem~\ref{t}} We recall <A> «By \ref{a} and \ref{b}.»", "a b"),
        (r"<B> <T> \section{Proof of Theorem~\ref{t}} <A[\cite{x}]> «By \ref{b}.»", "a b"),
        (r"<T> We need <A> «Lemma~\ref{a} gives it.»", "a"),
        (r"<A> <B> <T> «[Proof of the upper bound] \ref{a}» «[Proof of the lower bound] \ref{b}»", "a b"),
        (r"<B> <T> «[Proof of (i)] \ref{b}» <A> «Plain.» «[Proof of (ii)] \ref{a}»", "a b"),
        (r"<A> <B> <T> «\ref{a}» «[Another proof] \ref{b}»", "a b"),
        (rf"<A> <B> <T> «[Sketch] \ref{{a}}. The full proof is in \cref{{app}}.» {APP} \ref{{b}}", "a b"),
        (rf"<A> <B> <T> «See \ref{{app}}.» {APP} \ref{{b}} «[Proof of \ref{{t}}] \ref{{a}}»", "a"),
        (rf"<A> <T> «By Lemma~\ref{{a}} in Section~\ref{{app}}.» {APP} <B>", "a"),
        (rf"<A> <T> «{LONG} As in the proof in Section~\ref{{app}}, use \ref{{a}}.» {APP} <B>", "a"),
        (r"<A> <T> «See \ref{pf}.» <B> \section{More} «\label{pf} By \ref{a}.»", "a"),
        (rf"<A> <T> «\ref{{a}}, and the proof in Section 1 of \cite{{x}}.» {APP} <B>", "a"),
        (r"<A> <U> <T> \section{Proof of \ref{t} (Theorem 1 of the talk)} \ref{a}", "a"),
        (r"<T> \section{Proof of \ref{t}} <A> \subsection{Proof of \ref{a}} For \ref{t}.", "a"),
        (r"<A> <B> <T> Sum \ref{a}, which completes the proof. See also \ref{b}.", "a"),
        (r"<A> <T> <B> \section{X} \ref{a} \subsection{Y} \ref{b}. This ends the proof of \ref{t}.", "a b"),
        (r"<T> \section{Proof of \ref{t}} \[x\label{e}\] <A> «By \eqref{e}.» «Plain.»", "a"),
        (r"<T> <B> <A> «(of the main theorem) By \ref{b}.»", "b"),
        (r"<T> <B> <A> We are ready to prove the theorem. «By \ref{b}.»", "b"),
        (r"<B> <T> \section{Proof of \ref{t}} <A> «The above lemma and \ref{b} give it.»", "a b"),
        (r"<A> <B> <T> \paragraph{Proof of (i).} \ref{a} \paragraph{Proof of (ii).} \ref{b}", "a b"),
        (r"<A> <T> \section{Proofs} <T> By \ref{a}.", "a"),
        (r"<A> <T> \begin{toappendix} <B> \end{toappendix} «\ref{a}»", "a"),
        (r"<A> <T> «See Appendix B.» \appendix \section{One} <B> \section{Two} \ref{a}", "a"),
        (r"<A> <B> <T> «By Lemmas 1 and 2.»", "a b"),
        (r"<A> <B> <T> «By Lemma~2, \cite[Lemma 1]{x} and Lemma 1 of \citet{y}.»", ""),
        (r"<A> <B> <T> «By Lemma~2. Then use \cite[Lemma 1]{x}.»", "b"),
        (r"<A> <B> <T> «By the previous lemma.»", "b"),
        (r"<A> <B> <T> «By the previous two lemmas.»", "a b"),
        (r"<A> <B> <T> «Unlike Lemma~\ref{a}, we use Lemma~\ref{b}.»", "b"),
        (r"<A> \begin{lemma}\end{lemma} «\ref{a}» <T> «By the lemma above.»", "a"),
        (r"<A> <B> <T> «\uses{a, b}»", "a b"),
        (r"<A> As a consequence of Lemma~\ref{a}, we have the following. <T>", "a"),
        (r"<A> Similar to Lemma~\ref{a}, we obtain the following lemma. <B> <T> «Plain.»", ""),
        (r"<B> <A> «Plain.» <T> \section{Proof of \ref{t}} Recall <A> With \ref{b} it ends.", "a b"),
        (r"<T> <B> <A> \begin{proofof}{t} By \ref{b}.\end{proofof}", "b"),
        (r"<T> <B> \paragraph{Proof of the theorem.} By \ref{b}.", "b"),
        (r"<B> <T[restate=again]> <A> \section{More} \again* «\ref{b}»", "b"),
        (r"<B> <T[store=key]> <A> \section{More} \getkeytheorem{key} «\ref{b}»", "b"),
        (r"<A> <B> <T> «By \cite{x} and Lemma 1.»", "a"),
        (r"<A> <B> <T> «Nach dem vorigen Lemma.»", "b"),
        (r"<A> <B> <T> «Par le lemme pr\'ec\'edent.»", "b"),
        (r"<T> <B> <A> «[Beweis des Satzes] \ref{b}»", "b"),
        (r"<T> <B> <A> «[Preuve du th\'eor\`eme principal] \ref{b}»", "b"),
        (r"<T> <B> \section{Beweis des Hauptsatzes} \ref{b}", "b"),
        (r"<T> <B> \section{D\'emonstration du th\'eor\`{e}me~1} \ref{b}", "b"),
        (r"<T> <B> \section{Proving the main theorem} \ref{b}", "b"),
        (r"<T> <B> \section{Regret analysis (Theorem~\ref{t})} \ref{b}", "b"),
        (r"<T> <B> \section{Proofs} \subsection{Theorem~\ref{t}} \ref{b}", "b"),
        (r"<T> <B> \section{Proofs} \subsection{Theorem~\ref{t}} \ref{b} <T> Done.", "b"),
        (r"<T> <B> \section{More} \head{Proof of Theorem~\ref{t}} \ref{b}", "b"),
        (r"<T> <B> \section{Proof of \ref{t}} \subsection{Proof of the upper bound} \ref{b}", "b"),
        (r"<A> <B> <T> \section{X} {\em Proof of \ref{t} (a):} \qed {\em Proof of (b):} \ref{b}", "b"),
        (r"<A> <B> \section{X} \ref{a} <T> This section has its proof. \subsection{Y} \ref{b}", "b"),
        (r"<A> <B> <T> This follows directly from Lemmas~\ref{a} and~\ref{b}.", "a b"),
        (r"<A> <B> The next theorem is a consequence of \ref{a}. Recall \ref{b}. <T>", "a"),
        (r"<A> <B> Coupling \ref{a} with \ref{b}, we obtain the following theorem. <T>", "a b"),
        (r"<A> <B> <T> «\ref{a}» Theorem~\ref{t} follows from \ref{b} in a special case.", "a"),
        (r"<A> <B> \begin{theorem}\label{t}\uses{a}\end{theorem} <U> «\proves{t}\uses{b}»", "a b"),
    ],
)
def test_the_theorem_uses_what_its_proof_cites_and_no_other_uses_anything(paper, body, expected):
    found = paper(body)
    assert (uses(found), found.notes) == ({"t": expected} if expected else {}, ())
    assert "t" in lines(found)


def test_a_proof_may_mention_its_own_lemma(paper):
    assert lines(paper(r"<T> <A> «Sum up, and Lemma~\ref{a} follows.»")) == {"a": [2]}


def test_the_previous_lemma_is_not_the_one_that_is_being_proved(paper):
    assert uses(paper("<A> <B> «By the previous lemma.»")) == {"b": "a"}


@pytest.mark.parametrize(
    ("sentence", "of_t", "of_u"),
    [
        ("We prove Theorem [t] in Section [x] and Theorem [u] in Section [z].", "a", "c"),
        ("The proofs of Theorems [t] and [u] are in Sections [x] and [z], respectively.", "a", "c"),
        (r"\Cref{t,u} are proved in \cref{x,z}, respectively.", "a", "c"),
        ("Section [x] proves Theorem [t], and Section [z] proves Theorem [u].", "a", "c"),
        ("The proof of Theorem [t] is in Section [x], that of Theorem [u] in Section [z].", "a", "c"),
        ("We prove Theorem [t] in Section [x], and run experiments in Section [z].", "a", ""),
        ("We prove Theorem [t] in Section [x] before we turn to Section [z].", "a", ""),
        ("In Section [x] we prove Theorem [t]; in Section [z] we conclude.", "a", ""),
        ("Experiments are in Section [x], and the proof of Theorem [t] is in Section [z].", "c", ""),
        ("Section [x] has experiments and Section [z] contains the proof of Theorem [t].", "c", ""),
        ("After the survey in Section [x], we prove Theorem [t] in Section [z].", "c", ""),
        ("The proof of Theorem [t], which uses the tools in Section [x], is in Section [z].", "c", ""),
        ("The proof of Theorem [t] is begun in Section [x] and completed in Section [z].", "a c", ""),
        (r"The proof of Theorem [t] takes up \crefrange{x}{z}.", "a b c", ""),
        ("Theorem [t] is discussed in Section [x] and proved in Section [y].", "b", ""),
        ("This is an idea from the proof of Smith, which we discuss in Section [x].", "", ""),
        ("It follows from Lemma [a] that the rate is tight.", "", ""),
    ],
)
def test_a_sentence_with_several_references(paper, sentence, of_t, of_u):
    sections = r"\section{X}\label{x}\ref{a} \section{Y}\label{y}\ref{b} \section{Z}\label{z}\ref{c}"
    found = paper("<A><B><C><T><U>" + re.sub(r" \[(\w)\]", r"~\\ref{\1}", sentence) + sections)
    assert ({"t": "", "u": ""} | uses(found), found.notes) == ({"t": of_t, "u": of_u}, ())


def test_one_pointer_to_the_proofs_of_two_results(paper):
    found = paper(rf"<A><T><U> We prove Theorems \ref{{t}} and \ref{{u}} in \cref{{app}}. {APP} \ref{{a}}")
    assert uses(found) == {"t": "a", "u": "a"}


def test_a_pointer_in_the_section_that_another_led_to(paper):
    second = r"The rest of the proof is in Section~\ref{more}. \section{More}\label{more} \ref{b}"
    found = paper(rf"<A> <B> <T> «See \ref{{app}}.» {APP} Use \ref{{a}}. {second}")
    assert (uses(found), found.notes) == ({"t": "a b"}, ())


@pytest.mark.parametrize(
    ("preamble", "number"),
    [
        (r"\newtheorem{theorem}{Theorem}", "2"),
        (r"\newtheorem{theorem}{Theorem}\newtheorem{lemma}[theorem]{Lemma}", "3"),
        (r"\newtheorem{theorem}{Theorem}[section]\newtheorem{lemma}[theorem]{Lemma}", "2.2"),
        (r"\declaretheorem[numberwithin=section]{theorem}\declaretheorem[sibling=theorem]{lemma}", "2.2"),
        (r"\newtheorem{theorem}{Theorem}\numberwithin{theorem}{section}", "2.1"),
        (r"\newtheorem{theorem}{Theorem}\setcounter{theorem}{6}", "8"),
        (r"\newtheorem{theorem}{Theorem}\renewcommand{\thetheorem}{S\arabic{theorem}}", "S2"),
        (r"\newtheorem{theorem}{Theorem}\renewcommand{\thetheorem}{\Alph{theorem}}", "B"),
        ("", "2.2"),
    ],
)
def test_a_typed_number_is_counted_as_latex_counts(paper, preamble, number):
    body = (
        rf"\section{{A}} <U> \section*{{B}} \section{{C}} <A> <T> <B> «[Proof of Theorem {number}] \ref{{a}}»"
    )
    found = paper(body, preamble)
    assert (uses(found), found.notes) == ({"t": "a"}, ())


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (r"<T> <A> «Plain.» |«Plain.»", "may be that of t or of a"),
        (r"<T> <U> <A> |«[Proof of the main theorem] Plain.»", "may be that of t or of u"),
        (r"<T> <U> |\section{Proof of the main theorem} Plain.", "may be that of t or of u"),
        (r"<T> <A> |«[Proof of Theorem 7] Plain.»", "may be that of t,"),
        (r"<T> \section{Proof of \ref{t}} <A> |«Plain.»", "may be that of a or of t"),
        (r"<T> <A[\cite{x}]> |«Plain.»", "may be that of a or of t"),
        (r"<T> <U> |\section{Proof of the rate} Plain.", "tied to no statement"),
        (rf"<A> <T> |«See \ref{{app}}.» <U> «See \ref{{app}}.» {APP} \ref{{a}}", "not clear which part"),
        (r"<T> \section{Analysis} |Sum up, which completes the proof.", "may be that of t,"),
        (r"<T> <A> |«[Proof of Theorem~\ref{gone}] Plain.»", "tied to no statement"),
        (r"<T> |\section{Proof of Theorem~\ref{gone}} Plain.", "tied to no statement"),
        (r"<T> |\section{Proof of Theorem 7} Plain.", "may be that of t,"),
        (rf"<T> |See \cref{{app}} for details. {APP} Plain.", "may be that of t,"),
        (r"<T> |«See Appendix~\ref{gone}.»", "a proof of t that was not found"),
        (r"<T> |«In the supplementary material.»", "a proof of t that was not found"),
    ],
)
def test_a_doubt_is_noted(paper, body, words):
    notes = paper(body).notes
    assert notes[0].startswith("main.tex, line 3: ")
    assert words in notes[0]


def test_no_proof_differs_from_a_proof_that_cites_nothing(paper):
    found = paper(r"<A> <B> |«Plain.» |{\it Proof.} Again. \qed <T> «See the appendix.»")
    assert lines(found) == {"b": [3, 4]}


def test_a_section_of_other_proofs_is_no_proof(paper):
    found = paper(rf"<A> <T> «See \ref{{app}}.» {APP} |\subsection{{Proof of \ref{{a}}}} Plain.")
    assert (lines(found), len(found.notes)) == ({"a": [3]}, 1)


@pytest.mark.parametrize(
    "copy",
    [
        "<T>",
        r"\begin{theorem}\label{t-app}Of T.\end{theorem}",
        r"\begin{theorem}[Restatement of Theorem~\ref{t}]\label{again}In other words.\end{theorem}",
        r"\begin{theorem*}[Theorem 1, restated]In other words.\end{theorem*}",
        r"\begin{theorem}[continues=t]In other words.\end{theorem}",
        r"\begin{reptheorem}{t}In other words.\end{reptheorem}",
        r"\begin{theorem}[Theorem~\ref{t} in the main paper]In other words.\end{theorem}",
        r"\begin{theorem}\textbf{(Theorem~\ref{t} of the main text)} In other words.\end{theorem}",
        r"\newtheorem*{one}{Theorem 1}\begin{one}In other words.\end{one}",
        r"\newtheorem{in}{Theorem}\newenvironment{own}[1]{\def\thein{#1}\in}{\endin}\begin{own}{1}X\end{own}",
    ],
)
def test_a_restatement_is_not_listed_and_its_proof_is_the_originals(paper, copy):
    found = paper(rf"<T> <A> \section{{Proofs}} {copy} |«By \ref{{a}}.»")
    assert [(each.label, each.line) for each in found.statements] == [("t", 2), ("a", 2)]
    assert (uses(found), lines(found), found.notes) == ({"t": "a"}, {"t": [3]}, ())


def test_a_copy_without_a_label_is_known_by_its_text(paper):
    copy = rf"\begin{{theorem}}{LONG}\end{{theorem}}"
    found = paper(copy.replace("We", r"\label{t}We", 1) + rf"<A> \section{{Proofs}} {copy} «\ref{{a}}»")
    assert (uses(found), len(found.statements)) == ({"t": "a"}, 2)


def test_results_with_one_text_and_their_own_labels_and_proofs_stay_apart(paper):
    a, b = (rf"\begin{{lemma}}\label{{{label}}}{LONG}\end{{lemma}}" for label in "ab")
    assert uses(paper(rf"<T> {a} «\ref{{t}}» {b} «\ref{{a}}»")) == {"a": "t", "b": "a"}


def test_two_results_with_one_label_stay_two(paper):
    found = paper(r"<A> «Plain.» \begin{lemma}\label{a}Of A too.\end{lemma} «Plain.»")
    assert (len(found.statements), "already defined" in found.notes[0]) == (2, True)


@pytest.mark.parametrize(
    "body", [r"<T> <U[Formal version of Theorem~\ref{t}]>", r"<T[Informal version of \cref{u}]> <U>"]
)
def test_an_informal_theorem_rests_on_its_formal_version(paper, body):
    found = paper(rf"<A> {body} |«\ref{{a}}»")
    assert (uses(found), lines(found)) == ({"t": "u", "u": "a"}, {"t": [3], "u": [3]})


def test_a_corollary_of_a_theorem_is_no_copy_of_it(paper):
    found = paper(r"<A> <T> <C[of Theorem~\ref{t}]> «\ref{a}»")
    assert uses(found) == {"c": "a"}


def test_in_any_order_of_such_pieces_each_use_names_a_listed_statement(paper):
    pieces = [
        *(
            "<T>",
            "<U[Formal version of Theorem 1]>",
            "<A>",
            r"<B[\cite{x}]>",
            r"<A[Lemma \ref{b}, restated]>",
        ),
        *(
            r"«By \ref{a} and \eqref{e}.»",
            r"«See \ref{app}.»",
            "«[Proof of the theorem] The previous lemma.»",
        ),
        *(APP, r"\section{Proof of \ref{t}}", r"\subsection{Proof of the bound}", r"\paragraph{Proof.}"),
        *(r"The proof is in \cref{app}.", "This completes the proof.", "We now prove Theorem 1.", r"\qed"),
        *(r"{\bf Proof.}", r"\[\label{e}\]", r"\begin{odd}\label{o}\end{odd}", r"\appendix", "||"),
        *(r"\begin{restatable}{lemma}{again}\label{a}Of A.\end{restatable}", r"\again*"),
    ]
    random = Random(0)
    for _ in range(300):
        found = paper(" ".join(random.choices(pieces, k=14))).statements
        labels = {label for each in found for label in each.labels}
        assert all({*each.uses} <= labels for each in found)

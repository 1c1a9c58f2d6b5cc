import pytest

from gammaregret.latex import read_paper
from gammaregret.latex.steps import steps_of


@pytest.fixture
def steps(tmp_path):
    def cut(body, preamble=""):
        (main := tmp_path / "main.tex").write_text(
            f"\\documentclass{{article}}{preamble}\\begin{{document}}\n{body}\n\\end{{document}}\n"
        )
        return [step for math in read_paper(main).transcript.formulas for step in steps_of(math)]

    return cut


def squeezed(steps):
    return [step.latex.replace(" ", "") for step in steps]


CHAIN = ["a=b+c", r"b+c\led"]


@pytest.mark.parametrize(
    "body",
    [
        r"\[ a = b + c \le d. \]",
        r"$$ a = b + c \le d, $$",
        r"\begin{align} a &= b + c \nonumber \\ &\le d \label{eq:a} \end{align}",
        r"\begin{align*} a &= b \\ &\quad + c \\[2pt] &\le d \end{align*}",
        r"\begin{align*} a &= b + \\ &+ c \le \\ &\le d \end{align*}",
        r"\begin{multline} a = b \\ + c \le d \end{multline}",
        r"\begin{equation}\begin{split} a &= b + c \\ &\le d \end{split}\end{equation}",
        r"\begin{eqnarray} a &=& b + c \\ &\le& d \end{eqnarray}",
        r"\begin{alignat}{2} a &= b + c &&\quad\text{by definition} \\ &\le d \end{alignat}",
        r"\[ a \overset{(i)}{=} b + c \stackrel{\text{Jensen}}{\le} d \tag{3} \]",
        r"\[ a = \underbrace{b}_{x = 1} + \textcolor{red}{c} \le d \]",
        r"\begin{align} a &= b + c \intertext{and so} &\le d \end{align}",
    ],
)
def test_one_chain_however_it_is_set(steps, body):
    assert [each.replace(r"\quad", "") for each in squeezed(steps(body))] == CHAIN


def test_a_step_stands_on_the_line_of_its_sign(steps):
    found = steps("\\begin{align}\n a\n &= b % = z\n + c \\\\\n\n &\\le d\n\\end{align}")
    assert [step.place.line for step in found] == [4, 7]


def test_macros_are_expanded_with_the_meaning_that_they_have_there(steps):
    preamble = r"\newcommand{\f}[2][2]{#1#2}\def\z{x}\DeclareMathOperator{\tr}{tr}"
    found = steps(r"\[ \f{\z} = \f[3]\z \] \renewcommand{\z}{y} \[ \z = \tr A \]", preamble)
    assert squeezed(found) == ["2x=3x", r"y=\operatorname{tr}A"]


def test_a_macro_that_calls_itself_ends(steps):
    assert len(steps(r"\[ \loopy = 1 \]", r"\def\loopy{\loopy\loopy}")) == 1


def test_a_sign_within_brackets_cuts_nothing(steps):
    body = r"\[ \Pr(X \ge 1) = \sum_{i=1}^n \begin{cases} 1 & i = 2 \\ 0 & i \ne 2 \end{cases} \]"
    assert [step.left for step in steps(body)] == [r"\Pr(X \ge 1)"]


def test_a_bracket_goes_on_in_the_next_row(steps):
    body = r"\begin{align} P\left(a \right. \\ \left. - b > 0 \right) \le \left. c \right. \end{align}"
    assert squeezed(steps(body)) == [r"P\left(a-b>0\right)\lec"]


@pytest.mark.parametrize(
    "body",
    [
        r"\[ a \le b \quad \text{for } x > 0 \]",
        r"\[ x > 0 \implies a \le b \]",
        r"\[ a \le b, \forall x > 0 \]",
        r"\[ \forall x > 0, a \le b \]",
    ],
)
def test_a_condition_is_no_step_but_bears_on_one(steps, body):
    assert [(step.latex, step.conditions) for step in steps(body) if not step.is_condition] == [
        (r"a \le b", ("x > 0",))
    ]


def test_two_equations_in_a_row_stay_apart(steps):
    assert squeezed(steps(r"\begin{align} a &= b, & c &= d \\ e &= f \qquad g = h \end{align}")) == [
        "a=b",
        "c=d",
        "e=f",
        "g=h",
    ]

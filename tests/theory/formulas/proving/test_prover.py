import os
import signal
import subprocess
import sys
from fractions import Fraction

import pytest

from gammaregret import check, formula
from gammaregret.theory.formulas.proving import prover, solver
from gammaregret.theory.formulas.proving.prover import prove
from tests.theory.formulas.proving.corpus import Line, lines

LEMMAS = [line for line in lines("lemmas.txt") + lines("unseen.txt") if line.within_reach]
EASY = Line(r"x \le a^2 + 2b @ x, a, b \ge 0; x \le a\sqrt{x} + b", True).formula


@pytest.mark.parametrize(
    "line",
    [pytest.param(line, marks=[pytest.mark.slow] * bool(at % 5)) for at, line in enumerate(LEMMAS)],
    ids=str,
)
def test_a_lemma_is_proved(line):
    attempt = prove(line.formula, met=True)
    assert attempt.proof, attempt.note
    assert len(attempt.proof) <= prover.MOST_LINES + 1


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (r"\sum_{t=1}^n \frac{1}{t^2} \le 2", "integral"),
        (r"a_n \le a_0 \rho^n @ 0 \le a_{t+1} \le \rho a_t; 0 < \rho < 1", "Induction on n"),
        (r"(\sum_i a_i)^2 \le n \sum_i a_i^2", "Cauchy–Schwarz"),
        (r"\log x \le x - 1 @ x > 0", "ln y ≤ y − 1"),
        (r"V^\pi \le \frac{1}{1-\gamma} @ discounted MDP", "value"),
    ],
)
def test_with_no_point_from_the_caller_it_finds_one_and_the_proof_names_its_rule(text, words):
    assert words in " ".join(prove(Line(text, True).formula).proof)


def test_a_hidden_constant_is_never_proved():
    assert prove(Line(r"T = O(T) @ T \ge 1", True).formula, met=True).proof is None


def test_a_model_reaches_a_thin_set():
    attempt = prove(Line(r"(7x - 22)^2 + (y - 1000)^2 > 0", True).formula, met=True)
    assert {"x": Fraction(22, 7), "y": 1000} in attempt.points


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        (r"(7x - 22)^2 + (y - 1234)^2 > 0", ""),
        (r"\sum_{i=1}^n (a_i - 37 i/11)^2 > 0", r"n \ge 2"),
    ],
)
def test_the_checker_certifies_what_only_the_solver_finds(statement, given):
    result = check(formula("thin", statement, given))
    assert (result.verdict, result.witness.certified) == ("refuted", True)


def test_the_same_formula_gets_the_same_proof_whatever_came_before():
    first = [prove(line.formula, 0.1, met=True) for line in LEMMAS[30:150:20]]
    assert first[::-1] == [prove(line.formula, 0.1, met=True) for line in LEMMAS[30:150:20][::-1]]


def test_it_goes_on_after_z3_has_crashed():
    assert prove(EASY, met=True).proof
    os.kill(solver._worker().process.pid, signal.SIGTERM)
    solver._worker().process.wait()
    assert prove(EASY, met=True).proof


def test_a_question_that_overruns_its_limit_is_ended():
    names = "abcdefgh"
    script = "".join(f"(declare-const {x} Real)" for x in names)
    for at, x in enumerate(names):
        y, z = names[at - 1], names[at - 3]
        script += (
            f"(assert (= (+ (* {x} {x} {x} {y} {y}) (* {z} {z} {z} {y}) (* {at + 2} {x} {z})) {at + 1}))"
        )
    assert solver._worker().ask((script, "nlsat", 0, 0.2)) is None
    assert prove(EASY, met=True).proof


def test_it_says_when_a_clock_ended_it(monkeypatch):
    monkeypatch.setattr(prover, "SECONDS_PER_UNIT", 0)
    attempt = prove(EASY, met=True)
    assert attempt.proof is None
    assert "clock" in attempt.note


@pytest.mark.parametrize(
    "text",
    [
        r"(a+b+c+d+f+g)^{40} \ge -1",
        r"10^{10^{10}} \ge x",
        r"x^{1000000} \ge -1",
        r"\det A \le \mathrm{tr}(A) @ A \in \mathbb{R}^{d \times d}",
        r"x_n \ge 0 @ x_0 := 1; x_t := x_{t+1} + 1",
    ],
)
def test_what_is_too_large_or_unknown_is_no_fault(text):
    assert prove(Line(text, True).formula, 0.1).note == ""


def test_it_needs_no_sympy():
    code = "import sys, gammaregret.theory.formulas.proving.prover; sys.exit('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

import contextlib
import random
import re
from fractions import Fraction

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from gammaregret import InputError, formula
from gammaregret.theory.formulas.reading.reader import read_formula
from gammaregret.theory.formulas.tree import Call, Number, Reduce, Symbol
from gammaregret.theory.formulas.typesetting import as_latex
from gammaregret.theory.formulas.wording import in_latex, reading
from tests.theory.formulas.samples import DISCOUNTED, MATRICES, SAMPLES


def read(statement, facts=""):
    return reading(read_formula(statement, facts)).splitlines()


@pytest.mark.parametrize(("statement", "facts"), SAMPLES)
def test_a_formula_that_is_typeset_reads_back_the_same(statement, facts):
    first = read_formula(statement, facts)
    again = read_formula(*in_latex(first))
    assert (again.conclusion, set(again.facts)) == (first.conclusion, set(first.facts))
    assert (again.variables, again.definitions) == (first.variables, first.definitions)


def compounds(parts):
    unary = st.sampled_from(["neg", "sqrt", "log", "exp", "abs", "floor", "ceil", "plus", "factorial"])
    binary = st.sampled_from(["+", "-", "*", "/", "^", "max", "min", "log", "root", "binom"])
    tests = st.builds(
        lambda op, a, b: Call("indicator", (Call(op, (a, b)),)), st.sampled_from("<≤=≠"), parts, parts
    )
    sums = st.builds(Reduce, st.sampled_from(["sum", "prod", "max"]), st.just("i"), parts, parts, parts)
    return (
        st.builds(Call, unary, st.tuples(parts))
        | st.builds(Call, binary, st.tuples(parts, parts))
        | tests
        | sums
    )


LEAVES = st.sampled_from(["x", "y'", r"\gamma", r"\hat{\mu}", r"R_{\max}", "c_{1}"]).map(Symbol)
NUMBERS = st.decimals(0, 1000, places=2).map(lambda each: Number(Fraction(each)))


@seed(0)
@settings(max_examples=300, deadline=None, database=None)
@given(st.recursive(LEAVES | NUMBERS, compounds, max_leaves=12))
def test_any_tree_that_is_typeset_reads_back_the_same(tree):
    assert read_formula(as_latex(tree) + r" \le 0").conclusion[0].left == tree


@pytest.mark.parametrize(
    ("statement", "facts", "first_line"),
    [
        (r"\frac12 x^2 \leq \left( 2ab \right).", "", "(1/2)·x^2 ≤ 2·a·b"),
        (r"\sum_{i=1}^n a_i b_i + c \ge 0", "", "Σ_{i=1}^n a_i·b_i + c ≥ 0"),
        (r"\sqrt{\log n / n} < 1", "n > 1", "√(ln(n)/n) < 1"),
        (r"\log 1/\delta > 0", r"0 < \delta < 1", "ln(1/δ) > 0"),
        (r"\log x \log y \ne \log(x)^2", "", "ln(x)·ln(y) ≠ (ln(x))^2"),
        (r"|x - 2|y|| \ge |a|x|b|", "", "|x − 2·|y|| ≥ |a|·x·|b|"),
        (r"n(n+1) \ge c(x + y)", "", "n·(n + 1) ≥ c·(x + y)"),
        (r"\sum_{a=1}^K N_t(a) \le t", "", "Σ_{a=1}^K N_t(a) ≤ t"),
        (r"x^T A y \le ||x||_2", MATRICES, "xᵀ·A·y ≤ ‖x‖₂"),
        (r"\gamma PV(s,a) \le \mathcal{T}V(s)", DISCOUNTED, "(γ·P·V)(s, a) ≤ (𝒯(V))(s)"),
        (r"v_\pi = r_\pi + \gamma P_\pi v_\pi \le v_*", DISCOUNTED, "V^π = r^π + γ·P^π·V^π ≤ V*"),
        (r"Q_h^k \ge r_h + \mathbb{P}_h V_{h+1}^k", "episodic MDP", "Q_h^(k) ≥ r_h + P_h·V_{h+1}^(k)"),
        (r"\|p - q\|_{TV}^2 \le D_{KL}(p \| q)", r"p, q \in \Delta_n", "(TV(p, q))^2 ≤ KL(p ‖ q)"),
        (r"|x|_1 \ge \|x\|_{\ell_2} \|A\|_{op}", MATRICES, "‖x‖₁ ≥ ‖x‖₂·‖A‖₂"),
        ("sqrt(x) <= x**2 + ln(γ)", "", "√(x) ≤ x^2 + ln(γ)"),
    ],
)
def test_it_reads_as_a_theorist_would(statement, facts, first_line):
    assert read(statement, facts)[0] == first_line


@pytest.mark.parametrize(
    ("statement", "facts", "line"),
    [
        (r"\sum_{t=1}^n t \ge 1", "", "assuming n ≥ 1"),
        (r"\sum_{t=1}^n t \ge 0", r"n \ge 0", "given n ≥ 0"),
        (r"a_i \le \sum_{j=1}^n a_j", r"a_j \ge 0", "assuming 1 ≤ i ≤ n; n ≥ 1"),
        (r"x y \le 1", r"0 \le x, y \le 1", "given 0 ≤ x ≤ 1; 0 ≤ y ≤ 1"),
        (r"\sum_{t=1}^T a_t \ge 0", r"a_{T+1} \ge 0", "given a_{T+1} ≥ 0"),
        (r"\epsilon_r \le \epsilon_P", "", "for all ε_r, ε_P ∈ ℝ"),
        (r"V^* \le 1", rf"{DISCOUNTED}; r \in [-1, 2]", "assuming 0 ≤ γ < 1; S ≥ 1; A ≥ 1"),
        (r"\hat{V}^* \le V^*", rf"{DISCOUNTED}; |r| \le R", "assuming 0 ≤ γ < 1; −R ≤ r̂ ≤ R; S ≥ 1; A ≥ 1"),
        (r"y \le 1", r"y := a_k; a_{k+1} \le a_k", "given a_{k+1} ≤ a_k for all k; y := a_k"),
        (r"e \le 1", "0 < e < 1", "for all e ∈ ℝ"),
    ],
)
def test_it_says_which_ranges_it_took(statement, facts, line):
    assert line in read(statement, facts)


@pytest.mark.parametrize(
    ("statement", "facts", "readings"),
    [
        (r"1/2d \le 1", "", [r"\frac{1}{2 d}", r"\frac{1}{2} d"]),
        (r"\log 2T \le T", "", [r"\log(2 T)", r"\log(2) T"]),
        (r"\log T/\delta \le T", "", [r"\log(T /\delta)", r"\log(T) /\delta"]),
        (r"x \le 1e-3", "", [r"1 \cdot 10^{-3}"]),
        (r"x \le 10^40", "", ["{40}"]),
        (r"a + b \wedge c \le 1", "", [r"(a + b) \wedge c", r"a + (b \wedge c)"]),
        (r"\tau(m+1) \le \sum_{i=1}^m i", "", [r"\tau \cdot (m+1)", r"\tau_{m+1}"]),
        (r"\|V\| \le 1", DISCOUNTED, [r"\|V\|_\infty", r"\|V\|_2"]),
        (r"x'Ax \ge 0", MATRICES, [r"x^\top"]),
        (r"TV \le V", DISCOUNTED, [r"\mathcal{T} V", r"T \cdot V"]),
        (r"x \le y", r"m \le x, y \le M", [r"m \le x; y \le M"]),
        (r"\sum_{i=1}^n a_i \ge 0", r"a_n \ge 0", [r"a_i \ge 0", r"\text{ for } i = n"]),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_readings(statement, facts, readings):
    with pytest.raises(InputError, match="ambiguous") as refusal:
        read(statement, facts)
    assert all(each in str(refusal.value) for each in readings)


@pytest.mark.parametrize(
    ("statement", "facts", "cause", "place"),
    [
        (r"x \le \foo{y}", "", r"do not know \\foo", r"\foo"),
        (r"x + \le y", "", "expected a number, a symbol or a bracket", r"\le"),
        (r"x + 1", "", "expected a relation", "x + 1"),
        (r"x + A \le 1", MATRICES, "the shapes do not fit", "A"),
        (r"x y \le 1", MATRICES, "cannot multiply", "y"),
        (r"A + 1 \succeq 0", MATRICES, "is an I missing", "1"),
        (r"\|z\|_2 \ge 0", "", "declare it", r"\|z\|_2"),
        (r"f(x) \le x", "", "f is not defined", "f(x)"),
        (r"\sum_{t=0}^\infty q^t \le 2", "", "finite", r"\infty"),
        (r"x \le 1", "x := y; y := x", "defined by itself", "x"),
        (r"x \le 1", "x > 0; average MDP", "discounted MDP", " average MDP"),
        ("x \\le \frac{1}{2}", "", "backslash for an escape", " "),
        (r"\Phi(-x) \le 1", "", "not defined", r"\Phi(-x)"),
        (r"f^{-1}(x) = x", "f(x) := x", "the inverse or the reciprocal", "f^{-1}"),
        (r"V_0^*(s) \le H", "episodic MDP", "numbered from 1", "V_0^*"),
        (r"gamma \le 1", "", "backslash missing", "gamma"),
    ],
)
def test_what_cannot_be_read_gets_a_caret(statement, facts, cause, place):
    with pytest.raises(InputError, match=cause) as refusal:
        read(statement, facts)
    *_, quoted, caret = str(refusal.value).splitlines()
    assert quoted[caret.index("^") : len(caret)] == place


@pytest.mark.parametrize(
    ("statement", "facts"),
    [
        ("x" * 5000 + " < 1", []),
        ("(" * 40 + "x" + ")" * 40 + " < 1", []),
        ("+".join("x" * 150) + " < 1", []),
        (r"\sum_{i=1}^{100000000} i > 0", []),
        (r"\sum_{i=1}^{10^{9}} i > 0", []),
        ("x < 1", ["x < 2"] * 101),
        (r"\|x\|_2 \ge 0", [r"x \in \mathbb{R}^{1000}"]),
        ("x_{90} < 1", ["x_{0} := y", *(f"x_{{{k + 1}}} := 1 + 2(1 + x_{{{k}}})" for k in range(90))]),
    ],
)
def test_what_is_past_a_limit_is_refused(statement, facts):
    with pytest.raises(InputError, match="limit"):
        formula("large", statement, facts)


def test_garbled_formulas_give_only_readings_and_input_errors():
    rng = random.Random(0)
    pieces = [re.findall(r"\\[A-Za-z]+|.", f"{statement}@{facts}") for statement, facts in SAMPLES]
    everything, readings = [piece for each in pieces for piece in each], 0
    for _ in range(3000):
        garbled = list(rng.choice(pieces))
        for _ in range(rng.choice([1, 1, 2, 5])):
            at = rng.randrange(len(garbled))
            garbled[at : at + rng.choice([0, 1, 1, 3])] = rng.sample(everything, rng.choice([0, 1, 1, 2]))
            garbled = garbled or ["x"]
        with contextlib.suppress(InputError):
            readings += bool(read(*"".join(garbled).split("@", 1)))
    assert readings > 300

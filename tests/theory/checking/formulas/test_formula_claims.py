from fractions import Fraction

import numpy as np
import pytest

from gammaregret import Bound, InputError, check, formula, load_witness
from gammaregret.mdps import solve
from gammaregret.theory.checking import replay
from gammaregret.theory.quantities import policy_values
from tests.theory.formulas.samples import DISCOUNTED, SAMPLES

GREEDY = rf"{DISCOUNTED}; V \in \mathbb{{R}}^S; \pi := \mathrm{{greedy}}(V)"


def tried(statement, facts="", effort="standard", **options):
    return check(formula("lemma", statement, facts, **options), effort=effort, witnesses=None)


@pytest.mark.usefixtures("unproved")
@pytest.mark.parametrize(("statement", "facts"), SAMPLES)
def test_a_true_formula_survives(statement, facts):
    result = tried(statement, facts, "quick")
    assert (result.verdict, result.note) == ("survived", "")


@pytest.mark.parametrize("seed", range(3))
def test_the_greedy_loss_needs_its_factor_2(seed):
    claim = formula(
        "greedy", r"\|V^* - V^\pi\|_\infty \le \frac{\gamma}{1-\gamma} \|V - V^*\|_\infty", GREEDY
    )
    witness = check(claim, seed, witnesses=None).witness
    exact, values = witness.arguments["mdp"], np.array(witness.arguments["V"], float)
    assert (witness.certified, exact.n_states, exact.n_actions) == (True, 2, 2)
    assert all(
        type(each) is Fraction and each.denominator <= 10
        for each in (*exact.rewards.flat, *exact.transitions.flat)
    )
    best = solve(mdp := exact.rounded()).values
    loss = (best - policy_values(mdp, (mdp.backup(values) - [0, 1e-12]).argmax(axis=1))).max()
    assert loss > mdp.gamma / (1 - mdp.gamma) * abs(values - best).max()
    assert "state  action  reward  next state" in str(witness)


@pytest.mark.usefixtures("unproved")
@pytest.mark.parametrize(
    ("statement", "facts", "arguments"),
    [
        (
            r"x \le a^2 + b",
            r"x, a, b \ge 0; x \le a\sqrt{x} + b",
            {"x": 1, "a": Fraction(1, 2), "b": Fraction(1, 2)},
        ),
        (r"\log(1 + x) < x", "x > -1", {"x": 0}),
        (r"\sum_{t=1}^n \frac1t \le 12", "", {"n": 91_380}),
        (r"\sqrt{x+1} - \sqrt{x} \ge 10^{-20}", r"x \ge 0", {"x": 10**40}),
        (r"x + y \le 1.4", r"x^2 + y^2 = 1; x \le y", {"x": Fraction(20, 29), "y": Fraction(21, 29)}),
        (r"x \ne 3y", r"y > 0", {"x": 3, "y": 1}),
        (r"a_n \le a_0 / 3^n", r"0 \le a_{t+1} \le a_t / 2", {"n": 1, "a": {0: 1, 1: Fraction(1, 2)}}),
    ],
)
def test_a_counterexample_is_the_simplest(statement, facts, arguments):
    result = tried(statement, facts)
    assert (result.verdict, result.witness.certified, result.witness.arguments) == (
        "refuted",
        True,
        arguments,
    )


@pytest.mark.usefixtures("unproved")
@pytest.mark.parametrize(
    ("statement", "facts"),
    [
        (r"\log \frac{1}{1-\gamma} \le 60", r"0 < \gamma < 1"),
        (r"e^x \le 1 + x + x^2/2", r"0 \le x \le 10^{-9}"),
        (r"(x - 0.123)^2 + (y - 45.6)^2 \ge 10^{-7}", ""),
        (r"\sum_{i=1}^n w_i^2 \ge 0.26", r"\sum_{i=1}^n w_i = 1"),
        (r"\|x\|_1 \le 1.7", r"x \in \mathbb{R}^d; \|x\|_2 = 1"),
        (r"\sum_{i=1}^n x_i^3 \le 0", r"\sum_{i=1}^n x_i = 0"),
        (r"L \le x / 3", r"L = \log x; x > 0"),
        (r"y \le 0.99 x", r"y e^y = x; 0 < y; x \le 1"),
        (r"\sum_{k=0}^{\lfloor \log_2 T \rfloor} 2^k \le T", r"T \ge 3"),
        (r"\lceil \log_2 T \rceil > \lfloor \log_2 T \rfloor", r"T \in \mathbb{N}; T > 10^6"),
        (r"A^2 \preceq B^2", r"0 \preceq A \preceq B"),
        (r"2.01 \mathrm{TV}(p, q)^2 \le \mathrm{KL}(p \Vert q)", r"p, q \in \Delta_n"),
        (r"\sum_{i=1}^n \sigma_i \ne 0", r"\sigma_i \in \{-1, 1\}"),
    ],
)
def test_a_subtle_slip_is_refuted_and_replays(statement, facts, tmp_path):
    result = check(claim := formula("slip", statement, facts), witnesses=tmp_path)
    assert (result.verdict, result.witness.certified) == ("refuted", True)
    stored = load_witness(result.witness.path)
    assert (stored.certified, str(stored)) == (True, str(result.witness))
    assert replay(claim, stored).verdict == "refuted"
    assert check(claim, witnesses=tmp_path).informative_stored == 1


@pytest.mark.usefixtures("unproved")
@pytest.mark.parametrize(
    ("statement", "facts"),
    [
        (r"(1 + 1/n)^n \le e", r"n \in \mathbb{N}"),
        (r"0.1 + 0.2 + x = 0.3 + x", ""),
        (r"\sqrt{x}^2 = x", r"x \ge 0"),
        (r"\lceil \log_2 2^n \rceil = n", r"n \in \mathbb{N}"),
        (r"x + 10^{-400} > x", ""),
    ],
)
def test_rounding_never_accuses(statement, facts):
    assert tried(statement, facts, "quick").verdict == "survived"


def test_a_slight_miss_in_a_long_sum_is_looked_at():
    result = check(formula("harmonic", r"\sum_{t=1}^T 1/t \ge \ln T + 0.57722"), witnesses=None)
    assert result.verdict == "refuted"


def test_an_undefined_point_is_named_and_is_no_counterexample():
    result = tried(r"x / x = 1", effort="quick")
    assert (result.verdict, result.note) == (
        "survived",
        "The facts allow a point at which a side is undefined: x = 0.",
    )
    assert tried(r"\log(-x) \le 0", "x > 0", "quick").verdict == "vacuous"


@pytest.mark.parametrize("facts", ["x > 1; x < 0", "x^2 < 0", r"n \in \mathbb{N}; 1 < n < 2"])
def test_facts_that_no_point_meets_make_it_vacuous(facts):
    assert tried(r"x \le 1", facts, "quick").verdict == "vacuous"


def test_a_broken_point_that_cannot_be_certified_is_no_pass():
    result = tried(r"x_n \le x_0", r"x_{t+1} = \sqrt{2} x_t + 1; x_0 > 0", "quick")
    assert result.verdict in ("refuted", "inconclusive")


@pytest.mark.parametrize(
    ("statement", "facts", "verdict"),
    [
        (r"\sqrt{T \log \log T} = O(\sqrt{T})", r"T \ge 3", "doubted"),
        (r"\sqrt{T} + 10^6 \log^3 T = O(\sqrt{T})", r"T \ge 1", "survived"),
        (r"T^{0.51} = \tilde{O}(\sqrt{T})", r"T \ge 1", "doubted"),
        (r"\sqrt{T} \log^9 T = \tilde{O}(\sqrt{T})", r"T \ge 1", "survived"),
        (r"\sqrt{KT} + K \lesssim \sqrt{KT}", r"1 \le K \le T", "survived"),
        (r"\sqrt{KT} + K \lesssim \sqrt{KT}", r"K, T \ge 1", "doubted"),
        (r"\log(2/\delta) = O(\log(1/\delta))", r"\delta \in (0, 1)", "survived"),
        (r"(1-\gamma)^{-2} = O(1/(1-\gamma))", r"0 < \gamma < 1", "doubted"),
        (r"\sum_{t=1}^n 1/t = O(1)", "", "doubted"),
        (r"\sum_{t=1}^n t^{-2} = O(1)", "", "survived"),
        (r"\|x\|_1 \lesssim \|x\|_2", r"x \in \mathbb{R}^d", "doubted"),
        (r"\|x\|_1 \lesssim \sqrt{d} \|x\|_2", r"x \in \mathbb{R}^d", "survived"),
    ],
)
def test_a_hidden_constant(statement, facts, verdict):
    assert tried(statement, facts, "quick").verdict == verdict


@pytest.mark.usefixtures("unproved")
def test_it_takes_the_options_of_a_claim():
    needle = tried(
        r"(x - 0.123456789)^2 + (y - 3.14159)^2 > 0",
        effort="quick",
        examples=[{"x": 0.123456789, "y": 3.14159}],
    )
    assert (needle.verdict, needle.informative_stored) == ("refuted", 1)
    regimes = {"large": lambda x: x > 2, "never": lambda x: x < 0}
    result = tried(r"\log x \le x", "x > 0", "quick", regimes=regimes)
    assert (result.verdict, result.regimes["large"]["informative"] > 0) == ("vacuous", True)


def test_the_same_seed_gives_the_same_result():
    first, second = (tried(r"\|x\|_1 \le 1.7 \|x\|_2", r"x \in \mathbb{R}^d").to_json() for _ in range(2))
    assert first == second


def test_a_bound_in_latex():
    bound = Bound(r"\sqrt{\frac{\log(1/\delta)}{2n}}", horizon="n")
    assert (bound.names, bound(delta=np.exp(-2), n=[1, 4]).tolist()) == (
        ["delta", "n"],
        pytest.approx([1, 0.5]),
    )
    regret = Bound(r"H \sqrt{SAT}", trivial="T", horizon="T", where={"H": r"\frac{1}{1 - \gamma}"})
    assert regret.informative_from(S=2, A=2, gamma=0.5) == 17
    with pytest.raises(InputError, match="no relation"):
        Bound(r"x \le 1")

"""Softmax, entropy, soft values and gradients in the notation, against difference quotients and iteration."""

import numpy as np
import pytest
from flint import ctx, fmpq

from gammaregret import check, formula
from gammaregret._base.errors import InputError
from gammaregret.theory.formulas.evaluating import mdps, reals
from gammaregret.theory.formulas.evaluating.arithmetic import TooLarge
from gammaregret.theory.formulas.evaluating.evaluator import Evaluator
from gammaregret.theory.formulas.evaluating.exact import EXACT
from gammaregret.theory.formulas.evaluating.extents import extents
from gammaregret.theory.formulas.evaluating.floats import FLOATS
from gammaregret.theory.formulas.proving.prover import prove
from gammaregret.theory.formulas.reading.reader import read_formula
from gammaregret.theory.formulas.wording import in_latex, reading

MDP = "discounted MDP"
LOGITS = r"discounted MDP; \theta \in \mathbb{R}^{S \times A}; \pi_\theta := \mathrm{softmax}(\theta)"
STAGED = r"episodic MDP; \theta \in \mathbb{R}^{H \times S \times A}; \pi := \mathrm{softmax}(\theta)"
VECTORS = r"x, y \in \mathbb{R}^d; M \in \mathbb{R}^{d \times d}; q \in \Delta_d; p := \mathrm{softmax}(x)"

SLOPES = [  # A variable, a number that depends on it, and the facts.
    (r"\theta", r"V^{\pi_\theta}(\mu)", LOGITS),
    (r"\theta", r"V^{\mathrm{softmax}(\theta)}(s)", LOGITS),
    (r"\theta", r"Q^{\pi_\theta}(s,a) + 2 A^{\pi_\theta}(s,a)", LOGITS),
    (r"\theta", r"V^{\pi_\theta}_\tau(\mu) - Q^{\pi_\theta}_\tau(s,a)", LOGITS),
    (r"\theta", r"\log \pi_\theta(a \mid s)", LOGITS),
    (r"\theta", r"\mathbb{E}_{a \sim \pi_\theta(\cdot \mid s)}[Q(s,a)]", LOGITS),
    (r"\theta", r"\sum_s \mu(s) \mathcal{H}(\pi_\theta(\cdot \mid s))", LOGITS),
    (r"\theta", r"V^\pi_1(\mu) + Q^\pi_h(s,a)", STAGED),
    ("x", r"\mathrm{KL}(p, q) - 2 \mathrm{KL}(q, p) + H(p)", VECTORS),
    ("x", r"x^\top M x / \|x\|_2 + \|x - y\|_2^2", VECTORS),
    ("x", r"\log(\sum_i e^{x_i}) + \sqrt{\langle x, y \rangle}", VECTORS),
    ("x", r"\sum_i (y + \langle x, x \rangle)_i", VECTORS),
    ("x", r"f(2x) + 3^x", r"f(z) := -z^3"),
]
OTHERS = [
    (
        r"\frac{\partial V^{\pi_\theta}(\mu)}{\partial \theta(s,a)} \le \|∇_θ V^{\pi_\theta}(s)\|_2",
        LOGITS,
    ),
    (
        r"\frac{\partial}{\partial \pi(a \mid s)} V^\pi(\mu) \le \langle \pi, \nabla_\pi V^\pi(\mu) \rangle",
        MDP,
    ),
    (r"V^\pi_\tau(\mu) \le V^*_\tau(\mu) \le Q^*_\tau(s,a) + Q^\pi_\tau(s,a)", MDP),
    (r"\pi^*_\tau(a \mid s) \le V^{\pi^*_\tau}(s) + \hat{V}^*_{\tau'}(s)", MDP),
    (r"\mathcal{T}_\tau V \le \mathcal{T}^\pi_\tau V + (\mathcal{T}_\tau)^k V + \mathcal{H}(\pi)", MDP),
    (r"\mathcal{T}_\tau Q \le \log \pi^*_\tau", MDP),
]
SAMPLES = [(rf"\nabla_{{{x}}} ({body}) \le 0", facts) for x, body, facts in SLOPES] + OTHERS
fractions, rough = np.frompyfunc(reals.exact, 1, 1), np.frompyfunc(reals.rough, 1, 1)


def drawn(read, count=2):
    """Dyadic numbers, which floats hold exactly."""
    rng = np.random.default_rng(0)
    point = {name: np.array([{"S": 3, "d": 3}.get(name, 2)]) for name in read.sizes}
    for name, shape in extents(read, point).shapes.items():
        values = rng.integers(1, 64, (count, *shape)) / 64
        if read.variables[name].kind == "distribution":
            values /= 4
            values[..., -1] += 1 - values.sum(axis=-1)
        point.setdefault(name, values)
    return point


def value(read, tree, point, numbers=FLOATS):
    convert = fractions if numbers is EXACT else np.asarray
    given = {name: each if name in read.sizes else convert(each) for name, each in point.items()}
    with ctx.workprec(128), np.errstate(all="ignore"):
        return Evaluator(read, numbers, given).value(tree)


@pytest.mark.parametrize(("statement", "facts"), SAMPLES)
def test_it_reads_back_and_the_arithmetics_agree(statement, facts):
    read = read_formula(statement, facts)
    again = read_formula(*in_latex(read))
    assert (again.conclusion, set(again.facts)) == (read.conclusion, set(read.facts))
    assert (again.variables, again.definitions) == (read.variables, read.definitions)
    for side in (side for link in read.conclusion for side in (link.left, link.right)):
        floats, exact = (value(read, side, drawn(read), numbers) for numbers in (FLOATS, EXACT))
        assert np.isfinite(floats).all()
        np.testing.assert_allclose(rough(exact).astype(float), floats, rtol=1e-9, atol=1e-11)
        assert all(isinstance(each, fmpq) or each.rad() < 1e-25 for each in exact.flat)


@pytest.mark.parametrize(("x", "body", "facts"), SLOPES)
def test_a_gradient_is_the_limit_of_difference_quotients(x, body, facts):
    read = read_formula(rf"\nabla_{{{x}}} ({body}) \le 0", facts)
    tree, point = read.conclusion[0].left, drawn(read)
    found = value(read, tree, point)
    assert found.shape == point[x].shape
    for at in np.ndindex(found.shape[1:]):
        step = np.zeros(found.shape[1:])
        step[at] = 1e-6
        up, down = (value(read, tree.args[1], point | {x: point[x] + each}) for each in (step, -step))
        np.testing.assert_allclose(found[:, *at], (up - down) / 2e-6, atol=1e-6, rtol=1e-6)


def test_the_gradient_in_the_probabilities_is_that_of_the_linear_solve_and_is_a_fraction():
    read = read_formula(r"\nabla_\pi V^\pi(\mu) \le 0", MDP)
    point = drawn(read, 1)
    r, P, gamma, mu, pi = (point[name][0] for name in ("r", "P", r"\gamma", r"\mu", r"\pi"))

    def start_value(pi):
        return mu @ np.linalg.solve(np.eye(3) - gamma * np.einsum("sa,sat->st", pi, P), (pi * r).sum(1))

    found = value(read, read.conclusion[0].left, point, EXACT)[0]
    assert all(isinstance(each, fmpq) for each in found.flat)
    slopes = [start_value(pi + 1e-30j * step).imag * 1e30 for step in np.eye(6).reshape(6, 3, 2)]
    np.testing.assert_allclose(rough(found).astype(float).ravel(), slopes, rtol=1e-12)


def test_soft_values_are_the_limits_of_their_iterations():
    read = read_formula(r"V^*_\tau \le V^\pi_\tau", MDP)
    point = drawn(read, 1)
    r, P, gamma, tau, pi = (point[name][0] for name in ("r", "P", r"\gamma", r"\tau", r"\pi"))
    best = own = np.zeros(3)
    for _ in range(3000):
        best = tau * np.log(np.exp((r + gamma * P @ best) / tau).sum(axis=1))
        own = (pi * (r + gamma * P @ own - tau * np.log(pi))).sum(axis=1)
    np.testing.assert_allclose(value(read, read.conclusion[0].left, point)[0], best, rtol=1e-12)
    np.testing.assert_allclose(value(read, read.conclusion[0].right, point)[0], own, rtol=1e-12)


@pytest.mark.parametrize("steps", [0, 1, 2])
def test_the_ball_holds_the_soft_optimum_however_early_the_iteration_stops(steps, monkeypatch):
    read = read_formula(r"V^*_\tau \le 0", MDP)
    tree, point = read.conclusion[0].left, drawn(read)
    sharp = value(read, tree, point, EXACT)
    monkeypatch.setattr(mdps, "MOST_IMPROVEMENTS", steps)
    wide = value(read, tree, point, EXACT)
    assert all(one.contains(other) for one, other in zip(wide.flat, sharp.flat, strict=True))
    assert all(one.rad() > other.rad() for one, other in zip(wide.flat, sharp.flat, strict=True))


@pytest.mark.parametrize("tau", [0.0, -1.0])
def test_there_is_no_soft_optimum_without_a_positive_temperature(tau):
    read = read_formula(r"V^*_\tau \le 0", MDP)
    tree, point = read.conclusion[0].left, drawn(read, 1) | {r"\tau": np.array([tau])}
    assert np.isnan(value(read, tree, point)).all()
    assert all(each is reals.UNDEFINED for each in value(read, tree, point, EXACT).flat)


@pytest.mark.parametrize(
    ("statement", "facts", "words"),
    [
        (r"H(p) \le \log n", r"p \in \Delta_n", "entropy(p) ≤ ln(n)"),
        (r"H(x - y) \le H", r"x, y \in \mathbb{R}^n", "H·(x − y) ≤ H"),
        (r"H(V - V') \le 1", r"discounted MDP; H := 2", "H·(V − V') ≤ 1"),
        (r"H(x) \le 1", r"H(x) := x^2", "H(x) ≤ 1"),
        (r"V^*_\tau \ge 0", MDP, "assuming 0 < τ"),
    ],
)
def test_the_reading(statement, facts, words):
    assert words in reading(read_formula(statement, facts)).replace("0 ≤ γ < 1; 0 ≤ r ≤ 1; ", "")


@pytest.mark.parametrize(
    ("statement", "facts", "cause"),
    [
        (r"\nabla_\theta V^\pi(\mu) = 0", MDP, "does not depend on θ: define the policy"),
        (r"\nabla_\theta V^{\pi_\theta} = 0", LOGITS, "expected a number"),
        (r"\nabla V^\pi(\mu) = 0", MDP, "with its variable"),
        (r"\nabla_\gamma V^\pi(\mu) = 0", MDP, r"cannot differentiate V\^π in γ"),
        (r"\nabla_\theta V^{\pi_\theta}(\mu) Q = 0", LOGITS, "two ways|ambiguous"),
        (r"\nabla_x |x| = 0", "", "cannot differentiate"),
        (r"\nabla_x (\max_i x_i) = 0", VECTORS, "cannot differentiate"),
        (r"\nabla_x (\nabla_x x^2) = 0", "", "cannot differentiate"),
        (r"\nabla_{x_1} (x_1 + x_k) = 1", "", "cannot differentiate"),
        (r"\nabla_x y_n = 0", r"y_0 := x; y_{k+1} := 2 y_k", "cannot differentiate"),
        (
            r"g(\theta) = 0",
            LOGITS + r"; g(\theta) := \nabla_\theta V^{\pi_\theta}(\mu)",
            "cannot differentiate",
        ),
        (r"\frac{\partial^2 x^3}{\partial x^2} = 0", "", "first derivative"),
        (r"\partial x = 0", "", "expected a fraction"),
        (r"A^\pi_\tau = 0", MDP, "with a temperature"),
    ],
)
def test_what_it_cannot_read_is_refused(statement, facts, cause):
    with pytest.raises(InputError, match=cause):
        read_formula(statement, facts)


@pytest.mark.parametrize(
    ("statement", "facts"),
    [
        (r"V^*_\tau \le V^*", MDP),
        (r"\nabla_\theta V^{\pi_\theta}(\mu) \ge 0", LOGITS),
        (r"\nabla_x (x^2) \le 1", r"0 \le x \le 1"),
    ],
)
def test_a_false_one_is_refuted_with_a_certificate(statement, facts):
    result = check(formula("false", statement, facts), effort="quick", witnesses=None)
    assert result.verdict == "refuted"
    assert result.witness.certified


@pytest.mark.parametrize(
    ("statement", "facts"),
    [
        (r"V^*_\tau = V^*", MDP),
        (r"\mathcal{T}_\tau V = \mathcal{T} V", MDP),
        (r"\pi^*_\tau = \pi^*", MDP),
        (r"\nabla_x (xy) = \nabla_y (xy)", ""),
    ],
)
def test_the_prover_takes_none_of_these_for_another(statement, facts):
    assert prove(read_formula(statement, facts), 0.1, True).proof is None


def test_a_long_sum_of_long_vectors_is_too_large_before_it_fills_the_memory():
    read = read_formula(r"\sum_{t=1}^T \mathrm{softmax}(x_t) \ge 0", r"x_t \in \mathbb{R}^d")
    with pytest.raises(TooLarge):
        extents(read, {"T": np.array([6000]), "d": np.array([6000])})

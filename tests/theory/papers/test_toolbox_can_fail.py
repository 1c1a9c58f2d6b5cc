"""Break each lemma of the toolbox and each correction a little, and see the checker refute it."""

import pytest

from gammaregret import check
from gammaregret.theory.ledger import LIBRARY
from tests.theory.papers.breaking import broken
from tests.theory.papers.test_field_can_fail import FIELD

pytestmark = pytest.mark.usefixtures("unshrunk")

FOLDERS = ("toolbox/", "agrawal17/", "kingma15/", "russac19/", "zhao20/")

# A claim, a piece of its module, and what to put in its place.
BREAKS = [
    ("toolbox/self-bounding", "a^2 + 2b", "a^2 + 1.99b"),
    ("toolbox/self-bounding", r"a + \sqrt{b}", r"0.99a + \sqrt{b}"),
    ("toolbox/logarithm", "{x}{1 + x}", "{x}{1 + x/2}"),
    ("toolbox/logarithm", r'\le x"', r'\le x - x^2/3"'),
    ("toolbox/capped-by-logarithm", r"\frac{c}", r"\frac{0.99c}"),
    ("toolbox/compounding", r'\le e"', r'\le 2.718"'),
    ("toolbox/effective-horizon", r"{1 - \gamma}", r"{1 - \gamma^2}"),
    ("toolbox/hoeffding-lemma", "u^2/8", "u^2/8.1"),
    ("toolbox/bennett-to-bernstein", "2u/3}", "0.66u}"),
    ("toolbox/inverse-roots", r"2\sqrt{n}", r"1.98\sqrt{n}"),
    ("toolbox/harmonic", r"1 + \ln n", r"0.99 + \ln n"),
    ("toolbox/harmonic", r"\ln(n + 1)", r"\ln(n + 2)"),
    ("toolbox/inverse-squares", r"\pi^2/6", "1.64"),
    ("toolbox/cauchy-schwarz", r"a_i b_i \le", r"a_i b_i \le 0.99"),
    ("toolbox/am-gm", r"\frac{1}{d}", r"\frac{0.99}{d}"),
    ("toolbox/perturbed-contraction", r"\gamma^n a_0", r"\gamma^{n+1} a_0"),
    ("toolbox/running-average", r"\prod_{j=i+1}", r"\prod_{j=i}"),
    ("toolbox/maxima", "|a_i - b_i|", "(a_i - b_i)"),
    ("toolbox/change-of-mean", r"\frac{H}{2}", r"\frac{H}{2.1}"),
    ("toolbox/popoviciu", "H^2/4", "H^2/4.1"),
    ("toolbox/hoeffding", "Bound(sqrt(log(1 / delta) / (2 * n))", "Bound(sqrt(log(1 / delta) / (4 * n))"),
    ("toolbox/bernstein", "sqrt(2 * sigma**2", "sqrt(sigma**2"),
    ("toolbox/bernstein", " + log(1 / delta) / (3 * n)", ""),
    ("toolbox/empirical-bernstein", "sqrt(2 * v", "sqrt(0.7 * v"),
    ("toolbox/empirical-bernstein", "7 * log(2 / delta)", "2 * log(2 / delta)"),
    ("toolbox/weissman", "2 * (LOG_EVENTS", "1.2 * (LOG_EVENTS"),
    ("toolbox/weissman", "(LOG_EVENTS +", "(log(S) +"),
    ("toolbox/azuma", "sqrt(2 * squares", "sqrt(1.2 * squares"),
    ("toolbox/freedman", "+ 2 * v *", "+ v *"),
    ("toolbox/freedman", "SKEW = b *", "SKEW = 0 * b *"),
    ("toolbox/self-normalised", "log_det + 2 * log(1 / delta)", "log_det + log(1 / delta)"),
    ("toolbox/self-normalised", "(log_det + 2", "(log_det / 4 + 2"),
    ("toolbox/elliptical-potential", r"\le 2 \ln\det", r"\le 1.4 \ln\det"),
    ("toolbox/elliptical-potential", r"\le 2d \ln", r"\le 1.99d \ln"),
    ("toolbox/elliptical-count", r"\frac{3d}", r"\frac{d}"),
    ("toolbox/simulation", "epsilon_p / 2", "epsilon_p / 2.1"),
    ("toolbox/simulation", "Bound(H * epsilon_r", "Bound(0.99 * H * epsilon_r"),
    ("toolbox/performance-difference", "resolvent(mdp, new)", "resolvent(mdp, old)"),
    ("toolbox/greedy-loss", "Bound(2 * gamma * H", "Bound(1.95 * gamma * H"),
    ("toolbox/greedy-loss", "Bound(2 * H", "Bound(1.95 * H"),
    ("toolbox/total-variance", "gamma**2 * squared", "gamma * squared"),
    ("toolbox/total-variance", "summed, horizon**2 / 4,", "summed, horizon**2 / 5,"),
    ("toolbox/total-variance", "sqrt(2 * H**3)", "sqrt(H**3 / 16)"),
    ("toolbox/pigeonhole", r"2\sqrt{mT}", r"1.98\sqrt{mT}"),
    ("toolbox/pigeonhole", r"m(1 + \ln", r"m(0.57 + \ln"),
    ("toolbox/pinsker", r"\sqrt{2 \mathrm", r"\sqrt{1.99 \mathrm"),
    ("toolbox/bretagnolle-huber", r"\frac{1}{2}", r"\frac{1}{1.1}"),
    ("toolbox/value-iteration", "gamma**k * H", "gamma ** (k + 1) * H"),
    ("toolbox/value-iteration", "horizon * change", "mdp.gamma * horizon * change"),
    ("toolbox/policy-iteration", "gamma**k * H", "gamma ** (k + 1) * H"),
    ("toolbox/policy-iteration", "ceiling(H * log(H))", "H * log(H)"),
    ("toolbox/policy-iteration", "better, q_values.argmax", "better, q_values.argmin"),
    ("agrawal17/lem-c.2", "sqrt((S - 1) / n)", "sqrt((S - 1) / (3 * n))"),
    ("agrawal17/lem-c.2", "+ sqrt(2 * log(1 / delta) / n)", "+ sqrt(log(1 / delta) / (4 * n))"),
    ("kingma15/lem-10.3", r"1 + \ln T", r"0.99 + \ln T"),
    ("kingma15/lem-10.3", r"1 + \ln T", r"1 + 0.9 \ln T"),
    ("russac19/cor-3", "(0, delta / n)", "(0, delta)"),
    ("russac19/cor-3", "(2 * log(1 / delta) +", "(log(1 / delta) / 2 +"),
    ("zhao20/lem-3", r"\le L \sqrt", r"\le 0.49 L \sqrt"),
]


def test_no_claim_that_holds_is_left_out():
    holding = {id for id, claim in LIBRARY.items() if id.startswith(FOLDERS) and claim.expected != "refuted"}
    assert {id for id, _, _ in BREAKS} == holding - set(FIELD)


@pytest.mark.parametrize(("id", "old", "new"), BREAKS, ids=[id for id, _, _ in BREAKS])
def test_a_broken_statement_is_refuted(id, old, new):
    claim = broken(id, old, new)
    result = check(claim, effort="standard" if claim.formula else "quick", witnesses=None)
    assert result.verdict == "refuted", str(result)

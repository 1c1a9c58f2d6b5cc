"""Break the text of each claim that holds, and see the checker refute it."""

import pytest

from gammaregret import check
from gammaregret.theory.ledger import LEDGER
from tests.theory.papers.breaking import broken

pytestmark = pytest.mark.usefixtures("unshrunk")

# A claim, a piece of its module, and what to put in its place.
BREAKS = [
    ("liu/ex-1.2", "2 * middle + 2", "2 * middle + 1"),
    ("liu/lem-2.3.1", "at_most(slack, horizon,", "at_most(slack, horizon / 2,"),
    ("liu/lem-2.3.1-identity", "gamma * (tail - first)", "gamma * -first"),
    ("liu/lem-2.3.1-sharp", "(1 - gamma**steps)", "(1 - gamma ** (steps + 1))"),
    ("liu/regret-gaps", "gaps.cumsum() + drift", "gaps.cumsum()"),
    ("liu/sec-2.3-limit", "optimal_gain(mdp))", "optimal_gain(mdp).max())"),
    ("liu/eq-3.1-3.2", "1 - gamma**2 + gamma * epsilon]", "1 - gamma**2 + epsilon]"),
    ("liu/eq-3.3", r"\le 4(1", r"\le 3(1"),
    ("liu/eq-3.4", "ones - starred * epsilon * horizon", "ones"),
    ("liu/eq-3.5", "steps, int(rng.integers(actions)), rng", "steps, 0, rng"),
    ("liu/thm-3.0.1", "/ 2304 - H", "/ 96 - H"),
    ("liu/lem-4.2.2-i", r"\le 2 b_t", r"\le 1.25 b_t"),
    ("liu/lem-4.2.2-i", r'"b_t \le', r'"1.01 b_t \le'),
    ("liu/lem-4.2.2-i-sharp", r"{3 - \gamma}", r"{3.1 - \gamma}"),
    ("liu/lem-4.2.2-ii", r"\frac{2}{(1", r"\frac{1}{(1"),
    ("liu/lem-4.2.2-iii", r"R = 2 - \gamma", "R = 2"),
    ("liu/lem-4.2.2-iii", "{2(i + 1)}{n + 1}", "{2(i + 1)}{(n + 1)^2}"),
    ("liu/lem-4.2.3", "at.bonus + mdp.gamma * at.surplus", "at.bonus + at.surplus"),
    ("liu/lem-4.2.4-i", "3 * radius", "1.1 * radius"),
    ("liu/lem-4.2.4-i", "at.bonus - error,", "at.bonus - error + 1.2 * radius,"),
    ("liu/lem-4.2.4", "3 * radius", "1.1 * radius"),
    ("liu/lem-4.2.4", "math.sqrt(2 * steps", "math.sqrt(0.02 * steps"),
    ("liu/lem-4.2.4-ii", "math.sqrt(2 * steps", "math.sqrt(0.02 * steps"),
    ("liu/proof-4.2.1-counts", "tables=2", "tables=1.8"),
    ("liu/thm-4.2.1", "LEADING = 14", "LEADING = 0.7"),
    ("liu/thm-4.2.1-mean", "LEADING = 14", "LEADING = 0.7"),
    ("liu/eq-4.3", "LEADING = 14", "LEADING = 0.7"),
    ("liu/sec-4.2.2", "/ horizon + horizon,", "/ horizon,"),
    ("liu/sec-4.2.2", "script) > epsilon", "script) > 2 * epsilon"),
    ("liu/eq-4.5", "SAH^4", "SAH^3"),
    ("liu/lem-5.4.3", r"(\Sigma + \lambda I)", r"(\Sigma + \lambda^2 I)"),
    ("liu/lem-5.4.4", r"x_i^\top (\Sigma_n +", r"x_i^\top (\Sigma_{n-1} +"),
    ("liu/lem-5.4.5", r"((\Sigma_n + \lambda I)", r"((\Sigma_n + 2^n \lambda I)"),
    ("liu/eq-5.2", "^{-1} x_n =", r"^{-1} x_n/\lambda ="),
    ("liu/lem-5.4.11", r"\ln(e(n + \lambda)", r"\ln((n + \lambda)"),
    ("liu/lem-5.4.12-i", r'"d_{\mathrm{pse}}(n) \ge', r'"0.99 d_{\mathrm{pse}}(n) \ge'),
    ("liu/lem-5.4.12-ii", "(1 - gamma) ** 2)", "1)"),
    ("liu/rem-5.4.2-5.4.10", "factor * ridge", "ridge / factor"),
    ("liu/lem-5.4.6", r"K := X X^\top", r"K := X X^\top + I"),
    ("liu/lem-5.4.7", "Gaussian(eta)(points, points)", "Gaussian(eta)(99 * points, 99 * points)"),
    ("liu/lem-5.4.13", "bound = 2 * (np.linalg", "bound = 0.5 * (np.linalg"),
    ("liu/lem-5.4.14", "gram**2, LINEAR_OPERATORS", "gram**2, LINEAR_FUNCTIONS"),
    ("liu/lem-5.4.15", "covers(gram, GAUSSIAN_FUNCTIONS", "covers(gram, LINEAR_FUNCTIONS"),
    ("liu/lem-5.4.16", "2 * math.e * eta", "2 * eta"),
    ("liu/lem-5.4.16", "gram**2, GAUSSIAN_OPERATORS", "gram**2, LINEAR_OPERATORS"),
    ("liu/fact-a.2", "first * math.expm1(t)", "first * math.expm1(t / 3)"),
    ("liu/fact-5.3.1", "run.rewards + mdp.gamma * run.before", "run.rewards + mdp.gamma * run.after"),
    ("liu/lem-5.4.18", "np.sqrt(ridge + steps)", "np.sqrt(ridge + steps / 2)"),
    ("liu/lem-5.4.18", "norm / np.sqrt(ridge)\n", "norm / np.sqrt(ridge + 1)\n"),
    ("liu/cor-5.4.19", "0.5 / np.sqrt", "1 / np.sqrt"),
    ("liu/lem-5.4.20", "np.sqrt(times - 1) / ridge", "np.sqrt(times - 1) / (2 * ridge)"),
    ("liu/lem-5.4.21", "steps / (ridge * (1 - world.mdp.gamma))", "np.sqrt(steps) / ridge"),
    ("liu/lem-5.4.22-lower", "optimal - setting.drift(run) - q", "optimal - q"),
    ("liu/lem-5.4.22-upper", "+ 2 * beta * widths(run)", "+ 0.9 * beta * widths(run)"),
    ("liu/lem-5.4.23", " + REGRET.evaluate(PSI, **setting.values)", ""),
    (
        "liu/lem-5.4.24",
        ' * run.before["widths"] + 2 * world.epsilon * horizon\n',
        ' * run.before["widths"] / 4\n',
    ),
    ("liu/thm-5.4.17", "problem.agent(agent, ridge, steps)", "agent(problem.world.gram, ridge, 0)"),
    ("liu/cor-5.4.25", "problem.agent(agent, ridge, steps)", "agent(problem.world.gram, ridge, 0)"),
    ("liu/cor-5.4.27", "problem.agent(agent, ridge, steps)", "agent(problem.world.gram, ridge, 0)"),
    ("liu/rem-5.4.26-5.4.28", "sqrt(2.45 *", "sqrt(2.44 *"),
    ("liu/rem-5.4.26-5.4.28", "(41 * (eta", "(30 * (eta"),
    ("mend/fit", "size * history.widths", "size * history.widths**2"),
    ("mend/optimism", "used = optimal.values -", "used = optimal.values + bonus -"),
    ("mend/contraction", "(2 * setting.horizon)", "(1.8 * setting.horizon)"),
    ("mend/one-more-sample", "5 / 8 * np.log1p", "1 / 8 * np.log1p"),
    ("mend/one-more-sample", "most = 4 * rho", "most = 0.2 * rho"),
    ("mend/drift", "4 * horizon**2 * jumps", "4 * horizon * jumps"),
    ("mend/regret-by-drift", "+ 2 * setting.gamma * played.drift", "/ 40"),
    ("mend/thm-b", "general(world).agent(agent, ridge, steps)", "agent(world.gram, ridge, 0)"),
    ("mend/thm-b", "4 * rho * H * sqrt(T * D / log(1 + 1 / ridge)) + gamma * H**2 *", "0.01 *"),
    ("mend/cor-5.4.17", "4 * rho * H *", "4 * rho * H**3 *"),
    ("yeh/confidence", "scatter / noise *", "scatter / noise**2 *"),
    ("yeh/variance-sum", "2 * fits[-1].information_gain", "fits[-1].information_gain"),
    (
        "yeh/max-variance",
        "pick_pairs(Gram(gram).features, noise**2, points)",
        "points * np.eye(len(gram))[0]",
    ),
    ("yeh/information-gain", " + scaled * tails / 2", ""),
    *(
        (
            f"liu/{name}-as-stated",
            "agent(KernelQ,",
            "agent(lambda gram, ridge, beta: KernelQ(gram, ridge, 0),",
        )
        for name in ("thm-5.4.17", "cor-5.4.25", "cor-5.4.27")
    ),
    ("yeh/main-q", " + gamma ** (L + 1) * H,", ","),
    ("yeh/main", "expression=2 * gamma * beta * w", "expression=2 * gamma**3 * beta * w"),
]


def test_no_claim_that_holds_is_left_out():
    assert {id for id, _, _ in BREAKS} == {
        c.id for c in LEDGER.values() if c.expected in ("survived", "proved")
    }


@pytest.mark.parametrize(("id", "old", "new"), BREAKS, ids=[id for id, _, _ in BREAKS])
def test_a_broken_statement_is_refuted(id, old, new):
    claim = broken(id, old, new)
    result = check(claim, witnesses=None)
    assert result.verdict == ("doubted" if claim.growing else "refuted"), str(result)
    if claim.proof:
        assert not all(obligation.holds() for obligation in claim.proof())

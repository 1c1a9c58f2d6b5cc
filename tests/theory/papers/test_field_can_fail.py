"""Plant a slip in each result on policies, TD, offline data, adversaries and games, for search to find."""

import pytest

from gammaregret import check
from gammaregret.theory.ledger import LIBRARY
from gammaregret.theory.papers import (
    adversaries,
    games,
    offline,
    policy_optimisation,
    regularisation,
    temporal_differences,
)
from tests.theory.papers.breaking import broken

pytestmark = pytest.mark.usefixtures("unshrunk")

AREAS = (adversaries, games, offline, policy_optimisation, regularisation, temporal_differences)
FIELD = [claim.id for area in AREAS for claim in area.PAPER.all_claims]
FALSE = [id for id in FIELD if LIBRARY[id].expected == "refuted"]

# A claim, a piece of its module, and what to put in its place.
BREAKS = [
    ("sutton00/thm-1", r"= H d^{\pi_\theta}_\mu \odot", r"= H \mu \odot"),
    ("sutton00/thm-1", r"\odot Q^\pi", r"\odot A^\pi"),
    ("jin21/lem-a.1", r"\sum_s d^\pi_h(s)", r"\sum_s d^{\pi'}_h(s)"),
    (
        "agarwal21/lem-4.1",
        r"\|d^{\pi^*}_\rho / d^\pi_\mu\|_\infty m",
        r"0.9 \|d^{\pi^*}_\rho / d^\pi_\mu\|_\infty m",
    ),
    ("agarwal21/lem-4.1", r"\le H \|d", r"\le \|d"),
    ("agarwal21/smoothness", r"8 H^3", r"8"),
    ("agarwal21/smoothness", r"2 \gamma A H^3", r"2 \gamma A H"),
    ("mei20/lem-8", r"\le \sqrt{S} \|", r"\le 0.5 \|"),
    ("agarwal21/thm-5.3", "log(A) / (eta * T) + ", "log(A) / (eta * T) / 10 + "),
    ("xiao22/thm-10", "eta / rate ** k[:-1]", "[eta] * steps"),
    ("xiao22/thm-10", "(gaps[0] + distance / (mdp.gamma * eta))", "gaps[0]"),
    ("kakade02/thm-4.1", r"\frac{2 \epsilon", r"\frac{1.5 \epsilon"),
    ("schulman15/thm-1", r"\le 4 \gamma H^2", r"\le 4 \gamma^2 H^2"),
    ("achiam17/cor-1", r"b := 2 \gamma", r"b := 1.9 \gamma"),
    ("achiam17/cor-1", r"\le H b", r"\le b"),
    ("geist19/thm-2", r"\le \gamma \|V", r"\le \gamma^2 \|V"),
    ("geist19/thm-2", r"H \tau \ln A; V^*", r"\tau \ln A; V^*"),
    ("geist19/thm-2", r"V^{\pi^*_\tau} \le H", r"V^{\pi^*_\tau} \le"),
    ("mei20/lem-26", r"\mathrm{KL}(\pi, \pi^*_\tau)", r"\mathrm{KL}(\pi^*_\tau, \pi)"),
    ("cen22/thm-1", "mdp.gamma * most", "mdp.gamma**2 * most"),
    ("cen22/thm-1", "2 * most / tau", "0.5 * most / tau"),
    ("rafailov23/eq-4", r"\mathrm{KL}(p, p^*)", r"\mathrm{KL}(p^*, p)"),
    ("rafailov23/eq-4", r"u := \beta \ln(p^* / q)", r"u := \beta \ln(p^*)"),
    ("beirami24/thm-3.1", r"\le \ln n - \frac{n - 1}{n}", r"\le \ln n - \frac{n}{n + 1}"),
    ("beirami24/thm-3.1", r"\le \frac{n}{n + 1}", r"\le \frac{n - 1}{n}"),
    ("tsitsiklis97/thm-1", "np.sqrt(1 - kappa**2)", "np.sqrt(1 - kappa**2 / 4)"),
    ("tsitsiklis97/thm-1", "td.norm(v), trivial", "gamma * td.norm(v), trivial"),
    ("bhandari18/thm-1", "size**2 / horizon", "1.1 * size**2 / horizon"),
    ("bhandari18/thm-1", "(1 + mdp.gamma) * size", "size"),
    ("bhandari18/thm-1", "4 * horizon**2 * first", "horizon**2 * first"),
    ("bhandari18/thm-1", "times / (4 * horizon**2)", "times / horizon**2"),
    ("bhandari18/thm-2", "2 * alpha * td.noise / c", "0.2 * alpha * td.noise / c"),
    ("bhandari18/thm-2", "8 * td.noise / c**2", "0.5 * td.noise / c**2"),
    ("toolbox/mixing", "0.5**k", "0.25**k"),
    ("toolbox/mixing", "2 * m,", "m,"),
    ("jiang16/thm-1", "(before * (policy * guess)", "(after * (policy * guess)"),
    ("jiang16/thm-1", "after**2 * of_moves", "before**2 * of_moves"),
    ("jin21/thm-4.2", r"\le 2 \sum", r"\le \sum"),
    ("jin21/thm-4.2", r"B_h - \Gamma_h, 0", r"B_h, 0"),
    ("xie20/thm-2", r"\le H \langle x", r"\le \langle x"),
    ("xie20/thm-2", r"\le 2 H", r"\le H"),
    ("chen19/propagation", "epsilon + gamma**K)", "epsilon + 0 * gamma**K)"),
    ("chen19/propagation", "sqrt(C) * epsilon", "sqrt(C) * epsilon**2 / 10"),
    ("ross10/thm-2.1", r"\le H \sum", r"\le \sum"),
    ("ross10/thm-2.1", r"u \sum_{h=1}^H \langle d^\pi_h", r"u \sum_{h=1}^H \langle d^{\pi'}_h"),
    ("toolbox/hedge", r"\frac{\eta T}{8}", r"\frac{\eta T}{16}"),
    ("toolbox/hedge", r"\frac{\eta}{2} \sum", r"\frac{\eta}{8} \sum"),
    ("toolbox/exp3", "log(A) / eta +", "log(A) / eta / 2 +"),
    ("neu15/thm-1", "math.log(actions / delta) / eta", "math.log(actions / delta) / eta / 20"),
    ("neu15/thm-1", "return float(IMPLICIT(", "return 0.1 * float(IMPLICIT("),
    ("evendar09/regret", "H * log(A) / eta", "log(A) / eta"),
    ("shapley53/thm-1", "game.gamma * np.abs(u - v)", "game.gamma**2 * np.abs(u - v)"),
    ("shapley53/thm-1", "secured(game, best.row)", "secured(game, saddle(game.rewards).row)"),
    ("patek97/greedy", "2 * gamma * horizon", "gamma * horizon / 2"),
    ("patek97/greedy", "row), gamma,", "row), gamma**2,"),
    ("altman99/duality", "safe)) / slack", "safe)) / slack / 1.1"),
    ("altman99/duality", " - price * threshold", " - price * (threshold + slack)"),
    ("ding20/violation", "2 * delta / penalty", "1.5 * delta / penalty"),
    ("iyengar05/lem-6", "tried @ q - radius / 2", "tried @ q - radius"),
    ("shi23/span", "gamma * (1 - sigma))", "gamma * (1 - sigma) ** 2)"),
    ("shi23/span", "gamma * abs(vectors", "gamma**2 * abs(vectors"),
]
QUICK = ("sutton00", "geist19", "tsitsiklis97", "jiang16", "toolbox/exp3", "iyengar05")


def test_no_claim_that_holds_is_left_out():
    assert {id for id, _, _ in BREAKS} == set(FIELD) - set(FALSE)


@pytest.mark.parametrize(
    ("id", "old", "new"),
    [
        pytest.param(*each, id=each[0], marks=[] if each[0].startswith(QUICK) else pytest.mark.slow)
        for each in BREAKS
    ],
)
def test_a_slip_is_refuted(id, old, new):
    result = check(broken(id, old, new), stored=False, witnesses=None)
    assert result.verdict == "refuted", str(result)


@pytest.mark.slow
@pytest.mark.parametrize("id", FALSE)
def test_search_alone_refutes_a_false_one(id):
    check(LIBRARY[id], stored=False, witnesses=None).require()


@pytest.mark.deep
@pytest.mark.parametrize("id", FIELD)
def test_seeds_1_to_3(id):
    for seed in range(1, 4):
        check(LIBRARY[id], seed, stored=False, witnesses=None).require()

"""The classics on bandits, average reward and discounting: each can fail, and has its known numbers."""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import strategies as st

from gammaregret import Budget, check
from gammaregret.algorithms import UCRL2, DiscountedUCBVI, rollout
from gammaregret.mdps import AverageReward, TabularMDP, jaksch, solve
from gammaregret.theory.ledger import LIBRARY
from gammaregret.theory.papers.abbasi11 import bandits
from gammaregret.theory.papers.abbasi11.regret import Problem, choices
from gammaregret.theory.papers.he21.regret import shortfalls
from gammaregret.theory.papers.jaksch10 import planning
from tests.theory.papers.breaking import broken

pytestmark = pytest.mark.usefixtures("unshrunk")

FOLDERS = ("auer02/", "abbasi11/", "jaksch10/", "he21/")
LITERAL = "abbasi11/thm-3-literal"

# A claim, a piece of its module, and what to put in its place.
BREAKS = [
    ("auer02/pulls", "Bound(8 * log(n)", "Bound(1.4 * log(n)"),
    ("auer02/pulls", "UCB1()", "UCB1(c=12)"),
    ("auer02/thm-1", "8 * hardness", "1.4 * hardness"),
    ("auer02/thm-1", "UCB1()", "UCB1(c=0)"),
    ("abbasi11/thm-2", '"R": noise,', '"R": 0.8 * noise,'),
    ("abbasi11/thm-2", "float(np.linalg.norm(theta))", "0.99 * float(np.linalg.norm(theta))"),
    ("abbasi11/thm-3", "4 * sqrt(n * d", "0.3 * sqrt(n * d"),
    ("abbasi11/thm-3", "noise=noise, norm=norm,", "noise=0, norm=0,"),
    ("jaksch10/lem-17", "sqrt(7 * log(", "sqrt(0.35 * log("),
    ("jaksch10/lem-17", "sqrt(14 * S * log(", "sqrt(0.3 * S * log("),
    ("jaksch10/eq-11", "Bound(D)", "Bound(0.95 * D)"),
    ("jaksch10/eq-11", "seen.reward_radii, 1)", "seen.reward_radii, np.inf)"),
    ("jaksch10/eq-11", "solve(mdp).gain).max()", "solve(mdp).gain).max() + 0.05"),
    ("jaksch10/prop-18", "log(8 * T", "log(3.9 * T"),
    ("jaksch10/lem-19", r"\sqrt{2} + 1)", r"\sqrt{2} + 0.999)"),
    ("jaksch10/thm-2", "UCRL2(delta=P)", "UCRL2(delta=P, scale=100)"),
    ("jaksch10/thm-2", "34 * D * S", "0.2 * D * S"),
    ("he21/lem-5.1", "DiscountedUCBVI(delta)", "DiscountedUCBVI(delta, scale=0.01)"),
    ("he21/thm-4.3", "T=steps, delta=P)", "T=steps, delta=P, U=0.001)"),
]


def test_no_claim_that_holds_is_left_out():
    holding = {id for id, c in LIBRARY.items() if id.startswith(FOLDERS) and c.expected != "refuted"}
    assert {id for id, *_ in BREAKS} == holding


@pytest.mark.slow
@pytest.mark.parametrize(("id", "old", "new"), BREAKS, ids=[id for id, *_ in BREAKS])
def test_a_broken_statement_is_refuted(id, old, new):
    result = check(broken(id, old, new), effort="quick", witnesses=None)
    assert result.verdict == "refuted", str(result)


@pytest.mark.parametrize(
    ("id", "values", "first"),
    [
        ("auer02/thm-1", {"A": 2, "gap": 1}, 33),
        ("auer02/pulls", {"gap": 0.005}, pytest.approx(4.9e6, abs=5e4)),
        ("abbasi11/thm-3", {"d": 2, "L": 1, "B": 1, "R": 0.5}, 2388),
        ("abbasi11/thm-3", {"d": 2, "L": 1, "B": 1, "R": 1, "gap": 2}, 1548),
        ("jaksch10/thm-2", {"D": 1, "S": 2, "A": 2}, 137_094),
        ("jaksch10/thm-2", {"D": 14.72, "S": 6, "A": 2}, pytest.approx(4.1e8, abs=5e6)),
        ("he21/thm-4.3", {"S": 1, "A": 2, "gamma": 0}, pytest.approx(1.2e10, abs=5e8)),
        ("he21/thm-4.3", {"S": 2, "A": 2, "gamma": 0.9}, pytest.approx(4.2e13, abs=5e11)),
    ],
)
def test_the_horizon_from_which_a_bound_says_something(id, values, first):
    assert LIBRARY[id].bound.informative_from(**values) == first


def test_the_first_witness_against_the_literal_theorem_in_exact_numbers():
    witness = LIBRARY[LITERAL].examples[0]
    low, high = map(Fraction, witness["arms"].ravel())
    theta, ridge = Fraction(witness["theta"][0]), Fraction(witness["ridge"])
    assert abs(low) == abs(high)  # With θ̂ = 0 the scores tie, so the first arm is played.
    assert (high - low) * theta == 1
    assert ridge + witness["steps"] * high == 1  # Its logarithm is a factor of the bound.
    alone = replace(LIBRARY[LITERAL], over=st.just(witness), budget=Budget(instances=1))
    assert check(alone, witnesses=None).verdict == "refuted"


def test_the_literal_theorem_also_fails_with_a_ridge_of_one():
    """Arms (0, 10) and (0, −10), θ = (0, −0.1) and no noise. The first is played, and loses 2."""
    arms, theta = np.array([[[0.0, 10], [0, -10]]]), np.array([0, -0.1])
    problem = Problem(arms, theta, 0.1, 1.0, 0.0, False, 1, 0.05)
    outcome = LIBRARY[LITERAL](**problem._asdict(), rng=np.random.default_rng(0))
    assert outcome.broken
    assert (outcome.value, outcome.bound) == pytest.approx((2, 0.4 * math.sqrt(2 * math.log(6))))


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1, 2])
def test_search_alone_refutes_the_literal_theorem(seed):
    assert check(LIBRARY[LITERAL], seed=seed, stored=False, witnesses=None).verdict == "refuted"


def test_the_simulation_plays_as_the_shipped_oful_does():
    """Every arm pays a sure 0 or 1, so both see the same payoffs."""
    arms = np.array([[[1, 0.3], [0, 2], [0, -0.4]], [[0, 3], [1, -0.9], [1, 0.1]]])
    problem = Problem(arms, np.array([1.0, 0]), 1.0, 2.0, 0.5, True, 300, 0.05)
    score = bandits.optimism(**problem.constants)
    played = [arm[0] for arm, _ in bandits.play(arms, problem.theta, 2.0, np.zeros((300, 1)), score)]
    assert played == choices(problem, np.random.default_rng(0))[0].tolist()
    assert problem.gaps[np.arange(300) % 2, played].any()


def test_the_recomputed_iterates_include_the_one_at_which_ucrl2_stops():
    mdp = jaksch(delta=0.4, epsilon=0.3, setting=AverageReward())
    found = list(planning.plans(UCRL2(), mdp, 20_000, np.random.default_rng(0)))
    assert np.ptp(found[-1][2]["values"]) > 0.5
    for _, seen, tables in found:
        assert any(np.allclose(u, tables["q"].max(axis=1)) for u in planning.iterates(seen))


def test_a_shortfall_is_the_best_value_less_the_discounted_rewards():
    mdp = TabularMDP(np.eye(2)[[[0, 1], [1, 0]]], [[0.05, 0], [0.95, 0.2]], gamma=0.5)
    run = rollout(lambda task: DiscountedUCBVI()(replace(task, steps=2000)), mdp, 2050, record=True)
    returns = [run.rewards[t : t + 50] @ 0.5 ** np.arange(50) for t in range(2000)]
    assert shortfalls(mdp, 2000) == pytest.approx(solve(mdp).values[run.states[:2000]] - returns, abs=1e-9)

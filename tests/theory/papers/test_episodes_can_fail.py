"""The classics about episodic agents: each can be refuted, and what they measure is measured rightly."""

import itertools
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gammaregret import check
from gammaregret.algorithms import UCBQ, watch
from gammaregret.mdps import Episodic, TabularMDP, solve
from gammaregret.theory.ledger import LIBRARY
from gammaregret.theory.papers.jin18 import episodes
from gammaregret.theory.papers.jin18.optimism import averaged
from gammaregret.theory.papers.jin20 import linear
from gammaregret.theory.papers.osband13.prior import losses
from gammaregret.theory.quantities import policy_values
from tests.theory.papers.breaking import broken

pytestmark = pytest.mark.usefixtures("unshrunk")

FOLDERS = ("jin18/", "azar17/", "osband13/", "jin20/", "yang20/")
UNIFORM = "__import__('gammaregret.algorithms').algorithms.Uniform()"

# A claim, a piece of its module, and what to put in its place.
FAST = [
    ("jin18/lem-4.1", r"\le 2H/n;", r"\le 1.9H/n;"),
    ("jin18/lem-4.1", r"^2 \le 2H/n", r"^2 \le H/n"),
    ("jin18/lem-4.1", r"\le 2/\sqrt{n}", r"\le 1.3/\sqrt{n}"),
    ("jin18/lem-4.1-c", "R = 1 + 1/H", "R = 1 + 1/(H + 1)"),
    ("jin20/lem-b.1", "2 * H * sqrt(d))", "0.9 * H * sqrt(d))"),
    ("yang20/widths", r"4\Gamma", r"2.4\Gamma"),
]
SLOW = [
    ("jin18/lem-4.3", "own, 2 * bonus", "own, 1.02 * bonus"),
    ("jin18/lem-4.3", "UCBQ(delta=delta)", "UCBQ(c=0.05, delta=delta)"),
    ("jin18/thm-1", "UCBQ()", "UCBQ(c=100)"),  # With so large a bonus, it never leaves its first action.
    ("azar17/lem-18", "UCBVI(delta=delta)", "UCBVI(c=0.01, delta=delta)"),
    ("azar17/thm-1", "UCBVI()", "UCBVI(c=100)"),
    ("osband13/lem-1", "PSRL(prior)", "PSRL(5 * prior)"),
    ("osband13/thm-1", "rollout(PSRL(prior),", f"rollout({UNIFORM},"),
    ("jin20/lem-b.2", "2 * H * sqrt(d * K", "0.6 * H * sqrt(d * K"),
    ("jin20/lem-b.5", "LSVIUCB(delta=delta)", "LSVIUCB(c=0.02, delta=delta)"),
    ("jin20/thm-3.1", "LSVIUCB()", "LSVIUCB(c=50)"),
    ("yang20/optimism", "axis=-1), 2, trivial", "axis=-1), 1.001, trivial"),
    ("yang20/optimism", "KOVI(norm=radius)", "KOVI(beta=0.5)"),
    ("yang20/thm-4.2", "KOVI(norm=backup_norm(mdp))", "KOVI(beta=0)"),
]
BREAKS = [
    *(pytest.param(*row, id=row[0]) for row in FAST),
    *(pytest.param(*row, id=row[0], marks=pytest.mark.slow) for row in SLOW),
]


def test_no_claim_that_holds_is_left_out():
    holding = {id for id, c in LIBRARY.items() if id.startswith(FOLDERS) and c.expected != "refuted"}
    assert {id for id, _, _ in FAST + SLOW} == holding


@pytest.mark.parametrize(("id", "old", "new"), BREAKS)
def test_a_broken_statement_is_refuted(id, old, new):
    claim = broken(id, old, new)
    result = check(claim, effort="quick", witnesses=None)
    assert result.verdict == "refuted", str(result)


@pytest.mark.parametrize(
    ("id", "smallest", "next_smallest"),
    [
        ("jin18/thm-1", 28_797, 1.1e6),
        ("azar17/thm-1", 566_975, 9.9e6),
        ("osband13/thm-1", 402, 1.0e4),
        ("jin20/thm-3.1", 14_159, 1.6e6),
        ("yang20/thm-4.2", 145_225, 5.4e6),
    ],
)
def test_a_regret_bound_says_something_from_a_known_horizon(id, smallest, next_smallest):
    bound = LIBRARY[id].bound
    assert bound.informative_from(S=1, A=2, H=1) == smallest
    assert float(f"{bound.informative_from(S=2, A=2, H=2):.2g}") == next_smallest


def test_the_witness_against_lemma_b1_in_fractions():
    third, pairs = Fraction(1, 3), list(itertools.product((0, 1), repeat=2))
    phi = np.array([[2 * third, 2 * third * (-1) ** s, Fraction((-1) ** a, 20)] for s, a in pairs])
    theta = np.array([Fraction(3, 4), Fraction(3, 4), 0])
    mu = np.array([[Fraction(3, 4), 0, 10 * (-1) ** s] for s in (0, 1)])
    mdp = LIBRARY["jin20/lem-b.1-literal"].examples[0]["mdp"]
    assert (phi @ theta).tolist() == mdp.rewards.ravel().tolist()
    assert (phi @ mu.T).tolist() == mdp.transitions.reshape(4, 2).tolist()
    assert phi.astype(float).tolist() == mdp.features.reshape(4, 3).tolist()
    assert max((phi**2).sum(axis=1)) <= 1
    assert max(theta @ theta, mu.sum(axis=0) @ mu.sum(axis=0)) <= 3

    weights = theta + mu[0]  # Under any policy, the last step is worth 1 in state 0 and nothing in state 1.
    assert np.linalg.matrix_rank(mdp.features.reshape(4, 3)) == 3  # So no other weights give this Q.
    assert weights @ weights > (2 * 2) ** 2 * 3


def test_the_stored_witness_refutes_lemma_b1_as_read():
    result = check(LIBRARY["jin20/lem-b.1-literal"], effort="quick", witnesses=None)
    assert (result.verdict, result.instances) == ("refuted", 1)


@pytest.mark.slow
def test_search_alone_refutes_lemma_b1_as_read():
    assert check(LIBRARY["jin20/lem-b.1-literal"], stored=False, witnesses=None).verdict == "refuted"


@settings(max_examples=40, deadline=None)
@given(st.one_of(linear.mixtures(), linear.signed_mdps()))
def test_drawn_linear_mdps_meet_the_hypotheses(mdp):
    assert max(linear.norms(mdp)) <= linear.dimension(mdp) ** 0.5 + 1e-9


@pytest.mark.slow
@pytest.mark.parametrize("random_moves", [True, False])
def test_regret_is_what_the_policies_of_the_episodes_lose(random_moves):
    rng, agent, steps = np.random.default_rng(0), UCBQ(c=0.1), 9000  # An episode straddles two stretches.
    moves = rng.dirichlet([1, 1], (3, 2, 2)) if random_moves else np.eye(2)[rng.integers(2, size=(3, 2, 2))]
    mdp = TabularMDP(moves, rng.random((3, 2, 2)), Episodic(3), bernoulli=True)
    tables = np.concatenate([run.before["q"] for run in watch(agent, mdp, steps, 1)])[::3]
    best = solve(mdp).values[0, 0]
    lost = sum(best - policy_values(mdp, q.argmax(axis=-1))[0, 0] for q in tables)
    assert episodes.regret(agent, mdp, steps, np.random.default_rng(1)) == pytest.approx(lost)


def test_averaged_terms_follow_the_update():
    terms, means = np.random.default_rng(0).normal(size=500), [0.0]
    for t, term in enumerate(terms, 1):
        means.append(means[-1] + 4 / (3 + t) * (term - means[-1]))
    assert averaged(terms, 3) == pytest.approx(means[1:])


def test_two_uniform_arms_are_a_third_apart():
    assert losses(1, 2, 1, 1.0) == pytest.approx((1 / 3, 1 / 6), rel=0.03)

"""A green theorem is worth only what its instances put at stake."""

from dataclasses import replace
from functools import wraps

import numpy as np
import pytest

from gammaregret import check
from gammaregret.algorithms import rollout
from gammaregret.mdps import TabularMDP, solve
from gammaregret.mdps.families import deterministic
from gammaregret.theory.ledger import LEDGER
from gammaregret.theory.papers.liu import double_q_regret, kernel_q_constants
from gammaregret.theory.strategies.planning import trap
from tests.faults.planning import THEOREMS, broken

pytestmark = pytest.mark.usefixtures("unshrunk")


class Myopic:
    def __init__(self, mdp):
        self.act = mdp.rewards.argmax(axis=1).__getitem__

    def observe(self, *step):
        pass


def informative_instances(id):
    """The result of search alone, and the MDP, length and bound of each informative instance that it drew."""
    found, function = {}, LEDGER[id].function

    @wraps(function)
    def spy(rng, **arguments):
        comparison = function(rng=rng, **arguments)
        if comparison.informative:
            mdp, steps = arguments.get("mdp") or arguments["world"].mdp, arguments["steps"]
            anytime = double_q_regret.REGRET(**double_q_regret.sizes(mdp), T=steps)
            found[repr(arguments)] = mdp, steps, anytime if "mdp" in arguments else comparison.bound
        return comparison

    return check(replace(LEDGER[id], function=spy), stored=False), list(found.values())


@pytest.mark.slow
@pytest.mark.parametrize("id", THEOREMS)
def test_a_myopic_agent_would_break_the_theorem_on_twenty_instances(id):
    """By simulation, which shares nothing with the regimes' own reckoning."""
    result, instances = informative_instances(id)

    def bites(mdp, steps, bound):
        myopic = rollout(lambda task: Myopic(mdp), mdp, 5000).regret / 5000
        best = TabularMDP(mdp.transitions, solve(mdp).q_values * (1 - mdp.gamma), 0)
        reached = set(rollout(lambda task: Myopic(best), mdp, 100, record=True).states)
        return mdp.gamma >= 0.5 and len(reached) >= 2 and myopic * steps > bound

    assert result.verdict == "survived"
    assert sum(bites(*instance) for instance in instances) >= 20
    assert id != "liu/thm-4.2.1" or result.failure_limit < 0.05


@pytest.mark.parametrize("id", THEOREMS)
@pytest.mark.parametrize(
    "fault",
    [
        "plans with γ = 0",
        *(pytest.param(f, marks=pytest.mark.slow) for f in ("plans with γ/2", "random if S ≥ 3")),
    ],
)
def test_the_theorem_alone_refutes_an_agent_that_does_not_plan(id, fault):
    with broken(THEOREMS[id], fault):
        assert check(LEDGER[id], stored=False).verdict == "refuted"


def test_a_bound_below_t_that_no_policy_could_break_is_not_informative():
    mdp, rng = deterministic([[0] * 4], [[0.8, 0.8, 0.8, 1]], gamma=0), np.random.default_rng(0)
    short, long = (LEDGER["liu/thm-4.2.1"](mdp, steps, rng) for steps in (100_000, 1_000_000))
    assert double_q_regret.REGRET(S=1, A=4, gamma=0, T=100_000) < 100_000
    assert (short.informative, long.informative) == (False, True)


def test_a_bound_that_is_broken_at_one_step_of_a_long_run_is_seen():
    mdp, times = trap(0.5), np.arange(1, 3_000_001)
    bounds = double_q_regret.REGRET(**double_q_regret.sizes(mdp), T=times)
    for step in (1, 8193, 1_234_567, 3_000_000):
        values = np.where(times == step, bounds + 1, 0.9 * bounds - 9)
        curve = zip(np.array_split(times, 400), np.array_split(values, 400), strict=True)
        comparison = double_q_regret.at_every_step(double_q_regret.REGRET, mdp, len(times), curve)
        assert (comparison.broken, comparison.step) == (True, step)


def test_every_bound_on_a_run_names_its_regimes_and_what_is_out_of_reach():
    on_runs = [
        c for c in LEDGER.values() if c.expected == "survived" and c.bound and c.bound.horizon.name == "T"
    ]
    on_runs = [c for c in on_runs if not c.growing]  # With a hidden constant, no horizon is known.
    assert len(on_runs) == 8
    assert all(c.regimes for c in on_runs)
    assert all("T = " in c.note for c in on_runs if c.id not in ("liu/thm-3.0.1", "mend/thm-b"))


@pytest.mark.parametrize(
    "id", ["liu/lem-4.2.2-ii", "liu/lem-4.2.4-i", "liu/lem-5.4.12-ii", "liu/lem-5.4.22-upper"]
)
def test_no_corner_or_common_term_makes_a_loose_lemma_look_sharp(id):
    assert 0.3 < check(LEDGER[id], effort="quick").tightness < 0.9


@pytest.mark.parametrize(
    ("states", "gamma", "steps", "bound"),
    [(1, 0, 20_000, 14_226.188), (1, 0.7, 500_000, 483_674.876), (3, 0.5, 200_000, 243_444.992)],
)
def test_the_tabular_bound(states, gamma, steps, bound):
    assert double_q_regret.REGRET(S=states, A=2, gamma=gamma, T=steps) == pytest.approx(bound, abs=1e-3)


@pytest.mark.parametrize(("gamma", "horizon"), [(0, 20_849), (0.5, 194_666), (0.9, 32_344_469)])
def test_the_tabular_horizon(gamma, horizon):
    assert double_q_regret.REGRET.informative_from(S=2, A=2, gamma=gamma) == horizon


def test_the_kernel_bound_and_its_horizons():
    bound = kernel_q_constants.REGRET
    assert bound(rho=2, d=4, gamma=0.5, T=10**4) == pytest.approx(19_720.159, abs=1e-3)
    assert bound.informative_from(rho=2, d=4, gamma=0) == pytest.approx(1240, rel=0.01)
    assert bound.informative_from(rho=2, d=4, gamma=0, sigma=1, ridge=10) == pytest.approx(1.2e6, rel=0.05)
    assert bound.informative_from(rho=2, d=4, gamma=0, epsilon=0.5) is None

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gammaregret.algorithms import DoubleQ, KernelQ, rollout
from gammaregret.mdps import Gram, KernelMDP, garnet, solve
from gammaregret.mdps.families import deterministic
from gammaregret.theory.papers.liu.double_q_regret import REGRET, on_an_mdp
from gammaregret.theory.papers.liu.exploration import expected_shortfalls, in_the_mean
from gammaregret.theory.papers.liu.kernel_q_runs import general
from gammaregret.theory.papers.liu.regret import play, shortfalls
from gammaregret.theory.quantities import losses, worst_regret
from gammaregret.theory.quantities.losses import loss_rate, short_sighted_policy
from gammaregret.theory.strategies import (
    embeddings,
    planning_mdps,
    regret_horizons,
    regret_mdps,
    tabular_mdps,
)
from tests.reference.seeded import seeded


def by_backward_induction(mdp, steps):
    rates, lost = (1 - mdp.gamma) * solve(mdp).values, np.zeros(mdp.n_states)
    for _ in range(steps):
        lost = rates + (mdp.transitions @ lost - mdp.rewards).max(axis=1)
    return lost[mdp.start]


@seeded
@given(tabular_mdps(), st.integers(0, 400))
def test_the_worst_regret_is_never_overstated_and_exact_for_short_runs(mdp, steps):
    found, exact = worst_regret(mdp, steps), by_backward_induction(mdp, steps)
    assert found <= exact + 1e-8
    assert found >= (exact - 1e-8 if steps <= 32 else 0.9 * exact - 1)


def test_the_worst_policy_loses_far_less_than_t_where_little_can_go_wrong():
    assert worst_regret(deterministic([[0] * 4], [[0.9, 0.9, 0.9, 1]], 0), 10**8) == pytest.approx(1e7)
    # Once the poor state is entered, nothing more is regretted.
    assert worst_regret(deterministic([[0, 1], [1, 1]], [[1, 0], [0, 0]], 0.5), 10**8) == pytest.approx(1)


def test_a_large_mdp_is_extrapolated(monkeypatch):
    exact = worst_regret(garnet(0.9, states=40), 10**6)
    monkeypatch.setattr(losses, "MOST_STATES", 39)
    assert worst_regret(garnet(0.9, states=40), 10**6) == pytest.approx(exact)


def test_a_cycle_beats_staying_just_below_its_threshold():
    for reward, rate in (0.19, 0), (0.24, 1 / 3 - 0.24), (0.34, 0):
        cycle = deterministic([[0, 1], [0, 0]], [[reward, 0], [1, 1]], 0.5)
        assert loss_rate(cycle, short_sighted_policy(cycle, 0.5)) == pytest.approx(rate, abs=1e-6)


def test_the_kernel_agent_plans_where_a_myopic_one_breaks_the_bound():
    mdp, steps = deterministic([[0, 1], [0, 1]], [[0.1, 0], [0, 1]], 0.6), 4 * 10**6
    problem = general(KernelMDP(mdp, Gram(np.eye(4))))
    assert loss_rate(mdp, short_sighted_policy(mdp, 0)) * steps == pytest.approx(2_000_000)
    assert round(problem.at(steps)) == 681_771
    assert round(rollout(problem.agent(KernelQ, 1 / steps, steps), mdp, steps).regret, 1) == 2.7


@pytest.mark.slow
def test_the_tabular_agent_plans_on_a_cycle():
    mdp = deterministic([[0, 1], [0, 0]], [[0.24, 0], [1, 1]], 0.5)
    assert round(on_an_mdp(REGRET)(mdp, 5 * 10**7)) == 3_634_702
    assert round(rollout(DoubleQ(), mdp, 5 * 10**7).regret) == 31_812


@seeded
@given(st.data(), st.sampled_from([0, 0.3, 0.5, 0.75, 0.9]))
def test_short_sight_loses_at_a_linear_rate_on_a_planning_mdp(data, sight):
    mdp = data.draw(planning_mdps(4, 3, sight=sight, deterministic=True))
    assert mdp.gamma >= 0.5
    assert loss_rate(mdp, short_sighted_policy(mdp, sight)) > 1e-3
    assert loss_rate(mdp, short_sighted_policy(mdp, 1)) < 1e-6


@seeded
@given(st.data(), regret_mdps())
def test_a_drawn_horizon_is_informative_unless_none_is(data, mdp):
    bound, longest = on_an_mdp(REGRET), 10**8
    steps = data.draw(regret_horizons(mdp, bound, longest))
    assert 1 <= steps <= longest
    assert (bound(mdp, steps) < worst_regret(mdp, steps)) == (
        bound(mdp, longest) < worst_regret(mdp, longest)
    )


@seeded
@given(st.data(), regret_mdps(3, 3, bernoulli=False))
def test_an_embedding_keeps_the_constants_small(data, mdp):
    world = data.draw(embeddings(mdp))
    assert world.epsilon <= 0.01 + 1e-9
    assert world.rho <= 1.3 * np.sqrt(world.d_lambda)
    assert np.allclose(world.mdp.transitions, mdp.transitions)


def test_the_expected_shortfalls_of_a_script_are_the_means_of_its_runs():
    mdp, script, rng = garnet(0.6, states=3, actions=2), [0, 1, 1], np.random.default_rng(0)
    runs = [play(mdp, script, 40, rng) for _ in range(1500)]
    deltas, states = (
        np.array([next(shortfalls(mdp, run))[1] for run in runs]),
        np.array([run.states for run in runs]),
    )
    expected = expected_shortfalls(mdp, script)
    for step, state in itertools.product(range(3, 6), range(3)):
        if len(seen := deltas[states[:, step] == state, step]) > 50:
            assert seen.mean() == pytest.approx(
                expected[step % 3, state], abs=5 * seen.std() / len(seen) ** 0.5
            )
    bad = (expected[np.arange(40) % 3, states] > np.median(expected)).sum(axis=1).mean()
    means = np.mean([run.regret[-1] for run in runs]), bad
    assert in_the_mean(mdp, script, 40, np.median(expected)) == pytest.approx(means, abs=0.3)

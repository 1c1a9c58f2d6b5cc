import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from gammaregret.algorithms import DoubleQ, Task, rollout, watch
from gammaregret.mdps.families import deterministic
from gammaregret.theory.strategies import tabular_mdps
from tests.reference.double_q import LiteralDoubleQ
from tests.reference.seeded import seeded

ONE_STATE = [[0, 0]], [[0, 1]]
CHAIN = [[0, 1], [0, 2], [1, 2]], [[0.25, 0], [0, 0], [0, 1]]


@seeded
@given(tabular_mdps(), st.sampled_from([0.05, 1, 1e-9]), st.integers(0, 99))
def test_it_is_algorithm_2_at_every_step(mdp, p, seed):
    """The literal version follows our trajectory, so a near-tie cannot part the two."""
    literal = LiteralDoubleQ(
        Task(n_states=mdp.n_states, n_actions=mdp.n_actions, gamma=mdp.gamma, steps=200), p
    )
    [run] = watch(DoubleQ(p), mdp, 200, seed)
    tables = [np.array([literal.q, literal.visits])]
    for step in zip(run.states, run.actions, run.rewards, run.next_states, strict=True):
        literal.observe(*step)
        tables.append(np.array([literal.q, literal.visits]))
    q, visits = np.swapaxes(tables, 0, 1)
    assert_allclose(run.before["q"], q[:-1], rtol=1e-12)
    assert_allclose(run.after["q"], q[1:], rtol=1e-12)
    assert_array_equal(run.after["visits"], visits[1:])
    assert_array_equal(run.actions, run.before["q"][run.steps - 1, run.steps % 2, run.states].argmax(axis=1))


@pytest.mark.parametrize(
    ("tables", "gamma", "steps", "regret"),
    [
        (ONE_STATE, 0, 20_000, 196),
        (ONE_STATE, 0.5, 100_000, 2635),
        (ONE_STATE, 0.7, 470_000, 16807),
        (CHAIN, 0.5, 200_000, 6330),
    ],
)
def test_known_regrets(tables, gamma, steps, regret):
    assert rollout(DoubleQ(p=0.05), deterministic(*tables, gamma), steps).regret == pytest.approx(
        regret, abs=1e-6
    )


def test_the_literal_version_has_a_known_regret_too():
    assert rollout(LiteralDoubleQ, deterministic(*CHAIN, 0.5), 200_000).regret == 6330


def test_an_end_is_worth_its_final_value():
    task = Task(n_states=2, n_actions=1, gamma=0.5, steps=3)
    learner, literal = DoubleQ()(task), LiteralDoubleQ(task)
    literal.q[0][1] = literal.q[1][1] = [0.75]
    for _ in range(3):
        learner.observe_end(0, 0, 0.25, 0.75)
        literal.observe(0, 0, 0.25, 1)
        assert_allclose(learner.q_values(0), literal.q_values(0), rtol=1e-12)


@pytest.mark.parametrize("p", [0, -0.1, 1.1, np.nan, None])
def test_p_must_be_a_probability(p):
    with pytest.raises(ValueError, match=rf"p must be in \(0, 1\], not {p}"):
        DoubleQ(p)


def test_continuous_states_are_refused():
    with pytest.raises(ValueError, match="DoubleQ needs a finite MDP"):
        DoubleQ()(Task(state_dim=2, n_actions=2, gamma=0.5, steps=1))

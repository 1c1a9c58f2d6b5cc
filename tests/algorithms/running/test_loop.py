import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats

from gammaregret.algorithms import DoubleQ, KernelQ, Task, rollout, watch
from gammaregret.algorithms.running.loop import PYTHON_STEP, STRETCH, meter
from gammaregret.mdps import Gaussian, TabularMDP, solve, two_state
from gammaregret.mdps.families import deterministic
from gammaregret.theory.strategies import tabular_mdps
from tests.reference.seeded import seeded

KERNEL_Q = KernelQ(Gaussian(0.5), ridge=0.1, beta=0.5)
NOISY = TabularMDP(two_state(0.75, 0.125).transitions, [[0.25, 0], [0.5, 1]], 0.75, bernoulli=True)
LONG = 2 * STRETCH + 5

either_agent = pytest.mark.parametrize("agent", [DoubleQ(), KERNEL_Q], ids=["double-q", "kernel-q"])


def through_methods(agent):
    """The same agent, which the loop cannot tell from a stranger's."""

    def make(task):
        learner = agent(task)
        return SimpleNamespace(act=learner.act, observe=learner.observe, q_values=learner.q_values)

    return make


def playing(policy):
    return lambda task: SimpleNamespace(act=lambda state: policy(task), observe=lambda *step: None)


uniform = playing(lambda task: task.rng.integers(task.n_actions))


def outcome(agent, mdp, steps, seed=0):
    run = rollout(agent, mdp, steps, seed, record=True)
    return run.regret, run.final_state, run.states.tolist(), run.actions.tolist(), run.rewards.tolist()


@either_agent
@seeded
@given(tabular_mdps(), st.integers(0, 99))
def test_the_compiled_loop_and_the_methods_give_the_same_run(agent, mdp, seed):
    assert outcome(agent, mdp, 100, seed) == outcome(through_methods(agent), mdp, 100, seed)


@either_agent
def test_they_still_agree_after_several_stretches(agent):
    assert outcome(agent, NOISY, LONG) == outcome(through_methods(agent), NOISY, LONG)


@seeded
@given(tabular_mdps(), st.integers(0, 99))
def test_a_run_is_possible_and_its_regret_is_as_defined(mdp, seed):
    run = rollout(uniform, mdp, 50, seed, record=True)
    assert run.states[0] == 0
    assert mdp.transitions[run.states, run.actions, [*run.states[1:], run.final_state]].all()
    assert mdp.bernoulli or (run.rewards == mdp.rewards[run.states, run.actions]).all()
    regret = (1 - mdp.gamma) * solve(mdp).values[run.states].sum() - run.rewards.sum()
    assert type(run.regret) is float
    assert run.regret == pytest.approx(regret, abs=1e-12)


@seeded
@given(tabular_mdps())
def test_a_sparse_mdp_gives_the_same_trajectory(mdp):
    twin = TabularMDP(sparse.csr_array(mdp.matrix), mdp.rewards, mdp.gamma, bernoulli=mdp.bernoulli)
    assert outcome(DoubleQ(), twin, 100)[1:] == outcome(DoubleQ(), mdp, 100)[1:]


def test_a_python_learner_is_told_the_task_and_every_step():
    tasks, seen = [], []

    def agent(task):
        tasks.append((task.n_states, task.n_actions, task.gamma, task.steps, task.state_dim))
        return SimpleNamespace(act=lambda state: 1 - state, observe=lambda *step: seen.append(step))

    rollout(agent, deterministic([[0, 1, 0], [0, 1, 1]], [[0, 0.25, 0], [1, 0, 0]], 0.5), 3)
    assert tasks == [(2, 3, 0.5, 3, None)]
    assert seen == [(0, 1, 0.25, 1), (1, 0, 1, 0), (0, 1, 0.25, 1)]


@pytest.mark.parametrize("n_states", range(2, 8))
def test_rewards_and_next_states_are_independent_draws_from_the_mdp(n_states):
    rng = np.random.default_rng(0)
    transitions, means = (
        rng.dirichlet(np.full(n_states, 5), (n_states, 1)),
        rng.uniform(0.2, 0.8, (n_states, 1)),
    )
    run = rollout(DoubleQ(), TabularMDP(transitions, means, 0.5, bernoulli=True), 200_000, record=True)
    counts = np.zeros((n_states, 2, n_states))
    np.add.at(counts, (run.states[:-1], run.rewards[:-1].astype(int), run.states[1:]), 1)
    expected = counts.sum(axis=(1, 2), keepdims=True) * np.stack([1 - means, means], axis=1) * transitions
    assert stats.chisquare(counts, expected, ddof=n_states - 1, axis=None).pvalue > 1e-6


def test_the_seed_settles_the_run():
    assert outcome(uniform, NOISY, 99, 1) == outcome(uniform, NOISY, 99, np.random.default_rng(1))
    assert outcome(uniform, NOISY, 99, 1) != outcome(uniform, NOISY, 99, 2)


@pytest.mark.parametrize(
    ("agent", "noisy", "used"), [(DoubleQ(), False, False), (DoubleQ(), True, True), (uniform, False, True)]
)
def test_a_generator_is_used_only_by_a_random_run(agent, noisy, used):
    rng = np.random.default_rng(0)
    before = rng.bit_generator.state
    rollout(agent, NOISY if noisy else deterministic([[0, 0]], [[0, 1]], 0.5), 10, rng)
    assert (rng.bit_generator.state != before) is used


def test_checkpoints_in_any_order_are_the_regrets_of_shorter_runs():
    times = [LONG, 0, STRETCH + 1, 1, STRETCH, 1]
    curve = rollout(DoubleQ(), NOISY, LONG, checkpoints=times).regret_curve
    assert curve.tolist() == [rollout(DoubleQ(), NOISY, t).regret for t in times]


def test_a_run_of_no_steps_is_empty():
    assert outcome(DoubleQ(), NOISY, 0) == (0, 0, [], [], [])


def test_nothing_is_kept_unless_asked_for():
    run = rollout(DoubleQ(), NOISY, 10)
    assert run.states is run.actions is run.rewards is run.regret_curve is None
    tracemalloc.start()
    rollout(DoubleQ(), NOISY, 4_000_000)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2_000_000  # Less than a byte for each step.


@either_agent
def test_watch_shows_the_run_of_rollout_with_no_step_missing(agent):
    stretches = list(watch(agent, NOISY, LONG))
    seen = {name: np.concatenate([vars(each)[name] for each in stretches]) for name in vars(stretches[0])}
    run = rollout(agent, NOISY, LONG, record=True, checkpoints=seen["steps"])
    assert len(stretches) > 1
    assert_array_equal(seen["steps"], np.arange(LONG) + 1)
    assert_array_equal(
        [seen["states"], seen["actions"], seen["rewards"]], [run.states, run.actions, run.rewards]
    )
    assert_array_equal(seen["next_states"], [*run.states[1:], run.final_state])
    assert_array_equal(seen["regret"], run.regret_curve)
    assert_array_equal(seen["before"][1:], seen["after"][:-1])


def test_watch_shows_a_python_learners_q_values():
    [compiled], [python] = watch(KERNEL_Q, NOISY, 50), watch(through_methods(KERNEL_Q), NOISY, 50)
    assert_allclose(python.before["q"], compiled.before["q"], rtol=1e-12)
    assert_allclose(python.after["q"], compiled.after["q"], rtol=1e-12)


def test_watch_runs_only_as_far_as_it_is_read():
    before = meter.steps
    assert len(next(watch(DoubleQ(), NOISY, 10**15)).steps) == meter.steps - before <= STRETCH


def test_a_python_step_weighs_more_on_the_meter():
    before = meter.steps
    rollout(uniform, NOISY, 7)
    assert meter.steps - before == 7 * PYTHON_STEP


def test_tables_cannot_be_watched_without_q_values():
    with pytest.raises(ValueError, match="no q_values to watch"):
        watch(uniform, NOISY, 5)


def test_a_compiled_learner_for_another_mdp_is_refused():
    learner = DoubleQ()(Task(n_states=1, n_actions=2, gamma=0.75, steps=5))
    with pytest.raises(ValueError, match=r"\(S, A\) = \(1, 2\), not the MDP's \(2, 2\)"):
        rollout(lambda task: learner, NOISY, 5)


@pytest.mark.parametrize("action", [-1, 2, 0.0, None])
def test_a_bad_action_is_named_with_its_step(action):
    actions = iter([0] * (STRETCH + 2) + [action])
    with pytest.raises(ValueError, match=f"from 0 to 1, not {action}\nat step {STRETCH + 3}, in state"):
        rollout(playing(lambda task: next(actions)), NOISY, LONG)


@pytest.mark.parametrize("reward", [-0.5, 1.5])
@pytest.mark.parametrize("run", [rollout, watch])
def test_a_reward_outside_the_unit_interval_is_named(run, reward):
    with pytest.raises(ValueError, match=rf"rewards\[0, 1\] is {reward}: an agent needs rewards in \[0, 1\]"):
        run(DoubleQ(), deterministic([[0, 0]], [[0, reward]], 0.5), 5)


@pytest.mark.parametrize("steps", [-1, 2.5, None])
def test_bad_steps_are_refused(steps):
    with pytest.raises(ValueError, match=f"steps must be an integer of at least 0, not {steps}"):
        rollout(DoubleQ(), NOISY, steps)


@pytest.mark.parametrize("checkpoints", [[-1], [6], [1.5], [np.nan], ["one"], [[1]], 3])
def test_bad_checkpoints_are_refused(checkpoints):
    with pytest.raises(ValueError, match=r"checkpoints.* must be"):
        rollout(DoubleQ(), NOISY, 5, checkpoints=checkpoints)

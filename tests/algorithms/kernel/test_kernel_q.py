"""A literal version follows our trajectory and is compared by value, so a near-tie cannot part the two."""

from functools import partial
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

from gammaregret.algorithms import KernelQ, Task, rollout, watch
from gammaregret.algorithms.kernel.optimism import TIE
from gammaregret.mdps import Gaussian, Gram, Linear
from gammaregret.mdps.families import deterministic
from gammaregret.theory.strategies import kernel_mdps, ridges
from tests.reference import kernels
from tests.reference.closed_form import ClosedFormKernelQ
from tests.reference.seeded import seeded
from tests.reference.sherman_morrison import ShermanMorrisonKernelQ

STEPS = 12
SWITCH = deterministic([[0, 1], [0, 1]], [[0.25, 0], [0, 1]], 0.5)
HALVING = 0.5 ** np.abs(np.arange(4) - np.arange(4)[:, None])
TWELVE_ACTIONS = [0, 1, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1]

bonuses = st.sampled_from([0, 0.1, 1, 10])  # β/√λ, since a width is at most 1/√λ.
kernel_pairs = st.sampled_from(
    [
        (Linear(0.25), kernels.linear(0.25)),
        (Linear(0.125, 0.5), kernels.linear(0.125, 0.5)),
        (Gaussian(0.02), kernels.gaussian(0.02)),
        (Gaussian(3), kernels.gaussian(3)),
    ]
)


@st.composite
def paths(draw):
    """A task with continuous states, then the states, actions and rewards of a path through it."""
    n_actions, dim = draw(st.integers(1, 3)), draw(st.integers(1, 3))
    task = Task(state_dim=dim, n_actions=n_actions, gamma=draw(st.sampled_from([0, 0.5, 0.95])), steps=STEPS)
    states = draw(arrays(float, (STEPS + 1, dim), elements=st.floats(-1, 1)))
    actions = draw(arrays(int, STEPS, elements=st.integers(0, n_actions - 1)))
    return task, states, actions, draw(arrays(float, STEPS, elements=st.floats(0, 1)))


def rounding(ridge, gamma):
    """Each of T steps solves for values up to 1/(1 − γ), with a condition number up to 1 + T/λ."""
    return (10 * np.finfo(float).eps * STEPS * (1 + STEPS / ridge) + TIE) / (1 - gamma)


@seeded
@given(kernel_mdps(), ridges(), bonuses, st.integers(0, 99))
def test_counts_give_the_closed_forms(instance, ridge, bonus, seed):
    mdp, beta = instance.mdp, bonus * ridge**0.5
    task = Task(n_states=mdp.n_states, n_actions=mdp.n_actions, gamma=mdp.gamma, steps=STEPS)
    literal = ClosedFormKernelQ(task, kernels.gram(instance.gram.matrix, mdp.n_actions), ridge, beta)
    [run] = watch(KernelQ(instance.gram, ridge, beta), mdp, STEPS, seed)
    states, close = np.arange(mdp.n_states), partial(assert_allclose, rtol=0, atol=rounding(ridge, mdp.gamma))
    for tables, *step in zip(run.before, run.states, run.actions, run.rewards, run.next_states, strict=True):
        estimates, widths = literal.posterior(states)
        close(tables["estimates"], estimates)
        close(ridge * tables["widths"] ** 2, ridge * widths**2)
        close(tables["q"], literal.optimistic(states))
        literal.observe(*step)
    assert_array_equal(run.actions, run.before["q"][run.steps - 1, run.states].argmax(axis=1))


@seeded
@given(kernel_mdps(), ridges())
def test_root_is_a_square_root_of_w(instance, ridge):
    [run] = watch(KernelQ(instance.gram, ridge, beta=1), instance.mdp, STEPS)
    matrix, visited = instance.gram.matrix, run.states * instance.mdp.n_actions + run.actions
    k, root = matrix[visited], run.after["root"][-1]
    expected = matrix - k.T @ np.linalg.solve(k[:, visited] + ridge * np.eye(STEPS), k)
    assert_allclose(ridge * root @ root.T, expected, rtol=0, atol=rounding(ridge, 0))


@pytest.mark.parametrize(
    ("form", "ridge"),
    [(ClosedFormKernelQ, ridges()), (ShermanMorrisonKernelQ, st.floats(0.5, 10))],  # It needs a large λ.
    ids=["closed-form", "sherman-morrison"],
)
@seeded
@given(paths(), kernel_pairs, bonuses, st.data())
def test_continuous_states_give_the_literal_values(form, ridge, path, pair, bonus, data):
    (task, states, actions, rewards), ridge = path, data.draw(ridge)
    beta = bonus * ridge**0.5
    learner, literal = KernelQ(pair[0], ridge, beta)(task), form(task, pair[1], ridge, beta)
    for step in zip(states[:-1], actions, rewards, states[1:], strict=True):
        learner.observe(*step)
        literal.observe(*step)
        for state in (step[-1], states[0], np.full(task.state_dim, 0.3)):
            q = learner.q_values(state)
            assert_allclose(q, literal.q_values(state), rtol=0, atol=rounding(ridge, task.gamma))
            assert learner.act(state) == q.argmax()


def test_a_known_run():
    agent = KernelQ(Gram(HALVING), ridge=0.5, beta=1)
    [run] = watch(agent, SWITCH, 12)
    assert (run.actions.tolist(), rollout(agent, SWITCH, 12).regret) == (TWELVE_ACTIONS, 2.75)
    assert_allclose(run.after["q"][-1], [[1.43707200, 1.52519484], [1.66906541, 2]], rtol=0, atol=5e-9)


def test_the_literal_version_has_the_known_run_too():
    agent = partial(ClosedFormKernelQ, kernel=kernels.gram(HALVING, 2), ridge=0.5, beta=1)
    [run] = watch(agent, SWITCH, 12)
    assert (run.actions.tolist(), run.regret[-1]) == (TWELVE_ACTIONS, 2.75)
    assert_allclose(run.after["q"][-1], [[1.43707200, 1.52519484], [1.66906541, 2]], rtol=0, atol=5e-9)


@pytest.mark.parametrize("eta", [0.02, 0.5, 1, 3])
@pytest.mark.parametrize("n_actions", [3, 6])
def test_untried_actions_tie_and_so_are_tried_in_order(n_actions, eta):
    mdp = deterministic([[1] * n_actions, [0] * n_actions], np.zeros((2, n_actions)), 0)
    run = rollout(KernelQ(Gaussian(eta), ridge=0.1, beta=0.1), mdp, n_actions, record=True)
    assert run.actions.tolist() == list(range(n_actions))


def test_a_long_run_at_a_small_ridge_keeps_its_widths():
    """With K = I, a pair that was visited n times has width 1/√(n + λ)."""
    agent, visits = KernelQ(Gram(np.eye(4)), ridge=1e-8, beta=20), np.zeros((2, 2))
    for run in watch(agent, SWITCH, 10**6):
        np.add.at(visits, (run.states, run.actions), 1)
    assert_allclose(run.after["widths"][-1], (visits + 1e-8) ** -0.5, rtol=1e-9)


def test_a_long_continuous_run_at_a_small_ridge_stays_accurate():
    rng, task = np.random.default_rng(0), Task(state_dim=2, n_actions=2, gamma=0.95, steps=100)
    learner = KernelQ(Gaussian(0.02), ridge=1e-4, beta=0.02)(task)
    literal = ClosedFormKernelQ(task, kernels.gaussian(0.02), ridge=1e-4, beta=0.02)
    states = rng.uniform(-1, 1, (task.steps + 1, 2))
    for state, next_state in pairwise(states):
        step = state, learner.act(state), state[0] ** 2, next_state
        learner.observe(*step)
        literal.observe(*step)
    assert_allclose([learner.q_values(s) for s in states], literal.optimistic(states), rtol=0, atol=1e-7)


def test_counts_and_history_agree_through_ends_and_restarts():
    rng, agent, one_hot = np.random.default_rng(0), KernelQ(Gaussian(0.5), ridge=0.1, beta=0.3), np.eye(3)
    sizes = {"n_actions": 2, "gamma": 0.75, "steps": 30}
    counts, history = agent(Task(n_states=3, **sizes)), agent(Task(state_dim=3, **sizes))
    for t in range(30):
        state, action, next_state, reward = *rng.integers([3, 2, 3]), rng.random()
        if t % 4:
            counts.observe(state, action, reward, next_state)
            history.observe(one_hot[state], action, reward, one_hot[next_state])
        else:
            counts.observe_end(state, action, reward, 3.0)
            history.observe_end(one_hot[state], action, reward, 3.0)
        assert_allclose([counts.q_values(s) for s in range(3)], [history.q_values(s) for s in one_hot])


@pytest.mark.parametrize("states", [{"n_states": 1}, {"state_dim": 1}], ids=["finite", "continuous"])
def test_greedy_drops_the_bonus(states):
    learner = KernelQ(Gaussian(50), ridge=1, beta=3)(Task(n_actions=2, gamma=0.75, steps=1, **states))
    learner.observe_end(0, 1, reward=0.25, final_value=0.5)
    assert_allclose(learner.q_values(0), [3, (0.25 + 0.75 * 0.5) / 2 + 3 / 2**0.5])
    assert (learner.act(0), learner.greedy(0)) == (0, 1)


@pytest.mark.parametrize(
    ("name", "value"),
    [("ridge", 0), ("ridge", -1), ("ridge", np.nan), ("ridge", np.inf), ("beta", -1), ("beta", np.nan)],
)
def test_a_bad_parameter_is_named(name, value):
    with pytest.raises(ValueError, match=f"{name}.* must be .* not {value}"):
        KernelQ(Linear(), **{"ridge": 1, "beta": 1} | {name: value})


@pytest.mark.parametrize("kernel", [np.eye(4), Linear], ids=["bare-matrix", "class"])
def test_a_kernel_must_be_a_kernel(kernel):
    with pytest.raises(ValueError, match=r"kernel must be a kernel, such as Gram\(matrix\)"):
        KernelQ(kernel, ridge=1, beta=1)


def test_a_gram_matrix_must_fit_the_task():
    agent = KernelQ(Gram(np.eye(3)), ridge=1, beta=1)
    with pytest.raises(ValueError, match=r"shape \[3, 3\], but 2 states and 2 actions need 4 rows"):
        rollout(agent, SWITCH, 1)
    with pytest.raises(ValueError, match="a Gram matrix needs a finite MDP"):
        agent(Task(state_dim=1, n_actions=3, gamma=0.5, steps=1))


def test_a_history_ends_with_its_task():
    learner = KernelQ(Linear(), ridge=1, beta=1)(Task(state_dim=1, n_actions=1, gamma=0.5, steps=2))
    learner.observe(0, 0, 0, 0)
    learner.observe(0, 0, 0, 0)
    with pytest.raises(ValueError, match="made for 2 steps"):
        learner.observe(0, 0, 0, 0)

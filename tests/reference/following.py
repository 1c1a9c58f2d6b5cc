"""A literal form follows the run of a compiled agent, so that a near-tie cannot part the two."""

import numpy as np
from numpy.testing import assert_allclose

from gammaregret.algorithms import watch
from gammaregret.algorithms.running.protocol import task_for
from gammaregret.mdps import Episodic, TabularMDP

TOLERANCE = 1e-9


def random_mdp(setting, states=3, actions=2, *, staged=False, bernoulli=False, seed=0):
    """Noisy moves, and rewards below ½, which leave room under the caps."""
    rng = np.random.default_rng(seed)
    shape = (setting.horizon,) * staged + (states, actions)
    transitions, rewards = rng.dirichlet(np.full(states, 0.5), shape), rng.uniform(0, 0.5, shape)
    return TabularMDP(transitions, rewards, setting, bernoulli=bernoulli)


def episodic_mdps(horizon):
    setting = Episodic(horizon)
    return {
        "noisy": random_mdp(setting),
        "bernoulli": random_mdp(setting, 2, 3, bernoulli=True, seed=1),
        "staged": random_mdp(setting, staged=True, seed=2),
    }


def steps_of(agent, mdp, steps):
    """Each (s, a, r, s′), with the tables that it left."""
    for run in watch(agent, mdp, steps):
        columns = run.states, run.actions, run.rewards, run.next_states
        yield from zip(zip(*(column.tolist() for column in columns), strict=True), run.after, strict=True)


def follow(agent, literal, mdp, steps, tables=(), **options):
    """Require the same values, actions and named tables at every step, and return the literal learner.

    The compiled agent is seen both in the loop and through its methods.
    """
    task = task_for(mdp, steps)
    compiled, learner = agent(**options)(task), literal(task, **options)
    found, expected = ({name: [] for name in ("q_values", *tables)} for _ in range(2))
    for t, (step, after) in enumerate(steps_of(agent(**options), mdp, steps)):
        state, action = step[:2]
        values = np.array(learner.q_values(state))
        assert compiled.act(state) == action
        assert values[action] >= values[learner.act(state)] - TOLERANCE, f"step {t + 1}"
        found["q_values"].append(compiled.q_values(state))
        expected["q_values"].append(values)
        assert action == found["q_values"][-1].argmax(), "ties go to the lowest action"
        compiled.observe(*step)
        learner.observe(*step)
        for name in tables:
            found[name].append(np.ravel(after[name]))
            expected[name].append(np.array(getattr(learner, name)).ravel())
    for name in found:
        assert_allclose(found[name], expected[name], rtol=TOLERANCE, atol=TOLERANCE, err_msg=name)
    return learner

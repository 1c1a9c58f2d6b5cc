"""The shipped agents, broken from outside: they plan with too small a discount, or they play at random.

Each fault takes the agent's own `__call__` and a task, and gives a learner. All stay compiled, so a theorem
can run them for as long as it runs the right ones.
"""

from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from unittest import mock

import numpy as np

from gammaregret.algorithms import DoubleQ, KernelQ, Uniform
from gammaregret.algorithms.running.compiled import jit
from gammaregret.algorithms.running.splitmix import new_stream, one_of, uniform


def plans_with(discount):
    return lambda make, task: make(replace(task, gamma=discount(task.gamma)))


def random_if(hard):
    return lambda make, task: Uniform()(task) if hard(task) else make(task)


@cache
def _erratic(act, observe):
    @jit
    def choose(tables, state):
        own, shares, n_actions, stream = tables
        return one_of(n_actions, stream) if uniform(stream) < shares[state] else act(own, state)

    @jit
    def update(tables, state, action, reward, next_state):
        observe(tables[0], state, action, reward, next_state)

    return choose, update


def random_at_times(at_the_start, elsewhere):
    """With several states, it plays at random with these probabilities."""

    def fault(make, task):
        learner = make(task)
        if task.n_states == 1:
            return learner
        shares = np.array([at_the_start] + [elsewhere] * (task.n_states - 1), np.float64)
        tables = learner.tables, shares, task.n_actions, new_stream(task, learner)
        choose, update = _erratic(learner.choose, learner.update)
        return replace(learner, tables=tables, choose=choose, update=update)

    return fault


FAULTS = {
    "plans with γ = 0": plans_with(lambda gamma: 0.0),
    "plans with γ/2": plans_with(lambda gamma: gamma / 2),
    "plans with γ²": plans_with(lambda gamma: gamma**2),
    "plans with ¾γ": plans_with(lambda gamma: 0.75 * gamma),
    "plans with 0.9γ": plans_with(lambda gamma: 0.9 * gamma),
    "plans with half of 1/(1 − γ)": plans_with(lambda gamma: max(2 * gamma - 1, 0.0)),
    "caps γ at 0.3": plans_with(lambda gamma: min(gamma, 0.3)),
    "caps γ at ½": plans_with(lambda gamma: min(gamma, 0.5)),
    "halves γ above 0.6": plans_with(lambda gamma: gamma / 2 if gamma > 0.6 else gamma),
    "random if S ≥ 2": random_if(lambda task: task.n_states >= 2),
    "random if S ≥ 3": random_if(lambda task: task.n_states >= 3),
    "random if S ≥ 2 and A ≥ 3": random_if(lambda task: task.n_states >= 2 and task.n_actions >= 3),
    "random if S ≥ 2 and γ ≥ ½": random_if(lambda task: task.n_states >= 2 and task.gamma >= 0.5),
    "random if γ ≥ ¾": random_if(lambda task: task.gamma >= 0.75),
    "random away from the start": random_at_times(0, 1),
    "random half the time if S ≥ 2": random_at_times(0.5, 0.5),
}
THEOREMS = {"liu/thm-4.2.1": DoubleQ, "liu/thm-5.4.17": KernelQ}


@contextmanager
def broken(agent, fault):
    right = agent.__call__
    with mock.patch.object(
        agent, "__call__", lambda self, task: FAULTS[fault](lambda t: right(self, t), task)
    ):
        yield

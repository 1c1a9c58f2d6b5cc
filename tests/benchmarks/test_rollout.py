"""The speed and the memory of runs on a finite MDP with S = 10 and A = 4."""

import random
import tracemalloc
from bisect import bisect

import numpy as np
import pytest

from gammaregret.algorithms import DoubleQ, KernelQ, Task, rollout
from gammaregret.mdps import Gaussian, TabularMDP, solve
from tests.benchmarks.timing import fastest
from tests.reference.double_q import LiteralDoubleQ


@pytest.fixture(scope="module")
def mdp():
    rng = np.random.default_rng(0)
    return TabularMDP(rng.dirichlet(np.ones(10), (10, 4)), rng.random((10, 4)), gamma=0.9)


def task(mdp, steps):
    return Task(n_states=mdp.n_states, n_actions=mdp.n_actions, gamma=mdp.gamma, steps=steps)


def plain_regret(mdp, steps):
    """The literal version in a loop of lists and floats, which owes none of its time to `rollout`."""
    learner, uniform = LiteralDoubleQ(task(mdp, steps)), random.Random(0).random
    cuts, rewards = mdp.transitions.cumsum(axis=2)[..., :-1].tolist(), mdp.rewards.tolist()
    rates, state, regret = ((1 - mdp.gamma) * solve(mdp).values).tolist(), 0, 0.0
    for _ in range(steps):
        action = learner.act(state)
        reward, next_state = rewards[state][action], bisect(cuts[state][action], uniform())
        learner.observe(state, action, reward, next_state)
        state, regret = next_state, regret + rates[state] - reward
    return regret


def test_compiled_double_q_against_the_literal_version(mdp, figure):
    steps = 200_000
    assert rollout(DoubleQ(), mdp, steps).regret == pytest.approx(rollout(LiteralDoubleQ, mdp, steps).regret)
    compiled, literal, plain = fastest(
        lambda: rollout(DoubleQ(), mdp, steps),
        lambda: rollout(LiteralDoubleQ, mdp, steps),
        lambda: plain_regret(mdp, steps),
        rounds=5,
    )
    figure("DoubleQ: millions of steps a second", steps / compiled / 1e6)
    figure("DoubleQ: speed-up over the literal version, both in rollout", literal / compiled, "at least 40")
    figure("DoubleQ: speed-up over the literal version in a plain loop", plain / compiled, "at least 40")


def test_memory_of_a_long_run(mdp, figure):
    def peak(steps):
        tracemalloc.start()
        regret = rollout(DoubleQ(), mdp, steps).regret
        _, size = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert abs(regret) <= steps
        return size

    rollout(DoubleQ(), mdp, 1)  # Compiles.
    short, long = peak(10**4), peak(10**8)
    figure("DoubleQ: peak MB allocated by 10^8 steps", long / 1e6)
    figure("DoubleQ: peak memory of 10^8 steps over that of 10^4", long / short, "1")


def test_finite_kernel_q_early_and_late(mdp, figure):
    steps = 1000

    def resumed_at(t):
        """A run of `steps` more steps, which starts from step t each time that it is called."""
        learner = KernelQ(Gaussian(0.5), ridge=1, beta=1)(task(mdp, t + steps))
        rollout(lambda _: learner, mdp, t)
        saved = [(table, table.copy()) for table in learner.tables if isinstance(table, np.ndarray)]

        def run():
            for table, copy in saved:
                table[...] = copy
            return rollout(lambda _: learner, mdp, steps).regret

        assert run() == run()
        return run

    early, late = fastest(resumed_at(10**3), resumed_at(10**6), rounds=50)
    figure("Finite KernelQ: microseconds a step at t = 10^6", late / steps * 1e6)
    figure("Finite KernelQ: cost of a step at t = 10^6 over that at 10^3", late / early, "1")

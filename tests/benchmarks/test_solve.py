"""`solve` beside the fastest method of QuantEcon's `DiscreteDP`, at the accuracy that we certify."""

import time

import numpy as np
import pytest

from gammaregret.mdps import solve
from tests.reference import large

markov = pytest.importorskip("quantecon.markov")

CASES = {
    "dense 1,000 × 10": (large.dense, 1000),
    "sparse random 100,000 × 4": (large.scattered, 100_000),
    "ring of 100,000": (large.ring, 100_000),
}


def seconds(function, repeats):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function()
        times.append(time.perf_counter() - start)
    return min(times), result


def discrete_dp(mdp):
    if isinstance(mdp.matrix, np.ndarray):
        return markov.DiscreteDP(mdp.rewards.copy(), mdp.transitions.copy(), mdp.gamma)
    pairs = np.divmod(np.arange(mdp.rewards.size), mdp.n_actions)
    return markov.DiscreteDP(mdp.rewards.flatten(), mdp.matrix.copy(), mdp.gamma, *pairs)


def test_against_quantecon(figure):
    ratios = []
    for name, (make, states) in CASES.items():
        mdp = make(states, 0.99, np.random.default_rng(0))
        ours, solution = seconds(lambda mdp=mdp: solve(mdp), 5)
        # Its value is within ε/2. Policy iteration is left out where its sparse LU would fill all memory,
        # and value iteration, which takes thousands of full backups, is slower everywhere than k = 5.
        options = {"epsilon": 2 * solution.error_bound, "max_iter": 10**5}
        methods = [{"method": "mpi", "k": k} for k in (5, 20, 100)] + [{"method": "pi"}] * (
            make != large.scattered
        )
        theirs, model = [], discrete_dp(mdp)
        for method in methods:
            time_taken, result = seconds(lambda model=model, how=options | method: model.solve(**how), 3)
            assert np.abs(result.v - solution.values).max() <= 2 * solution.error_bound
            theirs.append(time_taken)
        ratios.append(min(theirs) / ours)
        figure(f"solve, {name}: milliseconds", 1000 * ours)
        figure(f"solve, {name}: speed-up over QuantEcon", ratios[-1], "at least 1")
    figure("solve: geometric mean of the speed-ups", np.exp(np.mean(np.log(ratios))), "at least 2")

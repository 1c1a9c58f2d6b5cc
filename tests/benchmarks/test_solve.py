"""`solve` beside the fastest method of QuantEcon's `DiscreteDP`, at the accuracy that we certify."""

from functools import partial

import numpy as np
import pytest
from scipy import sparse

from gammaregret.mdps import AverageReward, Discounted, Episodic, TabularMDP, solve
from tests.benchmarks.timing import fastest
from tests.reference import large

markov = pytest.importorskip("quantecon.markov")

CASES = {
    "dense 1,000 × 10": (large.dense, 1000),
    "sparse random 100,000 × 4": (large.scattered, 100_000),
    "ring of 100,000": (large.ring, 100_000),
    "random ring of 100,000 × 4": (large.random_ring, 100_000),
}


def discrete_dp(mdp):
    if isinstance(mdp.matrix, np.ndarray):
        return markov.DiscreteDP(mdp.rewards.copy(), mdp.transitions.copy(), mdp.gamma)
    pairs = np.divmod(np.arange(mdp.rewards.size), mdp.n_actions)
    return markov.DiscreteDP(mdp.rewards.flatten(), mdp.matrix.copy(), mdp.gamma, *pairs)


@pytest.mark.parametrize("name", CASES)
def test_against_quantecon(figure, name):
    make, states = CASES[name]
    mdp = make(states, 0.99, np.random.default_rng(0))
    solution, model = solve(mdp), discrete_dp(mdp)
    # Its value is within ε/2. Policy iteration is left out where its sparse LU would fill all memory,
    # and value iteration, which takes thousands of full backups, is slower everywhere than k = 5.
    options = {"epsilon": 2 * solution.error_bound, "max_iter": 10**5}
    methods = [{"method": "mpi", "k": k} for k in (5, 20, 100)] + [{"method": "pi"}] * (
        make != large.scattered
    )
    rivals = [partial(model.solve, **options, **method) for method in methods]
    for rival in rivals:
        assert np.abs(rival().v - solution.values).max() <= 2 * solution.error_bound
    ours, *theirs = fastest(partial(solve, mdp), *rivals, rounds=3 if "ring" in name else 7)
    figure(f"solve, {name}: milliseconds", 1000 * ours)
    figure(f"solve, {name}: speed-up over QuantEcon", min(theirs) / ours, "at least 2")


@pytest.mark.parametrize("setting", [Discounted(0.9), Episodic(10), AverageReward()], ids=str)
def test_four_states_sparse_against_dense(figure, setting):
    drawn = large.dense(4, setting, np.random.default_rng(0), actions=2)

    def solving(transitions):
        """Each MDP is new, as a lemma's is, so nothing that it caches can help."""
        fresh = iter([TabularMDP(transitions, drawn.rewards, setting) for _ in range(500)])
        return lambda: [solve(next(fresh)) for _ in range(50)]

    dense, thin = fastest(solving(drawn.transitions), solving(sparse.csr_array(drawn.matrix)), rounds=10)
    figure(f"solve, 4 dense states, {setting}: microseconds", 1e6 * dense / 50)
    figure(f"solve, 4 states, {setting}: sparse over dense", thin / dense, "at most 1.5")

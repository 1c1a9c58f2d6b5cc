"""The episodic and average-reward solvers, against other packages'."""

import numpy as np
import pytest

from gammaregret.mdps import AverageReward, Episodic, garnet, riverswim, solve

each_family = pytest.mark.parametrize(
    "family",
    [riverswim, *(lambda setting, n=n: garnet(None, 12, 3, 4, n, setting=setting) for n in range(5))],
)


@each_family
def test_backward_induction_agrees_with_quantecon(family):
    markov, mdp = pytest.importorskip("quantecon.markov"), family(setting=Episodic(15))
    with pytest.warns(UserWarning, match="infinite horizon"):
        problem = markov.DiscreteDP(mdp.rewards.copy(), mdp.transitions.copy(), 1)
    values, policy = markov.backward_induction(problem, 15)
    solution = solve(mdp)
    assert np.abs(solution.values - values).max() <= 2 * solution.error_bound
    assert solution.policy.tolist() == policy.tolist()


@each_family
def test_backward_induction_agrees_with_pymdptoolbox(family):
    toolbox, mdp = pytest.importorskip("mdptoolbox").mdp, family(setting=Episodic(15))
    peer, solution = toolbox.FiniteHorizon(mdp.transitions.swapaxes(0, 1), mdp.rewards, 1, 15), solve(mdp)
    peer.run()
    assert np.abs(solution.values - peer.V.T).max() <= 2 * solution.error_bound
    assert solution.policy.tolist() == peer.policy.T.tolist()


@each_family
def test_the_gain_and_the_span_agree_with_pymdptoolbox(family):
    toolbox, mdp = pytest.importorskip("mdptoolbox").mdp, family(setting=AverageReward())
    peer = toolbox.RelativeValueIteration(mdp.transitions.swapaxes(0, 1), mdp.rewards, 1e-12, 100_000)
    peer.run()
    solution = solve(mdp)
    assert solution.gain == pytest.approx(peer.average_reward, abs=1e-10)
    assert solution.span == pytest.approx(np.ptp(peer.V), abs=1e-9)
    assert solution.policy.tolist() == list(peer.policy)

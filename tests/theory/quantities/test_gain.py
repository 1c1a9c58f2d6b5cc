from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose

from gammaregret.mdps import TabularMDP, chain
from gammaregret.mdps.families import deterministic
from gammaregret.theory.papers.liu import average_reward
from gammaregret.theory.quantities.gain import discounted_limit, optimal_gain
from tests.reference.rational import exact_q_values, exactly
from tests.reference.seeded import seeded


@pytest.mark.parametrize(
    ("mdp", "gain"),
    [
        (chain(0, states=4), ["1"] * 4),
        (deterministic([[1], [2], [0]], [[1], [0], [0]], 0), ["1/3"] * 3),
        (average_reward.regret_tends_to_average_reward_regret.examples[0]["mdp"], ["1/2", "1/4", "3/4"]),
    ],
    ids=["communicating", "periodic", "multichain"],
)
def test_known_gains(mdp, gain):
    assert discounted_limit(mdp) == list(map(Fraction, gain))
    assert_allclose(optimal_gain(mdp), [float(Fraction(entry)) for entry in gain])


@seeded
@given(average_reward.rational_mdps())
def test_the_limit_is_near_the_exact_values_at_a_gamma_near_1(mdp):
    step = Fraction(1, 10**30)
    values = exact_q_values(exactly(mdp.transitions), exactly(mdp.rewards), 1 - step).max(axis=1)
    assert np.abs(step * values - discounted_limit(mdp)).max() < 1e-20


def test_rows_that_sum_to_1_only_by_rounding_have_no_exact_limit():
    with pytest.raises(ValueError, match="rows that sum to exactly 1"):
        discounted_limit(TabularMDP([[[0.1, 0.9]]] * 2, [[0], [1]], 0))

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gammaregret.algorithms import DiscountedUCBVI, Task
from gammaregret.mdps import Discounted
from tests.reference.discounted_ucbvi import LiteralDiscountedUCBVI
from tests.reference.following import follow, random_mdp


@pytest.mark.parametrize(
    ("gamma", "steps", "options"),
    [(0.4, 2500, {}), (0.9, 500, {"scale": 0.002, "delta": 0.5}), (0.7, 200, {"scale": 0}), (0, 50, {})],
    ids=str,
)
@pytest.mark.parametrize("bernoulli", [False, True])
def test_it_is_the_literal_form_at_every_step(bernoulli, gamma, steps, options):
    mdp = random_mdp(Discounted(gamma), bernoulli=bernoulli and gamma >= 0.5)  # Or it would refuse.
    literal = follow(DiscountedUCBVI, LiteralDiscountedUCBVI, mdp, steps, ["q", "visits"], **options)
    values = literal.q.max(axis=1)
    assert values.min() < 0.95 * literal.horizon, "no value left its cap"
    assert np.ptp(values) > 0.01, "the variance played no part"


class EndsInState2(LiteralDiscountedUCBVI):
    """The value of state 2 is known, so it needs no correction."""

    def correction(self):
        return super().correction() * [1, 1, 0]


@pytest.mark.parametrize("chance", [1, 0.5])
@pytest.mark.parametrize("final_value", [0, 0.75])
def test_an_end_is_a_move_to_a_state_that_is_worth_the_final_value(final_value, chance):
    task, rng = Task(n_states=3, n_actions=1, gamma=0.5, steps=200), np.random.default_rng(0)
    learner, literal = DiscountedUCBVI(scale=0.05)(task), EndsInState2(task, scale=0.05)
    literal.q[2] = final_value
    for state in rng.integers(2, size=task.steps):
        if state == 1 and rng.random() < chance:
            learner.observe_end(state, 0, 0.25, final_value)
            literal.observe(state, 0, 0.25, 2)
        else:
            learner.observe(state, 0, 0.5, 1 - state)
            literal.observe(state, 0, 0.5, 1 - state)
        ours = np.array([learner.q_values(0), learner.q_values(1)])
        assert (ours >= literal.q[:2] - 1e-9).all()
        assert_allclose(
            ours, literal.q[:2], rtol=1e-9 if chance == 1 else 0.3
        )  # A mixture gets a wider bonus.
    assert literal.q[:2].max() < 1.5


def test_a_final_value_must_be_finite():
    learner = DiscountedUCBVI()(Task(n_states=1, n_actions=1, gamma=0.5, steps=1))
    with pytest.raises(ValueError, match="final_value must be finite"):
        learner.observe_end(0, 0, 0, np.nan)

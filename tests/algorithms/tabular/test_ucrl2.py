import numpy as np
import pytest
from scipy.optimize import linprog

from gammaregret.algorithms import UCRL2
from gammaregret.algorithms.running.protocol import task_for
from gammaregret.mdps import AverageReward
from gammaregret.mdps.families import deterministic
from tests.reference.following import follow, random_mdp
from tests.reference.ucrl2 import LiteralUCRL2

MDPS = {
    "noisy": random_mdp(AverageReward()),
    "bernoulli": random_mdp(AverageReward(), 4, 2, bernoulli=True, seed=1),
    "periodic": deterministic([[1, 1], [0, 0]], [[0, 0.1], [0.5, 0.3]], AverageReward()),
}


@pytest.mark.parametrize(
    ("steps", "options"), [(5000, {}), (1000, {"scale": 0.1, "delta": 0.5}), (500, {"scale": 0.01})], ids=str
)
@pytest.mark.parametrize("name", MDPS)
def test_it_is_the_literal_form_at_every_step(name, steps, options):
    literal = follow(UCRL2, LiteralUCRL2, MDPS[name], steps, ["q", "values", "visits", "episodes"], **options)
    assert np.ptp(literal.values) > 0.01, "the iteration never told the states apart"


@pytest.mark.parametrize("radius", [0.05, 0.5, 1.5, 3])
def test_the_literal_inner_maximum_solves_its_linear_program(radius):
    """The unknowns are the mass added to each state and the mass taken from it."""
    mdp, values = random_mdp(AverageReward(), 5, 1), np.array([1, 3, 0, 3, 2.0])
    literal = LiteralUCRL2(task_for(mdp, 1))
    literal.frozen += 1
    rows = literal.best_transitions(mdp.transitions, radius, values)
    for row, best in zip(mdp.transitions[:, 0], rows[:, 0], strict=True):
        bounds = [(0, None)] * 5 + [(0, share) for share in row]
        program = linprog(np.r_[-values, values], [[1] * 10], [radius], [[1] * 5 + [-1] * 5], [0], bounds)
        assert best @ values == pytest.approx(row @ values - program.fun)

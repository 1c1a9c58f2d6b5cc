"""A green theorem is worth only what its instances put at stake."""

from dataclasses import replace
from functools import wraps

import numpy as np
import pytest

from gammaregret import check
from gammaregret.theory.ledger import LEDGER
from gammaregret.theory.liu import double_q_regret, kernel_q_constants


def informative_instances(id):
    """The result of search alone, and the arguments of each informative instance that it drew."""
    found, function = {}, LEDGER[id].function

    @wraps(function)
    def spy(rng, **arguments):
        comparison = function(rng=rng, **arguments)
        if comparison.informative:
            found[repr(arguments)] = arguments
        return comparison

    return check(replace(LEDGER[id], function=spy), stored=False), list(found.values())


def test_theorem_4_2_1_is_tried_where_it_bites():
    result, instances = informative_instances("liu/thm-4.2.1")
    mdps = [mdp for arguments in instances if (mdp := arguments["mdp"]).n_states >= 2 and mdp.gamma > 0]
    assert result.informative >= 20
    assert len(mdps) >= 10
    assert sum(not mdp.deterministic for mdp in mdps) >= 5


def test_theorem_5_4_17_is_tried_where_it_bites():
    result, instances = informative_instances("liu/thm-5.4.17")
    worlds = [w for arguments in instances if (w := arguments["world"]).mdp.n_states >= 2 and w.mdp.gamma > 0]
    assert result.informative >= 20
    assert sum(not np.allclose(w.gram.matrix, np.eye(len(w.gram.matrix))) for w in worlds) >= 10


@pytest.mark.parametrize(
    ("id", "example", "tightness"),
    [("liu/thm-4.2.1", 0, 0.21), ("liu/thm-4.2.1", 1, 0.31), ("liu/thm-5.4.17", 0, 0.10)],
)
def test_the_stored_examples_are_as_tight_as_any_known(id, example, tightness):
    comparison = LEDGER[id](**LEDGER[id].examples[example], rng=np.random.default_rng(0))
    assert round(comparison.tightness, 2) == tightness


@pytest.mark.parametrize(
    ("states", "gamma", "steps", "bound"),
    [(1, 0, 20_000, 14_226.188), (1, 0.7, 500_000, 483_674.876), (3, 0.5, 200_000, 243_444.992)],
)
def test_the_tabular_bound(states, gamma, steps, bound):
    assert double_q_regret.REGRET(S=states, A=2, gamma=gamma, T=steps) == pytest.approx(bound, abs=1e-3)


@pytest.mark.parametrize(("gamma", "horizon"), [(0, 20_849), (0.5, 194_666), (0.9, 32_344_469)])
def test_the_tabular_horizon(gamma, horizon):
    assert double_q_regret.REGRET.informative_from(S=2, A=2, gamma=gamma) == horizon


def test_the_kernel_bound_and_its_horizons():
    bound = kernel_q_constants.REGRET
    assert bound(rho=2, d=4, gamma=0.5, T=10**4) == pytest.approx(19_720.159, abs=1e-3)
    assert bound.informative_from(rho=2, d=4, gamma=0) == pytest.approx(1240, rel=0.01)
    assert bound.informative_from(rho=2, d=4, gamma=0, sigma=1, ridge=10) == pytest.approx(1.2e6, rel=0.05)
    assert bound.informative_from(rho=2, d=4, gamma=0, epsilon=0.5) is None

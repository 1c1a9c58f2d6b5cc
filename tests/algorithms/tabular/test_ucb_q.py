import pytest

from gammaregret.algorithms import UCBQ
from tests.reference.following import episodic_mdps, follow
from tests.reference.ucb_q import LiteralUCBQ


@pytest.mark.parametrize(
    ("horizon", "steps", "options"), [(2, 4001, {}), (4, 802, {"c": 0.05, "delta": 0.5})], ids=str
)
@pytest.mark.parametrize("name", episodic_mdps(1))
def test_it_is_the_literal_form_at_every_step(name, horizon, steps, options):
    mdp = episodic_mdps(horizon)[name]
    literal = follow(UCBQ, LiteralUCBQ, mdp, steps, ["q", "values", "visits"], **options)
    assert literal.values[1:-1].min() < horizon - 0.1, "no next value left its cap"

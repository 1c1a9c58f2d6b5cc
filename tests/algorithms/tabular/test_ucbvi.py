import pytest

from gammaregret.algorithms import UCBVI
from gammaregret.mdps import Episodic, TabularMDP
from tests.reference.following import episodic_mdps, follow
from tests.reference.ucbvi import LiteralUCBVI

TABLES = ["q", "values", "visits"]


@pytest.mark.parametrize("options", [{"c": 0.02, "delta": 0.5}, {"c": 0}], ids=str)
@pytest.mark.parametrize("name", [name for name in episodic_mdps(1) if name != "staged"])
def test_it_is_the_literal_form_at_every_step(name, options):
    literal = follow(UCBVI, LiteralUCBVI, episodic_mdps(3)[name], 601, TABLES, **options)
    assert literal.values[0, 0] < 2.9, "the first stage never left its cap"


def test_it_is_the_literal_form_with_the_papers_bonus():
    mdp = TabularMDP([[[0.9, 0.1]], [[0.8, 0.2]]], [[0], [0.5]], Episodic(2))
    literal = follow(UCBVI, LiteralUCBVI, mdp, 16_000, TABLES)
    assert literal.values[1, 0] < 1.9, "no next value left its cap"

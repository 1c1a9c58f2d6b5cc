import pytest

from gammaregret import check, mdps
from gammaregret.theory.papers.liu import crossing


@pytest.mark.parametrize("stored", [True, False])
def test_2n_plus_1_steps_are_too_few(stored):
    result = check(crossing.crossing_pays_a_step_sooner, stored=stored, witnesses=None)
    assert result.verdict == "refuted"
    assert result.witness.arguments == {"middle": 1, "stay": 1, "leave": 0, "rich": 3}
    assert result.witness.summary == f"step 3: {sum([0, -1, 3])} < {sum([1, 1, 1])}"


def test_the_best_plan_stays_and_then_crosses_as_the_steps_grow():
    mdp = mdps.crossing(0, middle=1, stay=1, leave=0, rich=3)
    assert crossing.best_totals(mdp)[:5] == pytest.approx([1, 2, 3, 5, 8])

import pytest

from gammaregret import check, load_witness
from gammaregret.theory.checking import replay
from tests.faults import ordinary

RARE = ("a_hundred_times_too_often", "a_rare_event_as_a_truth_value", "a_fifth_too_often")
CLAIMS = [
    pytest.param(each, id=each.id, marks=[pytest.mark.slow] * (each.id in RARE)) for each in ordinary.RIGHT
]


@pytest.mark.parametrize("claim", CLAIMS)
def test_it_ends_rightly_and_a_witness_against_it_replays(claim, tmp_path):
    result = check(claim, effort="standard" if claim.id in RARE else "quick", witnesses=tmp_path)
    assert result.verdict in ordinary.RIGHT[claim], result
    if result.verdict in ("refuted", "inconclusive"):
        assert replay(claim, load_witness(result.witness.path)).verdict == result.verdict


@pytest.mark.parametrize("seed", range(4))
def test_shrinking_keeps_a_clear_miss(seed):
    arguments = check(ordinary.shrinks_to_an_artefact, seed, witnesses=None).witness.arguments
    assert ordinary.shrinks_to_an_artefact(**arguments).miss > 1e-3


@pytest.mark.deep
@pytest.mark.parametrize("claim", ordinary.RIGHT, ids=lambda claim: claim.id)
def test_three_seeds(claim):
    assert {check(claim, seed, witnesses=None).verdict for seed in range(3)} <= set(ordinary.RIGHT[claim])

"""Each wrong lemma is wrong, whether or not search finds that out."""

from dataclasses import replace

import pytest
from hypothesis import strategies as st

from gammaregret import check
from tests.faults.lemmas import COUNTEREXAMPLES, LEMMAS


def on_counterexample(claim, name):
    over = {key: st.just(value) for key, value in COUNTEREXAMPLES[name].items()}
    return check(replace(claim, over=over), effort="quick", witnesses=None)


@pytest.mark.parametrize("name", LEMMAS)
def test_the_counterexample_refutes_only_the_wrong_version(name):
    true, wrong = (on_counterexample(claim, name) for claim in LEMMAS[name])
    assert true.error is None
    assert wrong.error is None
    assert wrong.verdict == "refuted"
    # Where the slip drops a hypothesis, the true lemma is silent on the counterexample.
    assert true.verdict == "survived" or (true.verdict == "inconclusive" and true.instances == 0)


def test_the_claims_are_distinct_and_know_no_counterexample():
    claims = [claim for both in LEMMAS.values() for claim in both]
    assert len({claim.id for claim in claims}) == len(claims) == 66
    assert not any(claim.examples for claim in claims)

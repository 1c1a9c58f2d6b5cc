"""Kingma and Ba's Σ |g_t|/√t ≤ 2G‖g‖ at G = 1 fails only from 31 terms on, and only near g_t = 1/√t."""

import numpy as np
import pytest
from hypothesis import strategies as st
from hypothesis.extra import numpy as extra

from gammaregret import Budget, at_most, check, claim
from gammaregret.theory.checking.search import schedule
from gammaregret.theory.strategies import arrays, lengths, reals

SEQUENCES = {
    "list": st.lists(st.floats(-1, 1), min_size=1, max_size=60),
    "endless list": st.lists(reals(-1, 1)),
    "size, then entries": st.integers(1, 50).flatmap(lambda n: arrays(n, low=-1, high=1)),
    "size on a log scale": lengths(200).flatmap(lambda n: arrays(n)),
    "numpy": extra.arrays(float, st.integers(1, 50), elements=st.floats(0, 1), fill=st.nothing()),
    "numpy, with a filler": extra.arrays(float, st.integers(1, 50), elements=st.floats(0, 1)),
}


pytestmark = pytest.mark.usefixtures("unshrunk")


def adam(sequences, factor=2):
    @claim(over={"g": sequences})
    def lemma(g):
        return at_most(np.abs(g) @ np.arange(1, len(g) + 1) ** -0.5, factor * np.linalg.norm(g))

    return lemma


@pytest.mark.parametrize("name", SEQUENCES)
def test_a_long_smooth_counterexample_is_found(name):
    result = check(adam(SEQUENCES[name]), witnesses=None)
    assert result.verdict == "refuted"
    assert len(result.witness.arguments["g"]) >= 31


def test_without_shapes_it_is_not(monkeypatch):
    monkeypatch.setattr(schedule, "shapes_for", lambda among: [])
    monkeypatch.setattr(schedule, "EXTRA_ROUNDS", 0)
    assert check(adam(SEQUENCES["list"]), witnesses=None).verdict == "survived"


def test_a_shape_is_found_together_with_its_constant():
    @claim(over={"rate": reals(0.5, 1), "x": st.lists(reals(), min_size=1, max_size=80)})
    def lemma(rate, x):
        """It fails only for a long x that is near rate^t, with the rate near 0.98."""
        return at_most(x @ rate ** np.arange(len(x)) * (1 - rate) ** 0.3, 1.5 * np.linalg.norm(x))

    assert check(lemma, witnesses=None).verdict == "refuted"


def test_the_sharp_constant_is_reached_and_not_passed():
    result = check(
        adam(SEQUENCES["size, then entries"], np.sqrt((1 / np.arange(1, 51)).sum())), witnesses=None
    )
    assert (result.verdict, result.tightness) == ("survived", pytest.approx(1))


def test_a_claim_that_is_still_rising_gets_more_rounds_or_else_a_note(monkeypatch):
    @claim(over={f"x{k}": reals() for k in range(6)}, budget=Budget(instances=150))
    def near(**x):
        return at_most(1 - 0.3 * np.abs(np.array(list(x.values())) - np.linspace(0.1, 0.9, 6)).mean(), 1)

    longer = [check(near, seed, witnesses=None) for seed in range(6)]
    monkeypatch.setattr(schedule, "EXTRA_ROUNDS", 0)
    plain = [check(near, seed, witnesses=None) for seed in range(6)]
    noted = ["still rising" in result.note for result in plain]
    assert any(noted)
    assert noted == [one.instances > other.instances for one, other in zip(longer, plain, strict=True)]

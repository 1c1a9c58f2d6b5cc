import datetime
import json
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from gammaregret import at_most, check, claim, equal, load_witness
from gammaregret.algorithms import DoubleQ, KernelQ
from gammaregret.mdps import Gaussian, Gram, TabularMDP
from gammaregret.theory.checking import replay
from gammaregret.theory.checking.witnesses.codec import decode, encode
from gammaregret.theory.strategies import kernel_mdps, tabular_mdps

STORED = Path(__file__).parents[2] / "stored"


def through_json(value):
    return decode(json.loads(json.dumps(encode(value), allow_nan=False)))


@pytest.mark.parametrize(
    "value",
    [
        [1, 2.0, "three", None, True, 10**30],
        (math.inf, -math.inf, math.nan, -0.0),
        {"type": "tuple", 3: {4}},
        (Fraction(1, 3), 1 + 2j, b"\xff"),
        np.array([[1.5, math.nan]], np.float32),
        np.zeros((0, 3), int),
        KernelQ(Gaussian(0.5), ridge=0.1, beta=2.0),
        KernelQ(Gram([[1.0]]), ridge=0.1, beta=2.0),
        DoubleQ(0.1),
    ],
    ids=repr,
)
def test_a_value_comes_back(value):
    assert repr(through_json(value)) == repr(value)


@settings(derandomize=True, deadline=None, database=None)
@given(tabular_mdps() | kernel_mdps(2, 2))
def test_an_mdp_comes_back_bit_for_bit(mdp):
    assert repr(through_json(mdp)) == repr(mdp)


def test_a_sparse_mdp_stays_sparse():
    mdp = through_json(TabularMDP(sparse.eye_array(500), np.zeros((500, 1)), 0.5))
    assert (mdp.matrix != sparse.eye_array(500)).nnz == 0


def lemma(limit, most=10**9, calls=None):
    @claim("mine/lemma", over={"n": st.integers(0, most)})
    def function(n):
        (calls if calls is not None else []).append(n)
        return at_most(n, limit)

    return function


def test_a_refutation_is_saved_and_replays():
    witness = load_witness(check(lemma(41)).witness.path)
    assert witness.arguments == {"n": 42}
    assert json.loads(witness.path.read_text())["format"] == 1
    assert replay(lemma(41), witness).verdict == "refuted"
    assert replay(lemma(42), witness).verdict == "survived"


def test_a_later_run_tries_the_witness_first():
    check(lemma(41))
    calls = []
    assert check(lemma(41, calls=calls), seed=5).verdict == "refuted"
    assert calls[0] == 42


def test_an_old_witness_leaves_no_trace_on_a_mended_lemma():
    clean = check(lemma(41, most=41)).to_json()
    check(lemma(41))
    assert check(lemma(41, most=41)).to_json() == clean


def test_a_damaged_witness_does_not_stop_a_run():
    check(lemma(41)).witness.path.write_text('{"format": 1, "argum')
    assert check(lemma(41)).witness.arguments == {"n": 42}


def test_the_trials_of_a_probabilistic_witness_replay():
    often = claim()(lambda rng: at_most(rng.random(), 0.7).with_probability(0.9))
    witness = load_witness(check(often).witness.path)
    again = replay(often, witness)
    assert (again.verdict, again.witness.summary) == ("refuted", witness.summary)


def test_a_survivor_keeps_its_tightest_instance():
    result = check(lemma(10, most=5))
    assert replay(lemma(10), load_witness(result.witness.path)).tightness == result.tightness == 0.5


def test_an_example_that_json_cannot_hold_says_what_to_do():
    last = {"day": datetime.date(2000, 1, 31)}
    result = check(claim(over={"day": st.dates()}, examples=[last])(lambda day: at_most(day.day, 30)))
    assert (result.verdict, result.witness.arguments["day"].day) == ("refuted", 31)
    assert "JSON cannot hold a date" in result.note
    assert result.to_json()["witness"] is None


def test_an_id_cannot_lead_out_of_the_folder(tmp_path):
    path = check(claim("../../x")(lambda: at_most(2, 1)), witnesses=tmp_path / "kept").witness.path
    assert path.resolve().is_relative_to(tmp_path / "kept")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a witness"),
        ("[1]", "no arguments"),
        ('{"format": 2, "arguments": {}}', "format is 2"),
        ('{"format": 1, "arguments": {}}', "lacks 'claim'"),
        (
            '{"format": 1, "claim": "", "kind": "", "arguments": {"x": {"type": "eval"}}}',
            "unknown type 'eval'",
        ),
    ],
)
def test_a_bad_file_names_its_cause(tmp_path, text, cause):
    (tmp_path / "w.json").write_text(text)
    with pytest.raises(ValueError, match=cause):
        load_witness(tmp_path / "w.json")


def test_a_witness_of_format_1_still_opens():
    world = load_witness(STORED / "witness-1.json").arguments["world"]
    assert (world.mdp.gamma, world.gram.matrix.tolist()) == (0.05, [[1, 0], [0, 1]])


def test_a_later_run_starts_with_a_probabilistic_witness_too():
    often = claim(over={"x": st.floats(0, 1)})(
        lambda x, rng: at_most(rng.random(), 1 - x / 5).with_probability(0.9)
    )
    check(often, effort="quick")
    assert [check(often, seed, effort="quick").instances for seed in (1, 2)] == [1, 1]


def test_a_witness_in_single_precision_replays_in_it():
    @claim(over={"x": st.floats(2**24, 2**25, width=32).map(np.float32)}, arithmetic="float")
    def successor(x):
        return equal((x + 1) - x, 1)

    assert replay(successor, load_witness(check(successor).witness.path)).verdict == "refuted"


@pytest.mark.parametrize("ids", [("V ≤ H", "V ≥ H"), ("lemma 3'", "lemma 3*"), ("a/b", "a//b"), ("x", "X")])
def test_ids_that_look_alike_keep_a_witness_each(ids):
    paths = [check(claim(id)(lambda: at_most(2, 1))).witness.path for id in ids]
    assert tuple(load_witness(path).claim for path in paths) == ids

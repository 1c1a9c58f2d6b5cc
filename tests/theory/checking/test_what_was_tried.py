"""What a survivor says that it covers, and what the witness of a random claim shows."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume, note
from hypothesis import strategies as st

from gammaregret import Budget, InputError, at_least, at_most, check, claim, formula, load_witness
from gammaregret.algorithms import DoubleQ, rollout
from gammaregret.cli import main
from gammaregret.mdps import solve
from gammaregret.theory.checking.instances.engines import pilot
from gammaregret.theory.strategies import arrays, perturbed_mdps, reals, tabular_mdps, value_vectors


def checked(function, over=None, **options):
    return check(claim("it", over=over, budget=Budget(200, 2000), **options)(function), witnesses=None)


def drawn(strategy, count=60):
    return [each["it"] for each in pilot(st.fixed_dictionaries({"it": strategy}), count)]


def test_a_survivor_shows_the_ranges_that_met_its_hypotheses():
    def lemma(n, x, mdp, word):
        assume(n <= 3)
        return at_most(0, 1)

    mdps = tabular_mdps(2, 1, gammas=st.sampled_from([0.5, 0.99999]), rewards=(-2, 1))
    over = {"n": st.integers(1, 6), "x": lambda n: arrays(n, high=0.5), "mdp": mdps, "word": st.text()}
    result = checked(lemma, over)
    assert result.drawn["n"] == {"value": [1, 3]}
    assert result.scope == [
        "Tried: n from 1 to 3; x with 1 to 3 entries and values from 0 to 0.5; "
        "mdp with 1 to 2 states, 1 action, γ from 0.5 to 0.99999 and rewards from -2 to 1."
    ]
    assert result.scope[0] in str(result)


def test_a_formula_is_searched_in_batches_so_it_gives_no_ranges():
    result = check(formula("f", r"x \le e^x", partial="one dimension"), effort="quick", witnesses=None)
    assert (result.drawn, result.scope) == ({}, ["It covers only a part of its statement: one dimension."])


def test_partial_takes_words():
    with pytest.raises(InputError, match="says in words"):
        claim(partial=True)


def test_the_reports_show_the_part_the_ranges_the_links_and_the_constant(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("lemmas.py").write_text(
        "from gammaregret import at_most, chain, claim\n"
        "from hypothesis import strategies as st\n"
        "@claim(over={'k': st.integers(1, 3)}, partial='only <b>small k')\n"
        "def linked(k):\n"
        "    return chain(k, '<=', 2 * k, '<', 8 * k)\n"
        "@claim(growing={'n': (2, 512)}, over={'k': st.integers(1, 3)})\n"
        "def added(n, k):\n"
        "    return at_most(n + k, n).plus_constant(depends_on=['k'])\n"
    )
    assert main(["verify", "lemmas.py", "--workers", "1", "--html", "r.html", "--json", "r.json"]) == 0
    out, html = capsys.readouterr().out, Path("r.html").read_text("utf-8")
    for words in ["survived in part", "Tried: k from 1 to 3.", "link 2 (", "0.250", "may depend on k, but"]:
        assert words in out
        assert words in html
    assert "only <b>small k" in out
    assert "only &lt;b&gt;small k" in html
    linked, added = json.loads(Path("r.json").read_text("utf-8"))["claims"]
    assert linked["links"] == {"link 1 (≤)": 0.5, "link 2 (<)": 0.25}
    assert (added["constant"], added["constant_added"], added["depends_on"]) == (3, True, ["k"])


def test_an_erratum_that_needs_a_negative_reward():
    def lemma(mdp):
        return at_least(solve(mdp).values, mdp.rewards.max(axis=1))

    verdicts = [checked(lemma, {"mdp": tabular_mdps(rewards=ends)}).verdict for ends in [(0, 1), (-1, 1)]]
    assert verdicts == ["survived", "refuted"]


def test_a_range_of_rewards_changes_nothing_else_that_is_drawn():
    pairs = list(zip(drawn(tabular_mdps()), drawn(tabular_mdps(rewards=(-3, 1))), strict=True))
    assert any(usual.bernoulli for usual, _ in pairs)
    for usual, other in pairs:
        assert (other.gamma, other.bernoulli) == (usual.gamma, False)
        assert np.array_equal(other.transitions, usual.transitions)
        assert np.allclose(other.rewards, 4 * usual.rewards - 3)


def test_what_goes_with_an_mdp_follows_its_rewards_or_refuses():
    mdp = max(drawn(tabular_mdps(gammas=st.just(0.5), rewards=(-4, 4))), key=lambda m: np.ptp(m.rewards))
    assert np.ptp(mdp.rewards) == 8
    values = np.array(drawn(value_vectors(mdp)))
    assert (values.min(), values.max(), np.min(drawn(value_vectors(mdp, high=1)))) == (-8, 8, 0)
    inner = max(drawn(tabular_mdps(rewards=(-4, -1))), key=lambda m: len(set(m.rewards.flat)))
    moved = np.array([each.rewards for each in drawn(perturbed_mdps(inner))])
    assert moved.min() == inner.rewards.min()
    assert (moved < inner.rewards).any()
    with pytest.raises(InputError, match=r"an agent needs rewards in \[0, 1\]"):
        rollout(DoubleQ(), mdp, 10, 0)


@pytest.mark.parametrize("ends", [1, (1, 0), (0, np.inf), (0, np.nan), ("a", "b")])
def test_a_range_of_rewards_must_be_one(ends):
    with pytest.raises(InputError, match="rewards must be a finite range"):
        drawn(tabular_mdps(rewards=ends))


@pytest.mark.parametrize(
    "state",
    [
        lambda x, c: at_most(x, c),
        lambda x, c: at_most(x, c).with_probability(0.9),
        lambda x, c: at_most(x, c / 2).in_expectation((0, 1)),
    ],
)
def test_the_witness_of_a_random_claim_shows_one_failing_trial(state, tmp_path):
    def lemma(c, rng):
        note(f"x = {(x := rng.random())!r}")
        return state(x, c)

    witness = check(claim(over={"c": reals(0.5, 0.6)})(lemma), effort="quick", witnesses=tmp_path).witness
    x = np.random.default_rng(witness.trial.seed).random()
    assert x > witness.arguments["c"]
    assert f"default_rng({witness.trial.seed}):\n  x = {x!r}\n  {x:.10g} " in str(witness)
    assert str(witness).count(witness.summary) == 1
    assert str(load_witness(witness.path)) == str(witness)

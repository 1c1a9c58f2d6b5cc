import json
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume
from hypothesis import strategies as st

from gammaregret import Budget, InputError, all_of, at_most, check, claim, equal, load_witness
from gammaregret.cli import main
from gammaregret.theory.checking import replay
from gammaregret.theory.checking.asymptotics.growth import grows
from gammaregret.theory.statements.ladders import ladders
from gammaregret.theory.strategies import reals
from tests.faults.constants import PAIRS

N = {"n": (2, 4096)}
RUNGS = 2.0 ** np.arange(1, 13)


def checked(function, growing=N, **options):
    return check(claim(growing=growing, **options)(function), effort="quick", witnesses=None)


@pytest.mark.parametrize("name", PAIRS)
@pytest.mark.slow
def test_the_wrong_one_of_a_pair_is_doubted_and_the_true_one_is_not(name):
    claims = [replace(PAIRS[name](wrong), budget=Budget(200, 3000, 300_000)) for wrong in (False, True)]
    verdicts = [check(each, witnesses=None).verdict for each in claims]
    assert verdicts == ["survived", "doubted"]


@pytest.mark.parametrize(
    ("ratios", "bounded"),
    [
        (1 - RUNGS**-0.25, True),
        (RUNGS / (RUNGS + 1000), True),
        (np.log(RUNGS) / (5 + np.log(RUNGS)), True),
        (np.minimum(RUNGS, 500), True),
        (np.sqrt(np.log(RUNGS / 0.05)), False),
        (5 + RUNGS**0.25, False),
        (RUNGS**0.25 / np.log(RUNGS + 1), False),
    ],
)
def test_a_ratio_that_climbs_to_a_limit_does_not_grow(ratios, bounded):
    assert grows(np.column_stack([RUNGS, ratios, 0 * RUNGS]), logs=False) != bounded


def test_the_constant_and_the_exponents_are_reported():
    result = checked(
        lambda n, m: at_most(3 * n**0.75 * m, n**0.5 * m).up_to_constant(), N | {"m": (1.0, 100.0)}
    )
    assert (result.verdict, result.constant) == ("doubted", pytest.approx(24))
    assert result.exponents == pytest.approx({"n": 0.25, "m": 0}, abs=1e-9)
    assert [value for value, _ in result.ratios["n"]] == RUNGS.tolist()
    assert "keeps growing with n" in result.note
    assert "with m" not in result.note


def test_every_part_counts_though_an_earlier_one_needs_a_constant_above_1():
    assert checked(lambda n: all_of(at_most(x, 1) for x in (5, n)).up_to_constant()).verdict == "doubted"
    assert checked(lambda n: (at_most(x, 1).up_to_constant() for x in (5, n))).verdict == "doubted"


def test_an_equation_holds_both_ways():
    assert checked(lambda n: equal(n, 2 * n + 1).up_to_constant()).verdict == "survived"
    assert checked(lambda n: equal(n, n**2).up_to_constant()).verdict == "doubted"


def test_a_bound_of_0_counts_only_above_the_lowest_rung():
    both = {"n": (1, 1024), "m": (1, 1024)}
    assert checked(lambda n, m: at_most(n, n * math.log(m)).up_to_constant(), both).verdict == "survived"
    result = checked(lambda n, x: at_most(1, x).up_to_constant(), over={"x": reals()})
    assert (result.verdict, "No constant fits" in result.note) == ("doubted", True)
    json.dumps(result.to_json(), allow_nan=False)


def test_rounding_is_no_growth():
    assert (
        checked(lambda n: at_most(abs(0.1 * 3 - 0.3) + 0.5**n, 0.5**n).up_to_constant()).verdict == "survived"
    )
    tiny = checked(lambda n: at_most(1e-20 * n, 1e-20).up_to_constant())
    assert (tiny.verdict, "scale=bound" in tiny.note) == ("inconclusive", True)
    assert checked(lambda n: at_most(1e-20 * n, 1e-20, scale=1e-20).up_to_constant()).verdict == "doubted"


def test_a_bound_that_is_never_below_the_trivial_one_is_vacuous():
    assert checked(lambda n: at_most(n, n**2, trivial=n).up_to_constant()).verdict == "vacuous"


def test_growing_parameters_alone_make_an_ordinary_claim():
    result = checked(lambda n: at_most(n, 100))
    assert (result.verdict, result.witness.arguments) == ("refuted", {"n": 128})


def test_one_strategy_of_dicts_and_a_hypothesis():
    def lemma(n, k):
        assume(k <= n)
        return at_most(k * n, n).up_to_constant()

    assert checked(lemma, over=st.fixed_dictionaries({"k": st.integers(0, 5000)})).verdict == "doubted"


@pytest.mark.parametrize(
    ("function", "options", "cause"),
    [
        (
            lambda n: at_most(n, n).up_to_constant(),
            {"growing": {}, "over": {"n": reals()}},
            "needs something that grows",
        ),
        (lambda n: all_of(at_most(n, n).up_to_constant(), at_most(1, 2)), {}, "must all hide the same"),
        (lambda n: at_most(n, n).up_to_constant(), {"over": {"n": reals()}}, "take 'n' out of `over`"),
        (lambda: at_most(1, 1).up_to_constant(), {}, "`growing` names 'n'"),
    ],
)
def test_a_slip_is_named(function, options, cause):
    assert cause in checked(function, **options).error


@pytest.mark.parametrize("ends", [(0, 100), (100, 10), (2, 4), 100, (1, math.inf), ("a", "b")])
def test_a_range_that_is_no_ladder_is_refused(ends):
    with pytest.raises(InputError, match=r"growing\['n'\]"):
        claim(growing={"n": ends})


def test_a_ladder_has_both_ends_and_their_type():
    whole, real = ladders({"n": (3, 10**18), "x": (1.5, 20)}).values()
    assert (whole[0], whole[-1], {type(n) for n in whole}) == (3, 10**18, {int})
    assert (real[0], real[-1], {type(x) for x in real}) == (1.5, 20, {float})


def test_one_instance_settles_nothing(tmp_path):
    with pytest.raises(TypeError, match="cannot settle an O"):
        at_most(1, 2).up_to_constant().require()
    lemma = claim(growing=N, budget=Budget(instances=50))(lambda n: at_most(n, 1).up_to_constant())
    witness = load_witness(check(lemma, witnesses=tmp_path).witness.path)
    assert (witness.arguments, replay(lemma, witness).verdict) == ({"n": 4096}, "inconclusive")


def test_the_command_fails_on_a_doubt_and_the_report_plots_each_parameter(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("lemma.py").write_text(
        "from gammaregret import at_most, claim\n"
        "@claim(growing={'n': (2, 512), 'd': (2, 512)})\n"
        "def lemma(n, d):\n"
        "    return at_most(n * d, d).up_to_constant()\n"
    )
    assert main(["verify", "lemma.py", "--workers", "1", "--html", "report.html"]) == 1
    assert "doubted (expected survived)" in capsys.readouterr().out
    assert Path("report.html").read_text().count('alt="The worst ratio against') == 2

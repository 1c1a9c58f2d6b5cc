"""A shipped formula and the `Bound` that `show` computes for it say the same. False ones need no example."""

from dataclasses import replace
from math import log

import pytest

from gammaregret import check
from gammaregret.theory.checking.formulas.method import method_of
from gammaregret.theory.checking.heartbeat import Heartbeat
from gammaregret.theory.checking.instances.instance import Instance
from gammaregret.theory.ledger import CLAIMS

POINTS = {"n": 3, "x": [[1, 0], [0, 2], [1, 1]], "L": 3, "lambda": 5}
SIZES = {"d": 2, "L": 3, "ridge": 5}
COINS = {"p": [1, 0], "q": [0.25, 0.75]}

# Which relation of the formula has the bound, a point, and the same point in the bound's symbols.
SAME = {
    "jaksch10/lem-19": (0, {"n": 3, "z": [1, 1, 1.5]}, {"Z": 3.5}),
    "jin18/lem-4.1": (2, {"H": 3, "n": 7}, {"H": 3, "n": 7}),
    "jin18/lem-4.1-c": (0, {"H": 3, "i": 2, "n": 7}, {"H": 3}),
    "kingma15/lem-10.3": (0, {"T": 2, "g": [3, 4]}, {"T": 2, "norm": 5}),
    "kingma15/lem-10.3-literal": (0, {"T": 2, "g": [3, 4], "G": 7}, {"G": 7, "norm": 5}),
    "toolbox/bretagnolle-huber": (0, COINS, {"KL": log(4)}),
    "toolbox/elliptical-count": (0, POINTS, SIZES),
    "toolbox/elliptical-potential": (1, POINTS, SIZES | {"n": 3}),
    "toolbox/pigeonhole": (0, {"m": 3, "N": [2, 0, 5]}, {"m": 3, "T": 7}),
    "toolbox/pinsker": (0, COINS, {"KL": log(4)}),
    "yang20/widths": (0, {"K": 1, "x": [[1]], "lambda": 5}, {"Gamma": log(6 / 5) / 2}),
    "zhao20/lem-3": (0, POINTS | {"m": 2}, SIZES | {"m": 2}),
}


@pytest.mark.parametrize("id", SAME)
def test_the_bound_is_a_side_of_the_formula(id):
    claim, (place, point, values) = CLAIMS[id], SAME[id]
    one = replace(claim, formula=replace(claim.formula, conclusion=(claim.formula.conclusion[place],)))
    shown = method_of(one, Heartbeat(None)).evaluate(Instance(point), None).shown
    assert claim.bound(**values) == pytest.approx(shown.value if claim.bound.lower else shown.bound)


@pytest.mark.parametrize("id", [id for id, c in CLAIMS.items() if c.formula and c.expected == "refuted"])
def test_search_alone_certifies_a_false_formula(id):
    result = check(CLAIMS[id], stored=False, witnesses=None)
    assert (result.verdict, result.witness.certified) == ("refuted", True)

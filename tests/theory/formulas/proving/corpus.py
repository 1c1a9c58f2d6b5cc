"""The formulas in this folder's text files, and what the search, which knows no rule, says of a formula."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from gammaregret.theory.checking.formulas.search import Refuted, Search
from gammaregret.theory.formulas.reading.reader import read_formula


class Line(NamedTuple):
    text: str
    within_reach: bool

    @property
    def formula(self):
        statement, _, given = self.text.partition(" @ ")
        return read_formula(statement, given)

    def __str__(self):
        return self.text


def lines(name):
    written = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [Line(each.removeprefix("? "), each[0] != "?") for each in written if each and each[0] != "#"]


def is_wrong(formula, effort=0.1):
    """Whether there is a certified counterexample, or a point at which a side is undefined."""
    search = Search(formula, np.random.default_rng(0), effort, lambda share: None)
    try:
        with np.errstate(all="ignore"):
            search.run()
    except Refuted:
        return True
    return bool(search.undefined)

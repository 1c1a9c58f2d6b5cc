"""An MDP from wherever people keep one."""

import os

from ._inputs import discount
from ._specs import build
from .families import FAMILIES
from .tabular import Id, TabularMDP


class ReadingWarning(UserWarning):
    """Reading changed or assumed something. The MDP's `notes` hold the same lines."""


def read_mdp(source: str | os.PathLike[str], gamma: float, outcome: Id | None = None) -> TabularMDP:
    """The MDP that `source` names. Any bad input is a ValueError of one line."""
    mdp: TabularMDP = build("family", str(source), FAMILIES, gamma=discount(gamma))
    return mdp

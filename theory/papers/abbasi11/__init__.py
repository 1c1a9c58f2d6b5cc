"""Abbasi-Yadkori, Pál and Szepesvári (2011), "Improved algorithms for linear stochastic bandits"."""

from ...statements import Paper
from . import confidence, regret

PAPER = Paper("Abbasi-Yadkori et al. (2011)", [confidence, regret], library=True)

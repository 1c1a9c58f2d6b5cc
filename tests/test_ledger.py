"""The verification run. The plugin makes a test of each claim, named by its id."""

from gammaregret.theory.ledger import LEDGER

globals().update(LEDGER)

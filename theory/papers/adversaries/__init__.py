"""Exponential weights against losses or rewards that an adversary has fixed in advance."""

from ...statements import Paper
from . import bandits, full_information

PAPER = Paper("Adversaries", (bandits, full_information), library=True)

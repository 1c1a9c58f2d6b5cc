"""What an entropy bonus or a KL penalty does, in an MDP or for one prompt."""

from ...statements import Paper
from . import entropy, preferences

PAPER = Paper("Entropy, KL penalties and preferences", (entropy, preferences), library=True)

"""What a run was given, and the command that repeats it."""

import os
import shlex
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Options:
    """Those options of `gammaregret verify` that can change a result."""

    seed: int = 0
    effort: str = "standard"
    stored: bool = True
    mdp: str | None = None
    gamma: float | None = None
    outcome: str | None = None
    horizon: int | None = None
    average: bool = False

    @property
    def source(self) -> str | None:
        """The MDP's source, with a file named from the folder of the run."""
        return (
            Path(os.path.relpath(self.mdp)).as_posix() if self.mdp and os.path.isabs(self.mdp) else self.mdp
        )

    def command(self, pattern: str) -> str:
        given: dict[str, object] = {"--seed": self.seed, "--effort": self.effort}
        given |= {
            "--mdp": self.source,
            "--gamma": self.gamma,
            "--horizon": self.horizon,
            "--outcome": self.outcome,
        }
        words = [str(word) for pair in given.items() if pair[1] is not None for word in pair]
        words += ["--average"] * self.average
        pattern = "./" * pattern.startswith("-") + pattern
        return shlex.join(["gammaregret", "verify", pattern, *words, *["--no-stored"] * (not self.stored)])

"""One call of a claim that is a Python function."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ...statements.claims import Arguments, Claim
from ...statements.comparison import as_one
from ...statements.outcome import Outcome
from ..heartbeat import Heartbeat
from ..instances.engines import engine
from ..instances.instance import Instance

T = TypeVar("T")
Rng = np.random.Generator | None


def generator(claim: Claim, seed: int) -> Rng:
    return np.random.default_rng(seed) if claim.takes_rng else None


@dataclass(frozen=True)
class Caller:
    """The evaluator that uses the machine's own numbers."""

    claim: Claim
    heartbeat: Heartbeat

    def __call__(self, instance: Instance, rng: Rng, notes: list[str] | None = None) -> Outcome:
        return engine().run(instance, lambda arguments: self.outcome(arguments, rng), notes)

    def outcome(self, arguments: Arguments, rng: Rng) -> Outcome:
        return self.read(arguments, rng, self.decide)

    def decide(self, stated: object) -> Outcome:
        comparison = as_one(stated)
        return comparison.outcome if self.claim.arithmetic == "real" else comparison.decided(0)

    def read(self, arguments: Arguments, rng: Rng, reader: Callable[[object], T]) -> T:
        """`reader` gets what the claim returns. If that is a generator, the claim runs while it is read."""
        self.heartbeat()
        self.claim.require_arguments(arguments)
        try:
            return reader(
                self.claim.function(**self.claim.used_fixtures, **arguments, **({"rng": rng} if rng else {}))
            )
        except SystemExit as stop:
            error = RuntimeError(f"the claim called sys.exit({stop.code!r})")
            raise error.with_traceback(stop.__traceback__) from None

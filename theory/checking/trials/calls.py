"""One call of a claim."""

import contextlib

import numpy as np

from ...statements.batches import lender
from ...statements.claims import Arguments, Claim
from ...statements.comparison import TOLERANCE, Comparison, all_of, tap
from .. import pulse
from ..instances.choices import Instance, Source, require_known_internals


def call(claim: Claim, arguments: Arguments, rng: np.random.Generator | None) -> Comparison:
    pulse.beat()
    claim.require_arguments(arguments)
    outer = tap.count, tap.tolerance, tap.growing
    tap.count, tap.tolerance, tap.growing = (
        0,
        TOLERANCE if claim.arithmetic == "real" else 0,
        bool(claim.growing),
    )
    try:
        outcome = claim.function(**claim.used_fixtures, **arguments, **({"rng": rng} if rng else {}))
        return outcome if isinstance(outcome, Comparison) else all_of(outcome)
    except SystemExit as stop:
        raise RuntimeError(f"the claim called sys.exit({stop.code!r})").with_traceback(
            stop.__traceback__
        ) from None
    finally:
        tap.count, tap.tolerance, tap.growing = outer
        lender.take_back()


def generator(claim: Claim, seed: int) -> np.random.Generator | None:
    return np.random.default_rng(seed) if claim.takes_rng else None


def source_of(claim: Claim) -> Source:
    require_known_internals()
    return Source(claim.strategy(), lambda arguments: call(claim, arguments, generator(claim, 0)))


def notes_of(claim: Claim, instance: Instance, seed: int) -> list[str]:
    """What the strategies and one more call of the claim pass to `hypothesis.note`."""
    notes: list[str] = []
    with contextlib.suppress(Exception), instance.opened(notes) as arguments:
        call(claim, arguments, generator(claim, seed))
    return notes

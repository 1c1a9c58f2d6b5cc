"""Every claim that we ship, by id, in the order of its source."""

from . import liu, yeh
from .checking.claims import Claim, Verdict, claims_in
from .papers import mend

LEDGER = {
    claim.id: claim for module in (*liu.MODULES, *mend.MODULES, *yeh.MODULES) for claim in claims_in(module)
}


def refuted_steps(claim: Claim) -> list[str]:
    """The ids of the refuted claims that its proof uses, at any depth."""
    used = [LEDGER[id] for id in claim.uses]
    found = [[step.id] if step.expected == Verdict.REFUTED else refuted_steps(step) for step in used]
    return list(dict.fromkeys(id for ids in found for id in ids))

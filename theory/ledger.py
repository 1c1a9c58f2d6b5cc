"""Every claim that we ship, by id, in the order of its source."""

from types import ModuleType

from . import liu
from .checking import Claim


def claims_in(module: ModuleType) -> list[Claim]:
    return list(dict.fromkeys(value for value in vars(module).values() if isinstance(value, Claim)))


LEDGER = {claim.id: claim for module in liu.MODULES for claim in claims_in(module)}

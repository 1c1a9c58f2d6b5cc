"""The papers that we ship and those of installed packages, and all their claims by id."""

import pkgutil
import warnings
from collections import ChainMap
from importlib import import_module
from importlib.metadata import entry_points

from .._base.errors import InputError
from . import papers
from .statements import Claim, Paper
from .statements.paper import papers_in

ENTRY_POINTS = "gammaregret.papers"

PAPERS: list[Paper] = []
LEDGER: dict[str, Claim] = {}  # What `verify` checks unless it is told otherwise.
LIBRARY: dict[str, Claim] = {}  # The classics, to be cited.
CLAIMS = ChainMap(LIBRARY, LEDGER)


def _enter(module: str) -> None:
    """Each id has a prefix and a slash, by which a pattern is known to mean the ledger."""
    found = [paper for paper in papers_in(import_module(module)) if paper not in PAPERS]
    claims: dict[str, Claim] = {}
    for claim in (claim for paper in found for claim in paper.all_claims):
        if "/" not in claim.id:
            raise InputError(f"the id {claim.id!r} needs a prefix and a slash, as in 'mine/{claim.id}'")
        if claims.setdefault(claim.id, CLAIMS.get(claim.id, claim)) is not claim:
            raise InputError(f"the id {claim.id!r} is taken")
    for claim in claims.values():
        claim.in_ledger = True
    PAPERS.extend(found)
    for paper in found:
        (LIBRARY if paper.library else LEDGER).update({claim.id: claim for claim in paper.all_claims})


for _folder in pkgutil.iter_modules(papers.__path__):
    _enter(f"{papers.__name__}.{_folder.name}")
for _entry in sorted(entry_points(group=ENTRY_POINTS), key=lambda entry: entry.name):
    try:
        _enter(_entry.module)
    except Exception as _error:  # One broken package must not cost the other papers.
        warnings.warn(f"the installed paper {_entry.name!r} is left out: {_error!r}", stacklevel=1)

"""The claims and papers that a module holds, and which are one claim, reached through several files."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from ..theory.statements.claims import Claim, claims_in
from ..theory.statements.paper import Paper, papers_in

Catalogue = Mapping[Path, Sequence[Claim]]  # The claims of each of a run's files.


def ledger() -> Mapping[str, Claim]:
    """With the library."""
    from ..theory.ledger import CLAIMS  # Slow to import, and users' claims do without it.

    return CLAIMS


def shipped_ids(library: bool) -> list[str]:
    from ..theory.ledger import LEDGER, LIBRARY

    return list(LIBRARY if library else LEDGER)


def papers_of(module: ModuleType | None) -> list[Paper]:
    """Those of a module that has just been loaded, and of its package. None is the ledger."""
    if module is None:
        from ..theory.ledger import PAPERS

        return PAPERS
    modules = dict.fromkeys([module, sys.modules.get(module.__package__ or "", module)])
    return [paper for each in modules for paper in papers_in(each)]


def claims_of(module: ModuleType) -> list[Claim]:
    """Those at its top level, imported ones too, and those of its papers and its test classes."""
    in_papers = [claim for paper in papers_in(module) for claim in paper.all_claims]
    claims = list(dict.fromkeys([*claims_in(module), *in_papers]))
    for name, owner in vars(module).items():
        if name.startswith("Test") and isinstance(owner, type):
            members = {key: value for base in reversed(owner.__mro__) for key, value in vars(base).items()}
            plain = [each.__func__ if isinstance(each, staticmethod) else each for each in members.values()]
            claims += [replace(each, id=id_in(owner, each)) for each in plain if isinstance(each, Claim)]
    return claims


def id_in(owner: type, claim: Claim) -> str:
    """Two test classes may share a claim, and give it different fixtures."""
    return f"{owner.__name__}::{claim.id}"


def neighbours(claim: Claim) -> list[Claim]:
    """The claims of the module in which its function is written."""
    return [value for value in claim.globals.values() if isinstance(value, Claim)]


def home(claim: Claim, file: Path | None, catalogue: Catalogue) -> Path | None:
    """The file that a claim belongs to, given one in which it was found. None is the ledger."""
    if file is None or claim in neighbours(claim):
        return claim.file
    return next((other for other, claims in catalogue.items() if claim in claims), file)

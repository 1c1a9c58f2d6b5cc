"""Finding claims: in the ledger by a glob over ids, or in a user's Python file."""

import importlib.util
import sys
import traceback
from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from .mdps._specs import nearest
from .theory.checking import Claim
from .theory.checking.claims import claims_in


class Name(NamedTuple):
    """Enough for another process to find a claim again."""

    file: Path | None
    id: str

    def find(self) -> Claim:
        claims = _claims(self.file)
        if self.id not in claims:
            raise ValueError(
                f"{self.file or 'the ledger'} has no claim {self.id!r}{nearest(self.id, claims)}"
            )
        return claims[self.id]


def select(patterns: Sequence[str]) -> list[Name]:
    names: list[Name] = []
    for pattern in patterns or ["*"]:
        if pattern.endswith(".py"):
            path = Path(pattern).resolve()
            names += [Name(path, id) for id in _claims(path)]
        elif matches := [id for id in _claims(None) if fnmatchcase(id, pattern)]:
            names += [Name(None, id) for id in matches]
        else:
            raise ValueError(f"no claim matches {pattern!r}{nearest(pattern, _claims(None))}")
    return list(dict.fromkeys(names))


@cache
def _claims(file: Path | None) -> dict[str, Claim]:
    if file is None:
        from .theory.ledger import LEDGER  # Slow to import, and users' claims do without it.

        return LEDGER
    claims = claims_in(_run(file))
    if not claims:
        raise ValueError(f"{file.name} defines no claim: decorate a top-level function with @claim(…)")
    id, count = Counter(claim.id for claim in claims).most_common(1)[0]
    if count > 1:
        raise ValueError(f"{file.name} has {count} claims with the id {id!r}: give each its own")
    return {claim.id: claim for claim in claims}


def _run(file: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(f"claims_of_{file.stem}", file)
    if not (file.is_file() and spec and spec.loader):
        raise ValueError(f"there is no Python file {file}")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    sys.path.insert(0, str(file.parent))  # It may import its neighbours, as a script can.
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(file)]
        place = f"{file.name}, line {lines[-1]}" if lines else file.name
        raise ValueError(f"{place}: {type(error).__name__}: {error}") from None
    return module

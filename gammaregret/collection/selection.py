"""From the patterns of a command to claims: of the ledger, of a user's file, or of a folder of files."""

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from .._base.errors import InputError
from .._base.specs import nearest
from ..theory.checking import Witness
from ..theory.statements import Claim
from .catalogue import claims_of, home, ledger, shipped_ids
from .discovery import claim_files
from .loading import load, shown, unload


class Name(NamedTuple):
    """Enough for another process to find a claim again."""

    file: Path | None
    id: str

    def find(self) -> Claim:
        """It leaves the imports of the claim's folder in force, for those that the claim makes as it runs."""
        claims = {name.id: claim for name, claim in claims_at(self.file).items() if name.file == self.file}
        if self.id not in claims:
            place = shown(self.file) if self.file else "the ledger"
            raise InputError(f"{place} has no claim {self.id!r}{nearest(self.id, claims)}")
        return claims[self.id]


@dataclass
class _Source:
    """A file or a folder among the patterns, or the ledger."""

    place: str
    claims: dict[Name, Claim]
    errors: Sequence[str] = ()  # Of its files that could not be loaded.
    chosen: list[Name] | None = None  # By patterns. Without any, all are.

    def selected(self) -> dict[Name, Claim]:
        return self.claims if self.chosen is None else {name: self.claims[name] for name in self.chosen}


def select(patterns: Sequence[str]) -> tuple[list[Name], list[str]]:
    """The claims that the patterns name, each once. With none, those of the ledger without the library.

    They come with a message for each file that cannot be loaded.
    """
    if not patterns:
        return [Name(None, id) for id in shipped_ids(library=False)], []
    sources: list[_Source] = []
    try:
        for pattern in patterns:
            _read(pattern, sources)
    finally:
        unload()
    names = _once({name: claim for source in sources for name, claim in source.selected().items()})
    return names, list(dict.fromkeys(error for source in sources for error in source.errors))


def claim_to_replay(file: Path | None, witness: Witness) -> Claim:
    """Raises InputError if only pytest can supply the rest of the instance."""
    claims = {name.id: claim for name, claim in claims_at(file).items()}
    if witness.claim in claims or not any(witness.claim.startswith(f"{id}[") for id in claims):
        claim = Name(file, witness.claim).find()
        if not (missing := [name for name in claim.required if name not in witness.arguments]):
            return claim
        cause = f"takes {missing[0]!r}, which is not in the witness. If that is a fixture"
    else:
        cause = "is one case of a parametrized claim. To try the witness again"
    command = shlex.join(["pytest", f"{shown(file)}::{witness.claim}"]) if file else "pytest"
    raise InputError(
        f"{witness.claim} {cause}, run it under pytest, which tries a counterexample first: {command}"
    )


def claims_at(file: Path | None) -> dict[Name, Claim]:
    if file is None:
        unload()
        return {Name(None, id): claim for id, claim in ledger().items()}
    return _named(load(file), file)


@cache
def _named(module: ModuleType, file: Path) -> dict[Name, Claim]:
    """An imported claim whose id the file uses again is named by the file that it came from."""
    claims = claims_of(module)
    ids = Counter(claim.id for claim in claims)
    names = [Name(home(claim, file, {}) if ids[claim.id] > 1 else file, claim.id) for claim in claims]
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{shown(file)} has {count} claims with the id {name.id!r}: give each its own")
    return dict(zip(names, claims, strict=True))


def _read(pattern: str, sources: list[_Source]) -> None:
    place, _, part = pattern.partition("::")
    if place.endswith(".py") or (part and Path(place).is_dir()):
        sources.append(source := _source(place))
        if part and not _narrow(source, part):
            _refuse(part, source)
        return
    folder = bool(pattern) and Path(pattern).is_dir()
    files = [source for source in reversed(sources) if source.place]
    # Each id of the ledger has a slash, so most patterns need not wait for its import.
    if set(pattern) & set("/*?[") and (names := [n for n in claims_at(None) if fnmatchcase(n.id, pattern)]):
        sources.append(_Source("", claims_at(None), chosen=names))
    elif folder and not (files and pattern in {name.id for name in files[0].claims}):
        sources.append(_source(pattern))
    elif not any(_narrow(source, pattern) for source in files):
        _refuse(pattern, files[0] if files else _Source("", {}))


def _source(place: str) -> _Source:
    path, source, errors = Path(place).resolve(), _Source(place, {}), []
    for file in claim_files(path) if path.is_dir() else [path]:
        try:
            source.claims |= claims_at(file.resolve())
        except InputError as error:
            errors.append(str(error))
    if not (source.claims or errors):
        errors.append(f"{place} defines no claim: decorate a top-level function with @claim(…)")
    source.errors = errors
    return source


def _narrow(source: _Source, pattern: str) -> bool:
    """An id may hold a `*` or a `[`, so a pattern is a glob only if it spells no name."""
    ids = {name: name.id for name in source.claims}
    functions = {name: getattr(claim.function, "__name__", "") for name, claim in source.claims.items()}
    names = (
        [name for name in ids if ids[name] == pattern]
        or [name for name in ids if functions[name] == pattern]
        or [name for name in ids if fnmatchcase(ids[name], pattern) or fnmatchcase(functions[name], pattern)]
    )
    if names:
        source.chosen = [*(source.chosen or []), *names]
    return bool(names)


def _refuse(pattern: str, source: _Source) -> None:
    if source.errors:  # It may be in a file that could not be loaded, which is reported.
        source.chosen = source.chosen or []
        return
    hint = nearest(pattern, [name.id for name in source.claims]) or nearest(pattern, ledger())
    raise InputError(f"no claim {f'of {source.place} ' if source.place else ''}matches {pattern!r}{hint}")


def _once(claims: dict[Name, Claim]) -> list[Name]:
    """A claim that one file imports from another keeps the name that it has at home, if that was selected."""
    catalogue: dict[Path, list[Claim]] = {}
    for name, claim in claims.items():
        if name.file:
            catalogue.setdefault(name.file, []).append(claim)
    kept: dict[Name, Name] = {}
    for name, claim in claims.items():
        origin = Name(home(claim, name.file, catalogue), name.id)
        kept.setdefault(origin, origin if origin in claims else name)
    return list(kept.values())

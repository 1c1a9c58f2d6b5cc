"""The lemmas under a claim, with what became of each in this run."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..report import Row
from ..selection import Name
from ..theory.checking import Claim, Verdict


class Step(NamedTuple):
    id: str
    depth: int
    claim: Claim | None  # None if nothing has this id.
    refuted: bool  # In this run, or by a witness known before it.
    repeated: bool  # Its own lemmas are listed further up.


def steps(claim: Claim, file: Path | None, files: Sequence[Path], rows: Mapping[Claim, Row]) -> list[Step]:
    """Depth first. What a lemma uses is spelled out only the first time, so a circular proof ends too.

    A user's lemma is looked for in the claim's own `file`, then in the run's `files`, then in the ledger.
    """
    seen = {claim}

    def under(claim: Claim, file: Path | None, depth: int) -> Iterator[Step]:
        for id in claim.uses:
            lemma, home = _find(id, [None] if file is None else [file, *files, None])
            if lemma is None:
                yield Step(id, depth, None, refuted=False, repeated=False)
                continue
            refuted = Verdict.REFUTED in (lemma.expected, rows.get(lemma, {}).get("verdict"))
            yield Step(id, depth, lemma, refuted, repeated=lemma in seen and bool(lemma.uses))
            if lemma not in seen:
                seen.add(lemma)
                yield from under(lemma, home, depth + 1)

    return list(under(claim, file, 0))


def _find(id: str, homes: Sequence[Path | None]) -> tuple[Claim | None, Path | None]:
    for home in homes:
        with suppress(ValueError):
            return Name(home, id).find(), home
    return None, None
